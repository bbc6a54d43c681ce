package schema

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/bounds"
	"github.com/tenon/tenon/internal/suggest"
)

// takes reports whether v has one of n's types as it stands.
func (n *node) takes(v any) bool {
	if len(n.kinds) == 0 || slices.Contains(n.kinds, kindOf(v)) {
		return true
	}
	number, ok := v.(json.Number)
	if !ok || !slices.Contains(n.kinds, "integer") {
		return false
	}
	_, ok = wholeNumber(number)
	return ok
}

// coerce gives v one of n's types, if that loses nothing. Models often send a
// number, a list or an object as JSON text, and an id as a number.
func (n *node) coerce(v any) (any, bool) {
	if !n.takes(v) {
		switch given := v.(type) {
		case string:
			text := []byte(given)
			if bounds.Check(text) != nil { // the transport saw only a string
				return nil, false
			}
			parsed, err := Parse(text)
			if _, quoted := parsed.(string); err != nil || parsed == nil || quoted {
				return nil, false
			}
			v = parsed
		case json.Number:
			v = string(given)
		case bool:
			v = strconv.FormatBool(given)
		}
		if !n.takes(v) {
			return nil, false
		}
	}
	if number, ok := v.(json.Number); ok && slices.Contains(n.kinds, "integer") {
		if whole, ok := wholeNumber(number); ok {
			return whole, true
		}
	}
	return v, true
}

// wholeNumber writes 2.0 and 4.8e7 in digits alone.
func wholeNumber(n json.Number) (json.Number, bool) {
	if !strings.ContainsAny(string(n), ".eE") && n != "-0" {
		return n, true
	}
	r, ok := exact(n)
	if !ok || !r.IsInt() {
		return "", false
	}
	return json.Number(r.RatString()), true
}

// takesEmptyText tells free text, where "" is a value, from the rest, where a
// model means "none" by it.
func (n *node) takesEmptyText() bool {
	if n.branches != nil {
		return slices.ContainsFunc(n.branches, (*node).takesEmptyText)
	}
	if n.choices != nil {
		_, listed := n.choices[identity("")]
		return listed
	}
	return n.takes("") && n.scalarProblem("") == ""
}

func (n *node) scalarProblem(v any) string {
	switch v := v.(type) {
	case string:
		return n.textProblem(v)
	case json.Number:
		return n.numberProblem(v)
	}
	return ""
}

func (n *node) textProblem(s string) string {
	if n.MinLength != nil || n.MaxLength != nil {
		if length := utf8.RuneCountInString(s); length == 0 && outside(0, n.MinLength, nil) {
			return "must not be empty"
		} else if outside(length, n.MinLength, n.MaxLength) {
			return fmt.Sprintf("has %d characters; it must be %s", length, sizeWords(n.MinLength, n.MaxLength, "characters"))
		}
	}
	if f, ok := formatOf(n.Format); ok && !f.valid(s) {
		return fmt.Sprintf("%s is not in the format %s", show(s), f.words)
	}
	if n.pattern != nil && !n.pattern.MatchString(s) {
		return fmt.Sprintf("%s does not match %s", show(s), n.Pattern)
	}
	return ""
}

func (n *node) numberProblem(number json.Number) string {
	v, ok := exact(number)
	if !ok {
		return show(number) + " is out of range"
	}
	for _, b := range []struct {
		bound   *float64
		allowed func(order int) bool
		words   string
	}{
		{n.Minimum, func(o int) bool { return o >= 0 }, "%s is below the minimum of %s"},
		{n.Maximum, func(o int) bool { return o <= 0 }, "%s is above the maximum of %s"},
		{n.ExclusiveMinimum, func(o int) bool { return o > 0 }, "%s must be above %s"},
		{n.ExclusiveMaximum, func(o int) bool { return o < 0 }, "%s must be below %s"},
	} {
		if b.bound == nil {
			continue
		}
		if bound, ok := exact(decimal(*b.bound)); ok && !b.allowed(v.Cmp(bound)) {
			return fmt.Sprintf(b.words, show(number), decimal(*b.bound))
		}
	}
	if n.MultipleOf != nil && *n.MultipleOf > 0 {
		if step, ok := exact(decimal(*n.MultipleOf)); ok && !new(big.Rat).Quo(v, step).IsInt() {
			return fmt.Sprintf("%s is not a multiple of %s", show(number), decimal(*n.MultipleOf))
		}
	}
	return ""
}

// expected says what n accepts.
func (n *node) expected() string {
	if n.Enum == nil {
		return n.kindWords()
	}
	values := make([]string, len(n.Enum))
	for i, v := range n.Enum {
		values[i] = show(v)
	}
	return "one of " + List(values, maxNamed)
}

func (n *node) kindWords() string {
	var words []string
	for _, b := range n.branches {
		words = append(words, b.expected())
	}
	for _, kind := range n.kinds {
		words = append(words, map[string]string{
			"string": "a string", "integer": "an integer", "number": "a number",
			"boolean": "true or false", "array": "a JSON array", "object": "a JSON object",
		}[kind])
	}
	if len(words) == 0 {
		return "a value"
	}
	return strings.Join(uniqueNames(words), " or ")
}

func (n *node) nearestChoice(v any) string {
	var names []string
	for _, choice := range n.Enum {
		if name, ok := choice.(string); ok {
			names = append(names, name)
		}
	}
	given, _ := v.(string)
	return suggest.Hint(given, names)
}
