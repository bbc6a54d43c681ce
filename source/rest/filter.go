package rest

import (
	"errors"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/suggest"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest/internal/openapi"
)

// A Filter picks operations. In each value, * stands for any text, and letter
// case does not matter. A value that matches no operation is an error.
type Filter struct {
	Tags    []string `json:"tags,omitzero"`
	Methods []string `json:"methods,omitzero"`
	Paths   []string `json:"paths,omitzero" desc:"As the document writes them, such as /users/*."`
	Names   []string `json:"names,omitzero" desc:"Operation ids, as they are or in snake case."`
}

// A criterion is one key of a Filter.
type criterion struct {
	key      string
	patterns []string
	of       func(*openapi.Operation) []string
}

// criteria returns the keys that are set.
func (f Filter) criteria() []criterion {
	return slices.DeleteFunc([]criterion{
		{"tags", f.Tags, func(o *openapi.Operation) []string { return o.Tags }},
		{"methods", f.Methods, func(o *openapi.Operation) []string { return []string{o.Method} }},
		{"paths", f.Paths, func(o *openapi.Operation) []string { return []string{o.Path} }},
		{"names", f.Names, func(o *openapi.Operation) []string { return []string{o.Name, o.ID} }},
	}, func(c criterion) bool { return c.patterns == nil })
}

func (f Filter) empty() bool { return len(f.criteria()) == 0 }

func (f Filter) all(o *openapi.Operation) bool {
	return !slices.ContainsFunc(f.criteria(), func(c criterion) bool { return !c.matches(o) })
}

func (f Filter) any(o *openapi.Operation) bool {
	return slices.ContainsFunc(f.criteria(), func(c criterion) bool { return c.matches(o) })
}

func (c criterion) matches(o *openapi.Operation) bool {
	return slices.ContainsFunc(c.patterns, func(pattern string) bool { return matchesAny(pattern, c.of(o)) })
}

func matchesAny(pattern string, texts []string) bool {
	parts := strings.Split(strings.ToLower(pattern), "*")
	return slices.ContainsFunc(texts, func(text string) bool {
		text, ok := strings.CutPrefix(strings.ToLower(text), parts[0])
		if !ok || len(parts) == 1 {
			return ok && text == ""
		}
		for _, part := range parts[1 : len(parts)-1] {
			if _, text, ok = strings.Cut(text, part); !ok {
				return false
			}
		}
		return strings.HasSuffix(text, parts[len(parts)-1])
	})
}

// check reports each value that matches nothing, since a slip in exclude would
// otherwise offer what it was meant to hide.
func (f Filter) check(key string, operations []*openapi.Operation) error {
	var mistakes []error
	for _, c := range f.criteria() {
		var known []string
		if c.key == "methods" { // any real method may be named, in case the document gains it
			known = []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}
		}
		for _, o := range operations {
			known = append(known, c.of(o)...)
		}
		for _, pattern := range c.patterns {
			if !matchesAny(pattern, known) {
				mistakes = append(mistakes, source.Mistakef(key+"."+c.key, "%q matches no operation%s", pattern, suggest.Hint(pattern, known)))
			}
		}
	}
	return errors.Join(mistakes...)
}
