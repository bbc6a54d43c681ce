package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/wire"
)

// A message calls a schema "invalid" if it breaks a specification, and "unportable" if only some hosts refuse it.

func (t toolLint) schemas() {
	if t.schema("inputSchema", t.InputSchema) {
		t.inputRoot()
		t.inputNodes()
		t.references()
	}
	if t.OutputSchema.Exists() {
		t.schema("outputSchema", t.OutputSchema)
	}
}

// schema applies the rules for both schemas, and reports whether s is an object at all.
func (t toolLint) schema(label string, s wire.Schema) bool {
	input := label == "inputSchema"
	strict, strictNames := affected(func(h *host.Host) bool { return h.StrictListing })
	if s.Key("type").Str != "object" {
		verdict, what := "invalid", `has no "type": "object"`
		if !s.IsObject() {
			what = "is " + wire.Kind(s.Result)
		} else if !input {
			verdict = "unportable" // the newest revision allows any output
		}
		t.report("schema-root", label, fmt.Sprintf("%s: it %s, so %s loses all of the server's tools", verdict, what, strictNames),
			`Make the root {"type": "object", "properties": {...}}, with any other value under a property.`, strict...)
	}
	if !s.IsObject() {
		return false
	}
	for _, m := range wire.Members(s.Key("properties")) {
		if m.Value == "true" || m.Value == "false" {
			t.report("schema-boolean", label+".properties."+m.Key, fmt.Sprintf("unportable: the schema is a bare %s, so %s loses all of the server's tools", m.Value, strictNames),
				"Give it a type. In Go, that means a field of a type other than any.", strict...)
		}
	}
	dropping, droppingNames := affected(func(h *host.Host) bool { return h.DropsInvalid && input })
	for _, fault := range s.Faults() {
		message := "invalid: it " + fault.Message
		if len(dropping) > 0 {
			message += ". " + droppingNames + " drops the tool"
		}
		t.report("schema-invalid", join(label, fault.Path), message, "Write it as JSON Schema 2020-12 requires.", dropping...)
	}
	if strings.Contains(s.Raw, `"$ref"`) && !strings.Contains(s.Raw, `"$id"`) { // $id moves what "#" means
		for n := range s.Nodes {
			if ref := n.Key("$ref").Str; strings.HasPrefix(ref, "#/") {
				if _, ok := s.Lookup(ref); !ok {
					t.report("schema-invalid", join(label, n.Path), fmt.Sprintf("invalid: %s points to nothing in this schema", ref), "Write the definition in place of the reference.")
				}
			}
		}
	}
	return true
}

func (t toolLint) inputRoot() {
	s := t.InputSchema
	keyword := host.RootCombinator(s)
	if s.Key("if").Exists() {
		keyword = cmp.Or(keyword, "if")
	}
	if keyword != "" {
		ids, names := affected(func(h *host.Host) bool { return h.FlattensRoot })
		t.report("root-combinator", "inputSchema."+keyword, "unportable: model APIs refuse it at the root, and "+names+" has to rewrite the schema",
			"Make the root one flat object. State the either/or in the description, and enforce it on the call.", ids...)
	}
	params := s.Params()
	if len(params) == 0 && !s.Key("properties").Exists() && keyword == "" {
		t.report("properties-missing", "inputSchema", "unportable: some model APIs refuse an object without properties", `Add "properties": {}.`)
	}
	known := map[string]bool{}
	for _, p := range params {
		known[p.Name] = true
		path := "inputSchema.properties." + p.Name
		if !host.ValidProperty(p.Name) {
			ids, names := affected(func(h *host.Host) bool { return h.DropsInvalid })
			t.report("property-name", path, "unportable: "+names+" drops a tool that has such a parameter name", "Use 1 to 64 letters, digits, _ or -, and map it to the original name in the handler.", ids...)
		}
		if p.Schema.IsObject() && len(p.Types) == 0 && len(p.Enum) == 0 && !p.Schema.Key("$ref").Exists() {
			t.report("schema-untyped", path, "unportable: it has no type, so a model may send any value as a string", "Give it a type.")
		}
	}
	for _, name := range s.Key("required").Array() {
		if name.Type == gjson.String && !known[name.Str] && !s.Key("patternProperties").Exists() {
			t.report("required-unknown", "inputSchema.required", fmt.Sprintf("%q is required, but is not among the properties", name.Str), "Describe it under properties, or take it out of required.")
		}
	}
}

