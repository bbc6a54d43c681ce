package tenon

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/web"
)

// metadataPath is where RFC 9728 has a client look for the way to get a token.
const metadataPath = "/.well-known/oauth-protected-resource"

type knownToken struct {
	digest [sha256.Size]byte
	caller *Caller
}

// defaultToken returns the token of a server that was given none.
func (g *gateway) defaultToken() string {
	token := strings.TrimSpace(os.Getenv("TENON_TOKEN"))
	if token == "" {
		if g.generated == "" {
			g.generated = rand.Text()
			fmt.Fprintf(os.Stderr, "Clients must send this header. Set TENON_TOKEN to keep a token across restarts.\n  Authorization: Bearer %s\n", g.generated)
		}
		token = g.generated
	}
	g.server.secrets.Add(token)
	return token
}

// identify returns the holder of a token.
func (c *httpSettings) identify(ctx context.Context, token string) (caller *Caller, err error) {
	digest := sha256.Sum256([]byte(token))
	for _, known := range c.tokens {
		if subtle.ConstantTimeCompare(digest[:], known.digest[:]) == 1 {
			caller = known.caller
		}
	}
	if caller == nil && c.Verifier != nil {
		caller, err = c.Verifier.Verify(ctx, token)
	}
	if caller == nil && err == nil {
		err = ErrInvalidToken
	}
	return caller, err
}

// authenticate finds the caller, and takes the token out of the request, so that no handler can pass it on.
func (x *exchange) authenticate() *web.Refusal {
	scheme, token, _ := strings.Cut(x.r.Header.Get("Authorization"), " ")
	x.r.Header.Del("Authorization")
	if x.settings.open {
		if !web.IsLoopback(x.r.RemoteAddr) {
			return web.Refuse(http.StatusForbidden, "This server has no authentication, so it serves only clients on its own machine.")
		}
		return nil
	}
	if x.token = strings.TrimSpace(token); x.token == "" || !strings.EqualFold(scheme, "Bearer") {
		return x.challenge(http.StatusUnauthorized, "", nil, `This server needs a token, in the header "Authorization: Bearer TOKEN".`)
	}
	caller, err := x.settings.identify(x.r.Context(), x.token)
	if errors.Is(err, ErrInvalidToken) {
		return x.challenge(http.StatusUnauthorized, "invalid_token", nil, err.Error())
	} else if err != nil {
		x.server.log.Warn("cannot check a token", "error", err)
		return &web.Refusal{Status: http.StatusServiceUnavailable, Message: "The token could not be checked with its issuer; the server's log says why.", RetryAfter: web.Patience}
	}
	x.caller = caller
	return nil
}

// challenge refuses as RFC 6750 says, so that a client knows to sign in, refresh or ask for more.
func (x *exchange) challenge(status int, code string, scopes []string, message string) *web.Refusal {
	endpoint := x.settings.site.Endpoint(x.r)
	metadata := url.URL{Scheme: endpoint.Scheme, Host: endpoint.Host, Path: metadataPath + endpoint.Path}
	challenge := "Bearer "
	if code != "" {
		challenge += fmt.Sprintf("error=%q, ", code)
	}
	if scopes != nil {
		challenge += fmt.Sprintf("scope=%q, ", strings.Join(scopes, " "))
	}
	return &web.Refusal{Status: status, Message: message, Challenge: challenge + fmt.Sprintf("resource_metadata=%q", &metadata)}
}

// checkScopes gives the HTTP form of the refusal that the call path would make.
func (x *exchange) checkScopes() *web.Refusal {
	if x.caller == nil || x.caller.AllScopes {
		return nil
	}
	o, m := x.server.current(), &x.message
	var needed guard
	t := o.tools[m.Tool]
	if p := o.prompts[m.Prompt]; p != nil {
		needed.scopes = p.scopes
	} else if m.Resource != "" {
		if r := o.resourceFor(m.Resource); r != nil {
			needed.scopes, t = r.scopes, o.tools[r.Tool]
		}
	}
	if t != nil {
		needed = newGuard(slices.Concat(needed.scopes, t.scopes), nil, nil)
	}
	err := needed.authorize(x.caller)
	if err == nil {
		return nil
	}
	if t != nil {
		arguments, _ := schema.Parse([]byte(m.Arguments)) // nil if there are none
		x.server.observe(Event{Caller: x.caller, Tool: t.Name, Arguments: arguments, Outcome: OutcomeRefused})
	}
	return x.challenge(http.StatusForbidden, "insufficient_scope", needed.scopes, err.Error())
}

// resourceFor finds a resource by a URI or, as a completion names it, by its template.
func (o *offer) resourceFor(uri string) *resource {
	if r := o.resources[uri]; r != nil {
		return r
	}
	return o.match(uri)
}

// serveMetadata tells a client where to get a token.
func (x *exchange) serveMetadata() *web.Refusal {
	if x.r.Method != http.MethodGet && x.r.Method != http.MethodHead {
		return web.WrongMethod(x.w, "GET")
	}
	metadata := oauthex.ProtectedResourceMetadata{
		Resource:               x.settings.site.Endpoint(x.r).String(),
		ResourceName:           x.server.options.Name,
		BearerMethodsSupported: []string{"header"},
	}
	if verifier := x.settings.Verifier; verifier != nil {
		issuer, scopes := verifier.Authority()
		if len(scopes) == 0 {
			scopes = x.server.current().scopes()
		}
		if issuer != "" {
			metadata.AuthorizationServers, metadata.ScopesSupported = []string{issuer}, scopes
		}
	}
	web.WriteJSON(x.w, http.StatusOK, metadata)
	return nil
}

// scopes returns every scope that some part needs.
func (o *offer) scopes() []string {
	var all []string
	for _, t := range o.tools {
		all = append(all, t.scopes...)
	}
	for _, r := range o.resources {
		all = append(all, r.scopes...)
	}
	for _, p := range o.prompts {
		all = append(all, p.scopes...)
	}
	return newGuard(all, nil, nil).scopes
}
