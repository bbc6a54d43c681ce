package rest

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source/rest/internal/encode"
	"github.com/tenon/tenon/source/rest/internal/openapi"
)

// The words that are added to an argument's description.
const (
	sentAs           = "Sent as "
	requiredWithBody = "Required if the body has any field."
)

// A plan is how an operation's arguments become a request.
type plan struct {
	*openapi.Call
	base   *url.URL
	inputs []input
	// withheld holds, in lower case, the parameters that a model may not set.
	withheld map[string]bool

	schema *tenon.Schema // of the arguments
	params *tenon.Params
	names  []string // schema's properties as the model knows them
}

// An input is a parameter or a part of the body.
type input struct {
	openapi.Input
	argument string // the argument that sets it; "" if the model cannot
}

func (in input) value(args map[string]any) (value any, present bool) {
	if value, present = args[in.argument]; present && in.argument != "" {
		return value, true
	}
	return in.Preset, in.Preset != nil
}

func (o *operation) newPlan() (*plan, error) {
	c := o.catalog
	// A tool's schema is paid for in every conversation; a search's only when it is read.
	detail := openapi.Detail{Schemas: 200, Prose: 200, Listed: true}
	if c.searching {
		detail = openapi.Detail{Schemas: 1400, Prose: 600}
	}
	call, err := o.Call(detail)
	if err != nil {
		return nil, err
	}
	p := &plan{Call: call, withheld: map[string]bool{"_method": true}, schema: &tenon.Schema{Type: "object", Properties: map[string]*tenon.Schema{}}}
	if p.base, err = c.server(o.Operation); err != nil {
		return nil, err
	}
	for name := range c.api.client.Query {
		p.withheld[strings.ToLower(name)] = true
	}
	for _, in := range call.Inputs {
		if fixed, ok := c.config.Fixed[in.Name]; ok && in.Name != "" {
			in.Preset = fixed
		} else if in.Reserved || c.api.supplies(in.Param) {
			in.Preset = nil
		} else {
			p.addArgument(in)
			continue
		}
		p.inputs, p.withheld[strings.ToLower(in.Name)] = append(p.inputs, input{Input: in}), true
	}
	if p.params, err = tenon.CompileParams(p.schema); err != nil {
		return nil, err
	}
	p.names = propertyNames(gjson.ParseBytes(p.params.Schema()))
	return p, nil
}

// supplies reports whether the configuration sends a parameter with every request.
func (a *api) supplies(p encode.Param) bool {
	switch p.In {
	case encode.InHeader:
		return a.client.Header.Get(p.Name) != "" || strings.EqualFold(p.Name, "traceparent")
	case encode.InCookie:
		return strings.Contains(";"+strings.ReplaceAll(a.client.Header.Get("Cookie"), " ", ""), ";"+p.Name+"=")
	}
	return p.In == encode.InQuery && a.client.Query[p.Name] != ""
}

// addArgument lets the model set an input. Of two with one name, the later gets
// its place as a prefix, as in body_name.
func (p *plan) addArgument(in openapi.Input) {
	name := cmp.Or(in.Name, "body")
	for p.schema.Properties[name] != nil {
		name = in.In + "_" + name
	}
	property := *in.Schema
	say := func(words string) {
		property.Description = strings.TrimSpace(openapi.Sentence(property.Description) + " " + words)
	}
	if in.Name != "" && name != in.Name {
		say(sentAs + in.Name + " in the " + in.In + ".")
	}
	switch {
	case !in.Required || in.Preset != nil:
	case in.In == encode.InBody && !p.BodyRequired:
		say(requiredWithBody)
	default:
		p.schema.Required = append(p.schema.Required, name)
	}
	p.schema.Properties[name], p.schema.PropertyOrder = &property, append(p.schema.PropertyOrder, name)
	p.inputs = append(p.inputs, input{in, name})
}

func propertyNames(listing gjson.Result) (names []string) {
	listing.Get("properties").ForEach(func(key, _ gjson.Result) bool {
		names = append(names, key.Str)
		return true
	})
	return names
}

// listed returns an argument's name as the model knows it, which differs if
// hosts would refuse the real one.
func (p *plan) listed(argument string) string {
	return p.names[slices.Index(p.schema.PropertyOrder, argument)]
}

// argumentFor names the argument that sets a query parameter, or returns "".
func (p *plan) argumentFor(param string) string {
	for _, in := range p.inputs {
		if in.In == encode.InQuery && in.Name == param && in.argument != "" {
			return p.listed(in.argument)
		}
	}
	return ""
}
