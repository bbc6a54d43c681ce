package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/plainjson"
)

// Compact returns JSON without white space. Anything else comes back unchanged.
func Compact(data []byte) json.RawMessage {
	var buf bytes.Buffer
	if json.Compact(&buf, data) != nil {
		return data
	}
	return buf.Bytes()
}

// Kind names a value's JSON type for a message: "an array", "null", "missing".
func Kind(v gjson.Result) string {
	switch {
	case !v.Exists():
		return "missing"
	case v.IsObject():
		return "an object"
	case v.IsArray():
		return "an array"
	case v.Type == gjson.String:
		return "a string"
	case v.Type == gjson.Number:
		return "a number"
	}
	return v.Raw
}

// Indent returns JSON laid out for reading. Anything else comes back unchanged.
func Indent(data []byte) json.RawMessage {
	var buf bytes.Buffer
	if json.Indent(&buf, data, "", "  ") != nil {
		return data
	}
	return buf.Bytes()
}

// CheckSyntax returns nil if data is JSON, or else the first mistake with its line and column.
func CheckSyntax(data []byte) error {
	err := json.Unmarshal(data, new(json.RawMessage))
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return err
	}
	before := data[:max(0, syntax.Offset-1)]
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return fmt.Errorf("line %d, column %d: %w", 1+bytes.Count(before, []byte("\n")), column, err)
}

// A Member is one keyword of a schema, with its value as JSON.
type Member struct{ Key, Value string }

// Object returns the JSON object of the members.
func Object(members []Member) string {
	parts := make([]string, len(members))
	for i, m := range members {
		parts[i] = plainjson.Quote(m.Key) + ":" + m.Value
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// Members returns the keys and values of an object, in order.
func Members(object gjson.Result) []Member {
	var members []Member
	if object.IsObject() {
		for key, value := range object.ForEach {
			members = append(members, Member{key.Str, value.Raw})
		}
	}
	return members
}
