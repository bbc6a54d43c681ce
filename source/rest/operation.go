package rest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source/rest/internal/encode"
	"github.com/tenon/tenon/source/rest/internal/openapi"
)

// An operation is one that the configuration lets through.
type operation struct {
	*openapi.Operation
	catalog *catalog
	read    bool
	// plan reads its parameters on first use. An error is why it is skipped.
	plan func() (*plan, error)
}

func (c *catalog) newOperation(from *openapi.Operation) *operation {
	o := &operation{Operation: from, catalog: c, read: onlyReads(from) || !c.config.Reads.empty() && c.config.Reads.all(from)}
	o.plan = sync.OnceValues(o.newPlan)
	return o
}

func (o *operation) offered() bool { return o.read || o.catalog.env.Write }

// call sends the request for checked arguments.
func (o *operation) call(ctx context.Context, p *plan, args map[string]any, v view) (any, error) {
	request, err := o.build(p, args)
	if err != nil {
		return nil, tenon.Errorf("%v. Nothing was sent; correct it and call again.", err)
	}
	answer, err := o.catalog.api.send(ctx, p.base, request, o.read)
	if err != nil {
		return nil, err
	}
	if v.wrote = !o.read; o.read {
		v.more = answer.nextPage(p.argumentFor)
	}
	return answer.show(ctx, v)
}

func (o *operation) build(p *plan, args map[string]any) (*encode.Request, error) {
	request := &encode.Request{Method: o.Method}
	if p.Accept != "" && o.catalog.api.client.Header.Get("Accept") == "" {
		request.SetHeader("Accept", p.Accept)
	}
	inPath := map[string]input{}
	for _, in := range p.inputs {
		value, _ := in.value(args)
		var err error
		switch in.In {
		case encode.InPath:
			inPath[in.Name] = in
		case encode.InQuery, encode.InCookie:
			err = cmp.Or(p.checkKeys(in, value), request.Add(in.Param, value))
		case encode.InHeader:
			err = request.Add(in.Param, value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.argument, err)
		}
	}
	if err := o.setPath(request, inPath, args); err != nil {
		return nil, err
	}
	return request, p.setBody(request, args)
}

// setPath fills in the document's path. Documents add a query to one, or a
// fragment that only tells two operations apart.
func (o *operation) setPath(request *encode.Request, inputs map[string]input, args map[string]any) (err error) {
	path, _, _ := strings.Cut(o.Path, "#")
	path, query, _ := strings.Cut(path, "?")
	segment := func(name string) (string, error) {
		value, _ := inputs[name].value(args)
		return inputs[name].Segment(value)
	}
	if request.Path, err = fillPath(documentTemplate(path), segment); err != nil {
		return err
	}
	if query != "" {
		if query, err = fillPath(documentTemplate(query), segment); err != nil {
			return err
		}
		request.Query = append(request.Query, query[1:])
	}
	if other := o.shadowed(request.Path); other != nil {
		return fmt.Errorf("these arguments make the path of %s %s, which this server does not offer", other.Method, other.Path)
	}
	return nil
}

// shadowed returns the operation that a filter left out and that the API would
// take a path for, as /users/export for /users/{id}, or nil.
func (o *operation) shadowed(path string) *openapi.Operation {
	c := o.catalog
	if len(c.operations) == len(c.doc.Operations) {
		return nil
	}
	segments, own := strings.Split(path, "/"), strings.Split(o.Path, "/")
	for _, other := range c.doc.Operations {
		if other.Method != o.Method || strings.Count(other.Path, "/") != len(segments)-1 || len(own) != len(segments) {
			continue
		}
		fits, closer := true, false
		for i, part := range strings.Split(other.Path, "/") {
			if segment, _ := url.PathUnescape(segments[i]); !strings.Contains(part, "{") {
				fits, closer = fits && strings.EqualFold(part, segment), closer || strings.Contains(own[i], "{")
			} else if !strings.Contains(own[i], "{") && !closer {
				fits = false // the first literal segment decides between two routes
			}
		}
		if fits && closer && !slices.ContainsFunc(c.operations, func(kept *operation) bool { return kept.Operation == other }) {
			return other
		}
	}
	return nil
}

// checkKeys keeps an object whose keys become parameters from naming one that
// the model may not set.
func (p *plan) checkKeys(in input, value any) error {
	object, _ := value.(map[string]any)
	if !in.Explode || in.Style == "deepObject" || in.argument == "" {
		return nil
	}
	for key := range object {
		if p.withheld[strings.ToLower(key)] {
			return fmt.Errorf("it cannot hold the key %q, which this server sets", key)
		}
	}
	return nil
}

func (p *plan) setBody(request *encode.Request, args map[string]any) error {
	if p.Body == nil {
		return nil
	}
	fields, named, sent := map[string]any{}, false, p.BodyRequired
	var whole any
	var missing []string
	for _, in := range p.inputs {
		if in.In != encode.InBody {
			continue
		}
		value, present := in.value(args)
		sent, named = sent || present, named || in.Name != ""
		switch {
		case in.Name == "":
			whole = value
		case present:
			fields[in.Name] = value
		case in.Required && in.argument != "":
			missing = append(missing, p.listed(in.argument))
		}
	}
	if !sent {
		return nil
	}
	if missing != nil {
		return fmt.Errorf("%s: required when any field of the body is given", strings.Join(missing, ", "))
	}
	if named {
		rest, _ := whole.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(rest)) {
			if _, declared := p.Body.Fields[key]; declared {
				return fmt.Errorf("body: %q is not a further field; give it as an argument of its own, if there is one", key)
			}
			fields[key] = rest[key]
		}
		whole = fields
	}
	return request.SetBody(*p.Body, whole)
}
