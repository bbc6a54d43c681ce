package rest

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source/rest/internal/openapi"
)

const (
	// maxToolName leaves room for the server's name, which hosts put in front.
	maxToolName = 44
	selectHelp  = "A jq program that keeps only what you need of the reply, e.g. .items | map({id, name})"
)

// operationTools returns a tool for each operation that can be called.
func (c *catalog) operationTools() []tenon.Tool {
	var tools []tenon.Tool
	for _, o := range c.operations {
		if !o.offered() {
			continue
		}
		if p, err := o.plan(); err != nil {
			c.env.Log().Warn("skipped an operation", "operation", o.Name, "reason", err)
		} else {
			tools = append(tools, o.tool(p))
		}
	}
	return tools
}

func (o *operation) tool(p *plan) tenon.Tool {
	env := o.catalog.env
	t := tenon.Tool{
		Name:        env.ToolName(openapi.Fit(o.Name, max(24, maxToolName-len(env.Prefix)))),
		Description: o.description(),
		Input:       p.schema,
		ReadOnly:    o.read,
		Additive:    !o.read && onlyAdds(o.Method, o.Name+" "+o.Summary()),
		Idempotent:  o.Method == http.MethodPut || o.Method == http.MethodDelete,
		OpenWorld:   true,
		Paged:       o.read,
	}
	selectName := ""
	if o.read {
		for selectName = "select"; p.schema.Properties[selectName] != nil || slices.Contains(p.names, selectName); {
			selectName = "result_" + selectName
		}
		input := *p.schema
		input.Properties, input.PropertyOrder = maps.Clone(input.Properties), append(slices.Clone(input.PropertyOrder), selectName)
		input.Properties[selectName] = &tenon.Schema{Type: "string", Description: selectHelp}
		t.Input = &input
	}
	t.Handler = func(ctx context.Context, call *tenon.Call) (any, error) {
		query, err := compileSelect(selectName, call.Args[selectName])
		if err != nil {
			return nil, err
		}
		return o.call(ctx, p, call.Args, view{query: query, name: selectName, budget: call.Tool.Budget})
	}
	return t
}

// description says what the operation does, then what comes back, then where it belongs.
func (o *operation) description() string {
	var parts []string
	if o.Deprecated {
		parts = append(parts, "Deprecated.")
	}
	words := strings.ReplaceAll(o.Name, "_", " ")
	parts = append(parts, openapi.Sentence(cmp.Or(o.Prose(500), strings.ToUpper(words[:1])+words[1:])))
	if returns := o.Returns(300); strings.Trim(returns, "[]") != "" {
		parts = append(parts, "Returns "+returns+".")
	}
	return strings.Join(append(parts, openapi.Sentence(o.Method+" "+openapi.Shorten(o.Path, 200)+" of "+o.catalog.subject())), " ")
}

// subject names the API in descriptions, in the user's words if there are any.
func (c *catalog) subject() string {
	name := c.env.Name
	if c.doc != nil {
		name = cmp.Or(c.doc.Title, name)
	}
	if name = cmp.Or(name, "HTTP"); !strings.Contains(strings.ToLower(name), "api") {
		name += " API"
	}
	if about := strings.TrimRight(openapi.Plain(c.env.About, 300), "."); about != "" {
		return "the " + name + " (" + about + ")"
	}
	return "the " + name
}
