package encode

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plainjson"
)

// pairs returns the escaped name=value pairs of a query, a form or a cookie.
func (p Param) pairs(value any) []string {
	name := Escape(p.Name)
	if p.Style == "deepObject" {
		return deepPairs(nil, name, value)
	}
	if p.Explode && p.Style != "json" {
		var pairs []string
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				pairs = append(pairs, name+"="+Escape(Text(item)))
			}
			return pairs
		case map[string]any:
			for _, key := range keys(value) {
				if _, nested := value[key].(map[string]any); nested {
					pairs = deepPairs(pairs, Escape(key), value[key])
				} else {
					pairs = append(pairs, Param{Name: key, Explode: true}.pairs(value[key])...)
				}
			}
			return pairs
		}
	}
	return []string{name + "=" + p.joined(value, ",", Escape)}
}

func deepPairs(pairs []string, name string, value any) []string {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range keys(value) {
			pairs = deepPairs(pairs, name+"%5B"+Escape(key)+"%5D", value[key])
		}
		return pairs
	case []any:
		for i, item := range value {
			index := ""
			if _, ok := item.(map[string]any); ok {
				index = strconv.Itoa(i)
			}
			pairs = deepPairs(pairs, name+"%5B"+index+"%5D", item)
		}
		return pairs
	}
	return append(pairs, name+"="+Escape(Text(value)))
}

// joined returns a list or an object as one text, its members escaped one by one.
func (p Param) joined(value any, separator string, escape func(string) string) string {
	switch p.Style {
	case "json":
		return escape(string(Marshal(value)))
	case "spaceDelimited":
		separator = escape(" ")
	case "pipeDelimited":
		separator = escape("|")
	case "tabDelimited":
		separator = escape("\t")
	}
	var parts []string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			parts = append(parts, escape(Text(item)))
		}
	case map[string]any:
		between := separator
		if p.Explode {
			between = "="
		}
		for _, key := range keys(value) {
			parts = append(parts, escape(key)+between+escape(Text(value[key])))
		}
	default:
		return escape(Text(value))
	}
	return strings.Join(parts, separator)
}

// Text returns a string as it is, null as nothing, a number without an
// exponent, and anything else as JSON.
func Text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case json.Number:
		return decimal(string(value))
	}
	return string(Marshal(value))
}

// decimal moves the point of a JSON number by its exponent, digit for digit.
func decimal(number string) string {
	mantissa, exponent, ok := strings.Cut(strings.ToLower(number), "e")
	shift, err := strconv.Atoi(exponent)
	if !ok || err != nil || shift < -400 || shift > 400 {
		return number
	}
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	zeros := strings.Repeat("0", max(shift, -shift))
	digits, point := zeros+whole+fraction+zeros, len(zeros)+len(whole)+shift
	whole, fraction = strings.TrimLeft(digits[:point], "0"), strings.TrimRight(digits[point:], "0")
	if whole == "" {
		whole = "0"
	}
	return mantissa[:len(mantissa)-len(unsigned)] + strings.TrimSuffix(whole+"."+fraction, ".")
}

// Marshal returns a plain value as JSON.
func Marshal(value any) []byte {
	data, _ := plainjson.Marshal(value) // plain values always encode
	return data
}

func keys(object map[string]any) []string { return slices.Sorted(maps.Keys(object)) }
