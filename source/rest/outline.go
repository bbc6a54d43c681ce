package rest

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/source/rest/internal/openapi"
)

const (
	sampledItems = 5 // of each list, for fields that only some items have
	maxFields    = 200
)

// A shape is the field names found at one place in a reply.
type shape struct {
	items  *shape // set for a list
	names  []string
	fields map[string]*shape // set for an object
}

// outline writes the field names of valid JSON in at most limit bytes: what a
// model needs in order to select from it.
func outline(data []byte, limit int) string {
	const deepest = 4
	var root shape
	root.add(gjson.Parse(unsafe.String(unsafe.SliceData(data), len(data))), deepest) // spares a copy; nothing keeps it
	for depth := deepest; ; depth-- {
		text := root.text(depth)
		if text == "" {
			return "a single value"
		}
		if len(text) <= limit || depth == 1 || len(root.text(depth-1)) < limit/4 {
			return openapi.Shorten(text, limit)
		}
	}
}

func (s *shape) add(value gjson.Result, depth int) {
	seen := 0
	switch {
	case value.IsArray():
		if s.items == nil {
			s.items = &shape{}
		}
		value.ForEach(func(_, item gjson.Result) bool {
			if item.IsArray() {
				return false // a table's rows have no names
			}
			s.items.add(item, depth)
			seen++
			return seen < sampledItems
		})
	case value.IsObject():
		if s.fields == nil {
			s.fields = map[string]*shape{}
		}
		value.ForEach(func(key, member gjson.Result) bool {
			if depth > 0 && s.fields[key.Str] == nil {
				s.names, s.fields[key.Str] = append(s.names, key.Str), &shape{}
			}
			if depth > 0 {
				s.fields[key.Str].add(member, depth-1)
			}
			return depth > 0 && len(s.names) < maxFields
		})
	}
}

func (s *shape) text(depth int) string {
	switch {
	case s.items != nil:
		return "[" + s.items.text(depth) + "]"
	case s.fields == nil:
		return ""
	case depth == 0:
		return "{…}"
	}
	parts := slices.Clone(s.names)
	for i, name := range parts {
		if inner := s.fields[name].text(depth - 1); inner != "" {
			parts[i] += ": " + inner
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
