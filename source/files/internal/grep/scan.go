package grep

import (
	"bytes"
	"context"
	"io"
	"strings"
	"unicode/utf8"
)

// A Match is a line that matches, and the lines around it.
type Match struct {
	Path   string
	Line   int // from 1
	Text   string
	Before []string // stops short of an earlier match and its context
	After  []string // stops short of the next match
}

const (
	chunkSize = 128 << 10
	// maxLine is the longest line that is searched whole. A longer one is
	// searched in pieces of this size.
	maxLine = 32 << 20
	// maxShown is how many bytes of a line are given.
	maxShown = 300
)

// A scanner searches one file after another, a chunk at a time.
type scanner struct {
	*matcher
	around int // lines of context
	buffer []byte

	// Of the file being searched:
	emit    func(Match) bool
	line    int      // the number of the next line
	before  []string // the last lines that have not been given
	pending *Match   // waits for the lines after it
}

// scan gives emit the matches in a text, and stops when it returns false.
func (s *scanner) scan(ctx context.Context, text io.Reader, emit func(Match) bool) error {
	s.emit, s.line, s.before, s.pending = emit, 1, nil, nil
	if len(s.buffer) != chunkSize {
		s.buffer = make([]byte, chunkSize)
	}
	for held := 0; ctx.Err() == nil; {
		n, err := io.ReadFull(text, s.buffer[held:])
		held += n
		if err == io.EOF || err == io.ErrUnexpectedEOF {
			if s.chunk(s.buffer[:held], true) {
				s.flush()
			}
			return nil
		} else if err != nil {
			return err
		}
		end := bytes.LastIndexByte(s.buffer, '\n') + 1
		if end == 0 && held < maxLine {
			s.buffer = append(s.buffer, make([]byte, held)...)
			continue
		} else if end == 0 {
			end = held
		}
		if !s.chunk(s.buffer[:end], false) {
			return nil
		}
		held = copy(s.buffer, s.buffer[end:])
	}
	return nil
}

// chunk searches whole lines, and reports whether to go on.
func (s *scanner) chunk(text []byte, last bool) bool {
	s.reset(text)
	for from := 0; from < len(text); {
		start, column := s.find(from)
		if start < 0 {
			return last && s.pending == nil || s.pass(text[from:])
		}
		if !s.pass(text[from:start]) || !s.flush() {
			return false
		}
		var line []byte
		line, from = lineAt(text, start)
		s.pending, s.before = &Match{Line: s.line, Text: shorten(line, column), Before: s.before}, nil
		if text[from-1] == '\n' {
			s.line++
		}
	}
	return true
}

// pass goes over lines that do not match, keeping those that may be context.
func (s *scanner) pass(text []byte) bool {
	s.line += bytes.Count(text, []byte("\n"))
	for len(text) > 0 && s.pending != nil && len(s.pending.After) < s.around {
		line, next := lineAt(text, 0)
		s.pending.After, text = append(s.pending.After, shorten(line, 0)), text[next:]
	}
	if len(text) == 0 {
		return true
	}
	start := len(text)
	for n := 0; n < s.around && start > 0; n++ {
		start = bytes.LastIndexByte(text[:start-1], '\n') + 1
	}
	for start < len(text) {
		var line []byte
		line, start = lineAt(text, start)
		s.before = append(s.before, shorten(line, 0))
	}
	s.before = s.before[max(0, len(s.before)-s.around):]
	return s.flush()
}

func (s *scanner) flush() bool {
	m := s.pending
	s.pending = nil
	return m == nil || s.emit(*m)
}

// shorten returns the part of a line around that column, marking what it leaves out.
func shorten(line []byte, column int) string {
	from := max(0, min(column-maxShown/3, len(line)-maxShown))
	to := min(len(line), from+maxShown)
	for from > 0 && from < column && !utf8.RuneStart(line[from]) {
		from++
	}
	for to < len(line) && to > from && !utf8.RuneStart(line[to]) {
		to--
	}
	text := strings.ToValidUTF8(string(line[from:to]), "\ufffd")
	if from > 0 {
		text = "…" + text
	}
	if to < len(line) {
		text += "…"
	}
	return text
}
