// Package jq runs jq programs that a model may have written. A program sees
// its input and its variables, and nothing else: no environment, files or
// modules. It is bounded in time, in memory and in the size and depth of the
// values that it builds.
//
// gojq can be stopped between two instructions, but not within one. So there
// are two lines of defence: a meter that is consulted between instructions
// (meter.go), and a check ahead of each instruction whose cost could be out of
// proportion to the memory already held (guard.go, cost.go).
package jq

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/itchyny/gojq"
)

// maxProgram is the longest program, in bytes. It also bounds the nesting that
// the compiler has to follow.
const maxProgram = 16 << 10

// A Query is a compiled program. It is safe for concurrent use.
type Query struct {
	code *gojq.Code
	text string
}

// Compile compiles a program that may use the named variables, each written
// with or without its "$". Its errors are fit to show to the program's author.
func Compile(text string, variables ...string) (*Query, error) {
	if len(text) > maxProgram {
		return nil, fmt.Errorf("the jq program is longer than %d bytes", maxProgram)
	}
	if strings.TrimSpace(text) == "" {
		text = "."
	}
	tree, err := gojq.Parse(text)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		return nil, fmt.Errorf("%w at byte %d of the jq program", err, syntax.Offset)
	} else if err != nil {
		return nil, err
	}
	if tree, err = guard(tree); err != nil {
		return nil, err
	}
	names := []string{meterVariable}
	for _, name := range variables {
		names = append(names, "$"+strings.TrimPrefix(name, "$"))
	}
	code, err := gojq.Compile(tree, gojq.WithVariables(names), gojq.WithFunction(checkFunction, 2, 5, check))
	if err != nil {
		return nil, err
	}
	return &Query{code, text}, nil
}

// Run applies the program to input, with a value for each variable. Input and
// output are plain JSON values: nil, bool, string, [json.Number], []any and
// map[string]any. One output is returned as it is, several as a list, and none
// as nil. The input is not changed.
//
// If ctx ends, the error is that of ctx. Any other error is fit to show to the
// program's author.
func (q *Query) Run(ctx context.Context, input any, values ...any) (any, error) {
	m := newMeter(ctx, append([]any{input}, values...))
	defer m.stop(nil)

	// Some regular expressions take quadratic time inside one instruction.
	// The caller does not wait for those.
	type outcome struct {
		value any
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if recover() != nil {
				done <- outcome{err: errors.New("the jq program could not be run; write it another way")}
			}
		}()
		value, err := q.collect(m, input, values)
		done <- outcome{value, err}
	}()
	var result outcome
	select {
	case result = <-done:
	case <-m.Context.Done():
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := context.Cause(m.Context); err != nil {
		return nil, err
	}
	return result.value, result.err
}

func (q *Query) collect(m *meter, input any, values []any) (any, error) {
	var outputs []any
	size := 0
	for it := q.code.RunWithContext(m, input, append([]any{m}, values...)...); ; {
		v, ok := it.Next()
		if !ok {
			break
		}
		if halt, ok := v.(*gojq.HaltError); ok && halt.Value() == nil {
			break
		}
		if err, ok := v.(error); ok {
			return nil, brief(err)
		}
		size += m.weigh(v)
		if !m.allow(size) {
			return nil, errSize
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

// brief keeps a value that the program raised from flooding the message.
func brief(err error) error {
	raised, ok := err.(gojq.ValueError)
	if !ok {
		return err
	}
	if text, ok := raised.Value().(string); ok && len(text) <= 2000 {
		return errors.New(text)
	}
	return errors.New("error: " + gojq.Preview(raised.Value()))
}

// plain copies v, turning gojq's kinds of number into json.Number.
func plain(v any) any {
	switch v := v.(type) {
	case nil, bool, string, json.Number:
		return v
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = plain(item)
		}
		return out
	case map[string]any:
		out := make(map[string]any, len(v))
		for key, item := range v {
			out[key] = plain(item)
		}
		return out
	}
	text, _ := gojq.Marshal(v)  // never fails
	if string(text) == "null" { // NaN
		return nil
	}
	return json.Number(text)
}
