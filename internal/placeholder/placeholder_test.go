package placeholder

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestFill(t *testing.T) {
	values := Values{"id": json.Number("9007199254740995"), "text": "{id}", "place": map[string]any{"tags": []any{"a", "<b>"}}}
	for text, want := range map[string]string{
		"/users/{id}":          "/users/9007199254740995",
		"{text}":               "{id}",
		"{{id}} {absent}.":     "{id} .",
		`{"a": {id}} { id } {`: `{"a": 9007199254740995} { id } {`,
		"{place.tags.1}":       "<b>",
		"{place.tags}":         `["a","<b>"]`,
	} {
		if got := Parse(text).Fill(values); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a {b.c} {{d}} {{{e}}} { f }")
	f.Fuzz(func(t *testing.T, text string) {
		template, values := Parse(text), Values{}
		for _, path := range template.Paths() {
			values[path] = "{" + path + "}"
		}
		// Filled with their own spelling, placeholders lose nothing but doubled braces.
		bare := strings.NewReplacer("{", "", "}", "")
		if got := template.Fill(values); bare.Replace(got) != bare.Replace(text) || !strings.Contains(text, "{{") && got != text {
			t.Errorf("%q gives %q", text, got)
		}
	})
}
