package rest

import (
	"maps"
	"slices"
	"strings"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest/internal/encode"
)

// paths returns the placeholders in the strings of a JSON value.
func paths(template any) (found []string) {
	switch template := template.(type) {
	case string:
		return source.ParseTemplate(template).Paths()
	case []any:
		for _, item := range template {
			found = append(found, paths(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(template)) {
			found = append(found, paths(template[key])...)
		}
	}
	return found
}

// fill replaces the placeholders in a JSON value. What is exactly one absent
// placeholder is left out, and so is a list or object that this empties. The
// outermost one stays.
func fill(template any, values source.Values) (value any, present bool) {
	switch template := template.(type) {
	case string:
		t := source.ParseTemplate(template)
		if path, ok := t.Only(); ok {
			return values.Lookup(path)
		}
		var text strings.Builder
		for _, part := range t {
			if text.WriteString(part.Text); part.Path != "" {
				v, _ := values.Lookup(part.Path)
				text.WriteString(encode.Text(v))
			}
		}
		return text.String(), true
	case []any:
		list := []any{}
		for _, item := range template {
			if v, ok := fill(item, values); ok && !emptied(item, v) {
				list = append(list, v)
			}
		}
		return list, true
	case map[string]any:
		object := map[string]any{}
		for key, member := range template {
			if v, ok := fill(member, values); ok && !emptied(member, v) {
				object[key] = v
			}
		}
		return object, true
	}
	return template, true
}

// emptied reports whether a list or an object lost all its members. Sent as it
// is, it could erase what the caller did not mention.
func emptied(template, filled any) bool {
	switch template := template.(type) {
	case []any:
		return len(template) > 0 && len(filled.([]any)) == 0
	case map[string]any:
		return len(template) > 0 && len(filled.(map[string]any)) == 0
	}
	return false
}
