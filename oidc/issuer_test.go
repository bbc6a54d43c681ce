package oidc_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/oidc"
)

const (
	issuerURL = "https://login.example/acme"
	audience  = "api://6e74172b"
	discovery = issuerURL + "/.well-known/openid-configuration"
	keysURL   = "https://login.example/keys"
)

type claims = map[string]any

// An issuer answers a verifier's requests in process, so that a test can use a fake clock.
type issuer struct {
	*oidc.Verifier
	t   *testing.T
	key jose.JSONWebKey

	mu       sync.Mutex
	pages    map[string]any // by address: a document, or a redirect
	requests []string
}

type redirect string

func newIssuer(t *testing.T, config oidc.Config) *issuer {
	config.Issuer, config.Audience = issuerURL, audience
	verifier, err := oidc.New(config)
	if err != nil {
		t.Fatal(err)
	}
	i := &issuer{Verifier: verifier, t: t, key: newKey("first"), pages: map[string]any{}}
	i.Client = &http.Client{Transport: i}
	i.serve(discovery, claims{"issuer": issuerURL, "jwks_uri": keysURL})
	i.publish(i.key)
	return i
}

func newKey(id string) jose.JSONWebKey {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	return jose.JSONWebKey{Key: key, KeyID: id, Algorithm: "ES256"}
}

func (i *issuer) serve(address string, page any) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.pages[address] = page
}

func (i *issuer) publish(keys ...jose.JSONWebKey) {
	set := []any{claims{"kty": "not yet invented"}}
	for _, key := range keys {
		if private, ok := key.Key.(crypto.Signer); ok {
			key.Key = private.Public()
		}
		set = append(set, key)
	}
	i.serve(keysURL, claims{"keys": set})
}

func (i *issuer) asked() string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return strings.Join(i.requests, " ")
}

func (i *issuer) RoundTrip(req *http.Request) (*http.Response, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.requests = append(i.requests, req.URL.String())
	w := httptest.NewRecorder()
	switch page := i.pages[req.URL.String()].(type) {
	case nil:
		http.NotFound(w, req)
	case redirect:
		http.Redirect(w, req, string(page), http.StatusFound)
	default:
		json.NewEncoder(w).Encode(page)
	}
	return w.Result(), nil
}

// payload returns good claims with changes. A nil one is left out.
func payload(changes claims) []byte {
	all := claims{"iss": issuerURL, "aud": audience, "sub": "ada", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_ string, v any) bool { return v == nil })
	data, _ := json.Marshal(all)
	return data
}

func (i *issuer) sign(key jose.JSONWebKey, payload []byte, options *jose.SignerOptions) string {
	i.t.Helper()
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.SignatureAlgorithm(key.Algorithm), Key: key}, options)
	if err != nil {
		i.t.Fatal(err)
	}
	signed, err := signer.Sign(payload)
	if err != nil {
		i.t.Fatal(err)
	}
	token, _ := signed.CompactSerialize()
	return token
}

func (i *issuer) token(changes claims) string { return i.sign(i.key, payload(changes), nil) }

func (i *issuer) signedBy(key jose.JSONWebKey) string { return i.sign(key, payload(nil), nil) }

func (i *issuer) accepts(token string) *tenon.Caller {
	i.t.Helper()
	caller, err := i.Verify(i.t.Context(), token)
	if err != nil {
		i.t.Fatal(err)
	}
	return caller
}

func (i *issuer) refuses(token, reason string) {
	i.t.Helper()
	i.fails(token, true, reason)
}

// cannotTell is for a fault of the issuer's, which must not make a client drop its token.
func (i *issuer) cannotTell(token, reason string) {
	i.t.Helper()
	i.fails(token, false, reason)
}

func (i *issuer) fails(token string, invalid bool, reason string) {
	i.t.Helper()
	caller, err := i.Verify(i.t.Context(), token)
	if caller != nil || errors.Is(err, tenon.ErrInvalidToken) != invalid || !strings.Contains(fmt.Sprint(err), reason) {
		i.t.Errorf("got %v, %v; want a failure with %q", caller, err, reason)
	}
}
