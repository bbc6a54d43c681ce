package schema

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
)

const (
	// Inlining references can multiply a schema's size. Past these bounds the
	// deepest levels become open values.
	maxNodes = 1500
	maxDepth = 10

	nestedNote = "Nested further; its fields are not spelled out here."
)

// normalize returns a copy of root in 2020-12 terms with no references, no
// const, no allOf that can be merged, and every evident type stated. A value
// that may be null has "null" among its Types.
func normalize(root *Schema) (*Schema, error) {
	for depth := maxDepth; ; depth-- {
		n := normalizer{root: root, maxDepth: depth}
		s := n.schema(root, 0)
		if n.err != nil || !n.overflowed || depth == 1 {
			return s, n.err
		}
	}
}

type normalizer struct {
	root       *Schema
	maxDepth   int
	path       []*Schema
	nodes      int
	overflowed bool
	err        error
}

func (n *normalizer) schema(src *Schema, depth int) *Schema {
	if src == nil {
		return nil
	}
	if n.nodes++; n.nodes > maxNodes && depth > 1 && n.maxDepth > 1 {
		n.overflowed = true
		return &Schema{}
	}
	nests := src.Properties != nil || src.Items != nil
	if count(n.path, src) >= maxRepeats || depth >= n.maxDepth && nests {
		return open(src)
	}
	n.path = append(n.path, src)
	defer func() { n.path = n.path[:len(n.path)-1] }()

	s := n.withChildren(src, depth)
	if src.Ref != "" {
		merge(s, n.schema(n.resolve(src.Ref), depth))
	}
	if s.Const != nil {
		s.Enum, s.Const = []any{*s.Const}, nil
	}
	parts := s.AllOf
	s.AllOf = nil
	for _, part := range parts {
		merge(s, part)
	}
	simplifyUnion(s, &s.AnyOf)
	simplifyUnion(s, &s.OneOf)
	n.stateType(s)
	return s
}

// open stands for src where it is not spelled out.
func open(src *Schema) *Schema {
	s := &Schema{Type: src.Type, Types: src.Types, Description: Sentences(src.Description, nestedNote)}
	if len(typesOf(s)) == 0 && src.Properties != nil {
		s.Type = "object"
	}
	return s
}

// withChildren copies src, with each schema inside it normalized.
func (n *normalizer) withChildren(src *Schema, depth int) *Schema {
	each := func(list []*Schema, depth int) (out []*Schema) {
		for _, child := range list {
			if child != nil {
				out = append(out, n.schema(child, depth))
			}
		}
		return out
	}
	named := func(children map[string]*Schema, depth int) map[string]*Schema {
		if children == nil {
			return nil
		}
		out := make(map[string]*Schema, len(children))
		for name, child := range children {
			if out[name] = n.schema(child, depth); child == nil {
				out[name] = &Schema{}
			}
		}
		return out
	}
	s := *src
	s.ID, s.Schema, s.Ref, s.Comment, s.Anchor, s.DynamicAnchor, s.DynamicRef = "", "", "", "", "", "", ""
	s.Defs, s.Definitions, s.Vocabulary, s.ContentSchema = nil, nil, nil, nil
	s.UnevaluatedItems, s.UnevaluatedProperties = nil, nil
	s.PropertyOrder, s.Required = nil, uniqueNames(src.Required)
	if src.Properties != nil {
		s.PropertyOrder = PropertyNames(src)
	}
	if s.ItemsArray != nil {
		s.PrefixItems, s.Items = s.ItemsArray, s.AdditionalItems
	}
	if s.DependencyStrings != nil {
		s.DependentRequired = s.DependencyStrings
	}
	if s.DependencySchemas != nil {
		s.DependentSchemas = s.DependencySchemas
	}
	s.ItemsArray, s.AdditionalItems, s.DependencyStrings, s.DependencySchemas = nil, nil, nil, nil

	below := depth + 1
	s.Properties, s.PatternProperties = named(s.Properties, below), named(s.PatternProperties, below)
	s.PrefixItems = each(s.PrefixItems, below)
	for _, child := range []**Schema{&s.Items, &s.Contains, &s.AdditionalProperties, &s.PropertyNames} {
		*child = n.schema(*child, below)
	}
	s.AllOf, s.AnyOf, s.OneOf = each(s.AllOf, depth), each(s.AnyOf, depth), each(s.OneOf, depth)
	s.DependentSchemas = named(s.DependentSchemas, depth)
	for _, child := range []**Schema{&s.Not, &s.If, &s.Then, &s.Else} {
		*child = n.schema(*child, depth)
	}
	return &s
}

// resolve follows a reference inside the root schema.
func (n *normalizer) resolve(ref string) *Schema {
	pointer, local := strings.CutPrefix(ref, "#")
	if unescaped, err := url.PathUnescape(pointer); err == nil {
		pointer = unescaped
	}
	var s *Schema
	if local && (pointer == "" || pointer[0] == '/') {
		s = follow(n.root, strings.Split(pointer, "/")[1:])
	} else if local {
		for _, def := range n.root.Defs {
			if def != nil && def.Anchor == pointer {
				s = def
			}
		}
	}
	if s == nil {
		n.err = fmt.Errorf("$ref %q names nothing in this schema", ref)
		return &Schema{}
	}
	return s
}

func follow(s *Schema, steps []string) *Schema {
	if s == nil || len(steps) == 0 {
		return s
	}
	if steps[0] == "items" {
		return follow(s.Items, steps[1:])
	}
	children := map[string]map[string]*Schema{"$defs": s.Defs, "definitions": s.Definitions, "properties": s.Properties}
	if len(steps) < 2 {
		return nil
	}
	name := strings.NewReplacer("~1", "/", "~0", "~").Replace(steps[1])
	return follow(children[steps[0]][name], steps[2:])
}

// stateType fills in the type that the other keywords imply, and makes the
// enum's values plain.
func (n *normalizer) stateType(s *Schema) {
	types := typesOf(s)
	stated := len(types) > 0
	var enum []any
	for _, v := range s.Enum {
		v, err := Plain(v)
		if err != nil {
			n.err = err
		}
		if !stated {
			types = append(types, kindOf(v))
		}
		if v != nil {
			enum = append(enum, v)
		}
	}
	s.Enum = enum
	switch {
	case len(types) > 0:
	case s.Properties != nil || s.AdditionalProperties != nil:
		types = []string{"object"}
	case s.Items != nil || s.PrefixItems != nil:
		types = []string{"array"}
	}
	setTypes(s, types)
}

func typesOf(s *Schema) []string {
	if s.Type != "" {
		return []string{s.Type}
	}
	return slices.Clone(s.Types)
}

func setTypes(s *Schema, types []string) {
	s.Type, s.Types = "", nil
	if types = uniqueNames(types); len(types) == 1 {
		s.Type = types[0]
	} else if len(types) > 1 {
		s.Types = types
	}
}

// isAny reports whether s says nothing about which kind of value it takes.
func isAny(s *Schema) bool {
	return s.Type == "" && s.Types == nil && s.AnyOf == nil && s.OneOf == nil && s.Enum == nil
}

// isNever reports whether s is the schema "false".
func isNever(s *Schema) bool {
	return s != nil && s.Not != nil && isEmpty(s.Not)
}

func isEmpty(s *Schema) bool { return reflect.ValueOf(s).Elem().IsZero() }
