package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tenon/tenon/internal/check"
	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/tokens"
	"github.com/tenon/tenon/internal/wire"
)

// A catalog is one listing, and what is worked out from it on first use.
type catalog struct {
	*wire.Listing
	findings func() []check.Finding // worst first
	finder   func() *check.Finder
	views    func() []host.View // in the order of host.All
	budgets  func() map[string]int
}

func newCatalog(l *wire.Listing, opts Options) *catalog {
	lint := opts.Lint
	return &catalog{
		Listing:  l,
		findings: sync.OnceValue(func() []check.Finding { return check.Lint(l, lint) }),
		finder:   sync.OnceValue(func() *check.Finder { return check.NewFinder(l.Tools) }),
		views: sync.OnceValue(func() (views []host.View) {
			for _, h := range host.All() {
				views = append(views, h.View(lint.Server, l))
			}
			return views
		}),
		budgets: sync.OnceValue(func() map[string]int {
			if opts.Budgets == nil {
				return nil
			}
			return opts.Budgets(l.ToolNames())
		}),
	}
}

// A listingView is what the page needs for its lists. A tool's details are asked for one at a time.
type listingView struct {
	Server    wire.Server `json:"server"`
	Tools     []item      `json:"tools"`
	Resources []item      `json:"resources"` // and templates
	Prompts   []item      `json:"prompts"`
	Faults    []string    `json:"faults,omitempty"` // why a list may be incomplete

	// Weighed says that the rest, and each tool's Tokens and Worst, are known.
	Weighed           bool           `json:"weighed"`
	InstructionTokens int            `json:"instructionTokens"`
	Worst             check.Severity `json:"worst,omitempty"`
}

// An item is a tool, a resource, a template or a prompt.
type item struct {
	Kind        requestKind `json:"kind"`
	Name        string      `json:"name"` // or the URI
	Title       string      `json:"title,omitempty"`
	Description string      `json:"description"`
	Marks       []string    `json:"marks,omitempty"` // a tool's effect, then its other hints; or a media type
	Fields      []field     `json:"fields,omitempty"`

	Tokens int            `json:"tokens,omitempty"`
	Worst  check.Severity `json:"worst,omitempty"`
}

func (c *catalog) view() *listingView {
	v := &listingView{Server: c.Server, Tools: []item{}, Resources: []item{}, Prompts: []item{}}
	for _, t := range c.Tools {
		v.Tools = append(v.Tools, item{Kind: callTool, Name: t.Name, Title: t.Title, Description: t.Description, Marks: marks(t)})
	}
	for _, r := range c.Resources {
		v.Resources = append(v.Resources, resourceItem(readResource, r, nil))
	}
	for _, r := range c.Templates {
		v.Resources = append(v.Resources, resourceItem(readTemplate, r, templateFields(r.URI)))
	}
	for _, p := range c.Prompts {
		v.Prompts = append(v.Prompts, item{Kind: getPrompt, Name: p.Name, Description: p.Description, Fields: textFields(p.Arguments)})
	}
	for _, fault := range c.Faults {
		if fault.Loses() {
			v.Faults = append(v.Faults, fault.Method+": "+fault.Message)
		}
	}
	return v
}

func resourceItem(kind requestKind, r wire.Resource, fields []field) item {
	it := item{Kind: kind, Name: r.URI, Title: r.Name, Description: r.Description, Fields: fields}
	if r.MIMEType != "" {
		it.Marks = []string{r.MIMEType}
	}
	return it
}

// marks puts a tool's annotations in words. As in the specification, a tool may
// change things unless it says that it does not.
func marks(t wire.Tool) []string {
	is := func(hint *bool) bool { return hint != nil && *hint }
	words := []string{"writes"}
	switch {
	case t.IsReadOnly():
		words[0] = "read-only"
	case is(t.Destructive):
		words[0] = "destructive"
	case t.ReadOnly == nil && t.Destructive == nil:
		words[0] = "may write"
	}
	if is(t.Idempotent) {
		words = append(words, "idempotent")
	}
	if is(t.OpenWorld) {
		words = append(words, "open world")
	}
	return words
}