func (t toolLint) inputNodes() {
	typeLists := map[string][]string{} // paths, by rule
	for n := range t.InputSchema.Nodes {
		if n.Keyword == "not" || n.Keyword == "if" {
			continue // a condition, not a value's shape
		}
		path, types, isParam := join("inputSchema", n.Path), n.Types(), n.Path == "properties."+n.Name
		if n.Type == gjson.True && n.Keyword == "properties" && !isParam {
			ids, names := affected(func(h *host.Host) bool { return h.TrueIsString })
			t.report("schema-untyped", path, "unportable: it is a bare true, which "+names+" shows as a string", "Give it a type.", ids...)
		}
		if n.Key("type").IsArray() && n.Path != "" {
			rule := "type-array-nested"
			if isParam {
				rule = "type-array"
			}
			typeLists[rule] = append(typeLists[rule], path)
		}
		if slices.Contains(types, "array") && !n.Key("items").Exists() && !n.Key("prefixItems").Exists() {
			t.report("array-items", path, "unportable: an array without items, which OpenAI's and Gemini's APIs refuse", `Add "items", such as {"type": "string"}.`)
		}
		t.enum(path, types, n.Key("enum"))
	}
	ids, names := affected(func(h *host.Host) bool { return h.Nullable })
	for rule, paths := range typeLists {
		t.report(rule, paths[0], "unportable: a list of types, which "+names+" has to rewrite and some model APIs refuse"+more(len(paths)-1),
			"Give one type, and make a parameter optional by leaving it out of required. For a real choice of types, use anyOf.", ids...)
	}
}

func (t toolLint) enum(path string, types []string, enum gjson.Result) {
	values := enum.Array()
	if !enum.IsArray() || len(values) == 0 {
		return
	}
	fits := func(v gjson.Result) bool {
		return slices.ContainsFunc(types, func(name string) bool { return hasType(v, name) })
	}
	switch {
	case len(types) > 0 && !slices.ContainsFunc(values, fits):
		t.report("enum-type", path, fmt.Sprintf("invalid: none of %s is of type %s, so no value is accepted", prose.Clip(enum.Raw, 60), strings.Join(types, " or ")), "Make the type and the values agree.")
	case slices.ContainsFunc(values, func(v gjson.Result) bool { return v.Type == gjson.Number || v.IsBool() }):
		t.report("enum-not-string", path, "unportable: Gemini's API takes enums of strings only", "Use strings, or give a minimum and a maximum and name the values in the description.", host.Gemini().ID)
	}
}

func hasType(v gjson.Result, name string) bool {
	switch name {
	case "string":
		return v.Type == gjson.String
	case "number":
		return v.Type == gjson.Number
	case "integer":
		return v.Type == gjson.Number && v.Num == math.Trunc(v.Num)
	case "boolean":
		return v.IsBool()
	case "array":
		return v.IsArray()
	case "object":
		return v.IsObject()
	case "null":
		return v.Type == gjson.Null
	}
	return true // an unknown type has a finding of its own
}

// references reports the first $ref that the parameters use, or a cycle of them.
func (t toolLint) references() {
	s := t.InputSchema
	if !strings.Contains(s.Raw, `"$ref"`) {
		return
	}
	var first, cycle string
	open, done := map[string]bool{}, map[string]bool{}
	var follow func(wire.Schema)
	follow = func(from wire.Schema) {
		for n := range from.Nodes {
			ref := n.Key("$ref").Str
			if ref == "" || strings.HasPrefix(n.Path, "$defs.") || strings.HasPrefix(n.Path, "definitions.") {
				continue
			}
			first = cmp.Or(first, join("inputSchema", n.Path))
			if open[ref] {
				cycle = cmp.Or(cycle, ref)
			} else if target, ok := s.Lookup(ref); ok && !done[ref] {
				open[ref] = true
				follow(target)
				open[ref], done[ref] = false, true
			}
		}
	}
	follow(s)
	if cycle != "" {
		t.report("schema-recursive", first, "unportable: "+cycle+" refers to itself, so a host cannot inline it", "Spell out two or three levels, and end with a described open object.")
	} else if first != "" {
		t.report("schema-ref", first, "unportable: some hosts send the value of a $ref as a string", "Write the definition in place, so that each property has its own type.")
	}
}

// dialects reports once, since one setting of the server's SDK causes them all.
func (fs *findings) dialects(tools []wire.Tool) {
	old := slices.DeleteFunc(slices.Clone(tools), func(t wire.Tool) bool {
		dialect := t.InputSchema.Key("$schema").Str
		return dialect == "" || strings.Contains(dialect, "2020-12")
	})
	if len(old) > 0 {
		toolLint{old[0], fs}.report("schema-dialect", "inputSchema.$schema",
			"unportable: clients need only support 2020-12, and this is "+old[0].InputSchema.Key("$schema").Str+more(len(old)-1), "Leave $schema out.")
	}
}

func join(path, rest string) string { return strings.Trim(path+"."+rest, ".") }

func more(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", n)
}
