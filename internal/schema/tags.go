package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A Field is a struct field as JSON sees it.
type Field struct {
	reflect.StructField
	Key      string
	Optional bool // it may be left out
	omits    bool // it is left out rather than null
	quoted   bool // the "string" option
	named    bool // its tag gives the key
}

// Fields lists the JSON fields of a struct, those of embedded structs included.
// As in encoding/json, a key belongs to the shallowest field, then to the one
// whose tag gives it, and in a tie to none.
func Fields(t reflect.Type) []Field {
	all := appendFields(nil, t, nil, false, []reflect.Type{t})
	return slices.DeleteFunc(slices.Clone(all), func(f Field) bool {
		return slices.ContainsFunc(all, func(g Field) bool {
			return g.Key == f.Key && !slices.Equal(g.Index, f.Index) &&
				(len(g.Index) < len(f.Index) || len(g.Index) == len(f.Index) && (g.named || !f.named))
		})
	})
}

func appendFields(fields []Field, t reflect.Type, index []int, optional bool, outer []reflect.Type) []Field {
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		options := strings.Split(tag, ",")
		key, options := options[0], options[1:]
		f.Index = append(slices.Clone(index), f.Index...)
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case tag == "-":
		case f.Anonymous && key == "" && inner.Kind() == reflect.Struct:
			if !slices.Contains(outer, inner) {
				fields = appendFields(fields, inner, f.Index, optional || inner != f.Type, append(outer, inner))
			}
		case f.IsExported() || f.Anonymous && inner.Kind() == reflect.Struct:
			omits := slices.Contains(options, "omitzero") || slices.Contains(options, "omitempty")
			scalar := inner.Kind() <= reflect.Float64 || inner.Kind() == reflect.String
			fields = append(fields, Field{
				StructField: f, Key: cmp.Or(key, f.Name), Optional: optional || omits,
				omits: omits, quoted: scalar && slices.Contains(options, "string"), named: key != "",
			})
		}
	}
	return fields
}

// applyTags adds a field's constraints to its schema. On a list, those that
// concern a single value go to its items.
func applyTags(s *Schema, tag reflect.StructTag) (err error) {
	read := func(name string, set func(text string) error) {
		if text, ok := tag.Lookup(name); ok && err == nil {
			if set(text) != nil {
				err = fmt.Errorf("tag %s: %q does not suit the field", name, text)
			}
		}
	}
	bound := func(name string, to **float64) {
		read(name, func(text string) error {
			n, err := strconv.ParseFloat(text, 64)
			*to = &n
			return err
		})
	}
	size := func(name string, to **int) {
		read(name, func(text string) error {
			n, err := strconv.Atoi(text)
			*to = &n
			return err
		})
	}
	one := s
	if s.Items != nil {
		one = s.Items
	}
	for _, name := range Unenforced(typesOf(one)...) {
		if tag.Get(name) != "" && slices.Contains(Unenforced(typesOf(s)...), name) {
			return fmt.Errorf("tag %s does not apply to the JSON type %s", name, strings.Join(typesOf(one), " or "))
		}
	}
	bound("minimum", &one.Minimum)
	bound("maximum", &one.Maximum)
	bound("exclusiveMinimum", &one.ExclusiveMinimum)
	bound("exclusiveMaximum", &one.ExclusiveMaximum)
	bound("multipleOf", &one.MultipleOf)
	size("minLength", &one.MinLength)
	size("maxLength", &one.MaxLength)
	size("minItems", &s.MinItems)
	size("maxItems", &s.MaxItems)
	one.Pattern = cmp.Or(tag.Get("pattern"), one.Pattern)
	one.Format = cmp.Or(tag.Get("format"), one.Format)
	s.UniqueItems = s.UniqueItems || tag.Get("uniqueItems") == "true"
	read("enum", func(text string) error {
		one.Enum = nil
		for choice := range strings.SplitSeq(text, ",") {
			v, err := tagValue(one, strings.TrimSpace(choice))
			if err != nil {
				return err
			}
			one.Enum = append(one.Enum, v)
		}
		return nil
	})
	read("default", func(text string) error {
		v, err := tagValue(s, text)
		if err == nil {
			s.Default, err = json.Marshal(v)
		}
		return err
	})
	return err
}

func tagValue(s *Schema, text string) (any, error) {
	if s.Type == "string" {
		return text, nil
	}
	return Parse([]byte(text))
}

// Unenforced returns the constraints that concern none of the types. On a value
// of these, they would be published and never checked.
func Unenforced(types ...string) (keywords []string) {
	if !slices.ContainsFunc(types, func(kind string) bool { return slices.Contains(jsonTypes, kind) }) {
		return nil
	}
	if !slices.Contains(types, "integer") && !slices.Contains(types, "number") {
		keywords = append(keywords, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
	}
	if !slices.Contains(types, "string") {
		keywords = append(keywords, "minLength", "maxLength", "pattern")
	}
	if !slices.Contains(types, "array") {
		keywords = append(keywords, "minItems", "maxItems", "uniqueItems")
	}
	return keywords
}
