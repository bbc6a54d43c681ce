package rest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/suggest"
	"github.com/tenon/tenon/source/rest/internal/openapi"
)

// The tools of search mode.
const (
	toolSearch   = "search_operations"
	toolDescribe = "describe_operation"
	toolRead     = "call_read_operation"
	toolWrite    = "call_write_operation"
)

// A finder serves a catalog through a few tools, however large it is.
type finder struct {
	*catalog
	index func() *index
}

type searchArgs struct {
	Query string `json:"query" desc:"What you want to do, in a few words, e.g. \"list open invoices\""`
	Limit int    `json:"limit,omitzero" desc:"Most operations to return" default:"8" minimum:"1" maximum:"50"`
}

type describeArgs struct {
	Operation string `json:"operation" desc:"The operation's name, from a search"`
	Argument  string `json:"argument,omitzero" desc:"One argument to describe in full, with dots for nested fields"`
}

func (c *catalog) searchTools() []tenon.Tool {
	f := &finder{c, sync.OnceValue(func() *index { return newIndex(c.operations) })}
	name, subject := c.env.ToolName, c.subject()
	search := tenon.Func(tenon.Tool{
		Name: name(toolSearch),
		Description: fmt.Sprintf("Find operations of %s. Start here: returns the best matches, each with its name, what it does and the arguments it needs.%s",
			subject, c.topics()),
		ReadOnly: true,
	}, f.search)
	search.Output, search.Paged = nil, false
	tools := []tenon.Tool{search, tenon.Func(tenon.Tool{
		Name:        name(toolDescribe),
		Description: fmt.Sprintf("Look up one operation of %s. Returns its arguments and the fields of its reply. Use it before a first call.", subject),
		ReadOnly:    true,
	}, f.describe), {
		Name:        name(toolRead),
		Description: fmt.Sprintf("Get data from %s by running an operation that only reads. Returns its reply. Find the operation with %s.", subject, name(toolSearch)),
		Input:       callSchema(), ReadOnly: true, OpenWorld: true, Paged: true, Handler: f.caller(true),
	}}
	if c.env.Write {
		tools = append(tools, tenon.Tool{
			Name:        name(toolWrite),
			Description: fmt.Sprintf("Create, change or delete something in %s by running an operation that writes. Returns its reply. Read %s first.", subject, name(toolDescribe)),
			Input:       callSchema(), OpenWorld: true, Handler: f.caller(false),
		})
	}
	return tools
}

func callSchema() *tenon.Schema {
	return &tenon.Schema{
		Type: "object", Required: []string{"operation"}, PropertyOrder: []string{"operation", "arguments", "select"},
		Properties: map[string]*tenon.Schema{
			"operation": {Type: "string", Description: "The operation's name, from a search"},
			"arguments": {Type: "object", Description: "The operation's arguments by name, with path, query and body fields side by side"},
			"select":    {Type: "string", Description: selectHelp},
		},
	}
}

// usable reports whether some tool that is offered can call o.
func (f *finder) usable(o *operation) bool { return o.read || f.env.Write && f.env.Offers(toolWrite) }

type match struct {
	Operation string `json:"operation"`
	Request   string `json:"request"`
	Summary   string `json:"summary,omitzero"`
	Needs     string `json:"needs,omitzero"`
	Writes    bool   `json:"writes,omitzero"`
}

type matches struct {
	Operations []match `json:"operations"`
	Note       string  `json:"note,omitzero"`
}

func (f *finder) search(_ context.Context, args searchArgs) (matches, error) {
	found := matches{Operations: []match{}}
	for i, o := range f.index().search(args.Query) {
		if len(found.Operations) == args.Limit {
			break
		}
		if !f.usable(o) {
			if i == 0 {
				found.Note = "The best match writes, and this server only reads from this API."
			}
			continue
		}
		p, err := o.plan()
		if err != nil {
			continue
		}
		m := match{Operation: o.Name, Request: o.Method + " " + o.Path, Summary: o.Summary(), Writes: !o.read}
		if o.Deprecated {
			m.Summary = strings.TrimSpace("Deprecated. " + m.Summary)
		}
		for _, in := range p.inputs {
			if in.Required && in.argument != "" && in.Preset == nil {
				m.Needs = strings.TrimPrefix(m.Needs+", "+p.listed(in.argument), ", ")
			}
		}
		found.Operations = append(found.Operations, m)
	}
	if len(found.Operations) == 0 {
		found.Note = cmp.Or(found.Note, "Nothing matches. Try the API's own word for the thing."+f.topics())
	}
	return found, nil
}

// find takes an operation's name, its id in the document, or its method and path.
func (f *finder) find(given string) (*operation, *plan, error) {
	given = strings.TrimSpace(given)
	snake := openapi.Snake(given)
	i := slices.IndexFunc(f.operations, func(o *operation) bool {
		return o.Name == given || o.ID == given && given != "" || strings.HasSuffix(given, o.Path) && given == o.Method+" "+o.Path
	})
	if i < 0 {
		i = slices.IndexFunc(f.operations, func(o *operation) bool { return o.Name == snake })
	}
	if i < 0 {
		return nil, nil, f.unknown(given)
	}
	o := f.operations[i]
	if !f.usable(o) {
		return nil, nil, tenon.Errorf("%s writes, and this server only reads from this API. Tell the user; its operator can allow writing.", o.Name)
	}
	p, err := o.plan()
	if err != nil {
		return nil, nil, tenon.Errorf("%s cannot be called: %v. Look for another way with %s.", o.Name, err, f.env.ToolName(toolSearch))
	}
	return o, p, nil
}

func (f *finder) unknown(given string) error {
	var names []string
	for _, o := range f.operations {
		if f.usable(o) {
			names = append(names, o.Name)
		}
	}
	near := suggest.Nearest(given, names, 3)
	for _, o := range f.index().search(given) {
		if len(near) < 5 && f.usable(o) && !slices.Contains(near, o.Name) {
			near = append(near, o.Name)
		}
	}
	message := fmt.Sprintf("There is no operation %q.", openapi.Shorten(given, 100))
	if len(near) > 0 {
		message += " Nearest: " + strings.Join(near, ", ") + "."
	}
	return tenon.Errorf("%s Find its name with %s.", message, f.env.ToolName(toolSearch))
}

// toolFor names the tool that calls o.
func (f *finder) toolFor(o *operation) string {
	if o.read {
		return f.env.ToolName(toolRead)
	}
	return f.env.ToolName(toolWrite)
}

func (f *finder) caller(read bool) tenon.Handler {
	return func(ctx context.Context, call *tenon.Call) (any, error) {
		name, _ := call.Args["operation"].(string)
		o, p, err := f.find(name)
		if err != nil {
			return nil, err
		}
		if o.read != read {
			does := map[bool]string{true: "only reads", false: "writes"}[o.read]
			return nil, tenon.Errorf("%s %s, so nothing was sent. Call it with %s.", o.Name, does, f.toolFor(o))
		}
		args, err := p.params.Check(call.Args["arguments"])
		if err != nil {
			return nil, tenon.Errorf("%v\n%s shows the arguments of %s.", err, f.env.ToolName(toolDescribe), o.Name)
		}
		query, err := compileSelect("select", call.Args["select"])
		if err != nil {
			return nil, err
		}
		return o.call(ctx, p, args, view{query: query, name: "select", budget: call.Tool.Budget})
	}
}
