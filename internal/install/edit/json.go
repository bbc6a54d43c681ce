package edit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// maxNesting keeps the recursive parser far from the end of its stack.
const maxNesting = 1000

type jsonDocument struct {
	text   []byte
	syntax Syntax
	root   *hujson.Value // nil when the text is blank
}

func parseJSON(text []byte, syntax Syntax) (*jsonDocument, error) {
	d := &jsonDocument{text: text, syntax: syntax}
	if blank(text) {
		return d, nil
	}
	if err := vetJSON(text, syntax); err != nil {
		return nil, err
	}
	// The parser wants a line ending after a last comment.
	root, err := hujson.Parse(append(slices.Clip(text), '\n'))
	if err != nil {
		e := &SyntaxError{Line: 1, Column: 1}
		fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &e.Line, &e.Column)
		parts := strings.SplitN(err.Error(), ": ", 3)
		e.Problem = parts[len(parts)-1]
		// The parser quotes a bad literal whole, and it may be a secret.
		if strings.HasPrefix(e.Problem, "invalid literal") {
			e.Problem = `invalid value: text needs straight double quotes, and a backslash is written \\`
		}
		return nil, e
	}
	if root.Value.Kind() != '{' {
		return nil, errorAt(text, root.StartOffset, "the file must hold one object, in braces")
	}
	d.root = &root
	return d, nil
}

// vetJSON finds what the parser would accept and should not: comments and
// trailing commas where the syntax has none, and nesting without end.
func vetJSON(text []byte, syntax Syntax) error {
	depth, comma := 0, -1
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case ' ', '\t', '\r', '\n':
			continue
		case ',':
			comma = i
			continue
		case '/':
			end := "\n"
			if bytes.HasPrefix(text[i:], []byte("/*")) {
				end = "*/"
			} else if !bytes.HasPrefix(text[i:], []byte("//")) {
				return nil
			}
			if !syntax.Comments {
				return errorAt(text, i, "comments are not allowed in this file")
			}
			n := bytes.Index(text[i+2:], []byte(end))
			if n < 0 {
				return nil
			}
			i += 1 + n + len(end)
			continue
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\n' {
					return errorAt(text, i, "the line ends inside a quoted text")
				}
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			if depth++; depth > maxNesting {
				return errorAt(text, i, "nested more than %d deep", maxNesting)
			}
		case '}', ']':
			depth--
			if comma >= 0 && !syntax.TrailingCommas {
				return errorAt(text, comma, "a comma before %q is not allowed in this file", c)
			}
		}
		comma = -1
	}
	return nil
}

func (d *jsonDocument) standard() []byte {
	switch {
	case d.root == nil:
		return []byte("{}")
	case d.root.IsStandard():
		return d.text
	}
	plain := d.root.Clone()
	plain.Standardize()
	return plain.Pack()
}

// walk returns the values along path that exist, the root first, and the
// index of each one after the root among its parent's members.
func (d *jsonDocument) walk(path []string) (values []*hujson.Value, indexes []int) {
	if d.root == nil {
		return nil, nil
	}
	values = append(values, d.root)
	for _, name := range path {
		members := membersOf(values[len(values)-1])
		// Of members with one name, every host reads the last.
		i := len(members) - 1
		for i >= 0 && members[i].Name.Value.(hujson.Literal).String() != name {
			i--
		}
		if i < 0 {
			break
		}
		values, indexes = append(values, &members[i].Value), append(indexes, i)
	}
	return values, indexes
}

func membersOf(v *hujson.Value) []hujson.ObjectMember {
	if object, ok := v.Value.(*hujson.Object); ok {
		return object.Members
	}
	return nil
}

func (d *jsonDocument) offset(path []string) int {
	values, indexes := d.walk(path)
	if len(path) == 0 || len(indexes) < len(path) {
		return -1
	}
	return membersOf(values[len(path)-1])[indexes[len(path)-1]].Name.StartOffset
}
