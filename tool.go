package tenon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/placeholder"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/suggest"
)

// Schema is a JSON Schema of any draft.
type Schema = jsonschema.Schema

// A Tool is something that a model can call. Make one with [Func], or set Input
// and Handler yourself.
type Tool struct {
	Name        string // letters, digits, _ and -; at most 64
	Title       string // for people; hosts do not show it to the model
	Description string // what comes back, when to use it, and when not to

	// Input describes the arguments; nil means none. It is published in a form
	// that every host accepts, and enforced as written.
	Input *Schema
	// Output describes the result, if that is data. Results are checked against it.
	Output *Schema

	ReadOnly   bool // it changes nothing
	Additive   bool // it writes, but never changes or removes what is there
	Idempotent bool // a second call with the same arguments changes nothing more
	OpenWorld  bool // it reaches beyond the team's own systems

	Budget  int           // characters in each half of a result; default [Options.Budget]
	Timeout time.Duration // default [Options.Timeout]

	// Paged adds the parameter offset (result_offset if the tool has its own),
	// with which the model reads on in a list that was cut. Each page runs the
	// handler again, so the tool must be ReadOnly.
	Paged bool
	// ListName is the field that holds a result that is a list; default "items".
	ListName string
	// JSONText makes the text half the JSON again, for hosts that parse it.
	JSONText bool

	// Scopes are all needed by an authenticated caller, beside those of its
	// sources. A tool that writes and names none needs "write".
	Scopes []string
	// Claims maps parameters to the claims of the caller's token that fill them.
	// The model neither sees nor sets those parameters.
	Claims map[string]string
	// Confirm is a question, with {name} for an argument, that the user must
	// accept before the tool runs.
	Confirm string
	// Asks declares that the handler calls [Ask], for which older HTTP clients need a session.
	Asks bool

	AlwaysAsk  bool // Claude Code asks the user before each call
	AlwaysLoad bool // Claude Code loads the definition up front

	// Needs are the sources that must be open before the handler runs.
	Needs []*Source
	// Check, if set, tests the tool against its open sources without running it.
	Check func(context.Context) error

	Handler Handler

	fault    error // what Func found wrong
	inferred bool  // Output follows from a Go type, so results need no check
}

// A Handler runs a call. Its result is one of:
//
//   - a string, a [Document], or [Content], which go out as content alone
//   - a [List], a [Table], or an iter.Seq[T] or iter.Seq2[T, error], which are
//     read only until the budget is full
//   - any other value that has a JSON form, alone or in a [Result]
//
// A value, or a list's item, with a method Text() string writes its own text
// half. An [Error] is shown to the model; any other error is only logged.
type Handler func(ctx context.Context, call *Call) (any, error)

// Middleware wraps the handler of every tool.
type Middleware func(next Handler) Handler

// A Call is a request to run a tool, after validation.
type Call struct {
	Tool *Tool // not to be changed
	// Args holds nil, bool, string, json.Number, []any and map[string]any, with
	// defaults and claims filled in.
	Args map[string]any
}

const (
	defaultBudget  = 20_000
	minBudget      = 400
	maxBudget      = 500_000 // the most that Claude Code can be told to pass on
	hostLimit      = 50_000  // what Claude Code passes on unless told
	defaultTimeout = 30 * time.Second
	maxNameLength  = 64
)

// A tool is a Tool that is ready to serve.
type tool struct {
	Tool
	guard
	listing    *mcp.Tool
	input      *schema.Input
	claimed    *schema.Input // the parameters in Claims
	output     *schema.Output
	offsetName string
	confirm    placeholder.Template
}

func (s *Server) compileTool(def Tool, owner *Source) (*tool, error) {
	t := &tool{Tool: def, confirm: placeholder.Parse(def.Confirm)}
	t.Budget = cmp.Or(t.Budget, s.options.Budget, defaultBudget)
	t.Timeout = cmp.Or(t.Timeout, s.options.Timeout, defaultTimeout)
	scopes := t.Scopes
	if len(scopes) == 0 && !t.ReadOnly {
		scopes = []string{writeScope}
	}
	t.guard = newGuard(scopes, owner, t.Needs)
	for _, step := range []func() error{t.validate, t.compileInput, t.compileOutput, t.checkConfirm} {
		if err := step(); err != nil {
			return nil, definitionError("tool", t.Name, err)
		}
	}
	for _, wrap := range slices.Backward(s.options.Middleware) {
		t.Handler = wrap(t.Handler)
	}
	t.listing = t.list()
	return t, nil
}

