package schema

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tenon/tenon/internal/suggest"
)

// An Input is a tool's input schema, ready to list and to check arguments
// against. It is safe for concurrent use.
type Input struct {
	root *node
}

// A node is one value's rules.
type node struct {
	*Schema
	kinds    []string // without "null"; empty means any
	nullable bool
	props    []property
	extra    *node // the rules of unnamed properties; nil refuses them
	items    *node
	branches []*node
	pattern  *regexp.Regexp
	choices  map[string]any // the enum, by identity

	// others holds the rare keywords, which the schema library enforces.
	others     *jsonschema.Resolved
	otherWords string
}

type property struct {
	*node
	name     string // as listed
	original string // as the handler knows it
	required bool
}

// Compile prepares an object schema of any draft. Nil means no parameters.
func Compile(s *Schema) (*Input, error) {
	s, err := normalize(cmp.Or(s, &Schema{}))
	if err != nil {
		return nil, err
	}
	if types := typesOf(s); len(types) > 0 && !slices.Contains(types, "object") {
		return nil, errors.New("the input must be an object, such as a struct")
	}
	setTypes(s, []string{"object"})
	root, err := compile(s, true)
	return &Input{root}, err
}

// Has reports whether the input has a parameter that is listed under name.
func (in *Input) Has(name string) bool {
	return slices.ContainsFunc(in.root.props, func(p property) bool { return p.name == name })
}

// Choices returns, as text, the values of a parameter's enum.
func (in *Input) Choices(name string) (choices []string) {
	for _, p := range in.root.props {
		if p.name == name {
			for _, v := range p.Enum {
				choices = append(choices, fmt.Sprint(v))
			}
		}
	}
	return choices
}

// Rules states, in words, what ties the parameters to each other.
func (in *Input) Rules() string { return in.root.otherWords }

var jsonTypes = []string{"string", "integer", "number", "boolean", "array", "object"}

