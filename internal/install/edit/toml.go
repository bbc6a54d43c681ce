package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

type tomlDocument struct {
	text       []byte
	value      map[string]any
	statements []statement
}

// A statement is a table's header, or a key with its value.
type statement struct {
	path       []string // from the root
	table      []string // the header that it stands under; its own path for a header
	header     bool
	start, end int // whole lines
}

func (s statement) within(path []string) bool { return hasPrefix(s.path, path) }

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

func parseTOML(text []byte) (*tomlDocument, error) {
	d := &tomlDocument{text: text, value: map[string]any{}}
	if err := toml.Unmarshal(text, &d.value); err != nil {
		e := &SyntaxError{1, 1, strings.TrimPrefix(err.Error(), "toml: ")}
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			e.Line, e.Column = at.Position()
		}
		return nil, e
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		s := statement{header: node.Kind != unstable.KeyValue}
		if !s.header {
			s.path = slices.Clone(table)
		}
		span := node.Raw
		for keys := node.Key(); keys.Next(); {
			s.path = append(s.path, string(keys.Node().Data))
			if s.header {
				span = keys.Node().Raw
			}
		}
		if s.header {
			table = s.path
		}
		s.table, s.start, s.end = table, lineStart(text, int(span.Offset)), len(text)
		end := int(span.Offset + span.Length)
		if n := bytes.IndexByte(text[end:], '\n'); n >= 0 {
			s.end = end + n + 1
		}
		d.statements = append(d.statements, s)
	}
	return d, nil
}

func (d *tomlDocument) standard() []byte {
	data, _ := json.Marshal(finite(d.value)) // with finite numbers, every TOML value has a JSON form
	return data
}

// finite turns TOML's inf and nan into null, in place.
func finite(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = finite(v[key])
		}
	case []any:
		for i := range v {
			v[i] = finite(v[i])
		}
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return nil
		}
	}
	return value
}

func (d *tomlDocument) offset(path []string) int {
	for _, s := range d.statements {
		if s.within(path) {
			return s.start
		}
	}
	return -1
}

// vet refuses a path that leads into a value or an array of tables, since
// neither can be extended by adding lines.
func (d *tomlDocument) vet(path []string) error {
	parent := path[:len(path)-1]
	_, isArray := d.value[path[0]].([]any)
	for _, s := range d.statements {
		if hasPrefix(parent, s.path) && (!s.header || isArray) {
			return errorAt(d.text, s.start, "%s is not written as tables; give each of its members a [%[1]s.NAME] header", tomlKey(s.path))
		}
	}
	return nil
}

func (d *tomlDocument) set(path []string, value any) ([]byte, *Origin, error) {
	if err := d.vet(path); err != nil {
		return nil, nil, err
	}
	var body strings.Builder
	if err := toml.NewEncoder(&body).Encode(value); err != nil {
		return nil, nil, err
	}
	nl := newline(d.text)
	block := strings.ReplaceAll("["+tomlKey(path)+"]\n"+strings.TrimRight(body.String(), "\n"), "\n", nl)

	if spans := d.spans(path); len(spans) > 0 && spans[0].header {
		text := cutSpans(d.text, spans[1:])
		return splice(text, spans[0].start, len(trimNewline(text[:min(spans[0].end, len(text))])), block), nil, nil
	}
	switch text := cutSpans(d.text, d.spans(path)); {
	case len(text) == 0:
		return []byte(block + nl), &Origin{}, nil
	case text[len(text)-1] == '\n':
		return splice(text, len(text), len(text), nl+block+nl), nil, nil
	default: // the file still ends without a line ending, so that remove can tell
		return splice(text, len(text), len(text), nl+nl+block), nil, nil
	}
}

func (d *tomlDocument) remove(path []string, _ *Origin) ([]byte, error) {
	if err := d.vet(path); err != nil {
		return nil, err
	}
	return cutSpans(d.text, d.spans(path)), nil
}

// spans returns the runs of lines that define the member at path. A table
// reaches to its last key, so a comment above the next one is not part of it.
func (d *tomlDocument) spans(path []string) (spans []statement) {
	for _, s := range d.statements {
		switch {
		case !s.header && hasPrefix(s.table, path):
			spans[len(spans)-1].end = s.end
		case s.within(path):
			spans = append(spans, s)
		}
	}
	return spans
}

// cutSpans drops each span, and one empty line above each table.
func cutSpans(text []byte, spans []statement) []byte {
	unended := !bytes.HasSuffix(text, []byte("\n"))
	for _, s := range slices.Backward(spans) {
		before, after := text[:s.start], text[min(s.end, len(text)):]
		if shorter := trimNewline(before); s.header && bytes.HasSuffix(shorter, []byte("\n")) {
			before = shorter
		}
		if len(after) == 0 && unended {
			before = trimNewline(before)
		}
		text = slices.Concat(before, after)
	}
	return text
}

func tomlKey(path []string) string {
	keys := make([]string, len(path))
	for i, name := range path {
		line, _ := toml.Marshal(map[string]int{name: 0})
		keys[i] = strings.TrimSuffix(string(line), " = 0\n")
	}
	return strings.Join(keys, ".")
}
