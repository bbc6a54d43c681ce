package engine

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/plainjson"
)

// A Row holds exact values: nil, bool, int64, uint64, finite float64, string
// (decimals and times too), []byte for binary data, json.RawMessage, and
// []any for arrays.
type Row []any

// Text returns the value at i if it is text, else "".
func (r Row) Text(i int) string {
	switch v := r[i].(type) {
	case string:
		return v
	case []byte: // MySQL's catalog has some binary columns
		return string(v)
	}
	return ""
}

// Texts returns the array of text at i.
func (r Row) Texts(i int) []string {
	list, _ := r[i].([]any)
	var texts []string
	for n := range list {
		texts = append(texts, Row(list).Text(n))
	}
	return texts
}

// Int returns the integer at i, or -1 if there is none.
func (r Row) Int(i int) int64 {
	if n, ok := r[i].(int64); ok {
		return n
	}
	return -1
}

// Bool reports whether the value at i is true or above 0.
func (r Row) Bool(i int) bool { return r[i] == true || r.Int(i) > 0 }

// Size returns roughly the bytes that the row holds.
func (r Row) Size() int {
	size := 16 * len(r)
	for _, v := range r {
		switch v := v.(type) {
		case string:
			size += len(v)
		case []byte:
			size += len(v)
		case json.RawMessage:
			size += len(v)
		case []any:
			size += Row(v).Size()
		}
	}
	return size
}

// MaxRowBytes is the size of the largest row that an engine need read.
const MaxRowBytes = 256 << 20

// TooLarge returns the error for a row above [MaxRowBytes].
func TooLarge() error {
	return Refuse("A row is larger than %d MB. Select a part of its long values, with substr or length.", MaxRowBytes>>20)
}

// Float returns f, or its name if JSON has no number for it.
func Float(f float64) any {
	switch {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	return f
}

// Text copies b as a string, or as binary data if it is not UTF-8.
func Text(b []byte) any {
	if utf8.Valid(b) {
		return string(b)
	}
	return bytes.Clone(b)
}

// maxNested is the size above which no result can hold a value whole.
const maxNested = 32 << 20

// JSON copies b as a nested value, digit for digit. It is copied as text if it
// is not JSON, or is so large that it will be cut, which is quicker for text.
func JSON(b []byte) any {
	if len(b) <= maxNested && utf8.Valid(b) && json.Valid(b) {
		return json.RawMessage(bytes.Clone(b))
	}
	return Text(b)
}

// Scalar returns an argument as nil, bool, int64, float64 or string, for the
// engines that have no other types. Lists and maps become JSON text, and a
// number that a float64 would round stays text.
func Scalar(arg any) (any, error) {
	switch v := arg.(type) {
	case nil, bool, int64, float64, string:
		return v, nil
	case json.Number:
		if f, err := v.Float64(); err == nil && significantDigits(string(v)) <= significantDigits(strconv.FormatFloat(f, 'e', -1, 64)) {
			return f, nil
		}
		return string(v), nil
	}
	return JSONText(arg)
}

// JSONText returns an argument as JSON.
func JSONText(arg any) (string, error) {
	text, err := plainjson.Marshal(arg)
	return string(text), err
}

func significantDigits(number string) int {
	mantissa, _, _ := bytes.Cut(bytes.ToLower([]byte(number)), []byte("e"))
	return len(bytes.Trim(bytes.ReplaceAll(mantissa, []byte("."), nil), "-0"))
}
