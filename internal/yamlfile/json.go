package yamlfile

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// Members ranges over the keys and values of a mapping. Any other node has none.
func Members(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content) && yield(n.Content[i], n.Content[i+1]); i += 2 {
		}
	}
}

// AppendJSON appends a node from [Parse] as JSON, with keys in order and numbers
// exact. What JSON would not read as a number, a boolean or null is text: a
// date, 010 and "no" are.
func AppendJSON(out []byte, n *yaml.Node) []byte {
	switch n.Kind {
	case yaml.MappingNode:
		out = append(out, '{')
		for key, value := range Members(n) {
			out = append(AppendJSON(append(quote(out, key.Value), ':'), value), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case yaml.SequenceNode:
		out = append(out, '[')
		for _, item := range n.Content {
			out = append(AppendJSON(out, item), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	}
	switch n.ShortTag() {
	case "!!null":
		return append(out, "null"...)
	case "!!bool", "!!int", "!!float":
		if literal := []byte(strings.ToLower(n.Value)); json.Valid(literal) {
			return append(out, literal...)
		}
	}
	return quote(out, n.Value)
}

func quote(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // an invalid byte becomes U+FFFD
	return out
}
