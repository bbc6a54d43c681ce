package oidc_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/oidc"
)

func TestATokenForSomethingElseIsRefusedWithoutAskingTheIssuer(t *testing.T) {
	i := newIssuer(t, oidc.Config{})
	for _, c := range []struct {
		changes claims
		reason  string
	}{
		{claims{"aud": "https://other.example"}, "audience"},
		{claims{"aud": []string{audience + "x", "other"}}, "audience"},
		{claims{"aud": nil, "Aud": audience}, "audience"},
		{claims{"iss": "https://login.example/other"}, "issuer"},
		{claims{"iss": issuerURL + "/"}, "issuer"},
		{claims{"iss": nil}, "issuer"},
		{claims{"exp": time.Now().Unix() - 1}, "expired"},
		{claims{"exp": nil}, "no expiry"},
		{claims{"exp": "tomorrow"}, "malformed"},
		{claims{"nbf": time.Now().Add(time.Hour).Unix()}, "not begun"},
		{claims{"sub": nil}, "no subject"},
		{claims{"at_hash": "x"}, "id_tokens"},
		{claims{"token_use": "id"}, "ID token"},
		{claims{"typ": "ID"}, "ID token"},
	} {
		i.refuses(i.token(c.changes), c.reason)
	}
	i.refuses(i.sign(i.key, append([]byte(`{"sub":"root",`), payload(nil)[1:]...), nil), "malformed")
	if i.asked() != "" {
		t.Errorf("the issuer was asked for %s", i.asked())
	}
	i.accepts(i.token(claims{"aud": []string{"other", audience}, "nbf": time.Now().Unix() + 30}))
}

func TestIDTokensPassOnlyByChoiceAndForThisAudience(t *testing.T) {
	i := newIssuer(t, oidc.Config{IDTokens: true})
	i.accepts(i.token(claims{"at_hash": "x"}))
	i.refuses(i.token(claims{"at_hash": "x", "aud": "another app"}), "audience")
}

func TestOnlyTheIssuersPrivateKeysMakeTokens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := newIssuer(t, oidc.Config{})
		private, _ := rsa.GenerateKey(rand.Reader, 2048)
		_, edwards, _ := ed25519.GenerateKey(nil)
		rs := jose.JSONWebKey{Key: private, KeyID: "rsa", Algorithm: "RS256"}
		ed := jose.JSONWebKey{Key: edwards, Algorithm: "EdDSA"}
		shared := jose.JSONWebKey{Key: []byte(rand.Text() + rand.Text()), KeyID: "shared", Algorithm: "HS256"}
		encrypting := newKey("enc")
		encrypting.Use = "enc"
		i.publish(i.key, rs, ed, shared, encrypting)
		for _, key := range []jose.JSONWebKey{i.key, rs, ed} {
			i.accepts(i.signedBy(key))
		}

		encode := base64.RawURLEncoding.EncodeToString
		good := strings.Split(i.token(nil), ".")
		der, _ := x509.MarshalPKIXPublicKey(private.Public())
		for _, token := range []string{
			"", "opaque", "a.b.c",
			encode([]byte(`{"alg":"none"}`)) + "." + good[1] + ".",
			encode([]byte(`{"alg":"NoNe","kid":"first"}`)) + "." + good[1] + "." + good[2],
			i.signedBy(shared),
			i.signedBy(jose.JSONWebKey{Key: der, KeyID: "rsa", Algorithm: "HS256"}),
			i.signedBy(jose.JSONWebKey{Key: pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}), KeyID: "rsa", Algorithm: "HS256"}),
		} {
			i.refuses(token, "not a JWT signed with a public-key algorithm")
		}
		for _, token := range []string{
			good[0] + "." + good[1] + ".",
			good[0] + "." + encode(payload(claims{"sub": "root"})) + "." + good[2],
			i.signedBy(jose.JSONWebKey{Key: private, KeyID: "rsa", Algorithm: "PS256"}),
			i.signedBy(newKey("first")),
			i.signedBy(encrypting),
			i.sign(newKey(""), payload(nil), &jose.SignerOptions{EmbedJWK: true}),
			i.sign(newKey("own"), payload(nil), new(jose.SignerOptions).WithHeader("jku", "https://elsewhere.example/keys")),
		} {
			i.refuses(token, "no key of the issuer signed it")
		}
		if strings.Contains(i.asked(), "elsewhere") {
			t.Error("a token chose where keys come from")
		}
	})
}

