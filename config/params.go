package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/placeholder"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/strictyaml"
)

// A param is a tool's parameter: JSON Schema's keywords, and a few of ours.
type param struct {
	Type        []string `json:"type,omitzero" desc:"string (the default), integer, number, boolean, array or object"`
	Description string   `json:"description,omitzero" desc:"What it means, with an example"`
	Title       string   `json:"title,omitzero"`
	Default     any      `json:"default,omitzero" desc:"Its value when it is left out"`
	Optional    bool     `json:"optional,omitzero" desc:"It may be left out"`
	Claim       string   `json:"claim,omitzero" desc:"Fills it from this claim of the caller's token, and hides it from the model"`
	Hide        bool     `json:"hide,omitzero" desc:"With from: hides it from the model, so that it keeps its default"`
	Const       any      `json:"const,omitzero" desc:"Its only value. With from: pins it, and hides it from the model"`
	Enum        []any    `json:"enum,omitzero" desc:"Its allowed values"`
	Examples    []any    `json:"examples,omitzero"`

	Minimum          *float64 `json:"minimum"`
	Maximum          *float64 `json:"maximum"`
	ExclusiveMinimum *float64 `json:"exclusiveMinimum"`
	ExclusiveMaximum *float64 `json:"exclusiveMaximum"`
	MultipleOf       *float64 `json:"multipleOf"`

	MinLength *int   `json:"minLength"`
	MaxLength *int   `json:"maxLength"`
	Pattern   string `json:"pattern,omitzero"`
	Format    string `json:"format,omitzero" desc:"Such as date, date-time, email, uri or uuid"`

	Items       *param `json:"items"`
	MinItems    *int   `json:"minItems"`
	MaxItems    *int   `json:"maxItems"`
	UniqueItems bool   `json:"uniqueItems,omitzero"`

	Properties           []strictyaml.Entry[param] `json:"properties,omitzero"`
	Required             any                       `json:"required,omitzero" desc:"Of an object: the properties that it must have"`
	AdditionalProperties *tenon.Schema             `json:"additionalProperties"`
	DependentRequired    map[string][]string       `json:"dependentRequired,omitzero"`
	MinProperties        *int                      `json:"minProperties"`
	MaxProperties        *int                      `json:"maxProperties"`

	AnyOf []param `json:"anyOf,omitzero"`
	OneOf []param `json:"oneOf,omitzero"`
	AllOf []param `json:"allOf,omitzero"`
	Not   *param  `json:"not"`
}

// input returns the schema of a declared tool's parameters.
func (l *loader) input(d *declared) *tenon.Schema {
	s := &tenon.Schema{Type: "object"}
	for _, entry := range d.Params {
		name, p := entry.Name, entry.Value
		if p.Type == nil && p.Enum == nil && p.Const == nil && p.Items == nil && p.Properties == nil && p.AnyOf == nil && p.OneOf == nil && p.AllOf == nil {
			p.Type = []string{p.impliedType()}
		}
		l.checkParam(p, d.at.To("params", name), true, false)
		if schema.AddProperty(s, name, p.schema()); !p.Optional && p.Default == nil && p.Required != false {
			s.Required = append(s.Required, name)
		}
	}
	return s
}

func (p *param) impliedType() string {
	switch n := p.Default.(type) {
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	case json.Number:
		if !strings.ContainsAny(string(n), ".eE") {
			return "integer"
		}
		return "number"
	}
	if cmp.Or(p.Minimum, p.Maximum, p.ExclusiveMinimum, p.ExclusiveMaximum, p.MultipleOf) != nil {
		return "number"
	}
	return "string"
}

