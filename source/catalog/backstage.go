package catalog

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
)

const group = "group"

// isEntity tells Backstage's documents from other YAML that has a kind, such as Kubernetes's.
func isEntity(document gjson.Result) bool {
	version := document.Get("apiVersion").Str
	return strings.Contains(version, "backstage.io/") ||
		version == "" && document.Get("metadata.name").Exists() && document.Get("spec.owner").Exists()
}

// entity reads a Backstage entity. It returns nil for the kinds that nobody runs,
// and for a template's skeleton.
func entity(document gjson.Result) *service {
	metadata, spec := document.Get("metadata"), document.Get("spec")
	name, namespace := text(metadata.Get("name")), text(metadata.Get("namespace"))
	kind := cmp.Or(strings.ToLower(document.Get("kind").Str), component)
	if kind == "user" || kind == "location" || kind == "template" || strings.Contains(name, "{{") {
		return nil
	}
	s := &service{kind: kind, title: text(metadata.Get("title")), raw: document.Raw}
	if name != "" {
		s.name = normalRef(name, "", namespace)
	}
	if owner := text(spec.Get("owner")); owner != "" {
		s.owner = strings.TrimPrefix(normalRef(owner, group, namespace), group+":")
	}
	refs := func(key, kind string) (all []string) {
		for _, ref := range texts(spec.Get(key)) {
			all = append(all, normalRef(ref, kind, namespace))
		}
		return all
	}
	s.dependsOn = slices.Concat(refs("dependsOn", component), refs("consumesApis", "api"))
	s.dependents = slices.Concat(refs("dependencyOf", component), refs("apiConsumedBy", component))
	s.provides = refs("providesApis", "api")

	// Backstage has no fields for these, so teams keep them in any of four places.
	for _, section := range []gjson.Result{spec, metadata.Get("labels"), metadata.Get("annotations")} {
		for key, value := range section.ForEach {
			last := key.Str[strings.LastIndexByte(key.Str, '/')+1:]
			if field := s.field(strings.TrimSuffix(last, "-url")); field != nil && field != &s.name && *field == "" {
				*field = text(value)
			}
		}
	}
	for _, link := range metadata.Get("links").Array() {
		label, url := fieldKey(link.Get("title").Str+" "+link.Get("type").Str), link.Get("url").Str
		switch {
		case strings.Contains(label, "runbook") || strings.Contains(label, "playbook"):
			s.runbook = cmp.Or(s.runbook, url)
		case strings.Contains(label, "oncall") || strings.Contains(label, "pagerduty") || strings.Contains(label, "opsgenie"):
			s.oncall = cmp.Or(s.oncall, url)
		}
	}
	return s
}

// entityFields returns what an entity says beyond its summary, its relations and an API's definition.
func entityFields(raw string) (fields tenon.Object) {
	shown := []string{"name", "namespace", "owner", "runbook", "oncall", "tier", "definition",
		"dependsOn", "consumesApis", "dependencyOf", "apiConsumedBy", "providesApis"}
	for _, section := range []string{"metadata", "spec"} {
		for key, value := range gjson.Get(raw, section).ForEach {
			if !slices.Contains(shown, key.Str) && key.Str != "" {
				fields, shown = append(fields, tenon.Field{Name: key.Str, Value: json.RawMessage(value.Raw)}), append(shown, key.Str)
			}
		}
	}
	return fields
}

// definition returns an API's definition, or else where it is kept.
func (s *service) definition() (text, location string) {
	definition := gjson.Get(s.raw, "spec.definition")
	for key, value := range definition.ForEach {
		if strings.HasPrefix(key.Str, "$") && value.Type == gjson.String {
			return "", value.Str
		}
		break
	}
	return definition.String(), ""
}
