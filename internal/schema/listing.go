package schema

import (
	"encoding/json"
	"slices"
)

// A Listing is a schema in the subset of JSON Schema that every host accepts:
// no references, no type arrays, no boolean schemas, and anyOf only below the root.
type Listing struct {
	Type             string          `json:"type,omitzero"`
	Description      string          `json:"description,omitzero"`
	AnyOf            []*Listing      `json:"anyOf,omitzero"`
	Enum             []any           `json:"enum,omitzero"`
	Default          json.RawMessage `json:"default,omitzero"`
	Minimum          *float64        `json:"minimum,omitzero"`
	Maximum          *float64        `json:"maximum,omitzero"`
	ExclusiveMinimum *float64        `json:"exclusiveMinimum,omitzero"`
	ExclusiveMaximum *float64        `json:"exclusiveMaximum,omitzero"`
	MultipleOf       *float64        `json:"multipleOf,omitzero"`
	MinLength        *int            `json:"minLength,omitzero"`
	MaxLength        *int            `json:"maxLength,omitzero"`
	Pattern          string          `json:"pattern,omitzero"`
	Format           string          `json:"format,omitzero"`
	Items            *Listing        `json:"items,omitzero"`
	MinItems         *int            `json:"minItems,omitzero"`
	MaxItems         *int            `json:"maxItems,omitzero"`
	UniqueItems      bool            `json:"uniqueItems,omitzero"`
	Properties       Properties      `json:"properties,omitzero"`
	Additional       *Listing        `json:"additionalProperties,omitzero"`
	Required         []string        `json:"required,omitzero"`
	Header           any             `json:"x-mcp-header,omitzero"`
}

// Properties are an object's properties, in order.
type Properties []Property

// A Property is one named member of an object.
type Property struct {
	Name string
	*Listing
}

// MarshalJSON writes the properties as an object.
func (ps Properties) MarshalJSON() ([]byte, error) {
	data := []byte{'{'}
	for i, p := range ps {
		if i > 0 {
			data = append(data, ',')
		}
		data = append(append(append(data, jsonText(p.Name)...), ':'), p.Listing.JSON()...)
	}
	return append(data, '}'), nil
}

// JSON returns the listing as it is published.
func (l *Listing) JSON() json.RawMessage { return json.RawMessage(jsonText(l)) }

// Listing returns the schema to publish. The rules that it cannot hold are in [Input.Rules].
func (in *Input) Listing() *Listing {
	l := in.root.listing(false)
	l.Description = ""
	if l.Properties == nil {
		l.Properties = Properties{}
	}
	return l
}

func (n *node) listing(item bool) *Listing {
	l := &Listing{Description: Sentences(n.Description, n.otherWords, constraintWords(n.Schema)), Default: n.Default}
	switch {
	case n.branches != nil:
		for _, b := range n.branches {
			l.AnyOf = append(l.AnyOf, b.listing(item))
		}
		if !slices.ContainsFunc(l.AnyOf, func(b *Listing) bool { return b.Type != l.AnyOf[0].Type }) && l.AnyOf[0].Type != "array" {
			l.Type = l.AnyOf[0].Type
		}
	case len(n.kinds) == 1:
		n.listKind(l, n.kinds[0])
	default:
		kinds := n.kinds
		if len(kinds) == 0 {
			kinds = []string{"string", "number", "boolean", "object", "array"}
			if item {
				kinds = kinds[:4] // or the listing would never end
			}
		}
		for _, kind := range kinds {
			l.AnyOf = append(l.AnyOf, n.listKind(&Listing{}, kind))
		}
	}
	return l
}

// listKind fills l with those of n's rules that concern values of one type.
func (n *node) listKind(l *Listing, kind string) *Listing {
	l.Type, l.Header = kind, n.Extra["x-mcp-header"]
	for _, v := range n.Enum {
		if (&node{kinds: []string{kind}}).takes(v) {
			l.Enum = append(l.Enum, v)
		}
	}
	switch kind {
	case "string":
		l.MinLength, l.MaxLength, l.Pattern, l.Format = n.MinLength, n.MaxLength, n.Pattern, n.Format
	case "integer", "number":
		l.Minimum, l.Maximum, l.MultipleOf = n.Minimum, n.Maximum, n.MultipleOf
		l.ExclusiveMinimum, l.ExclusiveMaximum = n.ExclusiveMinimum, n.ExclusiveMaximum
	case "array":
		l.MinItems, l.MaxItems, l.UniqueItems = n.MinItems, n.MaxItems, n.UniqueItems
		items := n.items
		if items == nil || n.PrefixItems != nil {
			items = &node{Schema: &Schema{}}
		}
		l.Items = items.listing(true)
	case "object":
		for _, p := range n.props {
			l.Properties = append(l.Properties, Property{p.name, p.listing(false)})
			if p.required {
				l.Required = append(l.Required, p.name)
			}
		}
		if n.extra != nil && !isAny(n.extra.Schema) {
			l.Additional = n.extra.listing(false)
		}
	}
	return l
}
