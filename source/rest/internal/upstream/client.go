// Package upstream sends requests to one API with that API's credentials, and
// to nowhere else.
package upstream

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tenon/tenon/source/rest/internal/encode"
)

const (
	maxRedirects = 5
	// maxErrorBody is how much of a failure's body is read.
	maxErrorBody = 256 << 10
)

// A Client is safe for concurrent use once its fields are set.
type Client struct {
	Transport http.RoundTripper
	// Header and Query go with every request, unless it has its own of the same name.
	Header http.Header
	Query  map[string]string
	// Tokens, unless nil, gives the Authorization header.
	Tokens *Tokens
	// MaxReply is the most bytes of a reply, after decompression.
	MaxReply  int64
	UserAgent string
	// Held counts the bytes of the large replies that calls are using.
	Held *atomic.Int64
}

// NewTransport returns a transport that keeps enough connections for many calls at once.
func NewTransport() *http.Transport {
	return &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		ForceAttemptHTTP2:      true,
		MaxIdleConnsPerHost:    64,
		IdleConnTimeout:        50 * time.Second, // below the minute after which many proxies hang up
		TLSHandshakeTimeout:    10 * time.Second,
		MaxResponseHeaderBytes: 1 << 20,
	}
}

// A Reply is a response of any status, read whole.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// URL is the address that answered. It may hold a credential.
	URL *url.URL
}

// Do sends a request below base. Only a read is ever sent twice. The error is
// an [*Error], or that of ctx.
func (c *Client) Do(ctx context.Context, base *url.URL, r *encode.Request, read bool) (*Reply, error) {
	target := *base
	target.RawPath = strings.TrimRight(base.EscapedPath(), "/") + r.Path
	target.Path, _ = url.PathUnescape(target.RawPath) // both parts are well escaped
	target.RawQuery = strings.Trim(base.RawQuery+"&"+strings.Join(r.Query, "&"), "&")
	if !read {
		return c.follow(ctx, &target, r, false)
	}
	return retry(ctx, c.Tokens != nil, func() (*Reply, error) { return c.follow(ctx, &target, r, true) })
}

// follow sends a request, and follows redirects that stay on its host.
func (c *Client) follow(ctx context.Context, target *url.URL, r *encode.Request, read bool) (*Reply, error) {
	for range maxRedirects + 1 {
		reply, err := c.send(ctx, target, r, read)
		if err != nil || reply.Status/100 != 3 || reply.Header.Get("Location") == "" {
			return reply, err
		}
		// Of the redirects, only 307 and 308 say that the request was not acted on.
		resend := reply.Status == http.StatusTemporaryRedirect || reply.Status == http.StatusPermanentRedirect
		if !resend && !read {
			return reply, nil
		}
		next, err := target.Parse(reply.Header.Get("Location"))
		if err != nil || !SameHost(target, next) {
			return nil, &Error{Problem: "redirected the request to another host. That is not followed, because the API's credentials must stay with its own host"}
		}
		if target = next; reply.Status == http.StatusSeeOther {
			r = &encode.Request{Method: http.MethodGet, Header: r.Header}
		}
	}
	return nil, &Error{Problem: fmt.Sprintf("redirected the request more than %d times", maxRedirects)}
}

// SameHost reports whether credentials meant for one address may go to another:
// it has the same origin, or is its https twin.
func SameHost(from, to *url.URL) bool {
	port := func(u *url.URL) string {
		if port := u.Port(); u.Scheme+port != "http80" && u.Scheme+port != "https443" {
			return port
		}
		return ""
	}
	return strings.EqualFold(from.Hostname(), to.Hostname()) && port(from) == port(to) &&
		(from.Scheme == to.Scheme || to.Scheme == "https")
}

func (c *Client) send(ctx context.Context, target *url.URL, r *encode.Request, read bool) (*Reply, error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request := c.request(ctx, target, r, read)
	var token string
	if c.Tokens != nil {
		var err error
		if token, err = c.Tokens.get(ctx); err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := c.Transport.RoundTrip(request)
	if err != nil {
		return nil, broken(ctx, err, connected.Load())
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized && c.Tokens != nil {
		c.Tokens.forget(token)
	}
	reply := &Reply{Status: response.StatusCode, Header: response.Header, URL: request.URL}
	if reply.Status >= 300 {
		reply.Body, _ = io.ReadAll(io.LimitReader(response.Body, maxErrorBody)) // the status says enough
		return reply, nil
	}
	if r.Method == http.MethodHead {
		return reply, nil
	}
	if reply.Body, err = c.readBody(ctx, response); err != nil {
		return nil, err
	}
	return reply, nil
}

func (c *Client) request(ctx context.Context, target *url.URL, r *encode.Request, read bool) *http.Request {
	address := *target
	address.User, address.Fragment = nil, ""
	if len(c.Query) > 0 {
		own := address.Query()
		for _, name := range slices.Sorted(maps.Keys(c.Query)) {
			if !own.Has(name) {
				address.RawQuery += "&" + encode.Escape(name) + "=" + encode.Escape(c.Query[name])
			}
		}
		address.RawQuery = strings.TrimPrefix(address.RawQuery, "&")
	}
	header := http.Header{"User-Agent": {c.UserAgent}, "Accept": {"application/json, */*;q=0.1"}}
	maps.Copy(header, c.Header)
	maps.Copy(header, r.Header)
	if ours, its := c.Header.Get("Cookie"), r.Header.Get("Cookie"); ours != "" && its != "" {
		header.Set("Cookie", ours+"; "+its)
	}
	request := &http.Request{Method: r.Method, URL: &address, Host: header.Get("Host"), Header: header}
	// net/http sends a GET again when a kept connection breaks, unless the
	// request has a body that it cannot rewind.
	if len(r.Body) > 0 || !read && r.Method == http.MethodGet {
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(r.Body)), int64(len(r.Body))
	}
	return request.WithContext(ctx)
}
