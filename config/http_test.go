package config_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tenon/tenon/config"
)

const guarded = `sources:
  e: {type: echo}
tools:
  mine:  {description: Says., params: {who: {claim: email}}, say: "for {who}"}
  admin: {description: Says., scopes: admin, say: granted}
`

func loadHTTP(t *testing.T, path string) (*config.Server, http.Handler) {
	t.Helper()
	srv, err := load(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { srv.Close() })
	handler, err := srv.Handler()
	if err != nil {
		t.Fatal(err)
	}
	return srv, handler
}

// wantReply calls a tool, with headers given as names and values, and looks in the whole reply.
func wantReply(t *testing.T, handler http.Handler, token, tool string, status int, wanted string, headers ...string) {
	t.Helper()
	req := httptest.NewRequest("POST", "/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+tool+`"}}`))
	headers = append(headers, "Content-Type", "application/json", "Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = cmp.Or(req.Header.Get("Host"), "localhost")
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, req)
	if got := fmt.Sprint(reply.Header(), reply.Body); reply.Code != status || !strings.Contains(got, wanted) {
		t.Errorf("%s calls %s: want %d with %q, got %d %s", token, tool, status, wanted, reply.Code, got)
	}
}

func TestHTTPKeysTakeEffect(t *testing.T) {
	_, handler := loadHTTP(t, write(t, guarded+`http:
  public_url: https://mcp.example
  hosts: tenon.internal
  origins: [https://app.example]
  rate_limit: 0.001
  sse: true
  auth:
    tokens:
      - {name: ada, token: "${TENON_TEST_ADA_TOKEN}", claims: {email: ada@example.com}}
      - {name: bob, token: bob-token, scopes: admin}
      - {name: eve, token: eve-token}
    oidc: {issuer: "https://login.example", scopes: [openid]}
`, ".env", "TENON_TEST_ADA_TOKEN=ada-token\r\n"))
	wantReply(t, handler, "ada-token", "mine", 200, "for ada@example.com", "Host", "mcp.example", "Origin", "https://app.example")
	wantReply(t, handler, "ada-token", "mine", 429, "Retry-After")
	wantReply(t, handler, "bob-token", "admin", 200, "granted", "Host", "tenon.internal")
	wantReply(t, handler, "eve-token", "admin", 403, "insufficient_scope")
	wantReply(t, handler, "eve-token", "admin", 403, "http.hosts", "Host", "other.example")
	const forNobody = "eyJhbGciOiJFUzI1NiJ9.eyJpc3MiOiJodHRwczovL2xvZ2luLmV4YW1wbGUifQ.AAAA" // its only claim is the issuer
	wantReply(t, handler, forNobody, "admin", 401, "its audience is not https://mcp.example/mcp")

	for path, wanted := range map[string]string{
		"/.well-known/oauth-protected-resource": `"authorization_servers":["https://login.example"],"scopes_supported":["openid"]`,
		"/sse":                                  "needs a token",
	} {
		reply := httptest.NewRecorder()
		if handler.ServeHTTP(reply, httptest.NewRequest("GET", "http://localhost"+path, nil)); !strings.Contains(reply.Body.String(), wanted) {
			t.Errorf("%s: %s", path, reply.Body)
		}
	}
}

func TestHTTPMistakesHaveTheirPlaces(t *testing.T) {
	wantMistakes(t, `sources: {e: {type: echo}}
http:
  public_url: mcp.example
  origins: [https://app.example, "*"]
  ratelimit: 5
  sessions: sticky
  drain_delay: 5
  tls: {cert: cert.pem}
  auth:
    tokens:
      - {name: a, token: same}
      - {name: b, token: same}
      - {name: c, token: "${TENON_TEST_UNSET}"}
      - {name: d, token: other, scopes: read write}
    oidc: {issuer: "http://login.example", audience: mcp}
`, "3:3: http.public_url", "4:34: http.origins.1: wildcards", `5:3: unknown key "ratelimit"; did you mean "rate_limit"?`,
		"6:13: sessions must be one of", "7:16: drain_delay must be a time", `8:3: tls needs the key "key"`, "12:9: http.auth.tokens.1: an earlier token",
		"13:26: the variable TENON_TEST_UNSET", "14:9: http.auth.tokens.3: a scope has no spaces", "15:5: http.auth.oidc: issuer")
	wantMistakes(t, "sources: {e: {type: echo}}\nhttp: {auth: {oidc: {issuer: 'https://login.example'}}}", "2:15: http.auth.oidc: it needs an audience")
}

func TestAMisplacedAuthSectionIsNotIgnored(t *testing.T) {
	wantMistakes(t, "sources: {e: {type: echo}}\nhttp:\nauth:\n  tokens: [{name: a, token: a-token}]", "2:1: http has no value", `3:1: unknown key "auth"`)
	wantMistakes(t, "sources: {e: {type: echo}}\nhttp:\n  auth:\n  tokens: [{name: a, token: a-token}]", "3:3: auth has no value", `4:3: unknown key "tokens"`)
}

func TestReloadChangesTokensAndToolsTogetherOrNotAtAll(t *testing.T) {
	const tokens = "http: {auth: {tokens: [{name: a, token: %s, scopes: admin}]}%s}\n"
	path := write(t, guarded+fmt.Sprintf(tokens, "first-token", ""))
	srv, handler := loadHTTP(t, path)
	changed := strings.Replace(guarded, "granted", "changed", 1)
	for _, broken := range []string{
		"",
		"tools: [",
		changed + fmt.Sprintf(tokens, "second-token", ", origins: '*'"),
		changed + fmt.Sprintf(tokens, "second-token", ", tls: {cert: gone.pem, key: gone.pem}"),
		changed + "  bad.name: {description: Says., say: x}\n" + fmt.Sprintf(tokens, "second-token", ""),
	} {
		save(t, path, broken)
		if err := srv.Reload(); err == nil || !strings.HasPrefix(err.Error(), path+":") {
			t.Errorf("got %v for:\n%s", err, broken)
		}
		wantReply(t, handler, "first-token", "admin", 200, "granted")
		wantReply(t, handler, "second-token", "admin", 401, "invalid_token")
	}
	save(t, path, changed+fmt.Sprintf(tokens, "second-token", ""))
	if err := srv.Reload(); err != nil {
		t.Fatal(err)
	}
	wantReply(t, handler, "first-token", "admin", 401, "invalid_token")
	wantReply(t, handler, "second-token", "admin", 200, "changed")

	t.Setenv("TENON_TOKEN", "default-token")
	save(t, path, changed)
	if err := srv.Reload(); err != nil {
		t.Fatal(err)
	}
	wantReply(t, handler, "", "admin", 401, "needs a token")
	wantReply(t, handler, "second-token", "admin", 401, "invalid_token")
}
