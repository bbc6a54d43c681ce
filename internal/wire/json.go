package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Marshal is json.Marshal without the escaping of <, > and &, which a model would pay for.
func Marshal(v any) (json.RawMessage, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), nil
}

// Quote returns s as a JSON string.
func Quote(s string) string {
	quoted, _ := Marshal(s) // a string always encodes
	return string(quoted)
}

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

// Clip shortens text to n characters for a message, marking the cut.
func Clip(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// Indent returns JSON laid out for reading. Anything else comes back unchanged.
func Indent(data []byte) json.RawMessage {
	var buf bytes.Buffer
	if json.Indent(&buf, data, "", "  ") != nil {
		return data
	}
	return buf.Bytes()
}

// Count gives "1 tool" or "2 tools", for a message.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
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
