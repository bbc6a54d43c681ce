package catalog

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
)

const component = "component"

// A service is one entry of the catalog: a plain one, or a Backstage entity.
type service struct {
	name    string // with its namespace, unless that is the default
	kind    string // in lower case; "" in a plain list
	title   string
	owner   string
	runbook string
	oncall  string
	tier    string

	dependsOn  []string // references, which may dangle
	dependents []string
	provides   []string

	raw   string // the whole entry, as JSON
	place string // its file, and its line or number
}

// ref returns what other entries call the service.
func (s *service) ref() string {
	if s.kind == "" || s.kind == component {
		return s.name
	}
	return s.kind + ":" + s.name
}

// normalRef shortens a reference as ref does. Without a kind or a namespace, it has the given ones.
func normalRef(ref, kind, namespace string) string {
	if own, rest, ok := strings.Cut(ref, ":"); ok {
		kind, ref = strings.ToLower(own), rest
	}
	if own, rest, ok := strings.Cut(ref, "/"); ok {
		namespace, ref = own, rest
	}
	if namespace != "" && !strings.EqualFold(namespace, "default") {
		ref = namespace + "/" + ref
	}
	return (&service{name: ref, kind: kind}).ref()
}

// teamKey is the same for each spelling of an owner: billing, group:default/Billing.
func teamKey(owner string) string {
	return fold(strings.TrimPrefix(strings.TrimPrefix(normalRef(owner, "", ""), "group:"), "@"))
}

// fold makes names equal that differ only in letter case and separators.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '_' || r == '.' {
			return '-'
		}
		return r
	}, strings.ToLower(strings.TrimSpace(name)))
}

// tierKey is the same for 1, "1" and "Tier 1".
func tierKey(tier string) string {
	return strings.TrimPrefix(strings.TrimPrefix(fold(tier), "tier"), "-")
}

// fieldKey is the same for oncall, onCall and on_call.
func fieldKey(key string) string { return strings.ReplaceAll(fold(key), "-", "") }

// text returns a value as one string, and a list of values with commas between.
func text(v gjson.Result) string {
	switch {
	case v.IsArray():
		return strings.Join(texts(v), ", ")
	case v.Type == gjson.String || v.Type == gjson.Null:
		return strings.TrimSpace(v.Str)
	}
	return v.Raw
}

func texts(v gjson.Result) (all []string) {
	for _, item := range v.Array() {
		if s := text(item); s != "" {
			all = append(all, s)
		}
	}
	return all
}

// plainService reads {name, owner, runbook, oncall, tier}.
func plainService(entry gjson.Result) *service {
	s := &service{raw: entry.Raw}
	for key, value := range entry.ForEach {
		if field := s.field(key.Str); field != nil {
			if *field = text(value); field == &s.tier && value.Type == gjson.Number {
				s.tier = strconv.FormatFloat(value.Num, 'f', -1, 64) // data frames export 2 as 2.0
			}
		} else if k := fieldKey(key.Str); k == "dependson" || k == "dependencies" {
			s.dependsOn = texts(value)
		} else if k == "title" {
			s.title = text(value)
		}
	}
	return s
}

func (s *service) field(key string) *string {
	switch fieldKey(key) {
	case "name":
		return &s.name
	case "owner":
		return &s.owner
	case "runbook":
		return &s.runbook
	case "oncall":
		return &s.oncall
	case "tier":
		return &s.tier
	}
	return nil
}

// A summary is a service in a list.
type summary struct {
	*service
	extras bool // with its other fields that are short
}

// fields leaves out what the catalog does not say.
func (s summary) fields() tenon.Object {
	var fields tenon.Object
	add := func(name, value string) {
		if value != "" {
			fields = append(fields, tenon.Field{Name: name, Value: value})
		}
	}
	add("name", s.name)
	add("owner", s.owner)
	add("runbook", s.runbook)
	add("oncall", s.oncall)
	add("tier", s.tier)
	if n, err := strconv.Atoi(s.tier); err == nil && strconv.Itoa(n) == s.tier {
		fields[len(fields)-1].Value = n
	}
	add("kind", s.kind)
	if s.extras {
		const short = 200
		for _, field := range s.others() {
			if len(field.Value.(json.RawMessage)) <= short && (s.kind == "" || field.Name == "description") {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// others returns, as JSON, the fields that a summary has no place for.
func (s *service) others() (fields tenon.Object) {
	if s.kind != "" {
		return entityFields(s.raw)
	}
	for key, value := range gjson.Parse(s.raw).ForEach {
		if s.field(key.Str) == nil {
			fields = append(fields, tenon.Field{Name: key.Str, Value: json.RawMessage(value.Raw)})
		}
	}
	return fields
}

func (s summary) MarshalJSON() ([]byte, error) { return s.fields().MarshalJSON() }

func (summary) JSONSchema() *tenon.Schema {
	return &tenon.Schema{
		Type: "object", Required: []string{"name"}, PropertyOrder: []string{"name", "owner", "runbook", "oncall", "tier"},
		Properties: map[string]*tenon.Schema{
			"name": {Type: "string"}, "owner": {Type: "string"}, "runbook": {Type: "string"}, "oncall": {Type: "string"},
			"tier": {Types: []string{"integer", "string"}},
		},
	}
}
