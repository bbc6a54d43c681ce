package rest

import (
	"context"
	"slices"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest/internal/encode"
	"github.com/tenon/tenon/source/rest/internal/openapi"
)

// A Summary is what an OpenAPI document says that a [Config] for it needs.
type Summary struct {
	Title  string
	Server string   // the API's address, or "" if the document gives no whole one
	Topics []string // commonest first

	Operations int
	Reads      int // how many of them only read

	// Header or Query names where a credential goes, if the API takes one.
	Header, Query string
	// Scheme is "Bearer" or "Basic" for the Authorization header, or "" for a bare key.
	Scheme string
}

// Survey reads the OpenAPI document in a file or at a URL.
func Survey(ctx context.Context, location string) (Summary, error) {
	api, _ := newAPI(source.Env{}, Config{}) // an empty configuration has no mistakes
	defer api.close()
	c := &catalog{api: api, config: Config{OpenAPI: location}}
	if !isURL(location) {
		if err := c.open(); err != nil {
			return Summary{}, err
		}
	} else if address, err := parseAddress("openapi", location); err != nil {
		return Summary{}, err
	} else if err := c.fetch(ctx, address); err != nil {
		return Summary{}, err
	}
	s := Summary{Title: c.doc.Title, Operations: len(c.doc.Operations)}
	for _, o := range c.doc.Operations {
		if c.operations = append(c.operations, c.newOperation(o)); onlyReads(o) {
			s.Reads++
		}
		if server, err := c.server(o); err == nil && s.Server == "" {
			s.Server = server.String()
		}
	}
	s.Topics = topicsOf(c.operations)
	for _, in := range []string{encode.InHeader, encode.InQuery} { // a header stays out of access logs
		credentials := c.doc.Credentials()
		i := slices.IndexFunc(credentials, func(c openapi.Credential) bool { return c.In == in })
		if i >= 0 && in == encode.InHeader {
			s.Header, s.Scheme = credentials[i].Name, credentials[i].Scheme
		} else if i >= 0 && s.Header == "" {
			s.Query = credentials[i].Name
		}
	}
	return s, nil
}
