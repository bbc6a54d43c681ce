package render

import (
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"sync"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Marshal encodes a Go value as encoding/json would, except that a nil slice or
// map is empty, and NaN, the infinities and durations are strings.
func Marshal(v any) ([]byte, error) {
	return jsonv2.Marshal(v, marshalOptions())
}

// Append appends what [Marshal] would return, and is quicker for scalars.
func Append(out []byte, v any) ([]byte, error) {
	switch v := v.(type) {
	case string:
		out, _ = jsontext.AppendQuote(out, v) // an invalid byte becomes U+FFFD
		return out, nil
	case int:
		return strconv.AppendInt(out, int64(v), 10), nil
	case int64:
		return strconv.AppendInt(out, v, 10), nil
	}
	data, err := Marshal(v)
	return append(out, data...), err
}

var marshalOptions = sync.OnceValue(func() jsonv2.Options {
	return jsonv2.JoinOptions(
		jsonv2.Deterministic(true),
		jsontext.AllowInvalidUTF8(true),
		jsontext.AllowDuplicateNames(true),
		jsonv1.OmitEmptyWithLegacySemantics(true),
		jsonv1.StringifyWithLegacySemantics(true),
		jsonv1.ReportErrorsWithLegacySemantics(true), // or a struct that embeds a mutex, say, would be refused
		jsonv2.WithMarshalers(jsonv2.JoinMarshalers(
			jsonv2.MarshalToFunc(marshalFloat),
			jsonv2.MarshalToFunc(func(enc *jsontext.Encoder, f float32) error { return marshalFloat(enc, float64(f)) }),
			jsonv2.MarshalToFunc(func(enc *jsontext.Encoder, n json.Number) error {
				if n == "" {
					n = "0"
				}
				return enc.WriteValue(jsontext.Value(n))
			}),
			jsonv2.MarshalToFunc(func(enc *jsontext.Encoder, d time.Duration) error {
				return enc.WriteToken(jsontext.String(d.String()))
			}),
		)),
	)
})

func marshalFloat(enc *jsontext.Encoder, f float64) error {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return enc.WriteToken(jsontext.Float(f))
	}
	return errors.ErrUnsupported // the library's own form will do
}

// maxSafeInteger is the greatest integer that a JavaScript host reads exactly.
const maxSafeInteger = 1<<53 - 1

// hostRounds reports whether a host would change the value of a JSON number.
func hostRounds(number string) bool {
	if len(number) < 16 {
		return false
	}
	if n, err := strconv.ParseInt(number, 10, 64); err == nil {
		return n > maxSafeInteger || n < -maxSafeInteger
	}
	digits, zeros, whole := 0, 0, true
	for _, c := range []byte(number) {
		switch {
		case c == 'e' || c == 'E':
			return digits > 17
		case c == '.':
			whole = false
		case c == '0':
			zeros++
		case c != '-':
			if digits > 0 {
				digits += zeros
			}
			digits, zeros = digits+1, 0
		}
	}
	return whole || digits > 17
}
