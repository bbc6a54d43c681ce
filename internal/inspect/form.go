package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/yosida95/uritemplate/v3"

	"github.com/tenon/tenon/internal/wire"
)

// Past these, what is left of a schema is typed as JSON. They also end one that refers to itself.
const (
	formDepth  = 4
	formFields = 500
)

// A field is one control of a form.
type field struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
	// Control is string, number, choice, array, object or json.
	Control string   `json:"control"`
	Type    string   `json:"type,omitempty"`    // in words, with its bounds
	Default string   `json:"default,omitempty"` // as JSON
	Choices []choice `json:"choices,omitempty"`
	Fields  []field  `json:"fields,omitempty"` // of an object
	Item    *field   `json:"item,omitempty"`   // of an array
}

type choice struct {
	Label string `json:"label"`
	JSON  string `json:"json"`
}

// formOf returns a field for each of a schema's properties.
func formOf(schema wire.Schema) []field {
	f := former{schema: schema}
	return f.fields(schema.Params(), 0)
}

type former struct {
	schema wire.Schema
	made   int
}

func (f *former) fields(params []wire.Param, depth int) []field {
	fields := []field{}
	for _, p := range params {
		fields = append(fields, f.field(p, depth))
	}
	return fields
}

func (f *former) field(p wire.Param, depth int) field {
	f.made++
	out := field{Name: p.Name, Description: p.Description, Required: p.Required, Control: "json", Type: f.typeOf(p), Default: f.keyword(p, "default")}
	types := slices.DeleteFunc(slices.Clone(p.Types), func(t string) bool { return t == "null" })
	only := strings.Join(types, " ")
	nests := depth < formDepth && f.made < formFields
	switch {
	case f.isClosed(p):
		out.Control, out.Choices = "choice", f.choices(p)
	case slices.ContainsFunc(p.Enum, func(v gjson.Result) bool {
		return (v.Type == gjson.String) != (only == "string") && v.Type != gjson.Null
	}):
		// A listed value is of another type than the free ones, as in "all" or a number.
	case only == "boolean":
		out.Control, out.Choices = "choice", []choice{{"true", "true"}, {"false", "false"}}
	case only == "string":
		out.Control = "string"
	case only == "integer", only == "number":
		out.Control = "number"
	case only == "array" && nests:
		item := f.field(f.schema.Items(p.Schema), depth+1)
		out.Control, out.Item = "array", &item
	case only == "object" && nests:
		if params := f.schema.Fields(p.Schema); len(params) > 0 {
			out.Control, out.Fields = "object", f.fields(params, depth+1)
		}
	}
	return out
}

// isClosed reports whether p takes its listed values and no others.
func (f *former) isClosed(p wire.Param) bool {
	listed := func(s wire.Schema) bool { return s.Key("enum").Exists() || s.Key("const").Exists() }
	open := func(s wire.Schema) bool {
		narrowed := slices.ContainsFunc([]string{"$ref", "oneOf", "anyOf", "allOf"}, func(keyword string) bool { return s.Key(keyword).Exists() })
		return !listed(s) && !narrowed && slices.ContainsFunc(s.Types(), func(t string) bool { return t != "null" })
	}
	return len(p.Enum) > 0 && (listed(p.Schema) || !slices.ContainsFunc(f.schema.Alternatives(p.Schema), open))
}

func (f *former) choices(p wire.Param) (all []choice) {
	titles := map[string]string{}
	for _, s := range f.schema.Alternatives(p.Schema) {
		titles[s.Key("const").Raw] = s.Key("title").Str
	}
	for _, v := range p.Enum {
		all = append(all, choice{cmp.Or(titles[v.Raw], v.Str, v.Raw), v.Raw})
	}
	return all
}

// keyword returns the JSON of a keyword of p, or of a schema that it stands for.
func (f *former) keyword(p wire.Param, name string) string {
	for _, s := range f.schema.Alternatives(p.Schema) {
		if v := s.Key(name); v.Exists() {
			return v.Raw
		}
	}
	return ""
}

func (f *former) typeOf(p wire.Param) string {
	words := []string{cmp.Or(strings.Join(p.Types, " or "), "any")}
	for _, bound := range [][3]string{
		{"format"}, {"minimum", "≥ "}, {"exclusiveMinimum", "> "}, {"maximum", "≤ "}, {"exclusiveMaximum", "< "},
		{"maxLength", "≤ ", " characters"}, {"maxItems", "≤ ", " items"},
	} {
		if value := f.keyword(p, bound[0]); value != "" {
			words = append(words, bound[1]+strings.Trim(value, `"`)+bound[2])
		}
	}
	return strings.Join(words, ", ")
}

// textFields returns the fields for arguments that are all text, as a prompt's are.
func textFields(params []wire.Param) (fields []field) {
	for _, p := range params {
		fields = append(fields, field{Name: p.Name, Description: p.Description, Required: p.Required, Control: "string"})
	}
	return fields
}

// templateFields has none for a template that does not parse; lint reports that.
func templateFields(uri string) (fields []field) {
	if template, err := uritemplate.New(uri); err == nil {
		for _, name := range template.Varnames() {
			fields = append(fields, field{Name: name, Control: "string"})
		}
	}
	return fields
}