func (t *tool) validate() error {
	switch {
	case t.fault != nil:
		return t.fault
	case !isName(t.Name):
		return errName
	case strings.TrimSpace(t.Description) == "":
		return errors.New("it needs a description: what comes back, and when to use it")
	case t.Handler == nil:
		return errors.New("it has no handler")
	case t.Budget < minBudget || t.Budget > maxBudget:
		return fmt.Errorf("the budget must be from %d to %d characters", minBudget, maxBudget)
	case t.Timeout < 0:
		return errors.New("the timeout must be above zero")
	case t.Paged && !t.ReadOnly:
		return errors.New("a paged tool runs again for each page, so it must be read-only")
	}
	return nil
}

var errName = fmt.Errorf("a name has 1 to %d letters, digits, _ or -, since hosts drop or rewrite others", maxNameLength)

func isName(name string) bool {
	const legal = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return name != "" && len(name) <= maxNameLength && strings.Trim(name, legal) == ""
}

// compileInput parts the model's parameters from the claimed ones, and adds the offset.
func (t *tool) compileInput() (err error) {
	input, claimed := *cmp.Or(t.Input, &Schema{}), &Schema{}
	input.Properties = maps.Clone(input.Properties)
	for _, name := range slices.Sorted(maps.Keys(t.Claims)) {
		property := input.Properties[name]
		if property == nil {
			return fmt.Errorf("a claim fills %q, which is not a parameter", name)
		}
		schema.AddProperty(claimed, name, property)
		claimed.Required = append(claimed.Required, name)
		input.Properties[name] = &Schema{Not: &Schema{}}
		input.Required = slices.DeleteFunc(slices.Clone(input.Required), func(r string) bool { return r == name })
	}
	if t.claimed, err = schema.Compile(claimed); err != nil {
		return err
	}
	if t.input, err = schema.Compile(&input); err != nil || !t.Paged {
		return err
	}
	for t.offsetName = "offset"; t.input.Has(t.offsetName) || input.Properties[t.offsetName] != nil; {
		t.offsetName = "result_" + t.offsetName
	}
	schema.AddProperty(&input, t.offsetName, &Schema{Type: "integer", Description: "A cut result's next_offset"})
	t.input, err = schema.Compile(&input)
	return err
}

func (t *tool) compileOutput() (err error) {
	if t.Output == nil {
		return nil
	}
	output := t.Output
	if output.Type == "array" {
		output = wrapped(cmp.Or(t.ListName, "items"), output)
		output.Defs, output.Definitions = t.Output.Defs, t.Output.Definitions
	}
	t.output, err = schema.CompileOutput(output, t.inferred)
	return err
}

// wrapped describes an object whose one field is inner.
func wrapped(name string, inner *Schema) *Schema {
	return &Schema{Type: "object", Properties: map[string]*Schema{name: inner}, Required: []string{name}}
}

func (t *tool) checkConfirm() error {
	names := schema.PropertyNames(cmp.Or(t.Input, &Schema{}))
	for _, path := range t.confirm.Paths() {
		if name, _, _ := strings.Cut(path, "."); !slices.Contains(names, name) && !slices.Contains(names, path) {
			return fmt.Errorf("confirm: {%s} is not a parameter%s", path, suggest.Hint(name, names))
		}
	}
	return nil
}

func (t *tool) list() *mcp.Tool {
	listing := &mcp.Tool{
		Name:        t.Name,
		Title:       t.Title,
		Description: schema.Sentences(t.Description, t.input.Rules()),
		InputSchema: t.input.Listing().JSON(),
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    t.ReadOnly,
			DestructiveHint: new(!t.ReadOnly && !t.Additive),
			IdempotentHint:  t.ReadOnly || t.Idempotent,
			OpenWorldHint:   new(t.OpenWorld),
		},
		Meta: mcp.Meta{},
	}
	if t.output != nil {
		listing.OutputSchema = t.output.Listing.JSON()
	}
	if t.Budget > hostLimit {
		listing.Meta["anthropic/maxResultSizeChars"] = t.Budget
	}
	if t.AlwaysAsk {
		listing.Meta["anthropic/requiresUserInteraction"] = true
	}
	if t.AlwaysLoad {
		listing.Meta["anthropic/alwaysLoad"] = true
	}
	return listing
}
