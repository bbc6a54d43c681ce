// Package rest serves an HTTP API: the operations of its OpenAPI document, and
// requests that are declared by hand. The credentials stay in the server, and a
// model can choose neither the host nor a credential.
package rest

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"reflect"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
)

// The values of [Config.Mode].
const (
	ModeTools  = "tools"  // a tool for each operation
	ModeSearch = "search" // tools that find, describe and call operations
)

// A Config describes one API. It needs URL, OpenAPI or both.
type Config struct {
	URL     string `json:"url,omitzero" desc:"The API's base address. It replaces the servers that the OpenAPI document names."`
	OpenAPI string `json:"openapi,omitzero" desc:"The file or URL of an OpenAPI 2.0, 3.0 or 3.1 document."`
	Mode    string `json:"mode,omitzero" enum:"tools,search" desc:"By default tools for up to 20 operations, and search for more."`

	Headers  map[string]string `json:"headers,omitzero" desc:"Headers for every request. An empty one is left out."`
	Query    map[string]string `json:"query,omitzero" desc:"Query parameters for every request. An empty one is left out."`
	Username string            `json:"username,omitzero" desc:"For basic authentication."`
	Password string            `json:"password,omitzero" desc:"For basic authentication."`
	OAuth    *OAuth            `json:"oauth,omitzero"`

	Include Filter         `json:"include,omitzero" desc:"Offer only the operations that match every key."`
	Exclude Filter         `json:"exclude,omitzero" desc:"Leave out the operations that match any key."`
	Reads   Filter         `json:"reads,omitzero" desc:"Operations that only read whatever their method, such as a search by POST."`
	Fixed   map[string]any `json:"fixed,omitzero" desc:"Values for the operations' parameters of these names, which the model then does not see."`

	MaxReplyMB int `json:"max_reply_mb,omitzero" minimum:"1" maximum:"1024" desc:"The largest reply that is read; 64 unless set."`

	// Transport, if set, sends the requests, for example with a client certificate.
	Transport http.RoundTripper `json:"-"`
}

// OAuth configures the client credentials grant.
type OAuth struct {
	TokenURL     string            `json:"token_url"`
	ClientID     string            `json:"client_id"`
	ClientSecret string            `json:"client_secret"`
	Scopes       []string          `json:"scopes,omitzero"`
	Params       map[string]string `json:"params,omitzero" desc:"More fields for the token request, such as audience."`
}

// Kind returns the kind for "type: rest" in tenon.yaml.
func Kind() source.Kind {
	kind := source.NewKind("rest", New)
	kind.CanWrite = true
	kind.ActionKey, kind.Action = "request", reflect.TypeFor[Request]()
	return kind
}

// New returns the source, ready to add to a server. It sends nothing: a
// document in a file is read now, and one at a URL once the server has started.
// The source's Declare takes a [Request].
func New(env source.Env, config Config) (*source.Instance, error) {
	api, err := newAPI(env, config)
	if err = errors.Join(err, config.validate()); err != nil {
		return nil, err
	}
	src := env.NewSource("rest")
	src.Ping, src.Close = api.ping, api.close
	if config.OpenAPI != "" {
		c := &catalog{api: api, env: env, config: config}
		if err := c.attach(src); err != nil {
			return nil, err
		}
	}
	return &source.Instance{Source: src, Declare: api.declare}, nil
}

func (c Config) validate() error {
	var mistakes []error
	if c.URL == "" && c.OpenAPI == "" {
		mistakes = append(mistakes, source.Mistakef("", "a rest source needs url, openapi or both"))
	}
	if mode := cmp.Or(c.Mode, ModeTools); mode != ModeTools && mode != ModeSearch {
		mistakes = append(mistakes, source.Mistakef("mode", "%q is neither tools nor search", c.Mode))
	}
	for _, key := range []struct {
		name string
		set  bool
	}{
		{"mode", c.Mode != ""}, {"include", !c.Include.empty()}, {"exclude", !c.Exclude.empty()},
		{"reads", !c.Reads.empty()}, {"fixed", len(c.Fixed) > 0},
	} {
		if key.set && c.OpenAPI == "" {
			mistakes = append(mistakes, source.Mistakef(key.name, "this applies to a document's operations, so it needs openapi"))
		}
	}
	return errors.Join(mistakes...)
}

// attach gives src the document's tools, now or when it opens.
func (c *catalog) attach(src *tenon.Source) error {
	src.Check = c.check
	if !isURL(c.config.OpenAPI) {
		if err := c.open(); err != nil {
			return err
		}
		if err := c.sift(); err != nil {
			return err
		}
		src.Tools = c.tools()
		return nil
	}
	address, err := parseAddress("openapi", c.config.OpenAPI)
	if err != nil {
		return err
	}
	src.Open = func(ctx context.Context) error {
		if err := c.fetch(ctx, address); err != nil {
			return err
		}
		return c.sift()
	}
	if c.config.Mode == ModeSearch {
		src.Tools = c.searchTools()
	} else {
		src.Discover = func(context.Context) ([]tenon.Tool, error) { return c.tools(), nil }
	}
	return nil
}
