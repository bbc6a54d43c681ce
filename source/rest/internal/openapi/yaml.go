package openapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/tenon/tenon/internal/textfile"
)

const maxYAMLDepth = 1000

// toJSON returns a JSON or YAML file as valid JSON text. It takes over data.
func toJSON(data []byte) (string, error) {
	data = bytes.TrimSpace(textfile.Decode(data))
	var notJSON error
	if bytes.HasPrefix(data, []byte("{")) {
		if jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
			return unsafe.String(&data[0], len(data)), nil // spares a second copy of a large document
		}
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &struct{}{})); ok {
			notJSON = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), syntax)
		}
	}
	var tree yaml.Node
	if err := yaml.Unmarshal(data, &tree); err != nil {
		if notJSON != nil {
			return "", notJSON
		}
		return "", err
	}
	// An alias repeats its anchor, so a small file could stand for a huge one.
	w := jsonWriter{left: 1<<20 + 20*len(data)}
	if err := w.write(&tree, 0); err != nil {
		return "", err
	}
	return string(w.out), nil
}

type jsonWriter struct {
	out  []byte
	left int
}

func (w *jsonWriter) spend(n *yaml.Node, depth int) error {
	if w.left -= 1 + len(n.Value); w.left < 0 || depth > maxYAMLDepth {
		return fmt.Errorf("line %d: the YAML nests too deeply, or its aliases expand too far", n.Line)
	}
	return nil
}

func (w *jsonWriter) write(n *yaml.Node, depth int) error {
	if err := w.spend(n, depth); err != nil {
		return err
	}
	switch n.Kind {
	case yaml.DocumentNode:
		return w.write(n.Content[0], depth)
	case yaml.AliasNode:
		return w.write(n.Alias, depth+1)
	case yaml.MappingNode:
		w.out = append(w.out, '{')
		if err := w.members(n, map[string]bool{}, depth); err != nil {
			return err
		}
		w.out = append(bytes.TrimSuffix(w.out, []byte(",")), '}')
	case yaml.SequenceNode:
		w.out = append(w.out, '[')
		for _, item := range n.Content {
			if err := w.write(item, depth+1); err != nil {
				return err
			}
			w.out = append(w.out, ',')
		}
		w.out = append(bytes.TrimSuffix(w.out, []byte(",")), ']')
	default:
		w.scalar(n)
	}
	return nil
}

// members writes the keys of a mapping that are not yet seen, then those that
// it merges in with "<<".
func (w *jsonWriter) members(n *yaml.Node, seen map[string]bool, depth int) error {
	if err := w.spend(n, depth); err != nil {
		return err
	}
	var merged []*yaml.Node
	switch n.Kind {
	case yaml.AliasNode:
		merged = []*yaml.Node{n.Alias}
	case yaml.SequenceNode:
		merged = n.Content
	case yaml.MappingNode:
		for i := 0; i+1 < len(n.Content); i += 2 {
			key, value := n.Content[i], n.Content[i+1]
			if key.Kind == yaml.AliasNode {
				key = key.Alias
			}
			w.left -= 1 + len(key.Value)
			if key.ShortTag() == "!!merge" {
				merged = append(merged, value)
			} else if !seen[key.Value] {
				seen[key.Value] = true
				w.quote(key.Value)
				w.out = append(w.out, ':')
				if err := w.write(value, depth+1); err != nil {
					return err
				}
				w.out = append(w.out, ',')
			}
		}
	}
	for _, other := range merged {
		if err := w.members(other, seen, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// scalar follows the JSON schema of YAML 1.2, as OpenAPI asks: a date, 010 or
// "no" is text.
func (w *jsonWriter) scalar(n *yaml.Node) {
	switch tag := n.ShortTag(); {
	case n.Kind == 0 || tag == "!!null":
		w.out = append(w.out, "null"...)
	case tag == "!!bool" || tag == "!!int" || tag == "!!float":
		if literal := bytes.ToLower([]byte(n.Value)); json.Valid(literal) {
			w.out = append(w.out, literal...)
			return
		}
		fallthrough
	default:
		w.quote(n.Value)
	}
}

func (w *jsonWriter) quote(text string) {
	w.out, _ = jsontext.AppendQuote(w.out, text) // invalid UTF-8 is replaced
}
