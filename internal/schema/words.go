package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// constraintWords states s's bounds, format and default, which one host strips
// from a schema before its model sees it.
func constraintWords(s *Schema) string {
	var parts []string
	add := func(format string, args ...any) { parts = append(parts, fmt.Sprintf(format, args...)) }
	switch {
	case s.Minimum != nil && s.Maximum != nil:
		add("%s to %s", decimal(*s.Minimum), decimal(*s.Maximum))
	case s.Minimum != nil:
		add("at least %s", decimal(*s.Minimum))
	case s.Maximum != nil:
		add("at most %s", decimal(*s.Maximum))
	}
	if s.ExclusiveMinimum != nil {
		add("above %s", decimal(*s.ExclusiveMinimum))
	}
	if s.ExclusiveMaximum != nil {
		add("below %s", decimal(*s.ExclusiveMaximum))
	}
	if s.MultipleOf != nil {
		add("a multiple of %s", decimal(*s.MultipleOf))
	}
	parts = append(parts, sizeWords(s.MinLength, s.MaxLength, "characters"), sizeWords(s.MinItems, s.MaxItems, "items"))
	if s.UniqueItems {
		add("no repeats")
	}
	if f, ok := formatOf(s.Format); ok {
		add("format %s", f.words)
	} else if s.Format != "" && s.Type == "string" {
		add("format %s", s.Format)
	}
	if s.ContentEncoding != "" {
		add("in %s", s.ContentEncoding)
	}
	if s.Pattern != "" {
		add("matching %s", s.Pattern)
	}
	if s.Default != nil {
		add("default %s", jsonText(s.Default))
	}
	words := strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), "; ")
	if words == "" {
		return ""
	}
	return strings.ToUpper(words[:1]) + words[1:] + "."
}

func sizeWords(least, most *int, unit string) string {
	switch {
	case least != nil && most != nil && *least == *most:
		return fmt.Sprintf("exactly %d %s", *most, unit)
	case least != nil && most != nil:
		return fmt.Sprintf("%d to %d %s", *least, *most, unit)
	case most != nil:
		return fmt.Sprintf("at most %d %s", *most, unit)
	case least != nil && *least == 1:
		return "not empty"
	case least != nil && *least > 1:
		return fmt.Sprintf("at least %d %s", *least, unit)
	}
	return ""
}

// ruleWords states the rules that tie an object's properties to each other.
func ruleWords(s *Schema) (words []string) {
	choice := func(lead string, branches []*Schema) {
		var demands []string
		for _, b := range branches {
			if b.Type != "null" {
				demands = append(demands, demandWords(b))
			}
		}
		if len(demands) > 0 && !slices.Contains(demands, "") {
			words = append(words, lead+strings.Join(uniqueNames(demands), "; or ")+".")
		}
	}
	if exclusive(s.OneOf) {
		choice("Give exactly one of: ", s.OneOf)
	} else {
		choice("Give at least one of: ", s.OneOf)
	}
	choice("Give at least one of: ", s.AnyOf)
	if when := demandWords(s.If); when != "" {
		if then := demandWords(s.Then); then != "" {
			words = append(words, fmt.Sprintf("With %s, give %s.", when, then))
		}
		if otherwise := demandWords(s.Else); otherwise != "" {
			words = append(words, fmt.Sprintf("Without %s, give %s.", when, otherwise))
		}
	}
	if never := demandWords(s.Not); never != "" {
		words = append(words, "Do not give "+never+".")
	}
	for _, name := range slices.Sorted(maps.Keys(s.DependentRequired)) {
		words = append(words, fmt.Sprintf("With %s, give %s.", name, strings.Join(s.DependentRequired[name], " and ")))
	}
	return words
}

// demandWords names what an object must hold to match s.
func demandWords(s *Schema) string {
	if s == nil {
		return ""
	}
	var demands []string
	for _, name := range uniqueNames(append(PropertyNames(s), s.Required...)) {
		if p := s.Properties[name]; p != nil && len(p.Enum) == 1 {
			demands = append(demands, name+"="+jsonText(p.Enum[0]))
		} else if slices.Contains(s.Required, name) {
			demands = append(demands, name)
		}
	}
	return strings.Join(demands, " and ")
}

// List joins up to most names, and counts the rest.
func List(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
