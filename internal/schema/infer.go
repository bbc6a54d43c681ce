// Package schema makes tools' JSON Schemas: it infers them from Go types,
// rewrites them so that every host accepts them, and checks arguments against
// them.
package schema

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"
)

// Schema is the SDK's schema type.
type Schema = jsonschema.Schema

// maxRepeats is how often a recursive type is spelled out along one path.
const maxRepeats = 2

// A Describer is a type that gives its own schema.
type Describer interface {
	JSONSchema() *Schema
}

// ForInput infers the schema of the JSON that decodes into t. Constraints come
// from struct tags. A field is required unless it is a pointer, has a default,
// or is marked omitzero or omitempty.
func ForInput(t reflect.Type) (*Schema, error) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() == reflect.Struct && !implements[Describer](t) { // arguments are an object, whatever decodes them
		return (&inferrer{}).container(t)
	}
	return (&inferrer{}).infer(t)
}

// ForOutput infers a schema that every rendered value of type t matches, even
// after it was cut: it holds types and descriptions, and no constraints.
func ForOutput(t reflect.Type) (*Schema, error) {
	return (&inferrer{output: true}).infer(t)
}

type inferrer struct {
	output bool
	path   []reflect.Type
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

func (in *inferrer) infer(t reflect.Type) (*Schema, error) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if s, err := in.special(t); s != nil || err != nil {
		return s, err
	}
	switch t.Kind() {
	case reflect.Bool:
		return &Schema{Type: "boolean"}, nil
	case reflect.String:
		return &Schema{Type: "string"}, nil
	case reflect.Float32, reflect.Float64:
		return in.number("number"), nil
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return in.integer(t), nil
	case reflect.Interface:
		if in.output || t.NumMethod() == 0 {
			return &Schema{}, nil
		}
	case reflect.Slice, reflect.Array, reflect.Map, reflect.Struct:
		return in.container(t)
	}
	return nil, fmt.Errorf("type %s has no JSON form", t)
}

// special handles the types whose JSON does not follow from their kind.
func (in *inferrer) special(t reflect.Type) (*Schema, error) {
	switch {
	case implements[Describer](t):
		return in.described(reflect.New(t).Interface().(Describer)), nil
	case t == reflect.TypeFor[big.Int]():
		return in.number("integer"), nil
	case t == reflect.TypeFor[time.Time]():
		return &Schema{Type: "string", Format: "date-time"}, nil
	case t == reflect.TypeFor[time.Duration]():
		if !in.output {
			return nil, fmt.Errorf("a model cannot tell the unit of a %s; take a number of seconds", t)
		}
		return &Schema{Type: "string"}, nil
	case t == reflect.TypeFor[json.Number]():
		return in.number("number"), nil
	case in.output && (implements[json.Marshaler](t) || implements[jsonv2.MarshalerTo](t)),
		!in.output && implements[json.Unmarshaler](t):
		return &Schema{}, nil
	case in.output && implements[encoding.TextMarshaler](t), !in.output && implements[encoding.TextUnmarshaler](t):
		return &Schema{Type: "string"}, nil
	case t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte](),
		in.output && t.Kind() == reflect.Array && t.Elem() == reflect.TypeFor[byte]():
		return &Schema{Type: "string", ContentEncoding: "base64"}, nil
	}
	return nil, nil
}

// described copies a type's own schema, which tags then add to. In a result, a
// scalar loses its constraints, since its zero value need not meet them.
func (in *inferrer) described(d Describer) *Schema {
	s := d.JSONSchema().CloneSchemas()
	if s == nil || !in.output {
		return s
	}
	if s.Type == "integer" || s.Type == "number" {
		s.Type, s.AnyOf = "", in.number(s.Type).AnyOf
	}
	s.Enum, s.Minimum, s.Maximum = nil, nil, nil
	return s
}

// number allows a string in a result, which is how NaN and integers beyond
// 2^53 go out.
func (in *inferrer) number(kind string) *Schema {
	if in.output {
		return &Schema{AnyOf: []*Schema{{Type: kind}, {Type: "string"}}}
	}
	return &Schema{Type: kind}
}

func (in *inferrer) integer(t reflect.Type) *Schema {
	s := &Schema{Type: "integer"}
	if t.Bits() > 32 {
		s = in.number("integer")
	}
	if in.output {
		return s
	}
	unsigned := reflect.Zero(t).CanUint()
	switch span := math.Exp2(float64(t.Bits())); {
	case unsigned && t.Bits() < 32:
		s.Minimum, s.Maximum = new(0.0), new(span-1)
	case unsigned:
		s.Minimum = new(0.0)
	case t.Bits() < 32:
		s.Minimum, s.Maximum = new(-span/2), new(span/2-1)
	}
	return s
}

