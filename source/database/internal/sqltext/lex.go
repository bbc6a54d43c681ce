// Package sqltext reads SQL as tokens, by each engine's own rules for strings,
// quoted names and comments. It splits statements and binds :name params.
//
// The guards trust it to agree with the engine on which text is code. That
// holds with UTF-8 and PostgreSQL's standard_conforming_strings, which the
// engines pin, and with the quoting of MySQL's default sql_mode.
package sqltext

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A Dialect is one engine's lexical rules.
type Dialect int

const (
	SQLite Dialect = iota
	Postgres
	MySQL
)

// MaxLength is the longest text that [Split] reads, in bytes.
const MaxLength = 1 << 20

// Lex returns the tokens of sql, without white space and plain comments.
func Lex(d Dialect, sql string) (Tokens, error) {
	if !utf8.ValidString(sql) || strings.IndexByte(sql, 0) >= 0 {
		return nil, errors.New("the SQL holds a NUL character or is not UTF-8")
	}
	l := lexer{d, sql}
	tokens := make(Tokens, 0, min(len(sql)/4+1, 256))
	for i := 0; i < len(sql); {
		kind, end := l.scan(i)
		if end < 0 {
			return nil, fmt.Errorf("the quote or comment that opens with %.20q is never closed", sql[i:])
		}
		if kind != skip {
			tokens = append(tokens, Token{kind, i, sql[i:end]})
		}
		i = end
	}
	return tokens, nil
}

type lexer struct {
	dialect Dialect
	sql     string
}

// at returns the byte at i, or 0 outside the text.
func (l lexer) at(i int) byte {
	if i < 0 || i >= len(l.sql) {
		return 0
	}
	return l.sql[i]
}

func (l lexer) while(i int, is func(byte) bool) int {
	for i < len(l.sql) && is(l.sql[i]) {
		i++
	}
	return i
}

// scan returns the kind and end of the token at i; the end is -1 if it has none.
func (l lexer) scan(i int) (Kind, int) {
	c, next := l.at(i), l.at(i+1)
	pg, my, lite := l.dialect == Postgres, l.dialect == MySQL, l.dialect == SQLite
	switch {
	case isSpace(c):
		return skip, l.while(i, isSpace)
	case c == '-' && next == '-' && (!my || l.at(i+2) <= ' ' || l.at(i+2) == 0x7f), c == '#' && my:
		return skip, l.lineEnd(i)
	case c == '/' && next == '*':
		return l.comment(i)
	case c == '\'':
		return String, l.quoted(i, my)
	case c == '"':
		return Quoted, l.quoted(i, my)
	case c == '`' && !pg:
		return Quoted, l.quoted(i, false)
	case c == '[' && lite:
		return Quoted, l.after(i, "]")
	case pg && (c == 'e' || c == 'E') && next == '\'':
		return String, l.escapeString(i + 1)
	case pg && (c == 'u' || c == 'U') && next == '&' && l.at(i+2) == '"':
		return Opaque, l.quoted(i+2, false)
	case pg && c == '$':
		return l.dollar(i)
	case isLetter(c), c == '$' && my:
		return Word, l.while(i, isWordPart)
	case isDigit(c), c == '.' && isDigit(next):
		return Number, l.number(i)
	case c == '\\' && next == 'N' && my: // NULL, which a keyword may follow with no space
		return Number, i + 2
	case c == ':' && (next == ':' || next == '='):
		return Operator, i + 2
	case c == ':' && isLetter(next) && !(pg && endsOperand(l.at(i-1))): // not the slice a[i:n]
		return Param, l.param(i)
	case c == '?' && !pg, lite && (c == '@' || c == '$'):
		return Placeholder, l.while(i+1, isWordPart)
	case pg && isOperator(c):
		return Operator, l.operator(i)
	}
	return Operator, i + 1
}

