// Package edit sets and removes one member of a JSON, JSONC or TOML document,
// and leaves every other byte as it was.
package edit

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/textfile"
)

// A Syntax is the notation that the reader of a file accepts.
type Syntax struct {
	TOML           bool // JSON otherwise
	Comments       bool // in JSON
	TrailingCommas bool // in JSON
	BOM            bool // a UTF-8 byte order mark
}

// A SyntaxError says where a document cannot be read.
type SyntaxError struct {
	Line, Column int
	Problem      string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Problem)
}

func errorAt(text []byte, offset int, format string, args ...any) *SyntaxError {
	line, column := position(text, offset)
	return &SyntaxError{line, column, fmt.Sprintf(format, args...)}
}

func position(text []byte, offset int) (line, column int) {
	return 1 + bytes.Count(text[:offset], []byte("\n")), 1 + offset - lineStart(text, offset)
}

// An Origin records what [Document.Set] had to create around a member, which
// is all that [Document.Remove] cannot tell from the document itself.
type Origin struct {
	// Depth is the number of objects on the member's path that were there,
	// the outermost included.
	Depth int `json:"depth"`
	// Empty is the text of the last of those if it had no members, or of the
	// whole document if that was blank.
	Empty string `json:"empty,omitempty"`
}

// A notation is a parsed document. A path names a member from the root down.
type notation interface {
	// standard returns the document's value as standard JSON.
	standard() []byte
	// offset returns where the member is named, or -1.
	offset(path []string) int
	set(path []string, value any) ([]byte, *Origin, error)
	remove(path []string, origin *Origin) ([]byte, error)
}

// A Document is a parsed file. Its methods return new text and never change it.
type Document struct {
	syntax    Syntax
	bom, text []byte
	parsed    notation
}

// Parse reads a file's bytes. A blank file is an empty object. Every error is
// a [*SyntaxError].
func Parse(data []byte, syntax Syntax) (*Document, error) {
	text := bytes.TrimPrefix(data, []byte("\ufeff"))
	d := &Document{syntax: syntax, bom: data[:len(data)-len(text)], text: text}
	var err error
	switch {
	case len(d.bom) > 0 && !syntax.BOM:
		err = errorAt(text, 0, "the file starts with a byte order mark; save it as UTF-8 without one")
	case len(d.bom) == 0 && textfile.Marked(data) != nil, bytes.IndexByte(data[:min(2, len(data))], 0) >= 0:
		err = errorAt(text, 0, "the file is UTF-16; save it as UTF-8")
	case syntax.TOML:
		d.parsed, err = parseTOML(text)
	default:
		d.parsed, err = parseJSON(text, syntax)
	}
	if err != nil {
		return nil, nameLookalike(text, err)
	}
	return d, nil
}

// nameLookalike rewords an error at a character that was pasted from a web
// page, and that looks right in an editor.
func nameLookalike(text []byte, err error) error {
	e, ok := errors.AsType[*SyntaxError](err)
	lines := bytes.Split(text, []byte("\n"))
	if !ok || e.Line < 1 || e.Line > len(lines) || e.Column < 1 || e.Column > len(lines[e.Line-1]) {
		return err
	}
	switch r, _ := utf8.DecodeRune(lines[e.Line-1][e.Column-1:]); r {
	case '\u00a0':
		e.Problem = "a no-break space stands here; type a plain one"
	case '“', '”', '‘', '’':
		e.Problem = `a curly quote stands here; type a straight "`
	}
	return e
}

// JSON returns the document's value as standard JSON.
func (d *Document) JSON() []byte { return d.parsed.standard() }

// Line returns the line on which a member is named, or 0 if there is none.
func (d *Document) Line(path ...string) int {
	offset := d.parsed.offset(path)
	if offset < 0 {
		return 0
	}
	line, _ := position(d.text, offset)
	return line
}

// Set returns the file with the member at path set to value, a struct with
// json and toml tags. The origin is nil when nothing needs remembering.
func (d *Document) Set(path []string, value any) ([]byte, *Origin, error) {
	text, origin, err := d.parsed.set(path, value)
	if err != nil {
		return nil, nil, err
	}
	data, err := d.finish(text)
	return data, origin, err
}

// Remove returns the file without the member at path. Given the origin from
// Set, it also removes what Set created, where that is now empty.
func (d *Document) Remove(path []string, origin *Origin) ([]byte, error) {
	text, err := d.parsed.remove(path, origin)
	if err != nil {
		return nil, err
	}
	return d.finish(text)
}

// finish refuses an edit that the file's reader would not accept.
func (d *Document) finish(text []byte) ([]byte, error) {
	data := append(bytes.Clone(d.bom), text...)
	if _, err := Parse(data, d.syntax); err != nil {
		return nil, errors.New("the change would break the file (" + err.Error() + ")")
	}
	return data, nil
}

const space = " \t\r\n"

func blank(text []byte) bool { return len(bytes.Trim(text, space)) == 0 }

// newline returns the line ending that text uses first.
func newline(text []byte) string {
	if i := bytes.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

func lineStart(text []byte, offset int) int { return bytes.LastIndexByte(text[:offset], '\n') + 1 }

// trimNewline drops one line ending from the end of text.
func trimNewline(text []byte) []byte {
	if rest, ok := bytes.CutSuffix(text, []byte("\n")); ok {
		return bytes.TrimSuffix(rest, []byte("\r"))
	}
	return text
}

// splice returns a copy of text with text[from:to] replaced.
func splice(text []byte, from, to int, with string) []byte {
	return bytes.Join([][]byte{text[:from], []byte(with), text[to:]}, nil)
}
