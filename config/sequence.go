package config

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
)

// A sequence is a tool's steps. As an action, it gives their results by name.
type sequence []*step

func (steps sequence) action() *source.Action {
	return &source.Action{Run: steps.run, Check: steps.check}
}

func (steps sequence) run(ctx context.Context, values source.Values) (any, error) {
	results := make(tenon.Object, len(steps))
	var ran []string
	var wrote bool
	var more string
	for i, s := range steps {
		var page source.Page
		due, err := s.due(ctx, values)
		if due && err == nil {
			err = s.checkInputs(values, ran)
		}
		if due && err == nil {
			values[s.name], page, err = s.value(ctx, values, true)
			ran = append(ran, s.name)
		}
		if err != nil && wrote {
			return nil, reword(err, "", " A new call would start again from the first step.")
		} else if err != nil {
			return nil, err
		}
		if page.More != "" && more == "" && hasList(values[s.name]) {
			more = "Step " + s.name + ": " + page.More
		}
		wrote = wrote || due && s.Writes
		results[i] = tenon.Field{Name: s.name, Value: values[s.name]}
	}
	if more == "" || wrote { // a tool that wrote must not be called again for a page
		return results, nil
	}
	data, err := results.MarshalJSON()
	return source.Page{Value: data, More: more}, err
}

// checkInputs refuses a path that names nothing in the result of a step that ran.
// Taken as absent, it would drop a filter from a request, or write NULL.
func (s *step) checkInputs(values source.Values, ran []string) error {
	for _, path := range s.Uses {
		name, _, _ := strings.Cut(path, ".")
		if _, found := values.Lookup(path); found || !slices.Contains(ran, name) {
			continue
		}
		return tenon.Errorf("Step %s did not run: it needs %s, which step %s did not give. Check the arguments.", s.name, path, name)
	}
	return nil
}

func (steps sequence) check(ctx context.Context) error {
	var errs []error
	for _, s := range steps {
		if s.Check != nil {
			if err := s.Check(ctx); err != nil {
				errs = append(errs, fmt.Errorf("step %s: %w", s.name, err))
			}
		}
	}
	return errors.Join(errs...)
}
