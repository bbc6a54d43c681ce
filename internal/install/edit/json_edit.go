package edit

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

func (d *jsonDocument) set(path []string, value any) ([]byte, *Origin, error) {
	values, _ := d.walk(path)
	depth, nl := len(values), newline(d.text)
	for _, name := range slices.Backward(path[min(depth, len(path)):]) {
		value = map[string]any{name: value}
	}
	if depth == 0 {
		text, err := d.render(value, "", true)
		return []byte(text + nl), &Origin{Empty: string(d.text)}, err
	}
	last := values[depth-1]
	if depth > len(path) {
		text, err := d.render(value, d.indentAt(last.StartOffset), d.multiline(d.root))
		return splice(d.text, last.StartOffset, last.EndOffset, text), nil, err
	}
	if last.Value.Kind() != '{' {
		return nil, nil, errorAt(d.text, last.StartOffset, "%q must be an object, in braces", path[depth-2])
	}
	var origin *Origin
	if len(membersOf(last)) == 0 {
		origin = &Origin{Depth: depth, Empty: string(d.text[last.StartOffset:last.EndOffset])}
	} else if depth < len(path) {
		origin = &Origin{Depth: depth}
	}
	text, err := d.insert(last, path[depth-1], value)
	return text, origin, err
}

// insert adds a last member to an object, laid out like its neighbours.
func (d *jsonDocument) insert(object *hujson.Value, name string, value any) ([]byte, error) {
	members, nl := membersOf(object), newline(d.text)

	// The member goes after the last comment, at the end of its line.
	at := len(bytes.TrimRight(d.text[:object.EndOffset-1], space))
	lineEnd := bytes.IndexByte(d.text[at:object.EndOffset], '\n')
	if lineEnd >= 0 {
		at = len(trimNewline(d.text[:at+lineEnd+1]))
	}

	outer := d.indentAt(object.StartOffset)
	indent, multiline := outer+d.unit(), d.multiline(object)
	if len(members) == 0 {
		multiline = multiline || object == d.root || d.multiline(d.root)
	} else if last := members[len(members)-1].Name; bytes.Contains(last.BeforeExtra, []byte("\n")) {
		indent = d.indentAt(last.StartOffset)
	}
	body, err := d.render(value, indent, multiline)
	if err != nil {
		return nil, err
	}
	member := string(hujson.String(name)) + ":" + body
	if multiline {
		member = nl + indent + string(hujson.String(name)) + ": " + body
	}

	if len(members) == 0 {
		if multiline && lineEnd < 0 {
			member += nl + outer
		}
		return splice(d.text, at, at, member), nil
	}
	last := members[len(members)-1].Value
	if last.AfterExtra != nil { // a trailing comma
		return splice(d.text, at, at, member+","), nil
	}
	return splice(splice(d.text, at, at, member), last.EndOffset, last.EndOffset, ","), nil
}

func (d *jsonDocument) multiline(v *hujson.Value) bool {
	return bytes.Contains(d.text[v.StartOffset:v.EndOffset], []byte("\n"))
}

func (d *jsonDocument) indentAt(offset int) string {
	line := d.text[lineStart(d.text, offset):offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// unit returns one level of the document's indentation.
func (d *jsonDocument) unit() string {
	if d.root != nil && len(membersOf(d.root)) > 0 {
		if indent := d.indentAt(membersOf(d.root)[0].Name.StartOffset); indent != "" {
			return indent
		}
	}
	return "  "
}

func (d *jsonDocument) render(value any, indent string, multiline bool) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if multiline {
		encoder.SetIndent(indent, d.unit())
	}
	err := encoder.Encode(value)
	return strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), "\n", newline(d.text)), err
}

func (d *jsonDocument) remove(path []string, origin *Origin) (text []byte, err error) {
	// A member named twice would come back to life, so all of them go.
	for d.offset(path) >= 0 {
		if d, err = parseJSON(d.cut(path), d.syntax); err != nil {
			return nil, err
		}
	}
	if origin == nil {
		return d.text, nil
	}
	for depth := len(path); depth >= max(origin.Depth, 1); depth-- {
		values, _ := d.walk(path[:depth-1])
		if len(values) < depth {
			break
		}
		object := values[depth-1]
		now := squeeze(string(d.text[object.StartOffset:object.EndOffset]))
		switch {
		case depth == origin.Depth && now == squeeze(origin.Empty):
			return splice(d.text, object.StartOffset, object.EndOffset, origin.Empty), nil
		case depth == origin.Depth, now != "{}":
			return d.text, nil
		case depth == 1 && squeeze(string(d.text)) == "{}":
			return []byte(origin.Empty), nil
		case depth > 1:
			if d, err = parseJSON(d.cut(path[:depth-1]), d.syntax); err != nil {
				return nil, err
			}
		}
	}
	return d.text, nil
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// cut returns the text without the member at path, its comma, and the line
// that it stood on alone. It undoes insert.
func (d *jsonDocument) cut(path []string) []byte {
	values, indexes := d.walk(path)
	members, i := membersOf(values[len(path)-1]), indexes[len(path)-1]
	commaOf := func(m hujson.ObjectMember) int { return m.Value.EndOffset + len(m.Value.AfterExtra) }
	member, text := members[i], d.text

	hasComma := i < len(members)-1 || member.Value.AfterExtra != nil
	if hasComma {
		text = splice(text, commaOf(member), commaOf(member)+1, "")
	}
	from, to := member.Name.StartOffset, member.Value.EndOffset
	rest := bytes.TrimLeft(text[to:], " \t\r")
	start := lineStart(text, from)
	switch {
	case !blank(text[start:from]):
		from = len(bytes.TrimRight(text[:from], " \t"))
	case rest[0] == '\n', rest[0] == '}' && !endsInLineComment(member.Name.BeforeExtra):
		from = len(trimNewline(text[:start]))
	}
	text = splice(text, from, to, "")
	if !hasComma && i > 0 {
		text = splice(text, commaOf(members[i-1]), commaOf(members[i-1])+1, "")
	}
	return text
}

// endsInLineComment reports whether extra needs its last line ending.
func endsInLineComment(extra hujson.Extra) bool {
	return !extra[:bytes.LastIndexByte(extra, '\n')].IsValid()
}
