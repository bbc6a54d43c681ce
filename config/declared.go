package config

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/jq"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/suggest"
	"github.com/tenon/tenon/internal/variables"
	"github.com/tenon/tenon/source"
)

// A planner prepares one declared tool.
type planner struct {
	*loader
	d      *declared
	tool   tenon.Tool
	params []string
	steps  []string // the names of those so far
	failed bool
}

// declare builds a tool that has an action or steps.
func (l *loader) declare(d *declared) (tenon.Tool, bool) {
	p := &planner{loader: l, d: d, tool: d.describe(tenon.Tool{Input: l.input(d), ReadOnly: !d.Write})}
	p.params = schema.PropertyNames(p.tool.Input)
	p.tool.Paged = !d.Write && !d.One
	var steps sequence
	for _, a := range d.steps {
		if !variables.IsName(a.Name) || slices.Contains(p.known(), a.Name) {
			p.fail(a.at.To("name"), "a step's name has letters, digits and _, and is not that of a parameter or another step")
		}
		steps = append(steps, p.prepare(a))
		p.steps = append(p.steps, a.Name)
	}
	last := p.prepare(d.action)
	if last.Action == nil {
		last.Action = steps.action()
	}
	p.tool.Handler = func(ctx context.Context, call *tenon.Call) (any, error) {
		return last.result(ctx, maps.Clone(call.Args))
	}
	p.tool.Check, p.tool.Additive = last.Check, onlyAdd(append(slices.Clip(steps), last))
	if p.failed { // its other mistakes are still worth finding
		p.tool.Handler, p.tool.Check = func(context.Context, *tenon.Call) (any, error) { return nil, errors.ErrUnsupported }, nil
	}
	return p.tool, true
}

// onlyAdd reports whether some of the steps write, and each of those only adds.
func onlyAdd(steps []*step) bool {
	writes := func(s *step) bool { return s.Action != nil && s.Writes }
	return slices.ContainsFunc(steps, writes) && !slices.ContainsFunc(steps, func(s *step) bool { return writes(s) && !s.Additive })
}

func (p *planner) fail(at path, format string, args ...any) {
	p.failed = true
	p.Mistakef(at, format, args...)
}

func (p *planner) known() []string { return slices.Concat(p.params, p.steps) }

func (p *planner) prepare(a action) *step {
	s := &step{name: a.Name, one: a.One, empty: source.ParseTemplate(strings.TrimSpace(a.Empty))}
	s.variables = slices.DeleteFunc(p.known(), func(name string) bool { return !variables.IsName(name) })
	p.checkUses(a.at.To("empty"), s.empty.Paths())
	s.selection = p.compile(a.at.To("select"), a.Select, s.variables)
	if when, ok := source.ParseTemplate(a.When).Only(); ok {
		s.whenPath = when
		p.checkUses(a.at.To("when"), []string{when})
	} else {
		s.when = p.compile(a.at.To("when"), a.When, s.variables)
	}
	if a.key == "" {
		if a.Name != "" {
			p.fail(a.at, "the step %s has nothing to run", a.Name)
		}
		return s
	}
	b := p.sourceFor(a)
	if b == nil {
		p.failed = true
		return s
	}
	prepared, err := b.Declare(source.Declaration{Tool: p.d.name, Action: a.value, Params: p.tool.Input, Write: p.d.Write, Empty: a.Empty != "", One: a.One})
	if p.report(a.at.To(a.key), err); err != nil {
		p.failed = true
		return s
	}
	p.checkUses(a.at.To(a.key), prepared.Uses)
	s.Action, p.tool.Needs, p.tool.OpenWorld = prepared, append(p.tool.Needs, b.Source), p.tool.OpenWorld || prepared.OpenWorld
	return s
}

func (p *planner) sourceFor(a action) *built {
	if a.Source == "" {
		if candidates := p.takers[a.key]; len(candidates) > 0 {
			p.Mistakef(a.at, "add the key source: one of %s", strings.Join(candidates, ", "))
		} else {
			p.Mistakef(a.at.To(a.key), "there is no source of a type that takes %s", a.key)
		}
		return nil
	}
	b := p.sourceNamed(a.Source, a.at.To("source"))
	if b != nil && b.kind.ActionKey != a.key {
		p.Mistakef(a.at.To(a.key), "%s is a %s source, which does not take %s", b.name, b.kind.Type, a.key)
		return nil
	}
	return b
}

func (p *planner) compile(at path, program string, names []string) *jq.Query {
	if program == "" {
		return nil
	}
	query, err := jq.Compile(program, names...)
	if err != nil {
		p.fail(at, "%s: %v", at[len(at)-1], err)
	}
	return query
}

// checkUses reports each path that names neither a parameter, a field of one, nor an earlier step.
func (p *planner) checkUses(at path, paths []string) {
	for _, used := range paths {
		name, field, _ := strings.Cut(used, ".")
		field, _, _ = strings.Cut(field, ".")
		param := p.tool.Input.Properties[name]
		switch known := p.known(); {
		case slices.Contains(known, used):
		case !slices.Contains(known, name):
			p.fail(at, "%q is not a parameter or an earlier step%s", name, cmp.Or(suggest.Hint(name, known), "; add it under params"))
		case param != nil && param.Properties != nil && param.AdditionalProperties == nil && param.Properties[field] == nil:
			p.fail(at, "the parameter %s has no field %q%s", name, field, suggest.Hint(field, schema.PropertyNames(param)))
		}
	}
}
