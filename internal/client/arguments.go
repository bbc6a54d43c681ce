package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/wire"
)

// Arguments returns the JSON object base, which may be nil, with each "name=value"
// pair set in it. A value takes the type that the schema gives its parameter, and
// a list's name may be repeated.
func Arguments(schema wire.Schema, base []byte, pairs []string) (json.RawMessage, error) {
	var members []wire.Member
	if base != nil {
		if err := wire.CheckSyntax(base); err != nil {
			return nil, fmt.Errorf("the arguments are not JSON: %w", err)
		}
		object := gjson.ParseBytes(wire.Compact(base))
		if !object.IsObject() {
			return nil, errors.New("the arguments must be a JSON object, not " + wire.Kind(object))
		}
		members = wire.Members(object)
	}
	names, values, err := splitPairs(pairs)
	if err != nil {
		return nil, err
	}
	params := schema.Params()
	for _, name := range names {
		var p wire.Param
		if i := slices.IndexFunc(params, func(p wire.Param) bool { return p.Name == name }); i >= 0 {
			p = params[i]
		}
		value, ok := argument(schema, p, values[name])
		if !ok {
			return nil, fmt.Errorf("%s is given %d times, but is not a list", name, len(values[name]))
		}
		members = slices.DeleteFunc(members, func(m wire.Member) bool { return m.Key == name })
		members = append(members, wire.Member{Key: name, Value: value})
	}
	return json.RawMessage(wire.Object(members)), nil
}

// PromptArguments returns the "name=value" pairs as a prompt takes them.
func PromptArguments(pairs []string) (map[string]string, error) {
	names, values, err := splitPairs(pairs)
	arguments := map[string]string{}
	for _, name := range names {
		if len(values[name]) > 1 {
			return nil, fmt.Errorf("%s is given %d times", name, len(values[name]))
		}
		arguments[name] = values[name][0]
	}
	return arguments, err
}

func splitPairs(pairs []string) (names []string, values map[string][]string, err error) {
	values = map[string][]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, nil, fmt.Errorf("%q is not of the form name=value; put no space around the =, and quote a value that holds spaces", prose.Clip(pair, 60))
		}
		if values[name] == nil {
			names = append(names, name)
		}
		values[name] = append(values[name], value)
	}
	return names, values, nil
}

func argument(schema wire.Schema, p wire.Param, texts []string) (value string, ok bool) {
	if !slices.Contains(p.Types, "array") {
		return Value(p, texts[0]), len(texts) == 1
	}
	if first := texts[0]; len(texts) == 1 {
		onlyList := !slices.ContainsFunc(p.Types, func(t string) bool { return t != "array" && t != "null" })
		if json.Valid([]byte(first)) && gjson.Parse(first).IsArray() {
			return string(wire.Compact([]byte(first))), true
		} else if !onlyList {
			return Value(p, first), true
		}
	}
	item := schema.Items(p.Schema)
	list := make([]string, len(texts))
	for i, text := range texts {
		list[i] = Value(item, text)
	}
	return "[" + strings.Join(list, ",") + "]", true
}

// Value returns the JSON for text that a person typed as the value of p. Text
// stays a string wherever p takes one, so that "007" and "true" survive.
func Value(p wire.Param, text string) string {
	listed := slices.ContainsFunc(p.Enum, func(v gjson.Result) bool { return v.Type == gjson.String && v.Str == text })
	if listed || slices.Contains(p.Types, "string") || !json.Valid([]byte(text)) {
		return plainjson.Quote(text)
	}
	return string(wire.Compact([]byte(text)))
}
