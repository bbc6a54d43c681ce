package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plainjson"
)

// Parse decodes JSON into plain values: nil, bool, string, json.Number, []any
// and map[string]any. No number is rounded.
func Parse(data []byte) (any, error) {
	var v any
	err := Decode(data, &v)
	return v, err
}

// Decode is json.Unmarshal, but keeps numbers exact in fields of type any.
func Decode(data []byte, into any) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if err := dec.Decode(into); err != nil {
		return err
	}
	if int(dec.InputOffset()) < len(data) {
		if _, err := dec.Token(); err != io.EOF {
			return errors.New("more text follows the JSON value")
		}
	}
	return nil
}

// Plain returns v as Parse would give it.
func Plain(v any) (any, error) {
	switch v.(type) {
	case nil, bool, string, json.Number:
		return v, nil
	}
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// kindOf returns the JSON type of a plain value; every number is a "number".
func kindOf(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "number"
}

// maxDigits bounds a number's length and exponent, so that exact arithmetic on
// it stays cheap.
const maxDigits = 400

// exact returns the value of a JSON number.
func exact(n json.Number) (*big.Rat, bool) {
	if i := strings.IndexAny(string(n), "eE"); i >= 0 {
		if e, err := strconv.Atoi(string(n[i+1:])); err != nil || e > maxDigits || e < -maxDigits {
			return nil, false
		}
	}
	if len(n) > maxDigits {
		return nil, false
	}
	return new(big.Rat).SetString(string(n))
}

// decimal returns a bound as its author wrote it, not as its nearest binary fraction.
func decimal(f float64) json.Number {
	return json.Number(strconv.FormatFloat(f, 'f', -1, 64))
}

// identity returns a key that equal plain values share.
func identity(v any) string {
	switch v := v.(type) {
	case string:
		return `"` + v
	case json.Number:
		if r, ok := exact(v); ok {
			return r.RatString()
		}
	}
	return jsonText(v)
}

func jsonText(v any) string {
	data, err := plainjson.Marshal(v)
	if err != nil {
		return "?"
	}
	return string(data)
}

// show quotes a value in a message, briefly.
func show(v any) string {
	const most = 60
	if s, ok := v.(string); ok && len(s) > most {
		v = s[:most]
	}
	text := jsonText(v)
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}

func uniqueNames(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
