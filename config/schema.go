package config

import (
	"encoding/json"
	"reflect"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/strictyaml"
	"github.com/tenon/tenon/source"
)

// Schema returns, for editors, the JSON Schema of a configuration whose sources are of the given kinds.
func Schema(kinds ...source.Kind) ([]byte, error) {
	d := &strictyaml.Describer{Defs: map[string]*tenon.Schema{}}
	anySource := &tenon.Schema{Type: "object", Required: []string{"type"}, Properties: map[string]*tenon.Schema{"type": {}}}
	for _, kind := range kinds {
		anySource.Properties["type"].Enum = append(anySource.Properties["type"].Enum, kind.Type)
		anySource.AllOf = append(anySource.AllOf, &tenon.Schema{
			If:   &tenon.Schema{Required: []string{"type"}, Properties: map[string]*tenon.Schema{"type": {Enum: []any{kind.Type}}}},
			Then: d.Describe(reflect.TypeFor[sourceKeys](), kind.Config),
		})
	}
	tool := d.Describe(reflect.TypeFor[toolKeys](), reflect.TypeFor[actionKeys](), actionType(kinds))
	steps := tool.Properties["steps"]
	steps.AnyOf, steps.Type = nil, "array"
	steps.Items = d.Describe(reflect.TypeFor[stepKeys](), reflect.TypeFor[actionKeys](), actionType(kinds))

	root := d.Describe(reflect.TypeFor[top]())
	root.Properties["sources"].AdditionalProperties = anySource
	root.Properties["tools"].AdditionalProperties = tool
	root.Properties["resources"].AdditionalProperties = d.Describe(reflect.TypeFor[resourceKeys]())
	root.Properties["prompts"].AdditionalProperties = d.Describe(reflect.TypeFor[promptKeys]())
	root.Schema, root.Title, root.Defs = "https://json-schema.org/draft/2020-12/schema", "tenon.yaml", d.Defs
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}
