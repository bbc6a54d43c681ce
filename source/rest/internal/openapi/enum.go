package openapi

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tenon/tenon/source/rest/internal/encode"
)

// constants reads alternatives that are each one value, which is how version 3.1
// names the members of an enum. It returns nil for any others. The legend gives
// the names of the values that are not words themselves.
func constants(alternatives node) (values []any, legend string) {
	var names []string
	for part := range alternatives.items() {
		value := part.get("const")
		if !value.Exists() || typeOf(scalar(value)) == "" {
			return nil, ""
		}
		values = append(values, scalar(value))
		if title := part.get("title").Str; title != "" && typeOf(scalar(value)) != "string" {
			names = append(names, value.Raw+" = "+title)
		}
	}
	return values, Sentence(strings.Join(names, ", "))
}

// wordEnums replaces each enum that holds more than text by words and bounds,
// since Gemini's API refuses a tool that has one.
func wordEnums(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	for _, inner := range slices.Concat(s.AnyOf, []*jsonschema.Schema{s.Items, s.AdditionalProperties}) {
		wordEnums(inner)
	}
	for _, property := range s.Properties {
		wordEnums(property)
	}
	var words []string
	var numbers []float64
	text := true
	for _, v := range s.Enum {
		if v == nil {
			continue
		}
		words, text = append(words, string(encode.Marshal(v))), text && typeOf(v) == "string"
		if number, ok := v.(json.Number); ok {
			f, _ := number.Float64()
			numbers = append(numbers, f)
		}
	}
	if text {
		return
	}
	if s.Enum = nil; numbers != nil {
		s.Minimum, s.Maximum = new(slices.Min(numbers)), new(slices.Max(numbers))
	}
	if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(s.Description, word+" = ") }) {
		s.Description = strings.TrimSpace(Sentence(s.Description) + " " + Shorten("One of "+strings.Join(words, ", ")+".", 400))
	}
}