func TestScopesAndClaims(t *testing.T) {
	plain, byRole := newIssuer(t, oidc.Config{}), newIssuer(t, oidc.Config{ScopeClaim: "roles"})
	for _, c := range []struct {
		issuer  *issuer
		changes claims
		wanted  string
	}{
		{plain, claims{"scope": "read  write"}, `ada ["read" "write"] <nil>`},
		{plain, claims{"scp": "read write"}, `ada ["read" "write"] <nil>`},
		{plain, claims{"scp": []any{"read", 7, "write"}, "roles": []string{"admin"}}, `ada ["read" "write"] <nil>`},
		{byRole, claims{"scope": "write", "roles": []string{"admin"}}, `ada ["admin"] <nil>`},
		{plain, claims{"sub": nil, "client_id": "ci"}, `ci [] <nil>`},
		{plain, claims{"email": "a@example.com", "email_verified": true}, `ada [] a@example.com`},
		{plain, claims{"email": "a@example.com", "email_verified": false}, `ada [] <nil>`},
		{plain, claims{"email": "a@example.com", "email_verified": "false"}, `ada [] <nil>`},
	} {
		caller := c.issuer.accepts(c.issuer.token(c.changes))
		if got := fmt.Sprintf("%s %q %v", caller.Name, caller.Scopes, caller.Claims["email"]); got != c.wanted || caller.AllScopes {
			t.Errorf("%v: got %s, want %s", c.changes, got, c.wanted)
		}
	}
	if id := plain.accepts(plain.token(claims{"id": int64(1<<53 + 1)})).Claims["id"]; id != json.Number("9007199254740993") {
		t.Errorf("the id became %v", id)
	}
}

func TestAnAcceptedTokenStillExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := newIssuer(t, oidc.Config{})
		token := i.token(claims{"exp": time.Now().Unix() + 10})
		i.accepts(token)
		time.Sleep(10 * time.Second)
		i.refuses(token, "expired")
	})
}

func TestKeysRotate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := newIssuer(t, oidc.Config{})
		old, second := i.token(nil), newKey("second")
		i.accepts(old)
		i.publish(i.key, second)
		i.accepts(i.signedBy(second))
		i.accepts(old)

		i.publish(second)
		time.Sleep(6 * time.Minute)
		i.refuses(old, "no key")
		i.accepts(i.signedBy(second))
	})
}

func TestUnknownKeysShareOneFetch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := newIssuer(t, oidc.Config{})
		i.accepts(i.token(nil))
		var all sync.WaitGroup
		for n := range 50 {
			all.Go(func() { i.refuses(i.signedBy(newKey(fmt.Sprint(n))), "no key") })
		}
		all.Wait()
		if fetches := strings.Count(i.asked(), keysURL); fetches != 2 {
			t.Errorf("%d fetches", fetches)
		}
	})
}

func TestAnIssuerThatIsDownLocksNobodyOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := newIssuer(t, oidc.Config{})
		i.serve(keysURL, nil)
		i.cannotTell(i.token(nil), "404")
		i.publish(i.key)
		i.accepts(i.token(nil))

		i.serve(keysURL, nil)
		for range 3 {
			time.Sleep(10 * time.Minute)
			i.accepts(i.token(nil))
		}
		second := newKey("second")
		i.cannotTell(i.signedBy(second), "404")
		i.publish(second)
		i.accepts(i.signedBy(second))
		i.refuses(i.token(nil), "no key")
	})
}

