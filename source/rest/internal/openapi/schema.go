package openapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"
)

// maxNesting bounds how many schemas may enclose one another, combinators included.
const maxNesting = 64

var errTooLarge = errors.New("its schemas are too large")

// A converter turns OpenAPI's dialects into JSON Schema 2020-12 without
// references. Below its depth, and where a schema holds itself, a value is left
// open, so what it gives never refuses what the document allows.
type converter struct {
	depth int  // levels of properties to keep
	left  int  // schemas that may still be read
	reply bool // keep readOnly properties and drop writeOnly ones
	prose int  // bytes of each description to keep

	within  []string // the references being followed
	nesting int
	err     error
}

// schema converts n, which stands level properties deep.
func (c *converter) schema(n node, level int) *jsonschema.Schema {
	s := c.read(n, level)
	settle(s)
	return s
}

// read converts n, but leaves it fit to be merged with others.
func (c *converter) read(n node, level int) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	c.nesting++
	defer func() { c.nesting-- }()
	if c.left--; c.left < 0 && c.err == nil {
		c.err = errTooLarge
	}
	if c.err != nil || c.nesting > maxNesting {
		return s
	}
	var bases []*jsonschema.Schema
	var nullable, above, below bool
	var legend string
	deeper := level < c.depth
	for key, v := range n.members() {
		switch key {
		case "$ref":
			bases = append(bases, c.follow(v, level))
		case "allOf":
			for part := range v.items() {
				bases = append(bases, c.read(part, level))
			}
		case "oneOf", "anyOf": // real alternatives often overlap, so oneOf is not held to just one
			s.AnyOf = nil
			if values, names := constants(v); values != nil {
				s.Enum, legend = values, names
				continue
			}
			for part := range v.items() {
				s.AnyOf = append(s.AnyOf, c.read(part, level))
			}
		case "type":
			for _, name := range v.strings() {
				if name == "file" {
					s.Format = "binary"
				}
				if name = typeNamed(name); name != "" && !slices.Contains(s.Types, name) {
					s.Types = append(s.Types, name)
				}
			}
		case "nullable", "x-nullable":
			nullable = v.Bool()
		case "properties":
			if s.Properties = map[string]*jsonschema.Schema{}; deeper {
				c.properties(s, v, level+1)
			}
		case "additionalProperties":
			if s.AdditionalProperties = nil; v.Type == gjson.False {
				s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
			} else if deeper {
				s.AdditionalProperties = c.schema(v, level+1)
			}
		case "items":
			if v.IsArray() && len(v.Array()) == 1 {
				v = v.get("0")
			}
			s.Items = c.schema(v, level)
		case "required":
			if v.IsArray() {
				s.Required = append(s.Required, v.strings()...)
			}
		case "exclusiveMinimum":
			above, s.ExclusiveMinimum = v.Type == gjson.True, bound(v)
		case "exclusiveMaximum":
			below, s.ExclusiveMaximum = v.Type == gjson.True, bound(v)
		default:
			c.keyword(s, key, v)
		}
	}
	if above {
		s.ExclusiveMinimum, s.Minimum = s.Minimum, nil
	}
	if below {
		s.ExclusiveMaximum, s.Maximum = s.Maximum, nil
	}
	if !deeper || n.get("patternProperties").Exists() {
		s.AdditionalProperties = nil
	}
	if s.AnyOf = slices.DeleteFunc(s.AnyOf, func(part *jsonschema.Schema) bool {
		null := slices.Equal(part.Types, []string{"null"})
		nullable = nullable || null
		return null
	}); len(s.AnyOf) == 1 {
		bases, s.AnyOf = append(bases, s.AnyOf[0]), nil
	}
	for _, base := range bases {
		merge(s, base)
	}
	if legend != "" && c.prose > 0 {
		s.Description = strings.TrimSpace(Sentence(s.Description) + " " + Plain(legend, 2*c.prose))
	}
	if nullable && !slices.Contains(s.Types, "null") {
		s.Types = append(s.Types, "null")
	}
	return s
}

