package tenon_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
)

func TestEveryRevisionIsServedOnOneEndpoint(t *testing.T) {
	s := newSite(t, team(), whoami())
	for _, revision := range []string{newest, older, "2025-06-18", "2025-03-26", "2024-11-05", overSSE} {
		session := s.connect("ada", revision, nil)
		mustHold(t, textOfCall(t, session, nil), "I am ada")
		if session.ID() != "" {
			t.Errorf("%s got a session, which no tool needs", revision)
		}
	}
}

func TestHostAndOriginAreAllowLists(t *testing.T) {
	s := newSite(t, tenon.HTTPOptions{NoAuth: true, PublicURL: "https://mcp.acme.example/mcp", Hosts: []string{"tenon.internal:80"}, Origins: []string{"https://App.acme.example:443/"}}, whoami())
	for _, host := range []string{"mcp.acme.example", "MCP.acme.example:443", "tenon.internal:8080", "localhost:1", "[::1]:1"} {
		s.post("tools/list", "", "Host", host).is(200)
	}
	for _, host := range []string{"evil.example", "mcp.acme.example.evil.example", "localhost.evil.example", "127.0.0.1.evil.example"} {
		s.post("tools/list", "", "Host", host).is(403, "http.public_url", "http.hosts")
	}
	for _, origin := range []string{"https://app.acme.example", "https://mcp.acme.example"} {
		s.post("tools/list", "", "Origin", origin).is(200).header("Access-Control-Allow-Origin", origin)
	}
	for _, origin := range []string{"https://evil.example", "null", "http://app.acme.example", "https://app.acme.example:444", "http://localhost:1"} {
		s.post("tools/list", "", "Origin", origin).is(403, "http.origins").header("Access-Control-Allow-Origin", "!"+origin)
	}
}

func TestAnyReplicaServesTheNextRequest(t *testing.T) {
	first, second := newSite(t, team(), whoami()), newSite(t, team(), whoami())
	first.send("POST", "/mcp", initializeOlder, as("ada")...).is(200, older)
	second.send("POST", "/mcp", callOlder, as("ada", "Mcp-Protocol-Version", older)...).is(200, "I am ada")
	second.send("POST", "/mcp", callOlder, as("ada", "Mcp-Session-Id", "from-before-a-restart")...).is(404, "Initialize again")
}

func TestEndpointQuirks(t *testing.T) {
	s := newSite(t, tenon.HTTPOptions{NoAuth: true, PublicURL: "https://acme.example/team/mcp/"}, whoami())
	for _, method := range []string{"GET", "DELETE", "PUT"} {
		s.send(method, "/mcp", "").is(405).header("Allow", "POST")
	}
	for _, path := range []string{"/mcp/", "/team/mcp"} {
		s.send("POST", path, callOlder).is(200, "I am nobody")
	}
	s.send("POST", "/mcp", "\uFEFF"+callOlder+"\r\n", "Accept", "application/json").is(200, "I am nobody").header("Content-Type", "application/json")
	s.send("GET", "/sse", "").is(404, "https://acme.example/team/mcp")
	s.send("GET", "/.well-known/oauth-protected-resource", "").is(404)
}

func TestBrowserClients(t *testing.T) {
	options := team()
	options.Origins = []string{"https://app.example"}
	s := newSite(t, options, whoami())
	s.send("OPTIONS", "/mcp", "", "Origin", "https://app.example", "Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,mcp-param-region").is(204).
		header("Access-Control-Allow-Origin", "https://app.example").
		header("Access-Control-Allow-Headers", "Authorization", "Content-Type", "Mcp-Protocol-Version", "Mcp-Session-Id", "Mcp-Method", "Mcp-Name", "mcp-param-region")
	s.post("tools/list", "", "Origin", "https://app.example").is(401).
		header("Access-Control-Allow-Origin", "https://app.example").
		header("Access-Control-Expose-Headers", "WWW-Authenticate", "Mcp-Session-Id", "Mcp-Protocol-Version")
	s.send("OPTIONS", "/mcp", "", "Origin", "https://evil.example").is(403)
}

