package openapi

import (
	"cmp"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// merge adds to s what base says. Where both speak, s wins.
func merge(s, base *jsonschema.Schema) {
	if !slices.ContainsFunc(s.Types, func(t string) bool { return t != "null" }) {
		s.Types = append(slices.Clone(base.Types), s.Types...)
	}
	s.Description, s.Format, s.Pattern = cmp.Or(s.Description, base.Description), cmp.Or(s.Format, base.Format), cmp.Or(s.Pattern, base.Pattern)
	s.Minimum, s.Maximum = cmp.Or(s.Minimum, base.Minimum), cmp.Or(s.Maximum, base.Maximum)
	s.ExclusiveMinimum, s.ExclusiveMaximum = cmp.Or(s.ExclusiveMinimum, base.ExclusiveMinimum), cmp.Or(s.ExclusiveMaximum, base.ExclusiveMaximum)
	s.MinLength, s.MaxLength = cmp.Or(s.MinLength, base.MinLength), cmp.Or(s.MaxLength, base.MaxLength)
	s.MinItems, s.MaxItems = cmp.Or(s.MinItems, base.MinItems), cmp.Or(s.MaxItems, base.MaxItems)
	s.Items, s.AdditionalProperties = cmp.Or(s.Items, base.Items), cmp.Or(s.AdditionalProperties, base.AdditionalProperties)
	s.UniqueItems, s.ReadOnly, s.Deprecated = s.UniqueItems || base.UniqueItems, s.ReadOnly || base.ReadOnly, s.Deprecated || base.Deprecated
	s.Required = append(s.Required, base.Required...)
	if s.Default == nil {
		s.Default = base.Default
	}
	if s.Enum == nil {
		s.Enum = base.Enum
	}
	if s.AnyOf == nil {
		s.AnyOf = base.AnyOf
	} else if base.AnyOf != nil {
		fold(base)
	}
	if s.Properties == nil && base.Properties != nil {
		s.Properties = map[string]*jsonschema.Schema{}
	}
	for _, name := range base.PropertyOrder {
		if own := s.Properties[name]; own != nil {
			merge(own, base.Properties[name])
		} else {
			s.Properties[name], s.PropertyOrder = base.Properties[name], append(s.PropertyOrder, name)
		}
	}
}

// fold replaces an object's alternatives by all of their properties. Only what
// every alternative requires stays required.
func fold(s *jsonschema.Schema) {
	alternatives := s.AnyOf
	if s.AnyOf = nil; s.Properties == nil {
		s.Properties = map[string]*jsonschema.Schema{}
	}
	own := maps.Clone(s.Properties)
	required := map[string]int{}
	for _, part := range alternatives {
		if part.AnyOf != nil {
			fold(part)
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(part.Required))) {
			if required[name]++; required[name] == len(alternatives) {
				s.Required = append(s.Required, name)
			}
		}
		for _, name := range part.PropertyOrder {
			have, add := s.Properties[name], part.Properties[name]
			if have == nil {
				s.Properties[name], s.PropertyOrder = add, append(s.PropertyOrder, name)
			} else if own[name] == nil {
				s.Properties[name] = either(have, add)
			}
		}
	}
}

// either returns a schema that allows what a or b does.
func either(a, b *jsonschema.Schema) *jsonschema.Schema {
	switch {
	case a.Enum != nil && b.Enum != nil && slices.Equal(a.Types, b.Types):
		a.Enum, a.Default = append(slices.Clone(a.Enum), b.Enum...), nil
		return a
	case Signature(a, maxNesting) == Signature(b, maxNesting) && slices.Equal(Constraints(a), Constraints(b)):
		return a
	}
	return &jsonschema.Schema{Description: a.Description, ReadOnly: a.ReadOnly && b.ReadOnly, AnyOf: []*jsonschema.Schema{a, b}}
}