func TestDiscovery(t *testing.T) {
	i := newIssuer(t, oidc.Config{})
	i.serve(discovery, nil)
	i.serve("https://login.example/.well-known/oauth-authorization-server/acme", claims{"issuer": issuerURL, "jwks_uri": keysURL})
	i.accepts(i.token(nil))

	i = newIssuer(t, oidc.Config{})
	i.serve(discovery, claims{"issuer": issuerURL + "/", "jwks_uri": keysURL})
	i.cannotTell(i.token(nil), "calls itself")

	for _, start := range []string{"http://login.example/hop", "https://login.example/start"} {
		i = newIssuer(t, oidc.Config{})
		i.serve(discovery, claims{"issuer": issuerURL, "jwks_uri": start})
		i.serve("https://login.example/start", redirect("http://login.example/hop"))
		i.serve("http://login.example/hop", redirect(keysURL))
		i.cannotTell(i.token(nil), "over https")
	}
}

func TestFaultyConfig(t *testing.T) {
	for wanted, config := range map[string]oidc.Config{
		"whole address": {Issuer: "login.example", Audience: audience},
		"swapped":       {Issuer: "http://login.example", Audience: audience},
		"audience":      {Issuer: issuerURL},
	} {
		if _, err := oidc.New(config); !strings.Contains(fmt.Sprint(err), wanted) {
			t.Errorf("%+v: %v", config, err)
		}
	}
}

// The audience is an application's id, the scopes are in scp, and a proxy ends TLS.
func TestACompanyProviderGuardsAServer(t *testing.T) {
	i := newIssuer(t, oidc.Config{Scopes: []string{audience + "/hr"}})
	srv := tenon.New(tenon.Options{Logger: slog.New(slog.DiscardHandler), HTTP: tenon.HTTPOptions{PublicURL: "https://mcp.example", Verifier: i}})
	defer srv.Close()
	type user struct {
		Email string `json:"email"`
	}
	srv.Add(tenon.Func(tenon.Tool{Name: "payslip", Description: "Gives the caller's payslip.", ReadOnly: true, Scopes: []string{"hr"}, Claims: map[string]string{"email": "email"}},
		func(_ context.Context, u user) (string, error) { return "for " + u.Email, nil }))
	handler, err := srv.Handler()
	if err != nil {
		t.Fatal(err)
	}
	const (
		wellKnown = "/.well-known/oauth-protected-resource"
		metadata  = `resource_metadata="https://mcp.example` + wellKnown + `/mcp"`
		document  = `{"resource":"https://mcp.example/mcp","authorization_servers":["` + issuerURL + `"],"scopes_supported":["` + audience + `/hr"]`
	)
	for _, c := range []struct {
		method, path, token string
		status              int
		challenge, body     string
	}{
		{"GET", wellKnown, "", 200, "", document},
		{"GET", wellKnown + "/mcp", "", 200, "", document},
		{"POST", "/mcp", "", 401, "Bearer " + metadata, "needs a token"},
		{"POST", "/mcp", i.token(claims{"exp": 1}), 401, `Bearer error="invalid_token", ` + metadata, "expired"},
		{"POST", "/mcp", i.token(claims{"aud": "https://mcp.example/mcp", "scp": "hr"}), 401, `Bearer error="invalid_token", ` + metadata, "audience"},
		{"POST", "/mcp", i.token(nil), 403, `Bearer error="insufficient_scope", scope="hr", ` + metadata, "scope hr"},
		{"POST", "/mcp", i.token(claims{"scp": "hr", "email": "ada@example.com"}), 200, "", "for ada@example.com"},
	} {
		req := httptest.NewRequest(c.method, "http://mcp.example"+c.path, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"payslip"}}`))
		req.Header.Set("Content-Type", "application/json")
		req.Header.Set("Authorization", "Bearer "+c.token)
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, req)
		if reply.Code != c.status || reply.Header().Get("WWW-Authenticate") != c.challenge || !strings.Contains(reply.Body.String(), c.body) {
			t.Errorf("want %d with %q, got %d %v %s", c.status, c.body, reply.Code, reply.Header(), reply.Body)
		}
	}
}
