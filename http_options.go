package tenon

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/web"
)

// HTTPOptions configure serving over HTTP. The zero value serves on loopback,
// and asks for $TENON_TOKEN or else a token that it generates and prints.
type HTTPOptions struct {
	// PublicURL is the endpoint as clients see it, such as https://mcp.example/mcp.
	PublicURL string
	Hosts     []string // other names that the server answers to
	Origins   []string // web pages that may call it, such as https://app.example

	Tokens   []Token
	Verifier Verifier // checks any other token; package oidc has one
	NoAuth   bool     // ask for no token, and serve only clients on loopback

	RateLimit   float64 // calls a second for each caller; 0 means no limit
	MaxInFlight int     // calls at once for each caller; default 1,024

	// Sessions says when clients older than 2026-07-28 get a session, which must
	// stay on one replica: "auto" (the default) if a tool has Confirm or Asks,
	// "always" or "never". Without one they cannot be asked or notified.
	Sessions string
	SSE      bool // also serve the deprecated transport, at /sse and /messages

	// Audit says what is logged of each call: "calls", "arguments" too, or "off".
	// The default is "calls", or "off" without authentication.
	Audit string

	// Beyond loopback, [Server.Run] needs a certificate and key, or BehindProxy.
	CertFile, KeyFile string
	BehindProxy       bool // a proxy in front ends TLS; an https PublicURL implies it
	// DrainDelay is how long Run goes on serving after /readyz begins to fail,
	// so that a load balancer can notice.
	DrainDelay time.Duration
}

// A Token is a fixed bearer token. Several may share a Name, while one replaces another.
type Token struct {
	Name   string // of the caller, for logs and limits
	Secret string
	Scopes []string
	Claims map[string]any // for [Tool.Claims]
}

// A Verifier checks the tokens of an OAuth authorization server.
type Verifier interface {
	// Verify returns a token's holder. An error that wraps [ErrInvalidToken] is
	// shown to the client. Any other is logged, and the client told to try again.
	Verify(ctx context.Context, token string) (*Caller, error)
	// Authority tells clients where to get a token, and which scopes to ask for.
	// With no scopes, they ask for all that the server's parts need.
	Authority() (issuer string, scopes []string)
}

// ErrInvalidToken is the verdict on a token that a [Verifier] refuses.
var ErrInvalidToken = errors.New("the token is not valid")

// An OptionError is a fault in [HTTPOptions].
type OptionError struct {
	Key string // as under http: in tenon.yaml, such as "origins.0"
	Err error
}

func (e *OptionError) Error() string { return fmt.Sprintf("http.%s: %v", e.Key, e.Err) }
func (e *OptionError) Unwrap() error { return e.Err }

// Validate returns every fault, each as an [OptionError]. It does not read the certificate.
func (o HTTPOptions) Validate() error {
	_, err := o.compile()
	return err
}

// Endpoint returns PublicURL as clients are told it, with /mcp if it has no path, or "".
func (o HTTPOptions) Endpoint() string {
	if c, _ := o.compile(); c.site.Public != nil {
		return c.site.Public.String()
	}
	return ""
}

// httpSettings are options that are ready to serve. They never change.
type httpSettings struct {
	HTTPOptions
	site        web.Site
	tokens      []knownToken
	open        bool             // it asks for no token
	certificate *web.Certificate // or nil
	replaced    chan struct{}    // closed when other settings take over
}

func (o HTTPOptions) hasAuth() bool { return len(o.Tokens) > 0 || o.Verifier != nil }

func (o HTTPOptions) compile() (*httpSettings, error) {
	c := &httpSettings{HTTPOptions: o, open: o.NoAuth && !o.hasAuth(), replaced: make(chan struct{})}
	var errs []error
	note := func(err error, key string, args ...any) {
		if err != nil {
			errs = append(errs, &OptionError{fmt.Sprintf(key, args...), err})
		}
	}
	require := func(ok bool, key, message string) {
		if !ok {
			errs = append(errs, &OptionError{key, errors.New(message)})
		}
	}
	if o.PublicURL != "" {
		public, err := web.ParseURL(o.PublicURL)
		if note(err, "public_url"); err == nil {
			public.Path = cmp.Or(strings.TrimRight(public.Path, "/"), "/mcp")
			c.site.Public, c.BehindProxy = public, o.BehindProxy || public.Scheme == "https"
		}
	}
	for i, text := range o.Hosts {
		host, err := web.ParseHost(text)
		note(err, "hosts.%d", i)
		c.site.Hosts = append(c.site.Hosts, host)
	}
	for i, text := range o.Origins {
		origin, err := web.ParseOrigin(text)
		note(err, "origins.%d", i)
		c.site.Origins = append(c.site.Origins, origin)
	}
	for i, token := range o.Tokens {
		note(c.addToken(token.Secret, &Caller{Name: token.Name, Scopes: token.Scopes, Claims: token.Claims}), "auth.tokens.%d", i)
	}
	require(o.RateLimit >= 0 && !math.IsInf(o.RateLimit, 0), "rate_limit", "it must be a number of calls a second, or 0 for no limit")
	require(o.MaxInFlight >= 0, "max_in_flight", "it must be above zero")
	require(o.DrainDelay >= 0, "drain_delay", "it must not be negative")
	require(slices.Contains([]string{"", "auto", "always", "never"}, o.Sessions), "sessions", "it must be auto, always or never")
	require(slices.Contains([]string{"", "calls", "arguments", "off"}, o.Audit), "audit", "it must be calls, arguments or off")
	require((o.CertFile == "") == (o.KeyFile == ""), "tls", "it needs both a certificate and a key")
	c.MaxInFlight = cmp.Or(o.MaxInFlight, maxInFlight)
	if c.Audit == "" && c.open {
		c.Audit = "off"
	}
	return c, errors.Join(errs...)
}

// addToken keeps only a digest, so that comparing takes the same time at any length.
func (c *httpSettings) addToken(secret string, caller *Caller) error {
	secret = strings.TrimSpace(secret) // one that was read from a file ends in a newline
	digest := sha256.Sum256([]byte(secret))
	switch {
	case caller.Name == "":
		return errors.New("a token needs a name")
	case secret == "":
		return errors.New("the token is empty")
	case strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New(`a token has only visible ASCII characters and no spaces; leave out "Bearer"`)
	case slices.ContainsFunc(c.tokens, func(t knownToken) bool { return t.digest == digest }):
		return errors.New("an earlier token has the same value, so their callers could not be told apart")
	case slices.ContainsFunc(caller.Scopes, func(scope string) bool { return strings.Contains(scope, " ") }):
		return errors.New("a scope has no spaces; give a list, as in [read, write]")
	}
	c.tokens = append(c.tokens, knownToken{digest, caller})
	return nil
}