// after returns the position that follows the next closer, or -1.
func (l lexer) after(i int, closer string) int {
	n := strings.Index(l.sql[i:], closer)
	if n < 0 {
		return -1
	}
	return i + n + len(closer)
}

func (l lexer) lineEnd(i int) int {
	return l.while(i, func(c byte) bool { return c != '\n' && (c != '\r' || l.dialect != Postgres) })
}

func (l lexer) comment(start int) (Kind, int) {
	if l.dialect != Postgres {
		end := l.after(start+2, "*/")
		if end >= 0 && l.dialect == MySQL {
			// MySQL runs the text of /*! and /*M!, and reads quotes in a hint.
			body := l.sql[start+2 : end]
			if body[0] == '!' || strings.EqualFold(body[:2], "M!") || body[0] == '+' && strings.ContainsAny(body, "'\"`") {
				return Opaque, end
			}
		}
		return skip, end
	}
	for i, depth := start, 0; i+1 < len(l.sql); i++ {
		switch l.sql[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return skip, i + 1
			}
		}
	}
	return skip, -1
}

// quoted returns the end of the text that the quote at start opens.
func (l lexer) quoted(start int, backslashes bool) int {
	quote := l.sql[start]
	for i := start + 1; i < len(l.sql); i++ {
		switch c := l.sql[i]; {
		case c == '\\' && backslashes, c == quote && l.at(i+1) == quote:
			i++
		case c == quote:
			return i + 1
		}
	}
	return -1
}

// escapeString returns the end of PostgreSQL's E'...'. A string on a later
// line continues it, and its backslashes then escape too.
func (l lexer) escapeString(i int) int {
	for {
		end := l.quoted(i, true)
		if end < 0 {
			return -1
		}
		for i = l.while(end, isSpace); l.at(i) == '-' && l.at(i+1) == '-'; {
			i = l.while(l.lineEnd(i), isSpace)
		}
		if l.at(i) != '\'' || !strings.ContainsAny(l.sql[end:i], "\r\n") {
			return end
		}
	}
}

func (l lexer) dollar(i int) (Kind, int) {
	if isDigit(l.at(i + 1)) {
		return Placeholder, l.while(i+1, isDigit)
	}
	tag := l.while(i+1, isNamePart)
	if l.at(tag) != '$' {
		return Operator, i + 1
	}
	return String, l.after(tag+1, l.sql[i:tag+1])
}

func (l lexer) number(i int) int {
	if i = l.while(i, isDigit); l.at(i) == '.' {
		i = l.while(i+1, isDigit)
	}
	if l.at(i) == 'e' || l.at(i) == 'E' {
		exponent := i + 1
		if l.at(exponent) == '+' || l.at(exponent) == '-' {
			exponent++
		}
		if isDigit(l.at(exponent)) {
			return l.while(exponent, isDigit)
		}
	}
	return i
}

// param returns the end of :name, :name.field or :name.0.field.
func (l lexer) param(i int) int {
	for {
		if i = l.while(i+1, isNamePart); l.at(i) != '.' || !isNamePart(l.at(i+1)) {
			return i
		}
	}
}

// operator returns the end of a run of PostgreSQL's operator characters.
func (l lexer) operator(i int) int {
	for i++; isOperator(l.at(i)); i++ {
		if rest := l.sql[i:]; strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "/*") {
			break
		}
	}
	return i
}

func isSpace(c byte) bool     { return c == ' ' || '\t' <= c && c <= '\r' }
func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isLetter(c byte) bool    { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= utf8.RuneSelf }
func isNamePart(c byte) bool  { return isLetter(c) || isDigit(c) }
func isWordPart(c byte) bool  { return isNamePart(c) || c == '$' }
func isOperator(c byte) bool  { return strings.IndexByte("+-*/<>=~!@#%^&|`?", c) >= 0 }
func endsOperand(c byte) bool { return isWordPart(c) || c == ')' || c == ']' }
