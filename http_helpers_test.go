package tenon_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
)

const (
	newest  = "2026-07-28"
	older   = "2025-11-25"
	overSSE = "sse" // stands for the deprecated transport, among revisions
)

// team has two callers. Each token is its holder's name and "-token".
func team() tenon.HTTPOptions {
	return tenon.HTTPOptions{SSE: true, Tokens: []tenon.Token{
		{Name: "ada", Secret: "ada-token", Scopes: []string{"write", "hr"}, Claims: map[string]any{"email": "ada@example.com"}},
		{Name: "bob", Secret: "bob-token"},
	}}
}

// A site is a server on HTTP.
type site struct {
	*tenon.Server
	t   *testing.T
	url string
	log *logBuffer
}

func newSite(t *testing.T, options tenon.HTTPOptions, parts ...tenon.Part) *site {
	t.Helper()
	return newSiteWith(t, tenon.Options{HTTP: options}, parts...)
}

func newSiteWith(t *testing.T, options tenon.Options, parts ...tenon.Part) *site {
	t.Helper()
	s := &site{t: t, log: &logBuffer{}}
	options.Logger = slog.New(slog.NewTextHandler(s.log, nil))
	s.Server = tenon.New(options)
	s.Add(parts...)
	handler, err := s.Handler()
	if err != nil {
		t.Fatal(err)
	}
	listening := httptest.NewServer(handler)
	t.Cleanup(func() {
		s.Drain()
		listening.Close()
		s.Close()
	})
	s.url = listening.URL
	return s
}

type httpReply struct {
	*http.Response
	t    *testing.T
	body string
}

// open sends a request, with headers given as names and values, and leaves the reply unread.
func (s *site) open(method, path, body string, headers ...string) *http.Response {
	s.t.Helper()
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	reply, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { reply.Body.Close() })
	return reply
}

func (s *site) send(method, path, body string, headers ...string) httpReply {
	s.t.Helper()
	reply := s.open(method, path, body, headers...)
	text, err := io.ReadAll(reply.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return httpReply{reply, s.t, string(text)}
}

// modern returns the body and headers of a request of the newest revision.
func modern(method, params string, headers ...string) (string, []string) {
	if params != "" {
		params += ","
	}
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":%q,"params":{%s"_meta":{"io.modelcontextprotocol/protocolVersion":%q,"io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}}}`, method, params, newest)
	name := gjson.Get(body, "params.name").Str + gjson.Get(body, "params.uri").Str
	return body, append([]string{"Mcp-Protocol-Version", newest, "Mcp-Method", method, "Mcp-Name", name}, headers...)
}

func (s *site) post(method, params string, headers ...string) httpReply {
	s.t.Helper()
	body, headers := modern(method, params, headers...)
	return s.send("POST", "/mcp", body, headers...)
}

func as(name string, headers ...string) []string {
	return append([]string{"Authorization", "Bearer " + name + "-token"}, headers...)
}

func (r httpReply) is(status int, wanted ...string) httpReply {
	r.t.Helper()
	if r.StatusCode != status {
		r.t.Fatalf("status %d, want %d: %.500s", r.StatusCode, status, r.body)
	}
	mustHold(r.t, r.body, wanted...)
	return r
}

func (r httpReply) header(name string, wanted ...string) httpReply {
	r.t.Helper()
	mustHold(r.t, r.Header.Get(name), wanted...)
	return r
}

func mustHold(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if unwanted, negated := strings.CutPrefix(want, "!"); strings.Contains(text, unwanted) == negated {
			t.Errorf("want %q in: %.3000s", want, text)
		}
	}
}

type bearer string

func (b bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(req)
}

// connect connects the SDK's client.
func (s *site) connect(name, revision string, options *mcp.ClientOptions) *mcp.ClientSession {
	s.t.Helper()
	client := &http.Client{Transport: bearer(name + "-token")}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: s.url + "/mcp", HTTPClient: client}
	if revision == overSSE {
		transport, revision = &mcp.SSEClientTransport{Endpoint: s.url + "/sse", HTTPClient: client}, older
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "0"}, options).Connect(s.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { session.Close() })
	return session
}

// textOfCall calls the tool "t".
func textOfCall(t *testing.T, session *mcp.ClientSession, arguments any) string {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "t", Arguments: arguments})
	if err != nil {
		t.Fatal(err)
	}
	return result.Content[0].(*mcp.TextContent).Text
}

const initializeOlder = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"0"}}}`
const callOlder = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"t"}}`

// whoami returns a tool named "t" that gives its caller's name and scopes.
func whoami() tenon.Tool {
	return reader(func(ctx context.Context, _ struct{}) (string, error) {
		c := cmp.Or(tenon.CallerFrom(ctx), &tenon.Caller{Name: "nobody"})
		return fmt.Sprint("I am ", c.Name, c.Scopes), nil
	})
}

// blocking returns a tool named "t" that reports its start, and then waits for release or cancellation.
func blocking() (tool tenon.Tool, started, release chan struct{}, cancelled chan error) {
	started, release, cancelled = make(chan struct{}, 10), make(chan struct{}), make(chan error, 10)
	return reader(func(ctx context.Context, _ struct{}) (string, error) {
		started <- struct{}{}
		select {
		case <-release:
		case <-ctx.Done():
			cancelled <- ctx.Err()
		}
		return "released", ctx.Err()
	}), started, release, cancelled
}

func receive[T any](t *testing.T, from <-chan T, what string) (v T) {
	t.Helper()
	select {
	case v = <-from:
	case <-time.After(20 * time.Second):
		t.Fatal("waited in vain for " + what)
	}
	return v
}

func waitUntil(t *testing.T, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(20 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("waited in vain for " + what)
		}
	}
}
