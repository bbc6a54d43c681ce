package schema

import (
	"errors"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// An Output is a tool's output schema, ready to list and to check results against.
type Output struct {
	Listing *Listing
	rules   *jsonschema.Resolved // nil where a Go type guarantees the match
}

// CompileOutput prepares the schema of a result that is an object. Unless the
// schema was inferred, it is widened to allow integers that go out as strings,
// and results are to be checked against it.
func CompileOutput(s *Schema, inferred bool) (*Output, error) {
	if !inferred {
		var err error
		if s, err = normalize(s); err != nil {
			return nil, err
		}
	}
	if s.Type != "object" {
		return nil, errors.New("the output schema must describe an object or a list")
	}
	out := &Output{Listing: outputListing(s, !inferred)}
	out.Listing.Additional = nil // a cut result gains fields, which are not of a map's type
	if inferred {
		return out, nil
	}
	var published Schema
	err := published.UnmarshalJSON(out.Listing.JSON())
	if err == nil {
		out.rules, err = published.Resolve(nil)
	}
	return out, err
}

// Check reports whether a rendered result breaks the schema.
func (o *Output) Check(data []byte) error {
	if o.rules == nil {
		return nil
	}
	v, err := Parse(data)
	if err != nil {
		return err
	}
	return o.rules.Validate(v)
}

// outputListing keeps what a cut cannot break: types, enums, numeric bounds and
// required properties.
func outputListing(s *Schema, widen bool) *Listing {
	l := &Listing{Description: s.Description}
	kinds := typesOf(s)
	if widen && !slices.Contains(kinds, "string") && (slices.Contains(kinds, "integer") || slices.Contains(kinds, "number")) &&
		(s.Minimum == nil || s.Maximum == nil || *s.Minimum <= -1<<53 || *s.Maximum >= 1<<53) && s.Enum == nil {
		kinds = append(kinds, "string")
	}
	switch union := slices.Concat(s.AnyOf, s.OneOf); {
	case len(kinds) == 1:
		return outputKind(l, s, kinds[0], widen)
	case len(kinds) > 1:
		for _, kind := range kinds {
			l.AnyOf = append(l.AnyOf, outputKind(&Listing{}, s, kind, widen))
		}
	case union != nil:
		for _, branch := range union {
			l.AnyOf = append(l.AnyOf, outputListing(branch, widen))
		}
	default:
		for _, kind := range []string{"string", "number", "boolean", "null", "object", "array"} {
			l.AnyOf = append(l.AnyOf, &Listing{Type: kind})
		}
	}
	return l
}

func outputKind(l *Listing, s *Schema, kind string, widen bool) *Listing {
	l.Type = kind
	switch kind {
	case "string":
		l.Enum = s.Enum
	case "integer", "number":
		l.Enum, l.Minimum, l.Maximum = s.Enum, s.Minimum, s.Maximum
	case "array":
		if s.Items != nil && s.PrefixItems == nil {
			l.Items = outputListing(s.Items, widen)
		}
	case "object":
		for _, name := range PropertyNames(s) {
			l.Properties = append(l.Properties, Property{name, outputListing(s.Properties[name], widen)})
		}
		if len(s.Required) > 0 {
			l.Required = s.Required
		}
		if extra := s.AdditionalProperties; extra != nil && !isAny(extra) {
			l.Additional = outputListing(extra, widen)
		}
	}
	return l
}