func (c *catalog) weigh(v listingView) *listingView {
	worst := map[string]check.Severity{}
	for _, f := range slices.Backward(c.findings()) {
		worst[f.Tool], v.Worst = f.Severity, f.Severity
	}
	v.Tools = slices.Clone(v.Tools)
	for i, t := range c.Tools {
		v.Tools[i].Tokens, v.Tools[i].Worst = tokens.Tool(t), worst[t.Name]
	}
	v.Weighed, v.InstructionTokens = true, tokens.Count(c.Server.Instructions)
	return &v
}

func (in *Inspector) listed() (*catalog, error) {
	if c := in.feed.now().catalog; c != nil {
		return c, nil
	}
	return nil, errors.New("the server has listed nothing yet")
}

func (in *Inspector) findings(context.Context, struct{}) ([]check.Finding, error) {
	c, err := in.listed()
	if err != nil {
		return nil, err
	}
	return append([]check.Finding{}, c.findings()...), nil
}

// A toolView is the details of one tool.
type toolView struct {
	Fields     []field          `json:"fields"`
	Findings   []check.Finding  `json:"findings,omitempty"`
	Definition string           `json:"definition"`
	Hosts      []hostDefinition `json:"hosts"`
}

// A hostDefinition is a tool as one host passes it to its model.
type hostDefinition struct {
	Host        string   `json:"host"`
	UpFront     string   `json:"upFront"`
	Dropped     string   `json:"dropped,omitempty"` // why the model never sees it
	Name        string   `json:"name,omitempty"`
	Description string   `json:"description,omitempty"`
	Schema      string   `json:"schema,omitempty"`
	Lost        []string `json:"lost,omitempty"`
}

func (in *Inspector) tool(_ context.Context, name string) (*toolView, error) {
	c, err := in.listed()
	if err != nil {
		return nil, err
	}
	t, ok := c.Tool(name)
	if !ok {
		return nil, fmt.Errorf("there is no tool %q", name)
	}
	v := &toolView{Fields: formOf(t.InputSchema), Definition: readable(t.Raw)}
	for _, f := range c.findings() {
		if f.Tool == name {
			v.Findings = append(v.Findings, f)
		}
	}
	for i, h := range host.All() {
		d := hostDefinition{Host: h.Name, UpFront: h.UpFront}
		if only := c.views()[i].Only([]string{name}); len(only.Tools) > 0 {
			seen := only.Tools[0]
			d.Name, d.Description, d.Schema, d.Lost = seen.Name, seen.Description, readable([]byte(seen.InputSchema.Raw)), seen.Lost
		} else if len(only.Dropped) > 0 {
			d.Dropped = only.Dropped[0].Reason
		}
		v.Hosts = append(v.Hosts, d)
	}
	return v, nil
}

// A ranking is the answer to a user's request.
type ranking struct {
	Matches []match `json:"matches"` // the best few
	Total   int     `json:"total"`
	Depth   int     `json:"depth"` // how many a host's search hands over
}

type match struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Score       float64  `json:"score"`
	Missing     []string `json:"missing,omitempty"` // the request's words that it lacks
}

func (in *Inspector) find(_ context.Context, request string) (*ranking, error) {
	c, err := in.listed()
	if err != nil {
		return nil, err
	}
	all := c.finder().Find(request)
	r := &ranking{Matches: []match{}, Total: len(all), Depth: check.SearchDepth}
	for _, m := range all[:min(len(all), 2*check.SearchDepth)] {
		r.Matches = append(r.Matches, match{m.Tool.Name, m.Tool.Description, m.Score, check.MissingWords(request, m.Tool)})
	}
	return r, nil
}