func TestBadBodiesAreRefusedAndTheServerLivesOn(t *testing.T) {
	s := newSite(t, tenon.HTTPOptions{NoAuth: true}, whoami())
	for body, wanted := range map[string]string{
		"":                    "-32700",
		"{not json":           "-32700",
		"{}":                  "-32600",
		"42":                  "-32600",
		"[" + callOlder + "]": "batches",
		`{"jsonrpc":"2.0","id":true,"method":"ping"}`:                      "the id",
		`{"jsonrpc":"2.0","id":1,"method":"ping","method":"tools/call"}`:   "-32600",
		`{"jsonrpc":"2.0","id":1,"params":` + strings.Repeat("[", 100_000): "200 levels",
	} {
		s.send("POST", "/mcp", body).is(400, wanted)
	}
	s.send("POST", "/mcp", `{"jsonrpc":"2.0","id":1,"method":"no/such"}`).is(200, "-32601", `"id":1`)
	s.post("no/such", "").is(404, "-32601")
	s.send("POST", "/mcp", `{"jsonrpc":"2.0","id":1,"method":"ping"}`, "Mcp-Protocol-Version", "2020-01-01").is(400, "Unsupported protocol version")
	s.send("POST", "/mcp", callOlder, "Content-Type", "text/plain").is(415)
	s.send("POST", "/mcp", strings.Repeat(" ", 5<<20)+callOlder).is(200, "I am")

	handler, _ := s.Handler()
	for _, length := range []int64{16<<20 + 1, -1} {
		req, reply := httptest.NewRequest("POST", "http://localhost/mcp", strings.NewReader(strings.Repeat(" ", 16<<20+1))), httptest.NewRecorder()
		req.RemoteAddr, req.ContentLength = "127.0.0.1:1", length
		if handler.ServeHTTP(reply, req); reply.Code != 413 || !strings.Contains(reply.Body.String(), "16 MiB") {
			t.Errorf("length %d: %d %s", length, reply.Code, reply.Body)
		}
	}
}

func TestProgressIsStreamed(t *testing.T) {
	s := newSite(t, team(), reader(func(ctx context.Context, _ struct{}) (string, error) {
		tenon.Progress(ctx, 1, 2, "halfway")
		return "done", nil
	}))
	for _, revision := range []string{newest, older, overSSE} {
		heard := make(chan string, 1)
		session := s.connect("ada", revision, &mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) { heard <- req.Params.Message },
		})
		if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "t", Meta: mcp.Meta{"progressToken": "p"}}); err != nil {
			t.Fatal(err)
		}
		mustHold(t, receive(t, heard, "progress"), "halfway")
	}
}

func TestAClientThatLeavesCancelsItsCall(t *testing.T) {
	for _, sessions := range []string{"never", "always"} {
		for _, revision := range []string{newest, older, overSSE} {
			t.Run(sessions+" "+revision, func(t *testing.T) {
				tool, started, _, cancelled := blocking()
				options := team()
				options.Sessions = sessions
				session := newSite(t, options, tool).connect("ada", revision, nil)
				ctx, leave := context.WithCancel(t.Context())
				defer leave()
				go session.CallTool(ctx, &mcp.CallToolParams{Name: "t"})
				receive(t, started, "the call")
				leave()
				if err := receive(t, cancelled, "cancellation"); !errors.Is(err, context.Canceled) {
					t.Error(err)
				}
			})
		}
	}
}

func TestClientsHearOfAChange(t *testing.T) {
	for _, revision := range []string{newest, older, overSSE} {
		options := team()
		options.Sessions = "always"
		s := newSite(t, options)
		heard := make(chan bool, 1000)
		s.connect("ada", revision, &mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { heard <- true }})
		changes := 0
		waitUntil(t, "list_changed on "+revision, func() bool { // the stream may open after the first change
			if changes++; changes%20 == 1 {
				s.Set("k", whoami())
			}
			return len(heard) > 0
		})
	}
}

func TestRateLimitIsForEachCallerAndSaysWhenToRetry(t *testing.T) {
	options := team()
	options.RateLimit = 0.001
	s := newSite(t, options, whoami())
	s.post("tools/call", `"name":"t"`, as("ada")...).is(200)
	refused := s.post("tools/call", `"name":"t"`, as("ada")...).is(429, "did not run", `"id":7`)
	mustHold(t, refused.body, "Retry in "+refused.Header.Get("Retry-After")+" s")
	s.send("POST", "/mcp", callOlder, as("ada")...).is(429)
	s.send("POST", "/messages", callOlder, as("ada")...).is(429)
	s.post("tools/list", "", as("ada")...).is(200)
	s.post("tools/call", `"name":"t"`, as("bob")...).is(200)
}

func TestCallsInFlightAreBoundedForEachCaller(t *testing.T) {
	for _, revision := range []string{newest, overSSE} {
		tool, started, release, _ := blocking()
		options := team()
		options.MaxInFlight = 1
		s := newSite(t, options, tool)
		session := s.connect("ada", revision, nil)
		go session.CallTool(t.Context(), &mcp.CallToolParams{Name: "t"})
		receive(t, started, "the call")
		s.post("tools/call", `"name":"t"`, as("ada")...).is(429, "in flight").header("Retry-After", "1")
		s.post("tools/call", `"name":"other"`, as("bob")...).is(400, "Unknown tool")
		close(release)
		waitUntil(t, "room", func() bool { return s.post("tools/call", `"name":"t"`, as("ada")...).StatusCode == 200 })
	}
}

