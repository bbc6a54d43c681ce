package tenon_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tenon/tenon"
)

func TestEveryMethodIsRefusedWithoutAToken(t *testing.T) {
	options := team()
	options.Sessions = "always"
	s := newSite(t, options, whoami())
	id := s.send("POST", "/mcp", initializeOlder, as("ada")...).is(200).Header.Get("Mcp-Session-Id")
	_, messages := s.openEvents("ada")
	methods := []string{
		"initialize", "ping", "server/discover", "subscriptions/listen", "tools/list", "tools/call", "prompts/list", "prompts/get",
		"resources/list", "resources/templates/list", "resources/read", "resources/subscribe", "resources/unsubscribe",
		"completion/complete", "logging/setLevel", "tasks/get", "notifications/initialized", "notifications/cancelled",
		"notifications/progress", "notifications/roots/list_changed",
	}
	for _, credential := range []string{"", "Bearer", "Bearer wrong", "Bearer ada-toke", "Bearer ada-tokenn", "Basic ada-token", "ada-token"} {
		headers := []string{"Authorization", credential}
		inSession := append(headers, "Mcp-Session-Id", id)
		for _, method := range methods {
			body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{"name":"t"}}`, method)
			s.post(method, `"name":"t"`, headers...).is(401).header("WWW-Authenticate", "Bearer ")
			s.send("POST", "/mcp?access_token=ada-token", body, headers...).is(401)
			s.send("POST", "/mcp/", body, inSession...).is(401)
			s.send("POST", messages, body, headers...).is(401)
		}
		s.send("GET", "/mcp", "", inSession...).is(401)
		s.send("DELETE", "/mcp", "", inSession...).is(401)
		s.send("GET", "/sse", "", headers...).is(401)
	}
	s.post("tools/call", `"name":"t"`, "Authorization", "bearer  ada-token").is(200, "I am ada")
}

// openEvents opens a session of the deprecated transport, and returns where to post.
func (s *site) openEvents(name string) (events *bufio.Reader, messages string) {
	s.t.Helper()
	events = bufio.NewReader(s.open("GET", "/sse", "", as(name)...).Body)
	return events, nextData(s.t, events)
}

func nextData(t *testing.T, events *bufio.Reader) string {
	t.Helper()
	for {
		line, err := events.ReadString('\n')
		if err != nil {
			t.Fatal(err)
		}
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			return strings.TrimSpace(data)
		}
	}
}

func TestDefaultTokenHoldsEveryScope(t *testing.T) {
	t.Setenv("TENON_TOKEN", "env-token\n")
	tool := whoami()
	tool.Scopes = []string{"hr"}
	s := newSite(t, tenon.HTTPOptions{}, tool)
	s.post("tools/call", `"name":"t"`).is(401)
	s.post("tools/call", `"name":"t"`, as("env")...).is(200, "I am default")
	newSite(t, team(), tool).post("tools/call", `"name":"t"`, as("env")...).is(401)
}

func TestNoAuthServesOnlyLoopbackAndNeverOverridesTokens(t *testing.T) {
	handler, _ := newSite(t, tenon.HTTPOptions{NoAuth: true}, whoami()).Handler()
	reply := httptest.NewRecorder()
	if handler.ServeHTTP(reply, httptest.NewRequest("POST", "http://localhost/mcp", strings.NewReader(callOlder))); reply.Code != 403 {
		t.Errorf("a remote client got %d", reply.Code)
	}
	options := team()
	options.NoAuth = true
	if _, err := tenon.New(tenon.Options{HTTP: options}).Handler(); err == nil {
		t.Error("NoAuth was accepted beside tokens")
	}
}

// An issuer knows a few tokens by name.
type issuer struct{}

func (issuer) Authority() (string, []string) { return "https://login.example", nil }

func (issuer) Verify(_ context.Context, token string) (*tenon.Caller, error) {
	switch token {
	case "narrow-token":
		return &tenon.Caller{Name: "ada", Claims: map[string]any{"iss": "https://login.example"}}, nil
	case "unlucky-token":
		return nil, errors.New("dial tcp 10.0.0.9: refused")
	}
	return nil, fmt.Errorf("%w: it has expired", tenon.ErrInvalidToken)
}

func TestMetadataAndChallenges(t *testing.T) {
	tool := whoami()
	tool.Scopes = []string{"hr", "read"}
	s := newSite(t, tenon.HTTPOptions{PublicURL: "https://mcp.acme.example", Verifier: issuer{}}, tool)
	for _, path := range []string{"/.well-known/oauth-protected-resource", "/.well-known/oauth-protected-resource/mcp"} {
		s.send("GET", path, "").is(200, `"resource":"https://mcp.acme.example/mcp"`, `"authorization_servers":["https://login.example"]`, `"scopes_supported":["hr","read"]`).
			header("Content-Type", "application/json")
	}
	const metadata = `resource_metadata="https://mcp.acme.example/.well-known/oauth-protected-resource/mcp"`
	s.post("tools/call", `"name":"t"`).is(401).header("WWW-Authenticate", metadata, "!error=")
	s.post("tools/call", `"name":"t"`, as("expired")...).is(401, "expired").header("WWW-Authenticate", metadata, `error="invalid_token"`)
	s.post("tools/call", `"name":"t"`, as("narrow")...).is(403).header("WWW-Authenticate", metadata, `error="insufficient_scope"`, `scope="hr read"`)
	s.post("tools/call", `"name":"t"`, as("unlucky")...).is(503, "!10.0.0.9").header("Retry-After", "30")
	mustHold(t, s.log.String(), "10.0.0.9")
}

func TestASessionBelongsToItsCallerButEachRequestBringsItsOwnScopes(t *testing.T) {
	options := team()
	options.Sessions, options.Verifier = "always", issuer{}
	options.Tokens = append(options.Tokens, tenon.Token{Name: "ada", Secret: "reduced-token", Scopes: []string{"little"}})
	s := newSite(t, options, whoami())
	id := s.send("POST", "/mcp", initializeOlder, as("ada")...).is(200).Header.Get("Mcp-Session-Id")
	events, messages := s.openEvents("ada")
	s.send("POST", messages, initializeOlder, as("ada")...).is(202)
	nextData(t, events)

	for _, other := range []string{"bob", "narrow"} { // the issuer's "ada" is someone else
		for _, method := range []string{"POST", "GET", "DELETE"} {
			s.send(method, "/mcp", callOlder, as(other, "Mcp-Session-Id", id)...).is(404)
		}
		s.send("POST", messages, callOlder, as(other)...).is(404)
	}
	for name, wanted := range map[string]string{"ada": "ada[write hr]", "reduced": "ada[little]"} {
		s.send("POST", "/mcp", callOlder, as(name, "Mcp-Session-Id", id)...).is(200, wanted)
		s.send("POST", messages, strings.Replace(callOlder, `"id":2`, `"id":"`+name+`"`, 1), as(name)...).is(202)
		mustHold(t, nextData(t, events), wanted)
	}
	s.send("POST", "/mcp", `{"jsonrpc":"2.0","id":3,"method":"no/such"}`, as("ada", "Mcp-Session-Id", id)...).is(200, "-32601")
	s.send("DELETE", "/mcp", "", as("ada", "Mcp-Session-Id", id)...).is(204)
	s.send("POST", "/mcp", callOlder, as("ada", "Mcp-Session-Id", id)...).is(404)
}

func TestRevokingATokenEndsItsRequestsAndStreams(t *testing.T) {
	options := team()
	options.Sessions = "always"
	s := newSite(t, options, whoami())
	id := s.send("POST", "/mcp", initializeOlder, as("bob")...).is(200).Header.Get("Mcp-Session-Id")
	body, headers := modern("subscriptions/listen", `"notifications":{"toolsListChanged":true}`, as("bob")...)
	events, _ := s.openEvents("bob")
	streams := []io.Reader{events, s.open("POST", "/mcp", body, headers...).Body, s.open("GET", "/mcp", "", as("bob", "Mcp-Session-Id", id)...).Body}
	kept := s.connect("ada", overSSE, nil)

	options.Tokens = options.Tokens[:1]
	if err := s.SetHTTP(options); err != nil {
		t.Fatal(err)
	}
	for _, stream := range streams {
		if _, err := io.ReadAll(stream); err != nil {
			t.Error(err)
		}
	}
	s.post("tools/list", "", as("bob")...).is(401)
	mustHold(t, textOfCall(t, kept, nil), "I am ada")
	if s.SetHTTP(tenon.HTTPOptions{PublicURL: "nonsense"}) == nil {
		t.Error("faulty options were accepted")
	}
	s.post("tools/list", "", as("ada")...).is(200)
}
