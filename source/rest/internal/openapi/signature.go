package openapi

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tenon/tenon/source/rest/internal/encode"
)

// Signature writes a schema as a type in the manner of TypeScript, down to depth
// levels of properties. What is left out shows as "…". The less deep a
// signature is, the fewer of an enum's values it shows.
func Signature(s *jsonschema.Schema, depth int) string {
	return strings.Join(alternatives(s, depth), "|")
}

func alternatives(s *jsonschema.Schema, depth int) []string {
	var parts []string
	add := func(part string) {
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	for _, other := range s.AnyOf {
		for _, part := range alternatives(other, depth) {
			add(part)
		}
	}
	for i, v := range s.Enum {
		if i == 12<<(2*min(depth, 4)) {
			return append(parts, fmt.Sprintf("… %d more", len(s.Enum)-i))
		}
		if text, ok := v.(string); ok {
			parts = append(parts, strconv.Quote(text))
		} else if v == nil {
			add("null")
		} else {
			parts = append(parts, encode.Text(v))
		}
	}
	if parts != nil {
		return parts
	}
	for _, t := range append([]string{s.Type}, s.Types...) {
		switch {
		case t == "array" && s.Items != nil:
			if items := alternatives(s.Items, depth); len(items) > 1 {
				add("(" + strings.Join(items, "|") + ")[]")
			} else {
				add(items[0] + "[]")
			}
		case t == "object":
			add(object(s, depth))
		case t != "":
			add(t)
		}
	}
	if parts == nil {
		return []string{"any"}
	}
	return parts
}

func object(s *jsonschema.Schema, depth int) string {
	open := s.AdditionalProperties != nil && !closed(s)
	switch {
	case len(s.Properties) == 0 && !open:
		return "object"
	case depth <= 0:
		return "{…}"
	}
	var fields []string
	for _, name := range s.PropertyOrder {
		mark := "?"
		if slices.Contains(s.Required, name) {
			mark = ""
		}
		fields = append(fields, name+mark+": "+Signature(s.Properties[name], depth-1))
	}
	if open {
		fields = append(fields, "[key]: "+Signature(s.AdditionalProperties, depth-1))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// Constraints returns in words what a schema demands beyond its type.
func Constraints(s *jsonschema.Schema) []string {
	var words []string
	number := func(format string, v *float64) {
		if v != nil {
			words = append(words, fmt.Sprintf(format, strconv.FormatFloat(*v, 'f', -1, 64)))
		}
	}
	count := func(format string, v *int) {
		if v != nil {
			words = append(words, fmt.Sprintf(format, *v))
		}
	}
	if s.Format != "" && !slices.Contains([]string{"int32", "int64", "float", "double", "binary"}, s.Format) {
		words = append(words, s.Format)
	}
	number("min %s", s.Minimum)
	number("above %s", s.ExclusiveMinimum)
	number("max %s", s.Maximum)
	number("below %s", s.ExclusiveMaximum)
	if s.Pattern != "" {
		words = append(words, "matches "+s.Pattern)
	} else {
		count("min length %d", s.MinLength)
		count("max length %d", s.MaxLength)
	}
	count("min items %d", s.MinItems)
	count("max items %d", s.MaxItems)
	if s.Deprecated {
		words = append(words, "deprecated")
	}
	return words
}

// outline writes only the field names of a schema, down to depth levels: what
// a model needs in order to select from a reply.
func outline(s *jsonschema.Schema, depth int) string {
	switch {
	case s.Items != nil:
		return "[" + outline(s.Items, depth) + "]"
	case s.AnyOf != nil:
		var shapes []string
		for _, other := range s.AnyOf {
			if shape := outline(other, depth); shape != "" && !slices.Contains(shapes, shape) {
				shapes = append(shapes, shape)
			}
		}
		return strings.Join(shapes, "|")
	case s.Properties == nil:
		return ""
	case depth <= 0:
		return "{…}"
	}
	var fields []string
	for _, name := range s.PropertyOrder {
		fields = append(fields, strings.TrimSuffix(name+": "+outline(s.Properties[name], depth-1), ": "))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
