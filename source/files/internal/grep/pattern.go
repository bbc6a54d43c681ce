// Package grep finds the lines of a folder's files that match a regular
// expression.
//
// Package regexp decides what matches, but it is too slow to be shown every
// line. Two sieves come first, and neither ever drops a match: a search for
// text that every match must hold, then an automaton.
package grep

import (
	"bytes"
	"errors"
	"regexp"
	"regexp/syntax"

	"github.com/tenon/tenon/source/files/internal/folder"
)

// maxProgram bounds a compiled pattern, and so the work for each character.
const maxProgram = 20000

// A Pattern is a compiled expression, safe for concurrent use.
type Pattern struct {
	exact   *regexp.Regexp
	program *syntax.Prog
	needles []needle // one of which is in every match; nil if there are none such
}

// Compile parses an expression in RE2's syntax, to be matched within lines.
func Compile(expr string, ignoreCase bool) (*Pattern, error) {
	flags, prefix := syntax.Perl, ""
	if ignoreCase {
		flags, prefix = flags|syntax.FoldCase, "(?i)"
	}
	tree, err := syntax.Parse(expr, flags)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, folder.Refuse(`pattern: %s in %.80q; put \ before a special character to match it as text (RE2 syntax, without lookaround or backreferences)`,
			fault.Code, fault.Expr)
	} else if err != nil {
		return nil, err
	}
	tree = tree.Simplify()
	if spansLines(tree) {
		return nil, folder.Refuse("pattern: it is matched within each line, so it cannot hold a line break; match one line and ask for context")
	}
	p := &Pattern{needles: needles(tree)}
	if p.program, err = syntax.Compile(tree); err != nil || len(p.program.Inst) > maxProgram {
		return nil, folder.Refuse("pattern: too large; split it into several searches")
	}
	p.exact, err = regexp.Compile(prefix + expr)
	return p, err
}

// spansLines reports whether the expression plainly demands a line feed.
func spansLines(re *syntax.Regexp) bool {
	for _, r := range re.Rune {
		if re.Op == syntax.OpLiteral && r == '\n' {
			return true
		}
	}
	for _, sub := range re.Sub {
		if (re.Op == syntax.OpConcat || re.Op == syntax.OpCapture || re.Op == syntax.OpPlus) && spansLines(sub) {
			return true
		}
	}
	return false
}

// A matcher is one goroutine's state for a pattern.
type matcher struct {
	*Pattern
	automaton *automaton
	text      []byte
	lower     []byte // text in lower case, if a needle wants it
	next      []int  // where each needle is next found in text
}

func (p *Pattern) matcher() *matcher {
	return &matcher{Pattern: p, automaton: newAutomaton(p.program), next: make([]int, len(p.needles))}
}

// reset starts on a text made of whole lines.
func (m *matcher) reset(text []byte) {
	m.text, m.lower = text, m.lower[:0]
	for i, n := range m.needles {
		m.next[i] = -1
		if n.anyCase && len(m.lower) == 0 {
			m.lower = appendLower(m.lower, text)
		}
	}
}

// find returns the start of the first matching line at or after from, which
// starts a line, and where in the line the match begins. The start is -1 if there is none.
func (m *matcher) find(from int) (start, column int) {
	for from < len(m.text) {
		at := m.candidate(from)
		if at >= len(m.text) {
			break
		}
		start = from + bytes.LastIndexByte(m.text[from:at], '\n') + 1
		line, next := lineAt(m.text, start)
		if m.needles == nil || m.automaton.scan(m.text[start:next]) < next-start {
			if span := m.exact.FindIndex(line); span != nil {
				return start, span[0]
			}
		}
		from = next
	}
	return -1, 0
}

// candidate returns an offset in the first line from there on that may match,
// or the text's length.
func (m *matcher) candidate(from int) int {
	if m.needles == nil {
		return from + m.automaton.scan(m.text[from:])
	}
	first := len(m.text)
	for i, n := range m.needles {
		if m.next[i] < from {
			text := m.text
			if n.anyCase {
				text = m.lower
			}
			m.next[i] = from + n.index(text[from:])
		}
		first = min(first, m.next[i])
	}
	return first
}

// lineAt returns the line that begins at start, without its break, and where the next begins.
func lineAt(text []byte, start int) (line []byte, next int) {
	line, next = text[start:], len(text)
	if end := bytes.IndexByte(line, '\n'); end >= 0 {
		line, next = line[:end], start+end+1
	}
	return bytes.TrimSuffix(line, []byte("\r")), next
}