func (in *inferrer) container(t reflect.Type) (*Schema, error) {
	s := &Schema{Type: "object"}
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Array {
		s.Type = "array"
	}
	if t.Name() != "" && count(in.path, t) >= maxRepeats {
		s.Description = nestedNote
		return s, nil
	}
	in.path = append(in.path, t)
	defer func() { in.path = in.path[:len(in.path)-1] }()

	if t.Kind() == reflect.Struct {
		return s, in.fields(s, t)
	}
	elem, err := in.infer(t.Elem())
	if err != nil {
		return nil, err
	}
	elem = in.orNull(elem, t.Elem())
	if t.Kind() == reflect.Map {
		s.AdditionalProperties = elem
	} else {
		s.Items = elem
	}
	if t.Kind() == reflect.Array && !in.output {
		s.MinItems, s.MaxItems = new(t.Len()), new(t.Len())
	}
	return s, nil
}

func (in *inferrer) orNull(s *Schema, t reflect.Type) *Schema {
	if !in.output || t.Kind() != reflect.Pointer || isAny(s) {
		return s
	}
	if s.AnyOf == nil {
		s = &Schema{AnyOf: []*Schema{s}}
	}
	s.AnyOf = append(s.AnyOf, &Schema{Type: "null"})
	return s
}

func (in *inferrer) fields(s *Schema, t reflect.Type) error {
	s.Properties = map[string]*Schema{}
	for _, f := range Fields(t) {
		p, err := in.field(f)
		if err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
		AddProperty(s, f.Key, p)
		optional := f.Optional || !in.output && (p.Default != nil || f.Type.Kind() == reflect.Pointer)
		if !optional {
			s.Required = append(s.Required, f.Key)
		}
	}
	return nil
}

func (in *inferrer) field(f Field) (*Schema, error) {
	s, err := in.infer(f.Type)
	if err != nil {
		return nil, err
	}
	if f.quoted {
		s = in.quoted(s)
	}
	if !f.omits || f.Type.Kind() == reflect.Pointer && f.Type.Elem().Kind() == reflect.Pointer {
		s = in.orNull(s, f.Type)
	}
	if desc := f.Tag.Get("desc"); desc != "" {
		s.Description = Sentences(desc, s.Description)
	}
	if in.output {
		return s, nil
	}
	return s, applyTags(s, f.Tag)
}

// quoted describes a field with the "string" option, which a type that encodes itself ignores.
func (in *inferrer) quoted(s *Schema) *Schema {
	switch {
	case isAny(s) || s.AnyOf != nil: // a number in a result may be a string already
		return s
	case s.Type == "integer" && !in.output:
		return &Schema{Type: "string", Pattern: `^-?[0-9]+$`}
	}
	return &Schema{Type: "string"}
}

// AddProperty sets a property of an object schema, after those it has.
func AddProperty(s *Schema, name string, property *Schema) {
	if s.Properties == nil {
		s.Properties = map[string]*Schema{}
	}
	if len(s.PropertyOrder) != len(s.Properties) {
		s.PropertyOrder = PropertyNames(s)
	}
	if _, known := s.Properties[name]; !known {
		s.PropertyOrder = append(slices.Clip(s.PropertyOrder), name) // a copy of s may share it
	}
	s.Properties[name] = property
}

// PropertyNames returns the names of s's properties in the order of its listing.
func PropertyNames(s *Schema) []string {
	names := make([]string, 0, len(s.Properties)+1)
	listed := make(map[string]bool, len(s.Properties))
	for _, name := range s.PropertyOrder {
		if _, ok := s.Properties[name]; ok && !listed[name] {
			names, listed[name] = append(names, name), true
		}
	}
	ordered := len(names)
	for name := range s.Properties {
		if !listed[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names[ordered:])
	return names
}

// Sentences joins the parts that are not empty, with a full stop between them.
func Sentences(parts ...string) string {
	joined := ""
	for _, part := range parts {
		switch part = strings.TrimSpace(part); {
		case part == "":
		case joined == "":
			joined = part
		case strings.ContainsAny(joined[len(joined)-1:], ".!?"):
			joined += " " + part
		default:
			joined += ". " + part
		}
	}
	return joined
}

func count[T comparable](list []T, v T) (n int) {
	for _, item := range list {
		if item == v {
			n++
		}
	}
	return n
}
