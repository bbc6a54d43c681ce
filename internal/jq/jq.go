// Package jq runs jq programs that a model may have written. A program sees
// its input and its variables, and nothing else: no environment, files or
// modules.
package jq

import (
	"context"
	"encoding/json"
	"time"

	"github.com/itchyny/gojq"
)

// A Query is a compiled program. It is safe for concurrent use.
type Query struct{ code *gojq.Code }

// Compile compiles a program that may use the named variables, each written
// with or without its "$".
func Compile(text string, variables ...string) (*Query, error) {
	tree, err := gojq.Parse(text)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, v := range variables {
		if v == "" || v[0] != '$' {
			v = "$" + v
		}
		names = append(names, v)
	}
	code, err := gojq.Compile(tree, gojq.WithVariables(names))
	return &Query{code}, err
}

// Run applies the program to input, with a value for each variable. Input and
// output are plain JSON values: nil, bool, string, [json.Number], []any and
// map[string]any. One output is returned as it is, several as a list, and none
// as nil.
func (q *Query) Run(ctx context.Context, input any, values ...any) (any, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var outputs []any
	for it := q.code.RunWithContext(ctx, input, values...); ; {
		v, ok := it.Next()
		if !ok {
			break
		}
		if err, ok := v.(error); ok {
			return nil, err
		}
		outputs = append(outputs, plain(v))
	}
	switch len(outputs) {
	case 0:
		return nil, nil
	case 1:
		return outputs[0], nil
	}
	return outputs, nil
}

func plain(v any) any {
	switch v := v.(type) {
	case nil, bool, string, json.Number:
		return v
	case []any:
		out := make([]any, len(v))
		for i := range v {
			out[i] = plain(v[i])
		}
		return out
	case map[string]any:
		out := make(map[string]any, len(v))
		for k := range v {
			out[k] = plain(v[k])
		}
		return out
	}
	text, _ := gojq.Marshal(v)
	if string(text) == "null" {
		return nil
	}
	return json.Number(text)
}