func compile(s *Schema, root bool) (n *node, err error) {
	n = &node{Schema: s}
	for _, kind := range typesOf(s) {
		switch {
		case kind == "null":
			n.nullable = true
		case slices.Contains(jsonTypes, kind):
			n.kinds = append(n.kinds, kind)
		default:
			return nil, fmt.Errorf("unknown type %q%s", kind, cmp.Or(suggest.Hint(kind, jsonTypes), "; use one of "+strings.Join(jsonTypes, ", ")))
		}
	}
	if s.Pattern != "" {
		if n.pattern, err = regexp.Compile(s.Pattern); err != nil {
			return nil, fmt.Errorf("pattern: %w", err)
		}
	}
	if s.Items != nil {
		if n.items, err = compile(s.Items, false); err != nil {
			return nil, fmt.Errorf("items: %w", err)
		}
	}
	for _, step := range []func() error{
		func() error { return n.compileRules(root) },
		func() error { return n.compileProperties(root) },
		n.compileEnum,
		n.checkDefault,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// compileRules prepares the combinators. Alternatives that are whole values
// become branches; those that only tie properties together are flattened.
func (n *node) compileRules(root bool) (err error) {
	s := n.Schema
	others := &Schema{
		AllOf: s.AllOf, Not: s.Not, If: s.If, Then: s.Then, Else: s.Else,
		DependentRequired: s.DependentRequired, DependentSchemas: s.DependentSchemas,
		PatternProperties: s.PatternProperties, PropertyNames: s.PropertyNames,
		MinProperties: s.MinProperties, MaxProperties: s.MaxProperties,
		PrefixItems: s.PrefixItems, Contains: s.Contains, MinContains: s.MinContains, MaxContains: s.MaxContains,
	}
	union := slices.Concat(s.AnyOf, s.OneOf)
	if root || len(s.Properties) > 0 || slices.ContainsFunc(union, isAny) && len(n.kinds) > 0 {
		others.AnyOf = s.AnyOf
		if exclusive(s.OneOf) {
			others.OneOf = s.OneOf
		} else if s.OneOf != nil {
			others.AllOf = append(slices.Clone(s.AllOf), &Schema{AnyOf: s.OneOf})
		}
		union = nil
	}
	for _, branch := range union {
		if branch.Type == "null" {
			n.nullable = true
			continue
		}
		b, err := compile(branch, false)
		if err != nil {
			return err
		}
		n.branches, n.nullable = append(n.branches, b), n.nullable || b.nullable
	}
	if isEmpty(others) {
		return nil
	}
	if n.others, err = others.CloneSchemas().Resolve(nil); err != nil {
		return err
	}
	if n.branches == nil && slices.Contains(n.kinds, "object") {
		n.otherWords = flatten(s)
	}
	return nil
}

func (n *node) compileProperties(root bool) (err error) {
	for _, name := range n.Required {
		if _, ok := n.Properties[name]; !ok && n.branches == nil {
			AddProperty(n.Schema, name, &Schema{})
		}
	}
	names := slices.DeleteFunc(PropertyNames(n.Schema), func(name string) bool { return isNever(n.Properties[name]) })
	for i, listed := range legalNames(names) {
		p := property{name: listed, original: names[i]}
		if p.node, err = compile(n.Properties[p.original], false); err != nil {
			return &PropertyError{p.original, err}
		}
		p.required = slices.Contains(n.Required, p.original) && p.Default == nil
		n.props = append(n.props, p)
	}
	switch extra := n.AdditionalProperties; {
	case isNever(extra) && n.PatternProperties == nil:
	case extra != nil && !isNever(extra):
		n.extra, err = compile(extra, false)
	case n.PatternProperties != nil || len(names) == 0 && !root:
		n.extra = &node{Schema: &Schema{}}
	}
	return err
}

// A PropertyError is a fault in the schema of one property.
type PropertyError struct {
	Name string
	Err  error
}

func (e *PropertyError) Error() string { return e.Name + ": " + e.Err.Error() }
func (e *PropertyError) Unwrap() error { return e.Err }

func (n *node) compileEnum() error {
	if n.Enum == nil {
		return nil
	}
	n.choices = map[string]any{}
	for _, v := range n.Enum {
		if !n.takes(v) {
			return fmt.Errorf("enum value %s is not %s; change the type or the values", show(v), n.kindWords())
		}
		n.choices[identity(v)] = v
	}
	return nil
}

// checkDefault refuses a default that the schema would, and gives it the right type.
func (n *node) checkDefault() error {
	if n.Default == nil {
		return nil
	}
	v, err := Parse(n.Default)
	if err != nil {
		return fmt.Errorf("default: %w", err)
	}
	if v == nil {
		n.Default = nil
		return nil
	}
	var c checker
	if v = c.value(n, v, "default"); len(c.faults) > 0 {
		return errors.New(c.faults[0])
	}
	if kind := kindOf(v); kind != "object" && kind != "array" {
		n.Default = []byte(jsonText(v))
	}
	return nil
}

const maxNameLength = 64

// legalNames gives each name a distinct form that every host accepts. Names
// that are legal already do not change.
func legalNames(names []string) []string {
	illegal := func(r rune) bool {
		return !(r == '_' || r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z')
	}
	legal := make([]string, len(names))
	taken := map[string]bool{}
	for i, name := range names {
		if name != "" && len(name) <= maxNameLength && !strings.ContainsFunc(name, illegal) {
			legal[i], taken[name] = name, true
		}
	}
	for i, name := range names {
		if legal[i] != "" {
			continue
		}
		name = strings.NewReplacer("<=", " lte ", ">=", " gte ", "<", " lt ", ">", " gt ").Replace(name)
		base := cmp.Or(strings.Join(strings.FieldsFunc(name, illegal), "_"), "arg")
		for try := 1; legal[i] == "" || taken[legal[i]]; try++ {
			suffix := ""
			if try > 1 {
				suffix = "_" + strconv.Itoa(try)
			}
			legal[i] = base[:min(len(base), maxNameLength-len(suffix))] + suffix
		}
		taken[legal[i]] = true
	}
	return legal
}
