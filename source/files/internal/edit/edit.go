// Package edit replaces passages of a text file and keeps every other byte.
package edit

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tenon/tenon/internal/textfile"
)

// A Replacement swaps the one occurrence of Old for New. Neither is a pattern,
// and a line break in either stands for whichever kind the file has there.
type Replacement struct{ Old, New string }

const utf8Mark = "\xef\xbb\xbf"

// Apply makes the replacements in order, each in the result of the one before.
// It returns the file's new bytes, in its own encoding, and a unified diff.
// An error is meant for the caller who wrote the replacements.
func Apply(name string, file []byte, replacements []Replacement) (edited []byte, diff string, err error) {
	before, encode, err := decode(file)
	if err != nil {
		return nil, "", err
	}
	after := before
	var changed spans
	for i, r := range replacements {
		e, err := locate(after, r)
		if err != nil {
			return nil, "", fmt.Errorf("edits[%d]: %w", i, err)
		}
		changed = changed.add(after, e)
		after = after[:e.Start] + e.New + after[e.End:]
	}
	diff, err = udiff.ToUnified(name, name, before, changed.edits(before, after), 2)
	return encode(after), unix(diff), err
}

// decode returns a file's text, and the way back to its bytes.
func decode(file []byte) (string, func(string) []byte, error) {
	if text, marked := bytes.CutPrefix(file, []byte(utf8Mark)); marked || textfile.Marked(file) == nil {
		mark := string(file[:len(file)-len(text)])
		return string(text), func(s string) []byte { return []byte(mark + s) }, nil
	}
	encode := func(s string) []byte {
		if s == "" {
			return file[:2]
		}
		data, _ := textfile.Marked(file).NewEncoder().Bytes([]byte(s)) // UTF-16 holds any text
		return data
	}
	text := string(textfile.Decode(file))
	if !bytes.Equal(encode(text), file) {
		return "", nil, fmt.Errorf("the file is damaged UTF-16, and an edit would change other bytes")
	}
	return text, encode, nil
}

func unix(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// locate returns the smallest change to text that makes the replacement.
func locate(text string, r Replacement) (udiff.Edit, error) {
	plain, old := unix(text), unix(r.Old)
	start := strings.Index(plain, old)
	switch {
	case old == "" && plain != "":
		return udiff.Edit{}, fmt.Errorf("old is empty; to insert, give a neighbouring line in both old and new")
	case start < 0:
		return udiff.Edit{}, noMatch(plain, old)
	case old != "" && strings.Contains(plain[start+1:], old):
		return udiff.Edit{}, manyMatches(plain, old)
	}
	// What old and new have in common keeps its bytes, line breaks included.
	with := r.New
	if len(plain) < len(text) || strings.Contains(r.Old, "\r\n") {
		with = unix(with)
	}
	same := 0
	for same < min(len(old), len(with)) && old[same] == with[same] {
		same++
	}
	start, old, with = start+same, old[same:], with[same:]
	for old != "" && with != "" && old[len(old)-1] == with[len(with)-1] {
		old, with = old[:len(old)-1], with[:len(with)-1]
	}
	from := start
	if len(plain) < len(text) {
		from = advance(text, 0, start)
	}
	to := advance(text, from, len(old))
	if breaksWithCR(text, from) {
		with = strings.ReplaceAll(with, "\n", "\r\n")
	}
	return udiff.Edit{Start: from, End: to, New: with}, nil
}

// advance returns the offset n bytes after i, where CRLF counts as one.
func advance(text string, i, n int) int {
	for ; n > 0; n, i = n-1, i+1 {
		if text[i] == '\r' && strings.HasPrefix(text[i+1:], "\n") {
			i++
		}
	}
	return i
}

// breaksWithCR reports whether the line at that offset ends in CRLF or, if it
// has no end, whether the line before does.
func breaksWithCR(text string, at int) bool {
	end := strings.LastIndexByte(text[:at], '\n')
	if next := strings.IndexByte(text[at:], '\n'); next >= 0 {
		end = at + next
	}
	return end > 0 && text[end-1] == '\r'
}

func manyMatches(text, old string) error {
	const listed = 5
	var lines []string
	for from := 0; len(lines) < listed; from++ {
		i := strings.Index(text[from:], old)
		if i < 0 {
			break
		}
		from += i
		lines = append(lines, fmt.Sprint(lineAt(text, from)))
	}
	return fmt.Errorf("old matches %d times, first at lines %s; add neighbouring text until it matches once",
		max(len(lines), strings.Count(text, old)), strings.Join(lines, ", "))
}

// noMatch points at where the longest start of old leaves the file's text.
func noMatch(text, old string) error {
	old = strings.TrimSpace(old)
	lo, hi := 0, len(old)
	for lo < hi {
		if mid := (lo + hi + 1) / 2; strings.Contains(text, old[:mid]) {
			lo = mid
		} else {
			hi = mid - 1
		}
	}
	if lo == 0 || lo < min(8, len(old)) {
		return fmt.Errorf("old matches 0 times; read the file again and copy the text exactly")
	}
	at := strings.Index(text, old[:lo]) + lo
	start := max(strings.LastIndexByte(text[:at], '\n')+1, at-100)
	line, _, _ := strings.Cut(text[start:min(len(text), at+100)], "\n")
	return fmt.Errorf("old matches 0 times; the nearest text differs at line %d, which has %q",
		lineAt(text, at), strings.ToValidUTF8(line, "\ufffd"))
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
