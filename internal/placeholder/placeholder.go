// Package placeholder fills {name} and {step.field} in text.
package placeholder

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/plainjson"
)

// Values holds plain JSON values by name.
type Values map[string]any

// Lookup follows a dotted path through objects and, by number, lists.
func (vs Values) Lookup(path string) (any, bool) {
	if v, ok := vs[path]; ok {
		return v, true
	}
	var v any = map[string]any(vs)
	for step := range strings.SplitSeq(path, ".") {
		ok := false
		switch container := v.(type) {
		case map[string]any:
			v, ok = container[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(container) {
				v, ok = container[i], true
			}
		}
		if !ok {
			return nil, false
		}
	}
	return v, true
}

// A Template is text with placeholders. Braces around anything but a name are
// plain text, and {{name}} stands for the text {name}.
type Template []Part

// A Part is literal text or, if Path is set, a placeholder.
type Part struct {
	Text string
	Path string
}

// Parse splits text into its parts. Any text is a valid template.
func Parse(text string) Template {
	var t Template
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			t = append(t, Part{Text: literal.String()})
			literal.Reset()
		}
	}
	for {
		before, after, found := strings.Cut(text, "{")
		literal.WriteString(before)
		if !found {
			flush()
			return t
		}
		inner, doubled := strings.CutPrefix(after, "{")
		path := leadingPath(inner)
		switch rest := inner[len(path):]; {
		case path != "" && doubled && strings.HasPrefix(rest, "}}"):
			literal.WriteString("{" + path + "}")
			text = rest[2:]
		case path != "" && !doubled && strings.HasPrefix(rest, "}"):
			flush()
			t = append(t, Part{Path: path})
			text = rest[1:]
		default:
			literal.WriteByte('{')
			text = after
		}
	}
}

func leadingPath(s string) string {
	for i, r := range s {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || r != '.' && r != '-' && !unicode.IsDigit(r)) {
			return s[:i]
		}
	}
	return s
}

// Paths returns the path of each placeholder.
func (t Template) Paths() (paths []string) {
	for _, p := range t {
		if p.Path != "" {
			paths = append(paths, p.Path)
		}
	}
	return paths
}

// Only returns the path of a template that is exactly one placeholder.
func (t Template) Only() (string, bool) {
	if len(t) == 1 && t[0].Path != "" {
		return t[0].Path, true
	}
	return "", false
}

// Fill returns the text with each placeholder replaced, and an absent value
// left empty. Values are not read as templates in turn.
func (t Template) Fill(values Values) string {
	var b strings.Builder
	for _, p := range t {
		b.WriteString(p.Text)
		if p.Path != "" {
			v, _ := values.Lookup(p.Path)
			b.WriteString(Text(v))
		}
	}
	return b.String()
}

// Text writes a plain value as text: a string as it is, null as nothing, the rest as JSON.
func Text(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	}
	data, _ := plainjson.Marshal(v) // a plain value always encodes
	return string(data)
}
