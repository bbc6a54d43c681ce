package rest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest/internal/encode"
	"github.com/tenon/tenon/source/rest/internal/openapi"
	"github.com/tenon/tenon/source/rest/internal/upstream"
)

// open loads the document in a file.
func (c *catalog) open() (err error) {
	c.doc, err = openapi.Open(c.env.Path(c.config.OpenAPI))
	if errors.Is(err, fs.ErrNotExist) {
		return source.Mistakef("openapi", "there is no file %s", c.env.Path(c.config.OpenAPI))
	} else if err != nil {
		return source.Mistakef("openapi", "%s: %v", c.config.OpenAPI, err)
	}
	return nil
}

// fetch loads the document at a URL. Only the API's own host gets the credentials.
func (c *catalog) fetch(ctx context.Context, address *url.URL) error {
	client := *c.api.client
	client.MaxReply = openapi.MaxSize
	if c.api.base == nil || !upstream.SameHost(c.api.base, address) {
		client.Header, client.Query, client.Tokens = nil, nil, nil
	}
	root := &url.URL{Scheme: address.Scheme, Host: address.Host, RawQuery: address.RawQuery}
	request := &encode.Request{Method: http.MethodGet, Path: address.EscapedPath()}
	request.SetHeader("Accept", "application/json, application/yaml, */*;q=0.1")
	answer, err := client.Do(ctx, root, request, true)
	if failure, ok := errors.AsType[*upstream.Error](err); ok {
		return &tenon.Error{Message: "The host of its OpenAPI document " + failure.Problem + ".", Cause: failure.Cause}
	} else if err != nil {
		return err
	}
	if answer.Status != http.StatusOK {
		return tenon.Errorf("The request for its OpenAPI document was answered with status %d.", answer.Status)
	}
	if c.doc, err = openapi.Parse(c.api.secrets.RedactBytes(answer.Body)); err != nil {
		return fmt.Errorf("openapi: %w", err)
	}
	c.origin = &url.URL{Scheme: answer.URL.Scheme, Host: answer.URL.Host, Path: answer.URL.Path}
	return nil
}

// server returns the address below which an operation's path goes. The
// configured url wins, but keeps a path that the document gives without a host.
func (c *catalog) server(o *openapi.Operation) (*url.URL, error) {
	base, text := c.api.base, o.Server()
	given, err := url.Parse(text)
	relative := err == nil && given.Scheme == "" && given.Host == ""
	switch {
	case base != nil && relative && strings.Trim(base.Path, "/") == "":
		return base.ResolveReference(&url.URL{Path: "/" + strings.TrimPrefix(given.Path, "/")}), nil
	case base != nil:
		return base, nil
	case err == nil && c.origin != nil && text == "":
		given = c.origin.ResolveReference(&url.URL{Path: "/"})
	case err == nil && c.origin != nil:
		given = c.origin.ResolveReference(given)
	case err == nil && given.Scheme == "" && given.Host != "":
		given.Scheme = "https"
	}
	if err == nil {
		given, err = parseAddress("", given.String())
	}
	if err != nil {
		return nil, fmt.Errorf("the document gives no whole address for the API (its server is %q); set url", text)
	}
	if c.origin != nil && c.api.authenticates && !upstream.SameHost(c.origin, given) {
		return nil, errors.New("the document names a host other than its own, and a fetched document may not choose where credentials go; set url")
	}
	return given, nil
}
