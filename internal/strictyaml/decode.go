package strictyaml

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/suggest"
	"github.com/tenon/tenon/internal/yamlfile"
)

// An Entry is one member of a mapping. A slice of any struct with these two
// fields decodes as a mapping, in order.
type Entry[T any] struct {
	Name  string
	Value T
}

// Later stands for a value that is decoded by a call of its own.
type Later struct{}

// Decode stores the value at path in what targets point to, and reports whether
// it is free of mistakes. Several targets are structs that share one mapping.
//
// Fields are named and made optional by their json tags, and the tags default,
// enum, minimum and maximum apply. A list may be given as its one item. A field
// of type any gets a plain JSON value, with json.Number for numbers.
func (f *File) Decode(path Path, targets ...any) bool {
	value, place := f.find(path)
	if value == nil {
		return true
	}
	d := decoder{File: f, ok: true}
	values := make([]reflect.Value, len(targets))
	for i, target := range targets {
		values[i] = reflect.ValueOf(target).Elem()
	}
	name := "the file"
	if len(path) > 0 {
		name = path[len(path)-1]
	}
	switch {
	case values[0].Kind() == reflect.Struct:
		d.structs(value, place, name, values...)
	case len(path) > 0 || !yamlfile.IsNull(value):
		d.value(value, place, name, values[0])
	}
	return d.ok
}

type decoder struct {
	*File
	ok bool
}

func (d *decoder) fail(n *yaml.Node, format string, args ...any) {
	if d.ok = false; !d.faulty[n] {
		d.report(n, format, args...)
	}
}

func isMapping(t reflect.Type) bool {
	if t.Kind() != reflect.Slice || t.Elem().Kind() != reflect.Struct || t.Elem().NumField() != 2 {
		return t.Kind() == reflect.Map
	}
	name, value := t.Elem().Field(0), t.Elem().Field(1)
	return name.Name == "Name" && value.Name == "Value" && name.Tag == ""
}

// value decodes n, which stands at place under name, into v.
func (d *decoder) value(n, place *yaml.Node, name string, v reflect.Value) {
	switch t := v.Type(); {
	case t == reflect.TypeFor[Later]():
	case d.faulty[n]:
		d.ok = false
	case t.Kind() == reflect.Interface || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		d.checkInside(n)
		if err := schema.Decode(yamlfile.AppendJSON(nil, n), v.Addr().Interface()); err != nil {
			d.fail(n, "%s: %v", name, err)
		}
	case isMapping(t):
		d.mapping(n, name, v)
	case yamlfile.IsNull(n):
		d.fail(place, "%s has no value; give it one, or remove it", name)
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		d.value(n, place, name, v.Elem())
	case t.Kind() == reflect.Struct:
		d.structs(n, place, name, v)
	case t.Kind() == reflect.Slice:
		items := n.Content
		if n.Kind != yaml.SequenceNode {
			items = []*yaml.Node{n}
		}
		v.Set(reflect.MakeSlice(t, len(items), len(items)))
		for i, item := range items {
			d.value(item, item, "an item of "+name, v.Index(i))
		}
	case n.Kind != yaml.ScalarNode:
		d.fail(n, "%s must be a single value; if it is text that starts with { or [, put it in quotes", name)
	default:
		if wanted := setScalar(v, n.Value); wanted != "" {
			d.fail(n, "%s must be %s", name, wanted)
		}
	}
}

// setScalar parses text into v, or returns what it should have been.
func setScalar(v reflect.Value, text string) (wanted string) {
	if v.Kind() == reflect.String {
		v.SetString(text)
		return ""
	}
	text = strings.ToLower(strings.TrimSpace(text))
	digits := strings.ReplaceAll(text, "_", "")
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
		if v.SetInt(int64(duration)); err != nil || duration <= 0 {
			return "a time above zero with its unit, such as 30s, 500ms or 2m"
		}
	case v.Kind() == reflect.Bool:
		if v.SetBool(text == "true" || text == "yes" || text == "on"); !v.Bool() && text != "false" && text != "no" && text != "off" {
			return "true or false"
		}
	case v.CanInt():
		n, err := strconv.ParseInt(digits, 10, v.Type().Bits())
		if v.SetInt(n); err != nil {
			return "a whole number, in digits alone"
		}
	case v.CanFloat():
		if !json.Valid([]byte(digits)) {
			return "a number"
		}
		n, err := strconv.ParseFloat(digits, 64)
		if v.SetFloat(n); err != nil {
			return "a number"
		}
	default:
		return "of a type that YAML can hold, not " + v.Type().String()
	}
	return ""
}