func (c *converter) keyword(s *jsonschema.Schema, key string, v node) {
	switch key {
	case "description":
		if c.prose > 0 {
			s.Description = Plain(v.Str, c.prose)
		}
	case "format":
		s.Format = cmp.Or(s.Format, v.Str)
	case "contentMediaType":
		s.Format = "binary"
	case "enum":
		for item := range v.items() {
			s.Enum = append(s.Enum, scalar(item))
		}
	case "const":
		s.Enum = []any{scalar(v)}
	case "default":
		if v.Type != gjson.Null && len(v.Raw) <= 200 {
			s.Default = json.RawMessage(v.Get("@ugly").Raw)
		}
	case "pattern": // ECMAScript has more than Go does; the API still checks what is dropped
		if !c.reply {
			if _, err := regexp.Compile(v.Str); err == nil && !strings.HasPrefix(v.Str, "/^") {
				s.Pattern = v.Str
			}
		}
	case "minimum":
		s.Minimum = bound(v)
	case "maximum":
		s.Maximum = bound(v)
	case "minLength":
		s.MinLength = count(v)
	case "maxLength":
		s.MaxLength = count(v)
	case "minItems":
		s.MinItems = count(v)
	case "maxItems":
		s.MaxItems = count(v)
	case "uniqueItems":
		s.UniqueItems = v.Bool()
	case "readOnly":
		s.ReadOnly = v.Bool() && !c.reply
	case "writeOnly": // either way, ReadOnly marks a property to be left out
		s.ReadOnly = s.ReadOnly || v.Bool() && c.reply
	case "deprecated":
		s.Deprecated = v.Bool()
	}
}

func (c *converter) follow(ref node, level int) *jsonschema.Schema {
	target, place, err := ref.target()
	if err != nil {
		c.err = cmp.Or(c.err, err)
		return &jsonschema.Schema{}
	}
	if slices.Contains(c.within, place) {
		s := &jsonschema.Schema{}
		if target.get("properties").Exists() || target.get("type").Str == "object" {
			s.Types = []string{"object"}
		}
		if c.prose > 0 {
			s.Description = "Has the same shape as the " + place[strings.LastIndexAny(place, "/#")+1:] + " that holds it."
		}
		return s
	}
	c.within = append(c.within, place)
	defer func() { c.within = c.within[:len(c.within)-1] }()
	return c.read(target, level)
}

func (c *converter) properties(s *jsonschema.Schema, n node, level int) {
	for name, property := range n.members() {
		if s.Properties[name] == nil {
			s.PropertyOrder = append(s.PropertyOrder, name)
		}
		s.Properties[name] = c.read(property, level)
		if property.get("required").Type == gjson.True { // as in draft 3
			s.Required = append(s.Required, name)
		}
	}
}

func typeNamed(name string) string {
	switch name = strings.ToLower(name); name {
	case "string", "integer", "number", "boolean", "object", "array", "null":
		return name
	case "file", "date", "datetime", "date-time", "uuid", "text":
		return "string"
	case "int", "long", "int32", "int64":
		return "integer"
	case "float", "double", "decimal":
		return "number"
	case "bool":
		return "boolean"
	}
	return ""
}

// bound returns a limit, unless it is only the range of a machine integer.
func bound(v node) *float64 {
	f, err := strconv.ParseFloat(v.String(), 64) // some documents quote their numbers
	if err != nil || !(math.Abs(f) < 1<<53) || math.Abs(f+0.5) == math.MaxInt32+0.5 {
		return nil
	}
	return &f
}

func count(v node) *int {
	if f := bound(v); f != nil && *f >= 1 && *f < math.MaxInt32 {
		return new(int(*f))
	}
	return nil
}

// scalar returns a value of an enum. Lists and objects come back as raw JSON.
func scalar(v node) any {
	switch v.Type {
	case gjson.Number:
		return json.Number(v.Raw)
	case gjson.JSON:
		return json.RawMessage(v.Raw)
	}
	return v.Value()
}
