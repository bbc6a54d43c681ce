package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/prose"
)

// A SchemaFault is a place where a schema is not valid JSON Schema.
type SchemaFault struct{ Path, Message string }

// Faults returns every keyword whose value the JSON Schema meta-schema forbids.
func (s Schema) Faults() []SchemaFault {
	var faults []SchemaFault
	dialect := s.Key("$schema").Str
	for n := range s.Nodes {
		if !n.IsObject() {
			if !n.IsBool() {
				faults = append(faults, SchemaFault{n.Path, "is " + Kind(n.Result) + ", not a schema"})
			}
			continue
		}
		for key, value := range n.ForEach {
			if want := wanted(key.Str, value, dialect); want != "" {
				path := strings.TrimPrefix(n.Path+"."+key.Str, ".")
				faults = append(faults, SchemaFault{path, fmt.Sprintf("is %s; it must be %s", prose.Clip(value.Raw, 40), want)})
			}
		}
	}
	return faults
}

// wanted says what a keyword's value should have been, or "" if it is fine.
func wanted(keyword string, v gjson.Result, dialect string) string {
	unless := func(ok bool, want string) string {
		if ok {
			return ""
		}
		return want
	}
	switch keyword {
	case "type":
		names := []string{"string", "number", "integer", "boolean", "array", "object", "null"}
		known := func(t gjson.Result) bool { return slices.Contains(names, t.Str) }
		return unless(len(v.Array()) > 0 && distinct(v.Array(), known), "one of "+strings.Join(names, ", "))
	case "required":
		return unless(v.IsArray() && distinct(v.Array(), func(n gjson.Result) bool { return n.Type == gjson.String }), "a list of distinct property names")
	case "properties", "patternProperties", "$defs", "definitions":
		return unless(v.IsObject(), "an object")
	case "anyOf", "oneOf", "allOf", "prefixItems":
		return unless(v.IsArray() && len(v.Array()) > 0, "a list of one or more schemas")
	case "items":
		return unless(!v.IsArray() || strings.Contains(dialect, "draft-0") || strings.Contains(dialect, "2019-09"), "one schema (a tuple takes prefixItems)")
	case "enum", "examples":
		return unless(v.IsArray(), "a list")
	case "description", "title", "format", "pattern", "$ref", "$schema":
		return unless(v.Type == gjson.String, "a string")
	case "minimum", "maximum", "multipleOf":
		return unless(v.Type == gjson.Number, "a number")
	case "exclusiveMinimum", "exclusiveMaximum":
		return unless(v.Type == gjson.Number || v.IsBool() && strings.Contains(dialect, "draft-04"), "a number")
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		return unless(v.Type == gjson.Number && v.Num >= 0, "a whole number, 0 or more")
	case "uniqueItems", "readOnly", "writeOnly", "deprecated":
		return unless(v.IsBool(), "true or false")
	}
	return ""
}

func distinct(list []gjson.Result, valid func(gjson.Result) bool) bool {
	seen := map[string]bool{}
	for _, v := range list {
		if !valid(v) || seen[v.Raw] {
			return false
		}
		seen[v.Raw] = true
	}
	return true
}

// ErrNoStructured is the fault of a result that leaves out what an outputSchema promises.
var ErrNoStructured = errors.New("the tool has an outputSchema, but the result has no structuredContent")

// CheckOutput reports how a result breaks the tool's outputSchema. An error result cannot.
func (t Tool) CheckOutput(r *Result) error {
	switch {
	case !t.OutputSchema.IsObject() || r.IsError:
		return nil
	case r.Structured == nil:
		return ErrNoStructured
	}
	return t.OutputSchema.Validate(r.Structured)
}

// Validate reports how value breaks s. A schema that cannot be compiled, such as
// one with a remote reference, passes everything: the fault may be ours.
func (s Schema) Validate(value json.RawMessage) error {
	var schema jsonschema.Schema
	var instance any
	if json.Unmarshal([]byte(s.Raw), &schema) != nil || json.Unmarshal(value, &instance) != nil {
		return nil
	}
	if strings.Contains(schema.Schema, "draft-0") {
		schema.Schema = "http://json-schema.org/draft-07/schema#"
	} else {
		schema.Schema = ""
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil
	}
	return resolved.Validate(instance)
}
