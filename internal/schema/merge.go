package schema

import (
	"reflect"
	"slices"
	"strings"
)

// merge makes s also demand what part does. Both are normalized, and part is
// given up. Where both set an annotation, s keeps its own.
func merge(s, part *Schema) {
	for _, name := range PropertyNames(part) {
		if own := s.Properties[name]; own != nil {
			merge(own, part.Properties[name])
		} else {
			AddProperty(s, name, part.Properties[name])
		}
	}
	s.Required = uniqueNames(append(s.Required, part.Required...))
	if s.Items != nil && part.Items != nil {
		merge(s.Items, part.Items)
	}
	if s.Enum != nil && part.Enum != nil {
		s.Enum = slices.DeleteFunc(slices.Clone(s.Enum), func(v any) bool {
			return !slices.ContainsFunc(part.Enum, func(w any) bool { return jsonText(v) == jsonText(w) })
		})
	}
	tighten(&s.Minimum, part.Minimum, +1)
	tighten(&s.ExclusiveMinimum, part.ExclusiveMinimum, +1)
	tighten(&s.MinLength, part.MinLength, +1)
	tighten(&s.MinItems, part.MinItems, +1)
	tighten(&s.Maximum, part.Maximum, -1)
	tighten(&s.ExclusiveMaximum, part.ExclusiveMaximum, -1)
	tighten(&s.MaxLength, part.MaxLength, -1)
	tighten(&s.MaxItems, part.MaxItems, -1)

	// A second rule of one kind cannot share the keyword, so it stays apart.
	s.AllOf = append(s.AllOf, part.AllOf...)
	if s.If != nil && part.If != nil || s.Not != nil && part.Not != nil ||
		s.AnyOf != nil && part.AnyOf != nil || s.OneOf != nil && part.OneOf != nil {
		s.AllOf = append(s.AllOf, &Schema{If: part.If, Then: part.Then, Else: part.Else, Not: part.Not, AnyOf: part.AnyOf, OneOf: part.OneOf})
		part.If, part.Then, part.Else, part.Not, part.AnyOf, part.OneOf = nil, nil, nil, nil, nil, nil
	}
	if s.Pattern != "" && part.Pattern != "" && s.Pattern != part.Pattern {
		s.AllOf = append(s.AllOf, &Schema{Pattern: part.Pattern})
	}
	if s.Type != "" || s.Types != nil {
		part.Type, part.Types = "", nil
	}
	own, other := reflect.ValueOf(s).Elem(), reflect.ValueOf(part).Elem()
	for i := range own.NumField() {
		if field := own.Field(i); field.CanSet() && field.IsZero() {
			field.Set(other.Field(i))
		}
	}
}

// tighten keeps the greater bound if sign is positive, else the lesser.
func tighten[N int | float64](own **N, other *N, sign N) {
	if other != nil && (*own == nil || (*other-**own)*sign > 0) {
		*own = other
	}
}

// simplifyUnion rewrites the unions that are none: "this or null", a single
// branch, and a list of constants.
func simplifyUnion(s *Schema, union *[]*Schema) {
	all := len(*union)
	branches := slices.DeleteFunc(*union, func(b *Schema) bool { return b.Type == "null" })
	nullable := len(branches) < all
	if len(branches) > 1 && !slices.ContainsFunc(branches, func(b *Schema) bool {
		return b.Enum == nil || b.Type != branches[0].Type
	}) {
		joined := &Schema{Type: branches[0].Type}
		for _, b := range branches {
			joined.Enum = append(joined.Enum, b.Enum...)
		}
		branches = []*Schema{joined}
	}
	if len(branches) > 1 {
		if *union = branches; nullable {
			*union = append(branches, &Schema{Type: "null"})
		}
		return
	}
	*union = nil
	if len(branches) == 1 {
		merge(s, branches[0])
	}
	if nullable && !isAny(s) && s.AnyOf == nil && s.OneOf == nil {
		setTypes(s, append(typesOf(s), "null"))
	}
}

// flatten gives an object the properties that only its alternatives and
// conditions name, so that the listing needs no combinator. It returns the
// rules in words.
func flatten(s *Schema) string {
	var words []string
	var visit func(rule *Schema)
	adopt := func(branch *Schema) {
		if branch == nil {
			return
		}
		for _, name := range PropertyNames(branch) {
			AddProperty(s, name, either(s.Properties[name], branch.Properties[name]))
		}
		for _, name := range branch.Required {
			if s.Properties[name] == nil {
				AddProperty(s, name, &Schema{})
			}
		}
		visit(branch)
	}
	own := PropertyNames(s)
	declared := make([]*Schema, len(own))
	for i, name := range own {
		declared[i] = s.Properties[name]
	}
	visit = func(rule *Schema) {
		words = append(words, ruleWords(rule)...)
		for _, branch := range slices.Concat(rule.OneOf, rule.AnyOf, rule.AllOf, []*Schema{rule.Then, rule.Else}) {
			adopt(branch)
		}
	}
	visit(s)
	for i, name := range own {
		if !isAny(declared[i]) {
			s.Properties[name] = declared[i] // a branch only narrows it
		}
	}
	return strings.Join(uniqueNames(words), " ")
}

// either returns a schema that takes the values of both a and b.
func either(a, b *Schema) *Schema {
	switch {
	case a == nil || isAny(a):
		return b.CloneSchemas()
	case isAny(b) || jsonText(a) == jsonText(b):
		return a
	case a.Enum != nil && b.Enum != nil && a.Type == b.Type:
		both := *a
		both.Enum, both.Default = slices.Clone(a.Enum), nil
		for _, v := range b.Enum {
			if !slices.ContainsFunc(a.Enum, func(w any) bool { return identity(v) == identity(w) }) {
				both.Enum = append(both.Enum, v)
			}
		}
		return &both
	case a.Type == b.Type && slices.Contains([]string{"string", "integer", "number", "boolean"}, a.Type):
		return &Schema{Type: a.Type, Description: a.Description}
	case a.Type == "" && a.AnyOf != nil:
		return &Schema{AnyOf: append(slices.Clone(a.AnyOf), b.CloneSchemas()), Description: a.Description}
	}
	return &Schema{AnyOf: []*Schema{a, b.CloneSchemas()}, Description: a.Description}
}

// exclusive reports whether each branch of a oneOf demands something of its
// own. Many documents write oneOf for branches that overlap, and mean anyOf.
func exclusive(branches []*Schema) bool {
	demands := make([]string, len(branches))
	for i, b := range branches {
		demands[i] = demandWords(b)
	}
	return !slices.Contains(demands, "") && len(uniqueNames(demands)) == len(demands)
}
