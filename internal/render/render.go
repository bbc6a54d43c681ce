// Package render turns a result into the two halves that hosts show, JSON and
// text, each complete and each within a budget.
package render

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/prose"
)

// Options say how one result is rendered.
type Options struct {
	Budget     int    // characters in each half
	Offset     int    // items of the list to skip
	OffsetName string // the parameter that sets Offset; "" if there is none
	ListName   string // the field that holds a bare list; default "items"
	Hint       string // advice to add when the result is cut
	JSONText   bool   // the text half is the JSON again
	Wrote      bool   // the call changed something, so must not be repeated for the rest
}

// Halves are a rendered result. JSON is an object.
type Halves struct {
	JSON []byte
	Text string
}

// A Refusal says, for the model, why a result cannot be given.
type Refusal string

func (r Refusal) Error() string { return string(r) }

const errTooWide = Refusal("Even one item of the result is too large to return. Ask for fewer fields.")

// A Texter is a value that writes its own text half or, in a list, its own line.
type Texter interface {
	Text() string
}

// A Stream is a list that is read only as far as the budget needs.
type Stream struct {
	Fields  any                    // an object that the list joins, or nil
	Columns []string               // if not nil, each item is a []any with these cells
	Items   iter.Seq2[any, error]  // an item need not outlive its turn
	Limit   int                    // the most items to give; 0 means no limit
	More    func(shown int) string // says how to go on, in place of the usual advice
}

// List renders a stream, and always ranges over its Items if it succeeds.
func List(s Stream, o Options) (Halves, error) {
	envelope := &encoder{out: []byte("{}"), most: keepAll - 1, keep: keepAll}
	if s.Fields != nil {
		raw, err := toRaw(s.Fields)
		if err != nil {
			return Halves{}, err
		}
		if raw[0] != '{' {
			return Halves{}, errors.New("a list's fields must be an object")
		}
		envelope.out = []byte(raw)
	}
	name := cmp.Or(o.ListName, "items")
	if s.Columns != nil {
		name = "rows"
		envelope.member("columns")
		envelope.out = append(envelope.out, '[')
		for i, column := range s.Columns {
			if i > 0 {
				envelope.out = append(envelope.out, ',')
			}
			envelope.quote(column)
		}
		envelope.out = append(envelope.out, "]}"...)
	}
	envelope.member(name)
	envelope.out = append(envelope.out, "[]}"...)
	return paginate(string(envelope.out), []string{name}, s, o)
}

// member reopens the object in e.out and starts one more member.
func (e *encoder) member(name string) {
	if e.out = e.out[:len(e.out)-1]; len(e.out) > 1 {
		e.out = append(e.out, ',')
	}
	e.quote(name)
	e.out = append(e.out, ':')
}

// Data renders a whole value. If it is too large, the largest list in it is cut
// between items. A text that is not empty is the text half while nothing is cut.
func Data(v any, text string, o Options) (Halves, error) {
	raw, err := toRaw(v)
	if err != nil {
		return Halves{}, err
	}
	switch raw[0] {
	case '{':
	case '[':
		raw = fmt.Sprintf("{%q:%s}", cmp.Or(o.ListName, "items"), raw)
	default:
		raw = `{"result":` + raw + "}"
	}
	if o.Offset == 0 {
		most := 3 * o.Budget // in bytes
		if len(raw) > o.Budget && isASCII(raw) && !strings.Contains(raw, `\u`) {
			most = o.Budget
		}
		e := encoder{out: make([]byte, 0, min(len(raw), most+most/4)), most: most, keep: keepAll}
		if e.raw(raw, "", nil); !e.full() && within(e.out, o.Budget) {
			if text == "" || !within(text, o.Budget) {
				text = textOf(string(e.out), nil, nil, o)
			}
			if within(text, o.Budget) {
				return Halves{e.out, text}, nil
			}
		}
	}
	path, list := largestList(raw)
	return paginate(raw, path, Stream{Items: func(yield func(any, error) bool) {
		gjson.Parse(list).ForEachRaw(func(_, item string) bool { return yield(rawJSON(item), nil) })
	}}, o)
}

// largestList finds the largest list that is reached through objects alone.
func largestList(object string) (path []string, list string) {
	gjson.Parse(object).ForEachRaw(func(key, value string) bool {
		if len(value) <= len(list) {
			return true
		}
		if value[0] == '[' {
			path, list = []string{key}, value
		} else if value[0] == '{' {
			if below, inner := largestList(value); len(inner) > len(list) {
				path, list = append([]string{key}, below...), inner
			}
		}
		return true
	})
	return path, list
}

func join(sentences ...string) string {
	return prose.Line(strings.Join(sentences, " "))
}
