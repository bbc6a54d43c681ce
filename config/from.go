package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/placeholder"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/suggest"
	"github.com/tenon/tenon/source"
)

// replace builds a tool that has "from". If the original is yet to be
// discovered, so is the tool.
func (l *loader) replace(d *declared) (tenon.Tool, bool) {
	for _, key := range []string{"select", "one", "empty", "write"} {
		if l.Has(d.at.To(key)) {
			l.Mistakef(d.at.To(key), "%s does not go with from, which keeps what the tool does", key)
		}
	}
	for _, entry := range d.Params {
		l.checkParam(entry.Value, d.at.To("params", entry.Name), true, true)
	}
	candidates := l.sources
	if d.Source != "" {
		b := l.sourceNamed(d.Source, d.at.To("source"))
		if b == nil {
			return tenon.Tool{}, false
		}
		candidates = []*built{b}
	}
	var names []string
	var having, discovering []*built
	broken := false
	for _, b := range candidates {
		if b.Instance == nil {
			broken = true
			continue
		}
		if _, ok := b.originalOf(d, b.Tools); ok {
			having = append(having, b)
		}
		for _, t := range b.Tools {
			names = append(names, strings.TrimSuffix(t.Name, namesake))
		}
		if b.Discover != nil {
			discovering = append(discovering, b)
		}
	}
	switch {
	case len(having) == 1:
		b := having[0]
		b.guardAfter(d)
		original, _ := b.originalOf(d, b.Tools)
		t, err := d.adapt(original, b)
		l.report(d.at, err)
		return t, err == nil
	case len(having) > 1:
		l.Mistakef(d.at.To("from"), "both %s and %s have %s; add the key source, to say which", having[0].name, having[1].name, d.From)
	case broken:
	case len(discovering) == 1:
		discovering[0].guardAfter(d)
		discovering[0].waiting = append(discovering[0].waiting, d)
	case len(discovering) > 1:
		l.Mistakef(d.at.To("from"), "add the key source, to say which source has %s", d.From)
	default:
		l.Mistakef(d.at.To("from"), "no source has a tool %q%s", d.From, cmp.Or(suggest.Hint(d.From, names), "; a tool that writes needs write: true on its source"))
	}
	return tenon.Tool{}, false
}

// guardAfter withdraws what would be a way round d's guard, now that d's source is known.
func (b *built) guardAfter(d *declared) {
	if d.guarded() && b.picked == nil {
		b.picked, b.Resources = []string{}, nil
	}
}

// originalOf finds the tool that d replaces, which the source has named as the first tool that replaces it.
func (b *built) originalOf(d *declared, tools []tenon.Tool) (tenon.Tool, bool) {
	from := b.original(d)
	i := slices.IndexFunc(tools, func(t tenon.Tool) bool { return t.Name == b.env.Renamed[from] })
	if i < 0 {
		return tenon.Tool{}, false
	}
	return tools[i], true
}

func (l *loader) replaceDiscovered(b *built, found []tenon.Tool) (tools []tenon.Tool, err error) {
	for _, d := range b.waiting {
		original, ok := b.originalOf(d, found)
		if !ok {
			return nil, fmt.Errorf("tool %s: from: the source has no tool %q", d.name, d.From)
		}
		t, err := d.adapt(original, b)
		if err != nil {
			return nil, fmt.Errorf("tool %s: %w", d.name, err)
		}
		tools = append(tools, l.withDefaults(t))
	}
	return tools, nil
}

// adapt gives a source's own tool the file's words, and narrows, pins or hides its parameters.
func (d *declared) adapt(original tenon.Tool, b *built) (tenon.Tool, error) {
	t := d.describe(original)
	t.Needs = append(slices.Clone(t.Needs), b.Source)
	input := *cmp.Or(t.Input, &tenon.Schema{})
	input.Properties, input.Required = maps.Clone(input.Properties), slices.Clone(input.Required)
	t.Input = &input
	names := schema.PropertyNames(&input)
	pinned, values := &tenon.Schema{}, map[string]any{}
	var errs []error
	for _, entry := range d.Params {
		name, p := entry.Name, entry.Value
		own := input.Properties[name]
		if own == nil {
			errs = append(errs, source.Mistakef("params."+name, "%s has no such parameter%s", d.From, cmp.Or(suggest.Hint(name, names), "; it has "+schema.List(names, 30))))
			continue
		}
		if p.Const != nil || p.Hide {
			schema.AddProperty(pinned, name, own)
			if p.Const != nil {
				values[name] = p.Const
			} else if slices.Contains(input.Required, name) {
				pinned.Required = append(pinned.Required, name)
			}
			input.Properties[name] = &tenon.Schema{Not: &tenon.Schema{}}
			input.Required = slices.DeleteFunc(input.Required, func(r string) bool { return r == name })
			continue
		}
		if p.Optional && p.Default == nil && own.Default == nil && slices.Contains(input.Required, name) {
			errs = append(errs, source.Mistakef("params."+name, "%s needs it; to make it optional, give it a default", d.From))
		}
		input.Properties[name] = p.over(own)
		if p.Required == true {
			input.Required = append(input.Required, name)
		}
	}
	rules, err := tenon.CompileParams(pinned)
	if err == nil {
		values, err = rules.Check(values)
	}
	if err != nil {
		errs = append(errs, source.Mistakef("params", "each pinned or hidden parameter needs a valid const, or a default: %s", lastLine(err.Error())))
	}
	if len(values) > 0 {
		for _, path := range source.ParseTemplate(t.Confirm).Paths() { // the question is asked before the values are added
			if v, ok := source.Values(values).Lookup(path); ok {
				t.Confirm = strings.ReplaceAll(t.Confirm, "{"+path+"}", placeholder.Text(v))
			}
		}
		t.Handler = func(ctx context.Context, call *tenon.Call) (any, error) {
			maps.Copy(call.Args, values)
			return original.Handler(ctx, call)
		}
	}
	return t, errors.Join(errs...)
}
