package render

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// An encoder writes compact JSON that no host will round. With a finite keep,
// it also shortens long strings, lists and objects.
type encoder struct {
	out  []byte
	most int // bytes; past them the encoder gives up, and out is not whole
	keep int // characters to keep of a string

	holeAt int // where in out the items of the list that was left empty go

	shortened []string // what was shortened, in words
}

const (
	keepAll = math.MaxInt
	// A list or object keeps one item for each charsPerItem that a string keeps.
	charsPerItem = 20
	// minMembers keeps the fields of an ordinary struct whole.
	minMembers = 100
)

// rawJSON is JSON text that is known to be valid.
type rawJSON string

func (e *encoder) full() bool { return len(e.out) > e.most }

// item writes a list's item. A row of a table keeps all its cells.
func (e *encoder) item(v any, columns []string) error {
	row, ok := v.([]any)
	if !ok || columns == nil {
		return e.value(v, "")
	}
	if len(row) != len(columns) {
		return fmt.Errorf("a row has %d values for %d columns", len(row), len(columns))
	}
	e.out = append(e.out, '[')
	for i, cell := range row {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		if err := e.value(cell, columns[i]); err != nil {
			return err
		}
	}
	e.out = append(e.out, ']')
	return nil
}

func (e *encoder) value(v any, name string) error {
	switch v := v.(type) {
	case nil:
		e.out = append(e.out, "null"...)
	case bool:
		e.out = strconv.AppendBool(e.out, v)
	case string:
		e.text(v, name)
	case int64:
		if v > maxSafeInteger || v < -maxSafeInteger {
			e.number(strconv.FormatInt(v, 10))
		} else {
			e.out = strconv.AppendInt(e.out, v, 10)
		}
	case float64:
		if size := math.Abs(v); size >= 1e-6 && size < maxSafeInteger {
			e.out = strconv.AppendFloat(e.out, v, 'f', -1, 64)
			return nil
		}
		return e.marshalled(v, name)
	case rawJSON:
		e.raw(string(v), name, nil)
	default:
		return e.marshalled(v, name)
	}
	return nil
}

func (e *encoder) marshalled(v any, name string) error {
	raw, err := toRaw(v)
	if err == nil {
		e.raw(raw, name, nil)
	}
	return err
}

// toRaw returns v as valid JSON text.
func toRaw(v any) (string, error) {
	if data, ok := v.(json.RawMessage); ok && jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true)) {
		return strings.TrimSpace(string(data)), nil
	}
	data, err := Marshal(v)
	return string(data), err
}

// raw copies valid JSON. Unless hole is nil, the list at that path is left empty.
func (e *encoder) raw(raw, name string, hole []string) {
	switch c := raw[0]; {
	case c == '[' && hole != nil && len(hole) == 0:
		e.holeAt = len(e.out) + 1
		e.out = append(e.out, "[]"...)
	case c == '[' || c == '{':
		e.container(raw, name, hole)
	case c == '"' && len(raw) <= min(e.keep, e.most) && !strings.Contains(raw, `\u`) && !strings.Contains(raw, `\/`):
		e.out = append(e.out, raw...)
	case c == '"':
		e.text(gjson.Parse(raw).Str, name)
	case c == 't' || c == 'f' || c == 'n':
		e.out = append(e.out, raw...)
	default:
		e.number(raw)
	}
}

func (e *encoder) container(raw, name string, hole []string) {
	object := raw[0] == '{'
	keep, unit := max(1, e.keep/charsPerItem), "items"
	if object {
		keep, unit = max(keep, minMembers), "fields"
	}
	e.out = append(e.out, raw[0])
	written, all := 0, 0
	gjson.Result{Type: gjson.JSON, Raw: raw}.ForEachRaw(func(key, value string) bool {
		var below []string
		if object && len(hole) > 0 && hole[0] == key && e.holeAt == 0 {
			below = hole[1:]
		}
		if all++; written >= keep && below == nil {
			return true
		}
		if written++; written > 1 {
			e.out = append(e.out, ',')
		}
		if object {
			e.quote(key)
			e.out = append(e.out, ':')
		} else {
			key = name
		}
		e.raw(value, key, below)
		return !e.full()
	})
	e.out = append(e.out, raw[len(raw)-1])
	if written < all {
		e.note(fmt.Sprintf("%s (%d of %d %s)", name, written, all, unit))
	}
}

func (e *encoder) number(number string) {
	if hostRounds(number) {
		e.quote(number)
	} else {
		e.out = append(e.out, number...)
	}
}

func (e *encoder) text(s, name string) {
	if len(s) > e.keep {
		if short := Shorten(s, e.keep); len(short) < len(s) {
			s = short
			e.note(name)
		}
	}
	e.quote(s[:min(len(s), e.most+1)])
}

func (e *encoder) quote(s string) {
	e.out, _ = jsontext.AppendQuote(e.out, s) // an invalid byte becomes U+FFFD
}

func (e *encoder) note(what string) {
	const most = 4
	what = strings.TrimSpace(Shorten(what, 80))
	if len(e.shortened) < most && !slices.Contains(e.shortened, what) {
		e.shortened = append(e.shortened, what)
	}
}

// Shorten cuts s to keep characters, and marks the cut with s's length.
func Shorten(s string, keep int) string {
	head := prefix(s, keep)
	if len(head) == len(s) {
		return s
	}
	return fmt.Sprintf("%s…[truncated: %d characters in all]", head, utf8.RuneCountInString(s))
}

// prefix returns the longest start of s that has at most n characters.
func prefix(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for i, r := range s {
		if n--; r > 0xFFFF {
			n--
		}
		if n < 0 {
			return s[:i]
		}
	}
	return s
}

// Length counts the characters of UTF-8 text as hosts do, in UTF-16 units.
func Length[T string | []byte](s T) int {
	n := len(s)
	if isASCII(s) {
		return n
	}
	for i := range len(s) {
		if c := s[i]; c >= 0xF0 {
			n++
		} else if c&0xC0 == 0x80 {
			n--
		}
	}
	return n
}

func within[T string | []byte](s T, budget int) bool {
	return len(s) <= budget || len(s) <= 3*budget && Length(s) <= budget
}
