package check

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"

	"github.com/tenon/tenon/internal/client"
)

const (
	foreignOrigin = "https://tenon-check.invalid"
	fixOpen       = "Answer 401, with a WWW-Authenticate header, to a request without a valid token."
)

// guards tries the endpoint as a web page would, and as a caller with no credentials.
func (r *run) guards(ctx context.Context) {
	page := r.target
	page.Header = http.Header{"Origin": {foreignOrigin}}
	anyone := r.target
	anyone.Header = http.Header{}
	var credentials bool
	for name, values := range r.target.Header {
		if name != "Origin" {
			page.Header[name] = values
		}
		if isCredentialName(name) {
			credentials = true
		} else {
			anyone.Header[name] = values
		}
	}
	u, _ := url.Parse(r.target.URL) // it has been connected to
	query := u.Query()
	for name := range query {
		if isCredentialName(name) {
			query.Del(name)
			credentials, u.RawQuery = true, query.Encode()
		}
	}
	credentials, u.User = credentials || u.User != nil, nil
	anyone.URL = u.String()

	if r.serves(ctx, page) {
		r.add(Finding{Rule: "origin-unchecked", Message: "it serves a request with the Origin " + foreignOrigin + ", as any web page could send",
			Fix: "Answer 403 when there is an Origin that is not on a list of your own."})
	}
	if !credentials {
		r.add(openTo(u.Hostname()))
	} else if r.serves(ctx, anyone) {
		r.add(Finding{Rule: "token-unchecked", Message: "it lists its tools just the same without the credentials", Fix: fixOpen})
	}
}

// openTo is the finding on a server at that host which was given no credentials.
func openTo(hostname string) Finding {
	if address, _ := netip.ParseAddr(hostname); address.IsLoopback() || hostname == "localhost" {
		return Finding{Rule: "open-to-machine", Message: "it asks for no token, so any program on this machine can use it", Fix: fixOpen}
	}
	return Finding{Rule: "open-to-network", Message: "it asks for no token, so anyone who can reach it can use it", Fix: fixOpen}
}

func isCredentialName(name string) bool {
	return vocabulary(" authorization auth token key apikey secret cookie password ").hasAny(nameWords(name))
}

// serves reports whether the target gets the listing that the user gets.
func (r *run) serves(ctx context.Context, target client.Target) bool {
	c, err := client.Connect(ctx, target, r.opts.Client)
	if err != nil {
		return false
	}
	defer c.Close()
	l, err := c.Tools(ctx)
	return err == nil && len(l.Tools) == len(r.listing.Tools)
}
