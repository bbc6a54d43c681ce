package sqltext

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Kind is a class of token.
type Kind int

const (
	skip        Kind = iota
	Word             // a keyword or a bare name
	Quoted           // a quoted name; in MySQL "..." may be a string instead
	String           // a string constant
	Number           // never includes the letters that follow it
	Operator         // an operator or punctuation
	Param            // :name or :name.field
	Placeholder      // the engine's own: ?, $1
	Opaque           // code that is not read here: U&"...", /*! ... */
)

// A Token is a piece of SQL, as it was written.
type Token struct {
	Kind  Kind
	Start int
	Text  string
}

// End returns the position that follows the token.
func (t Token) End() int { return t.Start + len(t.Text) }

// Is reports whether the token is one of the keywords or operators given.
func (t Token) Is(words ...string) bool {
	return (t.Kind == Word || t.Kind == Operator) && slices.ContainsFunc(words, func(word string) bool {
		return len(word) == len(t.Text) && strings.EqualFold(word, t.Text)
	})
}

// Name returns the name that the token spells: a word with its ASCII letters
// in lower case, or the text between quotes. It is "" for other tokens.
func (t Token) Name() string {
	switch t.Kind {
	case Word:
		return strings.Map(func(r rune) rune {
			if 'A' <= r && r <= 'Z' {
				return r | 0x20
			}
			return r
		}, t.Text)
	case Quoted:
		quote := t.Text[len(t.Text)-1:]
		return strings.ReplaceAll(t.Text[1:len(t.Text)-1], quote+quote, quote)
	}
	return ""
}

// Spell returns a name as a query must spell it: between quotes if it is
// reserved or is not a plain word.
func Spell(name, quote string, reserved bool) string {
	if l := (lexer{sql: name}); !reserved && isLetter(l.at(0)) && l.while(0, isNamePart) == len(name) {
		return name
	}
	return quote + strings.ReplaceAll(name, quote, quote+quote) + quote
}

// Tokens is a run of tokens.
type Tokens []Token

// At returns the token at i, or the zero Token outside the run.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{}
	}
	return ts[i]
}

// Has reports whether the keywords given stand in a row anywhere.
func (ts Tokens) Has(phrase ...string) bool {
next:
	for i := range ts {
		for j, word := range phrase {
			if !ts.At(i + j).Is(word) {
				continue next
			}
		}
		return true
	}
	return false
}

// closer returns the position of the parenthesis that closes the one at open,
// or of the last token if none does.
func (ts Tokens) closer(open int) int {
	for i, depth := open, 0; i < len(ts); i++ {
		if ts[i].Is("(") {
			depth++
		} else if ts[i].Is(")") {
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(ts) - 1
}

// Outermost returns the tokens that are not inside parentheses.
func (ts Tokens) Outermost() (outer Tokens) {
	for i := 0; i < len(ts); i++ {
		if ts[i].Is("(") {
			i = ts.closer(i)
		} else {
			outer = append(outer, ts[i])
		}
	}
	return outer
}

// Verb returns the first token that is not an opening parenthesis.
func (ts Tokens) Verb() Token {
	return ts.At(slices.IndexFunc(ts, func(t Token) bool { return !t.Is("(") }))
}

// A Statement is one SQL statement, without its semicolon. The positions of
// its tokens are within Text.
type Statement struct {
	Dialect Dialect
	Text    string
	Tokens  Tokens
}

// Split returns the statements in sql, of which there is at least one.
func Split(d Dialect, sql string) ([]Statement, error) {
	if len(sql) > MaxLength {
		return nil, fmt.Errorf("the SQL is %d bytes long; the limit is %d", len(sql), MaxLength)
	}
	sql = strings.TrimPrefix(sql, "\ufeff")
	tokens, err := Lex(d, sql)
	if err != nil {
		return nil, err
	}
	for _, t := range tokens {
		if i := strings.IndexFunc(t.Text, isTypeset); t.Kind == Word && i >= 0 {
			r, _ := utf8.DecodeRuneInString(t.Text[i:])
			return nil, fmt.Errorf("the SQL holds the character %U, in %.40q; type a plain space or quote there", r, t.Text)
		}
	}
	var statements []Statement
	for len(tokens) > 0 {
		n := slices.IndexFunc(tokens, func(t Token) bool { return t.Is(";") })
		if n < 0 {
			n = len(tokens)
		}
		if n > 0 {
			start, end := tokens[0].Start, tokens[n-1].End()
			for i := range n {
				tokens[i].Start -= start
			}
			statements = append(statements, Statement{d, sql[start:end], tokens[:n]})
		}
		tokens = tokens[min(n+1, len(tokens)):]
	}
	if len(statements) == 0 {
		return nil, errors.New("the SQL holds no statement")
	}
	return statements, nil
}

// isTypeset knows the spaces and quotes that come with SQL pasted from a web
// page. The engines would take them for letters of a name.
func isTypeset(r rune) bool {
	return unicode.In(r, unicode.Zs, unicode.Pi, unicode.Pf) || r == '\u200b'
}

// Checks returns the CHECK clauses of a CREATE TABLE statement.
func Checks(d Dialect, create string) (all []string) {
	tokens, _ := Lex(d, create)
	for i, t := range tokens {
		if t.Is("check") && tokens.At(i+1).Is("(") {
			all = append(all, create[t.Start:tokens[tokens.closer(i+1)].End()])
		}
	}
	return all
}
