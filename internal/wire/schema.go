package wire

import (
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// maxDepth bounds how far a schema is followed, by nesting or by reference.
const maxDepth = 64

// A Schema is a JSON Schema as it was sent, valid or not, with its keys in order.
// The zero value is an absent schema.
type Schema struct {
	gjson.Result
	definitions func() map[string]gjson.Result // by JSON pointer; only a root has them
}

func rootSchema(v gjson.Result) Schema {
	return Schema{v, sync.OnceValue(func() map[string]gjson.Result {
		all := map[string]gjson.Result{}
		for _, keyword := range []string{"$defs", "definitions"} {
			for name, definition := range v.Get(keyword).Map() {
				all["/"+keyword+"/"+name] = definition
			}
		}
		return all
	})}
}

// ParseSchema wraps the JSON of a schema.
func ParseSchema(raw []byte) Schema { return rootSchema(gjson.ParseBytes(raw)) }

// MarshalJSON returns the schema as it was sent, or null.
func (s Schema) MarshalJSON() ([]byte, error) {
	if !s.Exists() {
		return []byte("null"), nil
	}
	return []byte(s.Raw), nil
}

// Key returns the value of one keyword.
func (s Schema) Key(keyword string) gjson.Result {
	if !s.IsObject() {
		return gjson.Result{}
	}
	return s.Get(gjson.Escape(keyword))
}

// Types returns the names under "type", whether it holds one or a list.
func (s Schema) Types() []string {
	var types []string
	for _, t := range s.Key("type").Array() {
		types = append(types, t.Str)
	}
	return types
}

// Lookup returns the part of s that a local reference such as "#/$defs/Address" points to.
func (s Schema) Lookup(ref string) (Schema, bool) {
	pointer, err := url.PathUnescape(strings.TrimPrefix(ref, "#"))
	if err != nil || !strings.HasPrefix(ref, "#") || pointer != "" && pointer[0] != '/' {
		return Schema{}, false
	}
	if s.definitions != nil {
		if definition, ok := s.definitions()[pointer]; ok {
			return Schema{Result: definition}, true
		}
	}
	at := s.Result
	for _, step := range strings.Split(pointer, "/")[1:] {
		at = at.Get(gjson.Escape(strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")))
	}
	return Schema{Result: at}, at.Exists()
}

// Alternatives returns sub and each schema that it stands for through $ref,
// anyOf, oneOf and allOf. References are looked up in s, and followed once each.
func (s Schema) Alternatives(sub Schema) []Schema {
	all := []Schema{sub}
	var followed []string
	for i := 0; i < len(all) && i < 4*maxDepth; i++ {
		if ref := all[i].Key("$ref").Str; ref != "" && !slices.Contains(followed, ref) {
			followed = append(followed, ref)
			if target, ok := s.Lookup(ref); ok {
				all = append(all, target)
			}
		}
		for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
			for _, branch := range all[i].Key(keyword).Array() {
				all = append(all, Schema{Result: branch})
			}
		}
	}
	return all
}

// A Param is one argument of a tool or a prompt.
type Param struct {
	Name, Description string
	Required          bool
	Types             []string       // all that it accepts; empty for anything
	Enum              []gjson.Result // its values, if they are listed
	Schema            Schema
}

// Params returns the top-level properties, in order, with references and alternatives followed.
func (s Schema) Params() []Param { return s.Fields(s) }

// Fields is Params for sub, a part of s.
func (s Schema) Fields(sub Schema) []Param {
	var params []Param
	required := map[string]bool{}
	target, _ := s.Lookup(sub.Key("$ref").Str)
	for _, name := range append(sub.Key("required").Array(), target.Key("required").Array()...) {
		required[name.Str] = true
	}
	seen := map[string]bool{}
	for _, object := range s.Alternatives(sub) {
		properties := object.Key("properties")
		if !properties.IsObject() {
			continue
		}
		for name, property := range properties.ForEach {
			if !seen[name.Str] {
				seen[name.Str] = true
				p := s.Describe(Schema{Result: property})
				p.Name, p.Required = name.Str, required[name.Str]
				params = append(params, p)
			}
		}
	}
	return params
}

// Describe gathers the description, types and values of sub, a part of s.
func (s Schema) Describe(sub Schema) Param {
	p := Param{Schema: sub}
	for _, a := range s.Alternatives(sub) {
		if p.Description == "" {
			p.Description = a.Key("description").Str
		}
		for _, t := range a.Types() {
			if !slices.Contains(p.Types, t) {
				p.Types = append(p.Types, t)
			}
		}
		p.Enum = append(p.Enum, a.Key("enum").Array()...)
		if c := a.Key("const"); c.Exists() {
			p.Enum = append(p.Enum, c)
		}
	}
	return p
}

// Items describes the elements of sub, a part of s. It is the zero Param if sub does not.
func (s Schema) Items(sub Schema) Param {
	for _, a := range s.Alternatives(sub) {
		if items := a.Key("items"); items.IsObject() {
			return s.Describe(Schema{Result: items})
		}
	}
	return Param{}
}