// members calls visit for each key of a mapping, once.
func (d *decoder) members(n *yaml.Node, name string, visit func(key, value *yaml.Node)) bool {
	if n.Kind != yaml.MappingNode && !yamlfile.IsNull(n) {
		d.fail(n, "%s must be a mapping: lines of key: value, with a space after the colon", name)
		return false
	}
	first := map[string]int{}
	for key, value := range yamlfile.Members(n) {
		if line, repeated := first[key.Value]; repeated {
			d.fail(key, "the key %q is given twice; the first is on line %d", key.Value, line)
		} else if key.Kind != yaml.ScalarNode {
			d.fail(key, "a key must be text; put it in quotes")
		} else {
			first[key.Value] = key.Line
			visit(key, value)
		}
	}
	return true
}

// checkInside looks for repeated keys and earlier faults in a value of any shape.
func (d *decoder) checkInside(n *yaml.Node) {
	d.ok = d.ok && !d.faulty[n]
	if n.Kind == yaml.MappingNode {
		d.members(n, "", func(_, value *yaml.Node) { d.checkInside(value) })
		return
	}
	for _, item := range n.Content {
		d.checkInside(item)
	}
}

func (d *decoder) mapping(n *yaml.Node, name string, v reflect.Value) {
	t := v.Type()
	if t.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(t))
	}
	d.members(n, name, func(key, value *yaml.Node) {
		item := reflect.New(t.Elem()).Elem()
		if t.Kind() == reflect.Map {
			d.value(value, key, key.Value, item)
			v.SetMapIndex(reflect.ValueOf(key.Value).Convert(t.Key()), item)
			return
		}
		item.Field(0).SetString(key.Value)
		d.value(value, key, key.Value, item.Field(1))
		v.Set(reflect.Append(v, item))
	})
}

func (d *decoder) structs(n, place *yaml.Node, name string, targets ...reflect.Value) {
	var fields []schema.Field
	var values []reflect.Value
	var keys []string
	for _, target := range targets {
		for _, field := range schema.Fields(target.Type()) {
			fields, values, keys = append(fields, field), append(values, target.FieldByIndex(field.Index)), append(keys, field.Key)
		}
	}
	given := make([]bool, len(fields))
	isMapping := d.members(n, name, func(key, value *yaml.Node) {
		if i := slices.Index(keys, key.Value); i >= 0 {
			given[i] = true
			d.value(value, key, key.Value, values[i])
			d.checkTags(value, fields[i], values[i])
			return
		}
		hint := suggest.Hint(key.Value, keys)
		if n.Style&yaml.FlowStyle != 0 && yamlfile.IsNull(value) {
			hint = "; inside { }, put text that holds a comma in quotes"
		} else if near := suggest.Nearest(key.Value, keys, 1); len(near) > 0 {
			given[slices.Index(keys, near[0])] = true // so that one slip is one message
		}
		d.fail(key, "unknown key %q%s", key.Value, cmp.Or(hint, "; the keys here are "+strings.Join(keys, ", ")))
	})
	for i, field := range fields {
		if fallback, ok := field.Tag.Lookup("default"); ok && !given[i] {
			d.value(&yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: fallback}, place, field.Key, values[i])
		} else if isMapping && !given[i] && required(field) {
			d.fail(place, "%s needs the key %q", name, field.Key)
		}
	}
}

func required(field schema.Field) bool {
	_, hasDefault := field.Tag.Lookup("default")
	return !field.Optional && !hasDefault && field.Type.Kind() != reflect.Pointer
}

func (d *decoder) checkTags(n *yaml.Node, field schema.Field, v reflect.Value) {
	if n.Kind != yaml.ScalarNode || yamlfile.IsNull(n) {
		return
	}
	if enum, ok := field.Tag.Lookup("enum"); ok && v.Kind() == reflect.String {
		if choices := strings.Split(enum, ","); !slices.Contains(choices, n.Value) {
			d.fail(n, "%s must be one of %s%s", field.Key, strings.Join(choices, ", "), suggest.Hint(n.Value, choices))
		}
	}
	number, err := strconv.ParseFloat(n.Value, 64)
	if least, noBound := strconv.ParseFloat(field.Tag.Get("minimum"), 64); err == nil && noBound == nil && number < least {
		d.fail(n, "%s must be at least %s", field.Key, field.Tag.Get("minimum"))
	}
	if most, noBound := strconv.ParseFloat(field.Tag.Get("maximum"), 64); err == nil && noBound == nil && number > most {
		d.fail(n, "%s must be at most %s", field.Key, field.Tag.Get("maximum"))
	}
}
