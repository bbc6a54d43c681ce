package jq

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// objectKey matches a key where a program builds an object. A stray match only
// moves a field.
var objectKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[{,]\s*(?:"([^"\\]+)"|\$?(\w+))`)
})

// Marshal returns the program's output as JSON. gojq forgets the order of an
// object's fields, so those that the program names come first, in its order.
func (q *Query) Marshal(output any) json.RawMessage {
	place := map[string]int{}
	for i, match := range objectKey().FindAllStringSubmatch(q.text, -1) {
		if key := match[1] + match[2]; place[key] == 0 {
			place[key] = i + 1
		}
	}
	return appendJSON(nil, output, func(a, b string) int {
		return cmp.Or(cmp.Compare(cmp.Or(place[a], math.MaxInt), cmp.Or(place[b], math.MaxInt)), cmp.Compare(a, b))
	})
}

func appendJSON(out []byte, v any, order func(a, b string) int) []byte {
	switch v := v.(type) {
	case string:
		out, _ = jsontext.AppendQuote(out, v) // an invalid byte becomes U+FFFD
		return out
	case json.Number:
		return append(out, v...)
	case bool:
		return strconv.AppendBool(out, v)
	case []any:
		out = append(out, '[')
		for i, item := range v {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(out, item, order)
		}
		return append(out, ']')
	case map[string]any:
		out = append(out, '{')
		for i, key := range slices.SortedFunc(maps.Keys(v), order) {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(append(appendJSON(out, key, order), ':'), v[key], order)
		}
		return append(out, '}')
	}
	return append(out, "null"...)
}