func TestHealthMetricsAndAudit(t *testing.T) {
	secret := giving("ok")
	secret.Name, secret.Scopes = "salaries", []string{"hr"}
	options := team()
	options.Tokens = append(options.Tokens, tenon.Token{Name: "prometheus", Secret: "prometheus-token", Scopes: []string{"metrics"}})
	s := newSite(t, options, echoing(t, `{"properties":{"q":{"type":"string"}}}`), secret)
	for _, path := range []string{"/healthz", "/readyz"} {
		if reply := s.send("GET", path, "", "Host", "10.1.2.3").is(200); reply.body != "ok\n" {
			t.Errorf("%s says %q", path, reply.body)
		}
	}
	s.post("tools/call", `"name":"t","arguments":{"q":"private words"}`, as("ada")...).is(200)
	s.post("tools/call", `"name":"salaries"`, as("bob")...).is(403)
	mustHold(t, s.log.String(), "msg=call caller=ada tool=t outcome=ok ms=", "bytes=21", "caller=bob tool=salaries outcome=refused", "!private words")

	s.send("GET", "/metrics", "").is(401)
	s.send("GET", "/metrics", "", as("bob")...).is(200, "go_goroutines", `tenon_calls_total{tool="t",outcome="ok"} 1`,
		`tenon_call_duration_seconds_count{tool="t"} 1`, `tenon_http_refusals_total{status="403"} 1`, "!salaries")
	s.send("GET", "/metrics", "", as("prometheus")...).is(200, `tenon_calls_total{tool="salaries",outcome="refused"} 1`)

	options.Audit = "arguments"
	if err := s.SetHTTP(options); err != nil {
		t.Fatal(err)
	}
	s.post("tools/call", `"name":"t","arguments":{"q":"shown\nbob-token"}`, as("ada")...).is(200)
	mustHold(t, s.log.String(), `shown\\n[redacted]`, "!bob-token")

	s.Drain()
	s.send("GET", "/readyz", "").is(503)
	s.send("GET", "/healthz", "").is(200)
}

func TestTraceParentReachesAHandlerButTheTokenDoesNot(t *testing.T) {
	const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	s := newSite(t, team(), reader(func(ctx context.Context, _ struct{}) (string, error) {
		return "<" + tenon.TraceParent(ctx) + ">" + tenon.RequestFrom(ctx).GetExtra().Header.Get("Authorization"), nil
	}))
	s.post("tools/call", `"name":"t"`, as("ada", "Traceparent", parent)...).is(200, parent, "!ada-token")
	s.send("POST", "/mcp", `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"t","_meta":{"traceparent":"`+parent+`"}}}`, as("ada")...).is(200, parent)
	s.post("tools/call", `"name":"t"`, as("ada", "Traceparent", parent+" evil")...).is(200, "!"+parent)
}

func TestDrainEndsStreamsButAnswersCalls(t *testing.T) {
	tool, started, release, _ := blocking()
	s := newSite(t, team(), tool)
	body, headers := modern("subscriptions/listen", `"notifications":{"toolsListChanged":true}`, as("ada")...)
	listening := s.open(http.MethodPost, "/mcp", body, headers...)
	session, answered := s.connect("ada", overSSE, nil), make(chan error, 1)
	go func() {
		_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "t"})
		answered <- err
	}()
	receive(t, started, "the call")
	s.Drain()
	events, _ := io.ReadAll(listening.Body)
	mustHold(t, string(events), "acknowledged", `"result"`)
	close(release)
	if err := receive(t, answered, "the reply"); err != nil {
		t.Error(err)
	}
	session.Wait()
}

func TestFaultyHTTPOptionsAreAllReported(t *testing.T) {
	_, err := tenon.New(tenon.Options{HTTP: tenon.HTTPOptions{
		PublicURL: "mcp.example", Origins: []string{"*", "https://a.example/app"}, Hosts: []string{"https://a.example"}, CertFile: "cert.pem", RateLimit: -1,
		Tokens: []tenon.Token{{Name: "a", Secret: "same"}, {Name: "b", Secret: "same\n"}, {Name: "c"}, {Name: "d", Secret: "Bearer x"}},
	}}).Handler()
	if err == nil {
		t.Fatal("no error")
	}
	mustHold(t, err.Error(), "http.public_url", "http.origins.0", "http.origins.1", "http.hosts.0", "http.tls", "http.rate_limit", "!tokens.0", "tokens.1", "tokens.2", "tokens.3")
}
