package tenon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yosida95/uritemplate/v3"

	"github.com/tenon/tenon/internal/render"
	"github.com/tenon/tenon/internal/suggest"
)

// A Resource is something that a user or a host reads by its URI. Set either Read or Tool.
type Resource struct {
	// URI may be a template, such as db://users/{id}. Use {+path} for a value with slashes.
	URI         string
	Name        string // default: taken from the URI
	Title       string
	Description string
	MIMEType    string // default: follows from what Read returns
	Scopes      []string

	// Read gets the values of the template's variables. It returns a string,
	// a []byte, a *mcp.ResourceContents, or any other value to be sent as JSON.
	Read func(ctx context.Context, params map[string]string) (any, error)
	// Tool names a read-only tool, which is called with the template's
	// variables as its arguments, under all its guards.
	Tool string
	// Complete, if set, proposes values for a variable from what the user has typed.
	Complete func(ctx context.Context, param, typed string) ([]string, error)
}

type resource struct {
	Resource
	guard
	template *uritemplate.Template // nil for a plain URI
}

func compileResource(def Resource, owner *Source) (*resource, error) {
	r := &resource{Resource: def, guard: newGuard(def.Scopes, owner, nil)}
	var err error
	if strings.Contains(r.URI, "{") {
		r.template, err = uritemplate.New(r.URI)
	} else {
		_, err = url.Parse(r.URI)
	}
	scheme, rest, _ := strings.Cut(r.URI, ":")
	switch {
	case err != nil:
	case scheme == "" || rest == "" || strings.ContainsAny(scheme, "/{"):
		err = errors.New("a URI starts with a scheme, as in docs://guide")
	case (r.Read == nil) == (r.Tool == ""):
		err = errors.New("it needs either a way to read it or a tool, and not both")
	}
	if err != nil {
		return nil, definitionError("resource", r.URI, err)
	}
	fixed, _, _ := strings.Cut(rest, "{")
	r.Name = cmp.Or(r.Name, strings.Trim(path.Base(fixed), "/.?"), scheme)
	return r, nil
}

func (r *resource) variables() []string {
	if r.template == nil {
		return nil
	}
	return r.template.Varnames()
}

// checkTool makes sure that the URI gives the resource's tool all that it needs.
func (r *resource) checkTool(o *offer, whole bool) error {
	t := o.tools[r.Tool]
	switch {
	case r.Tool == "":
		return nil
	case t == nil && (!whole || slices.ContainsFunc(o.sources, func(s *opener) bool { return s.Discover != nil })):
		return nil
	case t == nil:
		return fmt.Errorf("there is no tool %q%s", r.Tool, suggest.Hint(r.Tool, slices.Sorted(maps.Keys(o.tools))))
	case !t.ReadOnly:
		return fmt.Errorf("the tool %s writes, and hosts read resources without asking", r.Tool)
	}
	for _, name := range r.variables() {
		if !t.input.Has(name) {
			return fmt.Errorf("{%s} is not a parameter of the tool %s", name, r.Tool)
		}
	}
	for _, name := range t.input.Listing().Required {
		if !slices.Contains(r.variables(), name) {
			return fmt.Errorf("the tool %s needs %s; add {%[2]s} to the URI", r.Tool, name)
		}
	}
	return nil
}

// allows reports whether c may read r, which takes the scopes of its tool too.
func (o *offer) allows(r *resource, c *Caller) bool {
	t := o.tools[r.Tool]
	return r.missing(c) == nil && (t == nil || t.missing(c) == nil)
}

// match finds the resource for a URI: its own, or else the longest template that fits.
func (o *offer) match(uri string) (best *resource) {
	if r := o.resources[uri]; r != nil && r.template == nil {
		return r
	}
	for _, r := range o.resources {
		if r.template != nil && r.template.Regexp().MatchString(uri) &&
			(best == nil || cmp.Or(len(r.URI)-len(best.URI), strings.Compare(best.URI, r.URI)) > 0) {
			best = r
		}
	}
	return best
}

func (s *Server) listResource(r *resource) {
	if r.template != nil {
		s.sdk.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: r.URI, Name: r.Name, Title: r.Title, Description: r.Description, MIMEType: r.MIMEType}, s.readResource)
	} else {
		s.sdk.AddResource(&mcp.Resource{URI: r.URI, Name: r.Name, Title: r.Title, Description: r.Description, MIMEType: r.MIMEType}, s.readResource)
	}
}

