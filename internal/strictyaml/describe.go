package strictyaml

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/schema"
)

// A Describer makes, for editors, the JSON Schema of what [File.Decode] accepts.
type Describer struct {
	// Defs holds the schemas of recursive types, for the root's $defs.
	Defs map[string]*schema.Schema
	path []reflect.Type
}

// Describe returns the schema of one type, or of several structs that share a mapping.
func (d *Describer) Describe(types ...reflect.Type) *schema.Schema {
	t := types[0]
	// Any value may come from a variable.
	orVariable := func(kind string) *schema.Schema {
		return &schema.Schema{AnyOf: []*schema.Schema{{Type: kind}, {Type: "string", Pattern: `\$\{`}}}
	}
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[Later]() || t.Kind() == reflect.Interface || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return &schema.Schema{}
	case t.Kind() == reflect.Pointer:
		return d.Describe(t.Elem())
	case t.Kind() == reflect.Map:
		return &schema.Schema{Types: []string{"object", "null"}, AdditionalProperties: d.Describe(t.Elem())}
	case isMapping(t):
		return &schema.Schema{Types: []string{"object", "null"}, AdditionalProperties: d.Describe(t.Elem().Field(1).Type)}
	case t.Kind() == reflect.Slice:
		return &schema.Schema{AnyOf: []*schema.Schema{{Type: "array", Items: d.Describe(t.Elem())}, d.Describe(t.Elem())}}
	case t.Kind() == reflect.Struct:
		return d.structs(types)
	case t == reflect.TypeFor[time.Duration]():
		return &schema.Schema{Type: "string"}
	case t.Kind() == reflect.Bool:
		return orVariable("boolean")
	case zero.CanInt():
		return orVariable("integer")
	case zero.CanFloat():
		return orVariable("number")
	}
	return &schema.Schema{Types: []string{"string", "number", "boolean"}}
}

func (d *Describer) structs(types []reflect.Type) *schema.Schema {
	name := types[0].Name()
	ref := &schema.Schema{Ref: "#/$defs/" + name}
	if _, known := d.Defs[name]; known || slices.Contains(d.path, types[0]) {
		if !known {
			d.Defs[name] = nil
		}
		return ref
	}
	d.path = append(d.path, types[0])
	s := &schema.Schema{Type: "object", AdditionalProperties: &schema.Schema{Not: &schema.Schema{}}}
	for _, t := range types {
		for _, field := range schema.Fields(t) {
			property := d.Describe(field.Type)
			property.Description = field.Tag.Get("desc")
			if enum, ok := field.Tag.Lookup("enum"); ok && field.Type.Kind() == reflect.String {
				for choice := range strings.SplitSeq(enum, ",") {
					property.Enum = append(property.Enum, choice)
				}
			}
			if schema.AddProperty(s, field.Key, property); required(field) {
				s.Required = append(s.Required, field.Key)
			}
		}
	}
	d.path = d.path[:len(d.path)-1]
	if _, recursive := d.Defs[name]; recursive {
		d.Defs[name] = s
		return ref
	}
	return s
}
