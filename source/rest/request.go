package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest/internal/encode"
	"github.com/tenon/tenon/source/rest/internal/openapi"
)

// A Request is the action of a declared tool. Any text in it may hold {name}
// placeholders. A value that is exactly one placeholder keeps its JSON type,
// and is left out when that is absent.
type Request struct {
	Method  string         `json:"method,omitzero" desc:"GET unless set."`
	Path    string         `json:"path" desc:"Below the source's url. {name} fills one segment, and {+name} several."`
	Query   map[string]any `json:"query,omitzero"`
	Headers map[string]any `json:"headers,omitzero"`
	Body    any            `json:"body,omitzero" desc:"Sent as JSON, unless headers sets another Content-Type."`
	Form    map[string]any `json:"form,omitzero" desc:"Sent as a form."`
	Reads   bool           `json:"reads,omitzero" desc:"The request only reads whatever its method, such as a search by POST."`
	Full    bool           `json:"full,omitzero" desc:"Give {status, headers, links, body} instead of the body."`
}

// A declared is a Request that is ready to send.
type declared struct {
	Request
	api    *api
	params *tenon.Schema
	path   source.Template
	spans  []string // the placeholders of path that may hold slashes
	read   bool
	empty  bool // the tool has its own words for a 404
}

func (a *api) declare(d source.Declaration) (*source.Action, error) {
	request, ok := d.Action.(Request)
	if !ok {
		return nil, fmt.Errorf("a rest source's action is a rest.Request, not %T", d.Action)
	}
	request.Method = strings.ToUpper(cmp.Or(request.Method, "GET"))
	r := &declared{Request: request, api: a, params: cmp.Or(d.Params, &tenon.Schema{}), read: request.Reads || openapi.Safe(request.Method), empty: d.Empty}
	if err := errors.Join(r.checkMethod(d.Write), r.parsePath(), r.checkHeaders()); err != nil {
		return nil, err
	}
	for name, value := range r.Query {
		r.api.guardLiteral(name, value)
	}
	uses := slices.Concat(r.path.Paths(), paths(r.Query), paths(r.Headers), paths(r.Body), paths(r.Form))
	return &source.Action{Uses: uses, Run: r.run, Writes: !r.read, Additive: onlyAdds(r.Method, d.Tool), OpenWorld: true}, nil
}

func (r *declared) checkMethod(mayWrite bool) error {
	switch {
	case !openapi.Safe(r.Method) && !slices.Contains([]string{"POST", "PUT", "PATCH", "DELETE"}, r.Method):
		return source.Mistakef("method", "%q is not one of GET, POST, PUT, PATCH, DELETE, HEAD and OPTIONS", r.Method)
	case !r.read && !mayWrite:
		return source.Mistakef("method", "%s may change something, so the tool needs write: true; if it only reads, set reads: true in the request", r.Method)
	case r.Body != nil && r.Form != nil:
		return source.Mistakef("form", "a request has a body or a form, not both")
	case r.api.base == nil:
		return source.Mistakef("", "a declared request needs its source to have a url")
	}
	return nil
}

func (r *declared) parsePath() error {
	path, query, _ := strings.Cut(r.Path, "?")
	if isURL(path) || strings.HasPrefix(path, "//") {
		return source.Mistakef("path", "this is the part below the source's url, such as /orders/{id}; for another host, add another source")
	}
	for _, rest := range strings.Split(path, "{+")[1:] {
		name, _, _ := strings.Cut(rest, "}")
		r.spans = append(r.spans, name)
	}
	r.path = source.ParseTemplate(strings.ReplaceAll(path, "{+", "{"))
	inline, err := url.ParseQuery(query)
	if err != nil {
		return source.Mistakef("path", "%v; write the parameters under query", err)
	}
	own := r.Query
	r.Query = map[string]any{}
	for name, values := range inline {
		if r.Query[name] = values[0]; len(values) > 1 {
			return source.Mistakef("path", "%s is repeated; write it as a list under query", name)
		}
	}
	maps.Copy(r.Query, own)
	return nil
}

func (r *declared) checkHeaders() error {
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		fromModel := slices.ContainsFunc(paths(r.Headers[name]), r.isParam)
		format := strings.EqualFold(name, "Accept") || strings.EqualFold(name, "Content-Type")
		if !encode.ValidHeaderName(name) || !encode.ValidHeaderValue(encode.Text(r.Headers[name])) {
			mistakes = append(mistakes, badHeader(name))
		} else if fromModel && !format && (openapi.Reserved(name) || r.api.suppliesCredential(name)) {
			mistakes = append(mistakes, source.Mistakef("headers."+name, "a parameter cannot fill this header: the model must choose neither a credential nor where a request goes"))
		}
		r.api.guardLiteral(name, r.Headers[name])
	}
	return errors.Join(mistakes...)
}

