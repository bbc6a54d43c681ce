package config

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/strictyaml"
	"github.com/tenon/tenon/source"
)

// toolKeys are the keys of a tool, beside those of its action.
type toolKeys struct {
	Description string                    `json:"description,omitzero" desc:"What comes back, when to use the tool, and when not to"`
	Title       string                    `json:"title,omitzero" desc:"A name for people"`
	Params      []strictyaml.Entry[param] `json:"params,omitzero" desc:"Its parameters, by name"`
	From        string                    `json:"from,omitzero" desc:"A source's own tool, which this one replaces"`
	Steps       []strictyaml.Later        `json:"steps,omitzero" desc:"Actions to run in order, in place of one"`
	Write       bool                      `json:"write,omitzero" desc:"Lets the tool change things"`
	Budget      int                       `json:"budget,omitzero" minimum:"400" maximum:"500000" desc:"Characters in each half of a result"`
	Timeout     time.Duration             `json:"timeout,omitzero" desc:"The deadline of a call, such as 30s"`
	Scopes      []string                  `json:"scopes,omitzero" desc:"What an authenticated caller needs"`
	Confirm     string                    `json:"confirm,omitzero" desc:"A question, with {param}, that the user must accept first"`
	AlwaysAsk   bool                      `json:"always_ask,omitzero" desc:"Claude Code asks the user before each call"`
	AlwaysLoad  bool                      `json:"always_load,omitzero" desc:"Claude Code loads the definition up front"`
}

// actionKeys are the keys that a tool and a step share.
type actionKeys struct {
	Source string `json:"source,omitzero" desc:"The source to run on; needed if several could"`
	Select string `json:"select,omitzero" desc:"A jq program that reshapes the result; each parameter is a $variable"`
	One    bool   `json:"one,omitzero" desc:"The result is one row, as an object"`
	Empty  string `json:"empty,omitzero" desc:"The error, with {param}, for when nothing is found"`
}

type stepKeys struct {
	Name string `json:"name" desc:"What later steps and select call its result"`
	When string `json:"when,omitzero" desc:"Runs the step only if this {placeholder} or jq program is neither false nor null"`
}

// An action is the YAML of a tool or a step that says what to run.
type action struct {
	actionKeys
	stepKeys
	at    path
	key   string // such as "sql"; "" if there is none
	value any
}

// declared is one entry under tools.
type declared struct {
	toolKeys
	action
	name  string
	steps []action
	valid bool
}

// actionType is a struct with a field for each kind's action key.
func actionType(kinds []source.Kind) reflect.Type {
	var fields []reflect.StructField
	for _, kind := range kinds {
		if kind.ActionKey != "" {
			tag := `json:"` + kind.ActionKey + `" desc:"What to run on a ` + kind.Type + ` source"`
			fields = append(fields, reflect.StructField{Name: "Key" + strconv.Itoa(len(fields)), Type: reflect.PointerTo(kind.Action), Tag: reflect.StructTag(tag)})
		}
	}
	return reflect.StructOf(fields)
}

func (l *loader) readTool(name string) *declared {
	d := &declared{name: name}
	d.valid = l.readAction(&d.action, path{"tools", name}, &d.toolKeys)
	if l.Has(d.at.To("steps")) && !l.Has(d.at.To("steps", "0")) {
		l.Mistakef(d.at.To("steps"), "steps must be a list of one or more steps, each starting with \"- name:\"")
		d.valid, d.Steps = false, nil
	}
	d.steps = make([]action, len(d.Steps))
	for i := range d.steps {
		step := &d.steps[i]
		step.Source = d.Source
		d.valid = l.readAction(step, d.at.To("steps", strconv.Itoa(i)), &step.stepKeys) && d.valid
	}
	return d
}

func (l *loader) readAction(a *action, at path, others any) bool {
	holder := reflect.New(actionType(l.kinds))
	a.at = at
	ok := l.Decode(at, others, &a.actionKeys, holder.Interface())
	for field, value := range holder.Elem().Fields() {
		if key := field.Tag.Get("json"); !value.IsNil() && a.key != "" {
			l.Mistakef(at.To(key), "give either %s or %s; to run both, use steps", a.key, key)
			ok = false
		} else if !value.IsNil() {
			a.key, a.value = key, value.Elem().Interface()
		}
	}
	if candidates := l.takers[a.key]; a.Source == "" && len(candidates) == 1 {
		a.Source = candidates[0]
	}
	return ok
}

// sourcesByAction names, for each action key, the sources that take it.
func (l *loader) sourcesByAction() map[string][]string {
	names := map[string][]string{}
	for _, entry := range l.top.Sources {
		typ := l.Text(path{"sources", entry.Name, "type"})
		for _, kind := range l.kinds {
			if kind.Type == typ && kind.ActionKey != "" {
				names[kind.ActionKey] = append(names[kind.ActionKey], entry.Name)
			}
		}
	}
	return names
}

// guarded reports whether the tool limits who may see what.
func (d *declared) guarded() bool {
	return len(d.Scopes) > 0 || slices.ContainsFunc(d.Params, func(p strictyaml.Entry[param]) bool { return p.Value.Claim != "" })
}

func (d *declared) uses(source string) bool {
	return d.Source == source || slices.ContainsFunc(d.steps, func(s action) bool { return s.Source == source })
}

func (l *loader) buildTool(d *declared) (tenon.Tool, bool) {
	ways := slices.DeleteFunc([]string{d.key, "steps", "from"}, func(key string) bool { return !l.Has(d.at.To(key)) })
	switch {
	case !d.valid:
	case len(ways) > 1:
		l.Mistakef(d.at.To(ways[1]), "give only one of %s", strings.Join(ways, " and "))
	case len(ways) == 0:
		for field := range actionType(l.kinds).Fields() {
			ways = append(ways, field.Tag.Get("json"))
		}
		l.Mistakef(d.at, "the tool %s needs one of the keys %s", d.name, strings.Join(append(ways, "steps", "from"), ", "))
	case ways[0] == "from":
		return l.replace(d)
	default:
		return l.declare(d)
	}
	return tenon.Tool{}, false
}

// describe sets on t the keys that every tool may have.
func (d *declared) describe(t tenon.Tool) tenon.Tool {
	t.Name, t.Title, t.Description = d.name, cmp.Or(d.Title, t.Title), cmp.Or(strings.TrimSpace(d.Description), t.Description)
	t.Budget, t.Timeout = cmp.Or(d.Budget, t.Budget), cmp.Or(d.Timeout, t.Timeout)
	t.Scopes, t.Confirm = slices.Concat(t.Scopes, d.Scopes), cmp.Or(strings.TrimSpace(d.Confirm), t.Confirm)
	t.AlwaysAsk, t.AlwaysLoad = t.AlwaysAsk || d.AlwaysAsk, t.AlwaysLoad || d.AlwaysLoad
	claims := map[string]string{}
	maps.Copy(claims, t.Claims)
	for _, p := range d.Params {
		if p.Value.Claim != "" {
			claims[p.Name] = p.Value.Claim
		}
	}
	t.Claims = claims
	return t
}
