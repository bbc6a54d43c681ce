// Package oidc verifies the access tokens of an OpenID Connect or OAuth issuer,
// for [tenon.HTTPOptions]:
//
//	verifier, err := oidc.New(oidc.Config{Issuer: "https://login.example", Audience: "https://mcp.example/mcp"})
//	...
//	srv := tenon.New(tenon.Options{HTTP: tenon.HTTPOptions{Verifier: verifier}})
package oidc

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	josejson "github.com/go-jose/go-jose/v4/json"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/web"
)

const (
	// clockSkew is how far ahead the issuer's clock may be.
	clockSkew = time.Minute
	// trustFor is how long a verdict is kept, since a signature costs as much as a call.
	trustFor    = time.Minute
	maxVerdicts = 10_000
)

// Config holds the keys under http.auth.oidc.
type Config struct {
	Issuer     string   `json:"issuer" desc:"The issuer, exactly as in its tokens' iss"`
	Audience   string   `json:"audience,omitzero" desc:"What a token's aud must hold; default public_url"`
	Scopes     []string `json:"scopes,omitzero" desc:"The scopes that clients should ask the issuer for; default all that the server uses"`
	ScopeClaim string   `json:"scope_claim,omitzero" desc:"A claim, such as roles or groups, to read scopes from in place of scope and scp"`
	IDTokens   bool     `json:"id_tokens,omitzero" desc:"Also accepts ID tokens for this audience, for an issuer such as Dex, whose access tokens look the same"`
}

// A Verifier is a [tenon.Verifier] for JWTs. It is safe for concurrent use.
type Verifier struct {
	// Client, if set before the first use, fetches the issuer's keys.
	Client *http.Client

	config Config
	keys   keyring

	mu       sync.Mutex
	verdicts map[[sha256.Size]byte]verdict
}

type verdict struct {
	caller *tenon.Caller
	until  time.Time
}

// New returns a verifier, which first contacts the issuer when a token arrives.
func New(config Config) (*Verifier, error) {
	issuer, err := web.ParseURL(config.Issuer)
	switch {
	case err != nil:
		return nil, fmt.Errorf("issuer: %w", err)
	case !isSecure(issuer):
		return nil, errors.New("issuer: it must start with https://, or its keys could be swapped on the way")
	case config.Audience == "":
		return nil, errors.New("it needs an audience, or a token for any other service of this issuer would pass")
	}
	v := &Verifier{config: config, verdicts: map[[sha256.Size]byte]verdict{}}
	v.keys.fetch = func(ctx context.Context) ([]jose.JSONWebKey, error) {
		client := *cmp.Or(v.Client, http.DefaultClient)
		client.Transport = secureOnly{cmp.Or(client.Transport, http.DefaultTransport)}
		return fetchKeys(ctx, &client, config.Issuer)
	}
	return v, nil
}

// Authority returns the issuer and the configured scopes.
func (v *Verifier) Authority() (issuer string, scopes []string) {
	return v.config.Issuer, v.config.Scopes
}

// Verify checks a token's signature, issuer, audience and lifetime. The caller's name is its subject.
func (v *Verifier) Verify(ctx context.Context, token string) (*tenon.Caller, error) {
	digest := sha256.Sum256([]byte(token))
	v.mu.Lock()
	known := v.verdicts[digest]
	v.mu.Unlock()
	if now := time.Now(); now.Before(known.until) {
		return known.caller, nil
	}
	fresh, err := v.judge(ctx, token)
	if err != nil {
		return nil, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.verdicts) >= maxVerdicts {
		clear(v.verdicts)
	}
	v.verdicts[digest] = fresh
	return fresh.caller, nil
}

func invalid(reason string) error { return fmt.Errorf("%w: %s", tenon.ErrInvalidToken, reason) }

// judge reads the claims first, so that a token for something else costs the issuer nothing.
func (v *Verifier) judge(ctx context.Context, token string) (verdict, error) {
	signed, err := jose.ParseSignedCompact(token, []jose.SignatureAlgorithm{
		jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
	})
	if err != nil {
		return verdict{}, invalid("it is not a JWT signed with a public-key algorithm")
	}
	payload := signed.UnsafePayloadWithoutVerification()
	var registered jwt.Claims
	var claims map[string]any
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.UseNumber()
	if josejson.Unmarshal(payload, &registered) != nil || decoder.Decode(&claims) != nil {
		return verdict{}, invalid("its claims are malformed")
	}
	if err := v.checkClaims(registered, claims); err != nil {
		return verdict{}, err
	}
	if err := v.keys.verify(ctx, signed); err != nil {
		return verdict{}, err
	}
	if verified := claims["email_verified"]; verified == false || verified == "false" {
		delete(claims, "email") // anyone can type another's address
	}
	until := time.Now().Add(trustFor)
	if expiry := registered.Expiry.Time(); expiry.Before(until) {
		until = expiry
	}
	return verdict{&tenon.Caller{Name: subject(claims), Scopes: v.scopes(claims), Claims: claims}, until}, nil
}

func (v *Verifier) checkClaims(registered jwt.Claims, claims map[string]any) error {
	switch now := time.Now(); {
	case registered.Issuer != v.config.Issuer:
		return invalid("its issuer is not " + v.config.Issuer)
	case !registered.Audience.Contains(v.config.Audience):
		return invalid("its audience is not " + v.config.Audience)
	case registered.Expiry == nil:
		return invalid("it has no expiry")
	case !now.Before(registered.Expiry.Time()):
		return invalid("it has expired")
	case now.Add(clockSkew).Before(registered.NotBefore.Time()):
		return invalid("its time has not begun")
	case !v.config.IDTokens && (claims["at_hash"] != nil || claims["token_use"] == "id" || claims["typ"] == "ID"):
		return invalid("it is an ID token; send the access token or, if this issuer's look the same, set http.auth.oidc.id_tokens")
	case subject(claims) == "":
		return invalid("it has no subject")
	}
	return nil
}

// subject falls back on the client, since some issuers give a machine no subject.
func subject(claims map[string]any) string {
	user, _ := claims["sub"].(string)
	client, _ := claims["client_id"].(string)
	return cmp.Or(user, client)
}

func (v *Verifier) scopes(claims map[string]any) (scopes []string) {
	names := []string{"scope", "scp"}
	if v.config.ScopeClaim != "" {
		names = []string{v.config.ScopeClaim}
	}
	for _, name := range names {
		switch claim := claims[name].(type) {
		case string:
			scopes = append(scopes, strings.Fields(claim)...)
		case []any:
			for _, item := range claim {
				if scope, ok := item.(string); ok {
					scopes = append(scopes, scope)
				}
			}
		}
	}
	return scopes
}