func (a *api) suppliesCredential(header string) bool {
	value := a.client.Header.Get(header)
	return a.secrets.Redact(value) != value
}

func (r *declared) run(ctx context.Context, values source.Values) (any, error) {
	request, err := r.build(values)
	if err != nil {
		return nil, tenon.Errorf("%v. Nothing was sent; correct it and call again.", err)
	}
	answer, err := r.api.send(ctx, r.api.base, request, r.read)
	switch {
	case r.empty && answer != nil && (answer.Status == http.StatusNotFound || answer.Status == http.StatusGone ||
		answer.Status/100 == 2 && answer.form == formEmpty && r.read && !r.Full && r.Method != http.MethodHead):
		return nil, nil
	case err != nil:
		return nil, err
	case r.Full:
		return answer.full(), nil
	case !r.read || answer.form != formJSON:
		return answer.value(""), nil
	}
	return answer.value(answer.nextPage(r.argumentFor)), nil
}

// argumentFor names the tool's parameter that alone fills a query parameter.
func (r *declared) argumentFor(param string) string {
	text, _ := r.Query[param].(string)
	if name, ok := source.ParseTemplate(text).Only(); ok && r.params.Properties[name] != nil {
		return name
	}
	return ""
}

// fromStep reports whether a value is filled from an earlier step's result.
func (r *declared) fromStep(template any) bool {
	return slices.ContainsFunc(paths(template), func(path string) bool { return !r.isParam(path) })
}

func (r *declared) isParam(path string) bool {
	param, _, _ := strings.Cut(path, ".")
	return r.params.Properties[param] != nil || r.params.Properties[path] != nil
}

func (r *declared) build(values source.Values) (request *encode.Request, err error) {
	request = &encode.Request{Method: r.Method}
	if request.Path, err = fillPath(r.path, func(name string) (string, error) { return r.segments(name, values) }); err != nil {
		return nil, err
	}
	for _, place := range []struct {
		in     string
		values map[string]any
	}{{encode.InQuery, r.Query}, {encode.InHeader, r.Headers}} {
		for _, name := range slices.Sorted(maps.Keys(place.values)) {
			value, _ := fill(place.values[name], values)
			if value == nil && !r.read && r.fromStep(place.values[name]) {
				// Without its filter or its If-Match, a write could reach far more than was meant.
				return nil, fmt.Errorf("%s is null, and a request that writes is not sent without its %s", paths(place.values[name])[0], name)
			}
			if err := request.Add(declaredParam(name, place.in, value), value); err != nil {
				return nil, fmt.Errorf("%s: %w", strings.Join(paths(place.values[name]), ", "), err)
			}
		}
	}
	template, body := r.Body, encode.Body{MediaType: encode.JSON, Fields: map[string]encode.Param{}}
	if r.Form != nil {
		template, body.MediaType = r.Form, encode.Form
	}
	value, present := fill(template, values)
	if !present || template == nil {
		return request, nil
	}
	body.MediaType = cmp.Or(request.Header.Get("Content-Type"), body.MediaType)
	if fields, ok := value.(map[string]any); ok {
		for name, field := range fields {
			body.Fields[name] = declaredParam(name, encode.InBody, field)
		}
	}
	return request, request.SetBody(body, value)
}

// declaredParam writes a list as repeated pairs and an object as name[key], so
// that no value can name a parameter of its own.
func declaredParam(name, in string, value any) encode.Param {
	if _, object := value.(map[string]any); object && in != encode.InHeader {
		return encode.Param{Name: name, In: in, Style: "deepObject"}
	}
	return encode.Param{Name: name, In: in, Explode: true}
}

func (r *declared) segments(name string, values source.Values) (string, error) {
	value, _ := values.Lookup(name)
	if !slices.Contains(r.spans, name) {
		return encode.Param{}.Segment(value)
	}
	parts := strings.Split(encode.Text(value), "/")
	for i, part := range parts {
		var err error
		if parts[i], err = (encode.Param{}).Segment(part); err != nil {
			return "", err
		}
	}
	return strings.Join(parts, "/"), nil
}

// full returns the whole response. Each link is given as its query parameters.
func (r *reply) full() tenon.Object {
	headers, links := map[string]string{}, map[string]map[string]string{}
	for name, values := range r.Header {
		if name != "Set-Cookie" && name != "Link" {
			headers[strings.ToLower(name)] = strings.Join(values, ", ")
		}
	}
	for relation, address := range r.links() {
		links[relation] = map[string]string{}
		for name, values := range address.Query() {
			links[relation][name] = values[0]
		}
	}
	var body any
	if r.form == formJSON {
		body = json.RawMessage(r.Body)
	} else if r.form == formText {
		body = string(r.Body)
	}
	return tenon.Object{{Name: "status", Value: r.Status}, {Name: "headers", Value: headers}, {Name: "links", Value: links}, {Name: "body", Value: body}}
}
