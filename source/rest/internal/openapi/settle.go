package openapi

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tenon/tenon/source/rest/internal/encode"
)

// settle finishes a schema once nothing more will be merged into it: it infers
// a missing type, and removes what contradicts the rest.
func settle(s *jsonschema.Schema) {
	if s.Type != "" {
		return // settled already
	}
	if len(s.Properties) > 0 && s.AnyOf != nil {
		fold(s)
	}
	nullable := slices.Contains(s.Types, "null") || s.Types == nil && slices.Contains(s.Enum, nil)
	types := slices.DeleteFunc(slices.Clone(s.Types), func(t string) bool { return t == "null" })
	if s.AnyOf != nil {
		types = settleAlternatives(s, types, nullable)
	}
	if len(types) == 0 && s.AnyOf == nil {
		types = inferType(s)
	}
	if slices.Equal(types, []string{"array"}) && s.Enum != nil && s.Items != nil && s.Items.Enum == nil {
		s.Items.Enum = fitEnum(s.Enum, []string{s.Items.Type}) // meant for the items
	}
	if s.Enum = fitEnum(s.Enum, types); nullable && s.Enum != nil {
		s.Enum = append(s.Enum, nil)
	}
	settleProperties(s)
	if s.Types = nil; nullable && len(types) > 0 {
		types = append(types, "null")
	}
	if len(types) == 1 {
		s.Type = types[0]
	} else if len(types) > 1 {
		s.Types = types
	}
	// A default in the schema would be filled in and sent. The API applies its own.
	if s.Default != nil {
		s.Description = strings.TrimSpace(Sentence(s.Description) + " Default " + string(s.Default) + ".")
		s.Default = nil
	}
}

// settleAlternatives returns the types that are left for s itself.
func settleAlternatives(s *jsonschema.Schema, types []string, nullable bool) []string {
	var kept []*jsonschema.Schema
	for _, part := range s.AnyOf {
		if part.Types == nil && part.Type == "" {
			part.Types = slices.Clone(types)
		}
		if nullable && part.Type == "" {
			part.Types = append(part.Types, "null")
		}
		settle(part)
		switch {
		case part.AnyOf != nil:
			kept = append(kept, part.AnyOf...)
		case part.Type == "" && part.Types == nil: // anything goes
			s.AnyOf = nil
			return types
		default:
			kept = append(kept, part)
		}
	}
	if s.AnyOf = kept; len(kept) == 0 {
		s.AnyOf = nil
		return types
	}
	return nil
}

func settleProperties(s *jsonschema.Schema) {
	s.PropertyOrder = slices.DeleteFunc(s.PropertyOrder, func(name string) bool {
		if s.Properties[name].ReadOnly {
			delete(s.Properties, name)
			return true
		}
		settle(s.Properties[name])
		return false
	})
	var required []string
	for _, name := range s.Required {
		if s.Properties[name] != nil && !slices.Contains(required, name) {
			required = append(required, name)
		}
	}
	if s.Required = required; len(s.Properties) == 0 {
		if s.Properties = nil; closed(s) {
			s.AdditionalProperties = nil
		}
	}
}

func closed(s *jsonschema.Schema) bool {
	return s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil
}

func inferType(s *jsonschema.Schema) []string {
	switch {
	case s.Properties != nil || s.AdditionalProperties != nil:
		return []string{"object"}
	case s.Items != nil:
		return []string{"array"}
	case s.Format == "binary" || s.Pattern != "":
		return []string{"string"}
	}
	var types []string
	for _, v := range s.Enum {
		if t := typeOf(v); t != "" && !slices.Contains(types, t) {
			types = append(types, t)
		}
	}
	return types
}

func typeOf(v any) string {
	switch v := v.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case json.Number:
		if strings.ContainsAny(string(v), ".eE") {
			return "number"
		}
		return "integer"
	}
	return ""
}

// fitEnum returns the values as the declared types spell them, or nil if one
// cannot be spelled so.
func fitEnum(values []any, types []string) []any {
	fits := func(v any) bool {
		t := typeOf(v)
		return t != "" && slices.Contains(types, t) || t == "integer" && slices.Contains(types, "number")
	}
	var fitted []any
	seen := map[any]bool{}
	for _, v := range values {
		if v == nil {
			continue
		}
		if text, ok := v.(string); ok && !fits(v) {
			if v = json.Number(text); text == "true" || text == "false" {
				v = text == "true"
			} else if !json.Valid([]byte(text)) || strings.Trim(text, "-+.eE0123456789") != "" {
				return nil
			}
		} else if !fits(v) && typeOf(v) != "" {
			v = encode.Text(v)
		}
		if !fits(v) {
			return nil
		}
		if !seen[v] {
			seen[v], fitted = true, append(fitted, v)
		}
	}
	return fitted
}