// checkParam reports the keywords that would do nothing where they stand.
func (l *loader) checkParam(p param, at path, topLevel, from bool) {
	switch {
	case p.Hide && !from:
		l.Mistakef(at.To("hide"), "hide goes with from; here, just remove the parameter")
	case p.Hide && !topLevel:
		l.Mistakef(at.To("hide"), "hide takes a whole parameter, not a part of one")
	case from && p.Claim != "" && (p.Hide || p.Const != nil):
		l.Mistakef(at.To("claim"), "claim hides and fills the parameter; remove hide and const")
	}
	if l.Has(at.To("claim")) && (!topLevel || p.Claim == "") {
		l.Mistakef(at.To("claim"), "claim names a claim of the token, and fills a whole parameter, not a part of one")
	}
	for _, keyword := range schema.Unenforced(p.Type...) {
		if l.Has(at.To(keyword)) {
			l.Mistakef(at.To(keyword), "%s does not apply to the type %s; change one or the other", keyword, strings.Join(p.Type, " or "))
		}
	}
	if l.Has(at.To("enum")) && len(p.Enum) == 0 {
		l.Mistakef(at.To("enum"), "enum needs at least one value")
	}
	switch p.Required.(type) {
	case nil, bool, []any:
	default:
		l.Mistakef(at.To("required"), "required must be a list of property names, as in [start, end]")
	}
	for _, entry := range p.Properties {
		l.checkParam(entry.Value, at.To("properties", entry.Name), false, from)
	}
	for key, part := range map[string]*param{"items": p.Items, "not": p.Not} {
		if part != nil {
			l.checkParam(*part, at.To(key), false, from)
		}
	}
	for key, parts := range map[string][]param{"anyOf": p.AnyOf, "oneOf": p.OneOf, "allOf": p.AllOf} {
		for i, part := range parts {
			place := at.To(key, strconv.Itoa(i))
			if !l.Has(place) { // a list of one, written as that item
				place = at.To(key)
			}
			l.checkParam(part, place, false, from)
		}
	}
}

func (p *param) schema() *tenon.Schema {
	if p == nil {
		return nil
	}
	all := func(params []param) (schemas []*tenon.Schema) {
		for _, p := range params {
			schemas = append(schemas, p.schema())
		}
		return schemas
	}
	s := &tenon.Schema{
		Types: p.Type, Description: strings.TrimSpace(cmp.Or(p.Description, p.Title)), Enum: p.Enum,
		Minimum: p.Minimum, Maximum: p.Maximum, ExclusiveMinimum: p.ExclusiveMinimum, ExclusiveMaximum: p.ExclusiveMaximum, MultipleOf: p.MultipleOf,
		MinLength: p.MinLength, MaxLength: p.MaxLength, Pattern: p.Pattern, Format: p.Format,
		Items: p.Items.schema(), MinItems: p.MinItems, MaxItems: p.MaxItems, UniqueItems: p.UniqueItems,
		AdditionalProperties: p.AdditionalProperties, DependentRequired: p.DependentRequired, MinProperties: p.MinProperties, MaxProperties: p.MaxProperties,
		AnyOf: all(p.AnyOf), OneOf: all(p.OneOf), AllOf: all(p.AllOf), Not: p.Not.schema(),
	}
	if len(p.Type) == 1 {
		s.Type, s.Types = p.Type[0], nil
	}
	if p.Default != nil {
		s.Default, _ = json.Marshal(p.Default) // a plain value always encodes
	}
	if p.Const != nil {
		s.Const = &p.Const
	}
	if p.Examples != nil {
		s.Description = schema.Sentences(s.Description, "Examples: "+strings.Trim(placeholder.Text(p.Examples), "[]"))
	}
	required, _ := p.Required.([]any)
	for _, name := range required {
		s.Required = append(s.Required, fmt.Sprint(name))
	}
	for _, entry := range p.Properties {
		if schema.AddProperty(s, entry.Name, entry.Value.schema()); entry.Value.Required == true {
			s.Required = append(s.Required, entry.Name)
		}
	}
	return s
}

// over returns own with the keywords that p sets in place of its own.
func (p *param) over(own *tenon.Schema) *tenon.Schema {
	merged := *own
	for field, value := range reflect.ValueOf(p.schema()).Elem().Fields() {
		if field.IsExported() && !value.IsZero() {
			reflect.ValueOf(&merged).Elem().FieldByIndex(field.Index).Set(value)
		}
	}
	return &merged
}

func lastLine(text string) string {
	return strings.TrimPrefix(text[strings.LastIndexByte(text, '\n')+1:], "- ")
}