// ResourceChanged tells the clients that subscribed to uri to read it again.
func (s *Server) ResourceChanged(ctx context.Context, uri string) error {
	return s.sdk.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: uri})
}

// readResource answers resources/read.
func (s *Server) readResource(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := req.Params.URI
	res, release := find(s, func(o *offer) *resource { return o.match(uri) })
	if res == nil {
		return nil, mcp.ResourceNotFoundError(uri)
	}
	defer release()
	params := map[string]string{}
	if res.template != nil {
		for name, value := range res.template.Match(uri) {
			params[name] = strings.Join(value.V, ",")
		}
	}
	r := s.newRequest(ctx, req, res.URI)
	r.dialog = dialog{subject: uri, state: req.Params.RequestState, replies: req.Params.InputResponses}
	contents, err := r.read(res, params)
	if questions, ok := errors.AsType[*needsInput](err); ok {
		return &mcp.ReadResourceResult{InputRequests: questions.requests, RequestState: questions.state}, nil
	} else if err != nil {
		refusal := r.protocolError(err)
		refusal.Data, _ = json.Marshal(map[string]string{"uri": uri}) // strings always encode
		return nil, refusal
	}
	contents.URI, contents.MIMEType = uri, cmp.Or(res.MIMEType, contents.MIMEType)
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
}

func (r *request) read(res *resource, params map[string]string) (*mcp.ResourceContents, error) {
	if err := res.authorize(r.caller); err != nil {
		return nil, err
	}
	if res.Tool != "" {
		return r.readThroughTool(res.Tool, params)
	}
	return run(r, res.sources, func(ctx context.Context) (*mcp.ResourceContents, error) {
		v, err := res.Read(ctx, params)
		if err != nil {
			return nil, err
		}
		return contentsOf(v)
	})
}

func contentsOf(v any) (*mcp.ResourceContents, error) {
	var contents mcp.ResourceContents
	switch v := v.(type) {
	case string:
		contents = mcp.ResourceContents{MIMEType: "text/plain", Text: v}
	case []byte:
		contents = mcp.ResourceContents{MIMEType: "application/octet-stream", Blob: v}
	case *mcp.ResourceContents:
		contents = *v
	default:
		data, err := render.Marshal(v)
		if err != nil {
			return nil, err
		}
		contents = mcp.ResourceContents{MIMEType: "application/json", Text: string(data)}
	}
	if size := len(contents.Text) + len(contents.Blob); size > maxMedia {
		return nil, Errorf("The resource has %d bytes, above the limit of %d MiB.", size, maxMedia>>20)
	} else if size == 0 {
		contents.Blob = []byte{} // the SDK leaves out an empty text, and one of the two must be there
	}
	return &contents, nil
}

func (r *request) readThroughTool(name string, params map[string]string) (*mcp.ResourceContents, error) {
	t, release := find(r.server, func(o *offer) *tool { return o.tools[name] })
	if t == nil {
		return nil, Errorf("The tool behind this resource is not available yet. Try again in 10 seconds.")
	}
	defer release()
	if !t.ReadOnly { // it was added after the resource, so checkTool has not seen it
		return nil, fmt.Errorf("the tool %s writes, so it cannot back a resource", name)
	}
	arguments := map[string]any{}
	for param, value := range params {
		arguments[param] = value
	}
	result, err := r.call(t, arguments)
	if err != nil {
		return nil, err
	} else if result.RequestState != "" {
		return nil, &needsInput{result.InputRequests, result.RequestState}
	} else if data, ok := result.StructuredContent.(json.RawMessage); ok {
		return &mcp.ResourceContents{MIMEType: "application/json", Text: string(data)}, nil
	}
	var texts []string
	for _, block := range result.Content {
		switch b := block.(type) {
		case *mcp.TextContent:
			texts = append(texts, b.Text)
		case *mcp.ImageContent:
			return &mcp.ResourceContents{MIMEType: b.MIMEType, Blob: b.Data}, nil
		case *mcp.AudioContent:
			return &mcp.ResourceContents{MIMEType: b.MIMEType, Blob: b.Data}, nil
		case *mcp.EmbeddedResource:
			return contentsOf(b.Resource)
		}
	}
	if result.IsError {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: strings.Join(texts, "\n")}
	}
	return contentsOf(strings.Join(texts, "\n"))
}
