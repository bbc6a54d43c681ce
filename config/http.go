package config

import (
	"cmp"
	"errors"
	"reflect"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/oidc"
	"github.com/tenon/tenon/source"
)

// httpKeys are the keys under http.
type httpKeys struct {
	PublicURL   string        `json:"public_url,omitzero" desc:"The endpoint as clients see it, such as https://mcp.example/mcp"`
	Hosts       []string      `json:"hosts,omitzero" desc:"Other names that the server answers to"`
	Origins     []string      `json:"origins,omitzero" desc:"Web pages that may call the server, such as https://app.example"`
	Auth        authKeys      `json:"auth,omitzero" desc:"Who may call; by default, whoever has TENON_TOKEN"`
	RateLimit   float64       `json:"rate_limit,omitzero" minimum:"0" desc:"Calls a second for each caller; by default, no limit"`
	MaxInFlight int           `json:"max_in_flight,omitzero" minimum:"1" desc:"Calls at once for each caller; default 1024"`
	Sessions    string        `json:"sessions,omitzero" enum:"auto,always,never" desc:"When older clients get a session; auto, the default, is when a tool has confirm"`
	SSE         bool          `json:"sse,omitzero" desc:"Adds the deprecated /sse and /messages"`
	Audit       string        `json:"audit,omitzero" enum:"calls,arguments,off" desc:"What is logged of each call; default calls"`
	TLS         tlsKeys       `json:"tls,omitzero" desc:"Serves HTTPS"`
	BehindProxy bool          `json:"behind_proxy,omitzero" desc:"States that a proxy in front ends TLS; an https public_url implies it"`
	DrainDelay  time.Duration `json:"drain_delay,omitzero" desc:"How long to go on serving after SIGTERM, while /readyz fails"`
}

type authKeys struct {
	Tokens []tokenKeys  `json:"tokens,omitzero" desc:"Fixed bearer tokens"`
	OIDC   *oidc.Config `json:"oidc,omitzero" desc:"Accepts the access tokens of an identity provider"`
}

type tokenKeys struct {
	Name   string         `json:"name" desc:"The caller's name, for logs and limits"`
	Token  string         `json:"token" desc:"The secret, best given as a variable"`
	Scopes []string       `json:"scopes,omitzero" desc:"The scopes that it holds"`
	Claims map[string]any `json:"claims,omitzero" desc:"Values for the params that have a claim"`
}

type tlsKeys struct {
	Cert string `json:"cert" desc:"The certificate chain, a PEM file"`
	Key  string `json:"key" desc:"Its private key, a PEM file"`
}

// httpState is what one reading of the file made of its http section.
type httpState struct {
	options tenon.HTTPOptions
	oidc    *oidc.Config // what options.Verifier was made from
}

// buildHTTP reads the http section. An unchanged issuer keeps its verifier, and so its keys.
func (l *loader) buildHTTP(old httpState) (next httpState) {
	keys := l.top.HTTP
	next.options = tenon.HTTPOptions{
		PublicURL: keys.PublicURL, Hosts: keys.Hosts, Origins: keys.Origins,
		RateLimit: keys.RateLimit, MaxInFlight: keys.MaxInFlight, Sessions: keys.Sessions, SSE: keys.SSE, Audit: keys.Audit,
		CertFile: l.optionalPath(keys.TLS.Cert), KeyFile: l.optionalPath(keys.TLS.Key),
		BehindProxy: keys.BehindProxy, DrainDelay: keys.DrainDelay,
	}
	for _, token := range keys.Auth.Tokens {
		next.options.Tokens = append(next.options.Tokens, tenon.Token{Name: token.Name, Secret: token.Token, Scopes: token.Scopes, Claims: token.Claims})
	}
	l.placeHTTP(next.options.Validate())
	if next.oidc = keys.Auth.OIDC; next.oidc == nil {
		return next
	}
	next.oidc.Audience = cmp.Or(next.oidc.Audience, next.options.Endpoint())
	if reflect.DeepEqual(next.oidc, old.oidc) {
		next.options.Verifier = old.options.Verifier
	} else if verifier, err := oidc.New(*next.oidc); err == nil {
		next.options.Verifier = verifier
	} else {
		l.placeHTTP(&tenon.OptionError{Key: "auth.oidc", Err: err})
	}
	return next
}

func (l *loader) optionalPath(name string) string {
	if name == "" {
		return ""
	}
	return source.Env{Dir: l.dir}.Path(name)
}

// placeHTTP records errors at the keys that they concern, unless decoding has found a fault there.
func (l *loader) placeHTTP(err error) {
	each(err, func(err error) {
		at := path{"http"}
		if fault, ok := errors.AsType[*tenon.OptionError](err); ok {
			at = at.To(strings.Split(fault.Key, ".")...)
		}
		if !l.HasMistake(at) {
			l.Mistakef(at, "%v", err)
		}
	})
}
