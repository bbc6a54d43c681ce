package rest_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest"
	"github.com/tenon/tenon/source/rest/internal/encode"
	"github.com/tenon/tenon/tenontest"
)

const key = "sk-live-4f9a/c+27e1"

var quiet = slog.New(slog.DiscardHandler)

// A recorder is a loopback API that keeps what it receives.
type recorder struct {
	*httptest.Server
	t *testing.T

	mu       sync.Mutex
	received []received
	handler  http.HandlerFunc
}

type received struct {
	line   string // the method and the target, as they were sent
	header http.Header
	body   string
	remote string
}

func newRecorder(t *testing.T) *recorder {
	r := &recorder{t: t}
	r.answer(http.StatusOK, `{"ok":true}`)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		r.mu.Lock()
		r.received = append(r.received, received{req.Method + " " + req.RequestURI, req.Header, string(body), req.RemoteAddr})
		handler := r.handler
		r.mu.Unlock()
		handler(w, req)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *recorder) handle(handler http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handler = handler
}

// answer sets the reply. Headers are names and values in turn.
func (r *recorder) answer(status int, body string, headers ...string) {
	r.handle(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		io.WriteString(w, body)
	})
}

// take returns what has arrived since the last take, which must be n requests.
func (r *recorder) take(n int) []received {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	got := r.received
	if r.received = nil; len(got) != n {
		r.t.Fatalf("the API received %d requests, want %d: %v", len(got), n, got)
	}
	return got
}

// expect takes one request, and checks its first line and its body.
func (r *recorder) expect(line, body string) received {
	r.t.Helper()
	got := r.take(1)[0]
	if got.line != line || got.body != body {
		r.t.Errorf("the API received %s %q\n            want %s %q", got.line, got.body, line, body)
	}
	return got
}

func writeFile(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// document writes an OpenAPI document. Text that begins with a path is its paths.
func document(t testing.TB, text string) string {
	t.Helper()
	if text = strings.TrimSpace(text); text[0] == '/' {
		text = "openapi: 3.0.3\ninfo: {title: Shop}\npaths:\n  " + strings.ReplaceAll(text, "\n", "\n  ")
	}
	return writeFile(t, t.TempDir(), "api.yaml", text)
}

func newServer(t testing.TB, env source.Env, config rest.Config) *tenon.Server {
	t.Helper()
	env.Logger, env.Secrets = quiet, &tenon.Secrets{}
	src, err := rest.New(env, config)
	if err != nil {
		t.Fatal(err)
	}
	srv := tenon.New(tenon.Options{Logger: quiet, Secrets: env.Secrets})
	if err := srv.Add(src); err != nil {
		t.Fatal(err)
	}
	return srv
}

func connect(t testing.TB, env source.Env, config rest.Config) *tenontest.Client {
	t.Helper()
	return tenontest.Connect(t, newServer(t, env, config), nil)
}

// serve offers a document's operations, writing ones included, on a recorder that gets our key.
func serve(t *testing.T, text string) (*tenontest.Client, *recorder) {
	t.Helper()
	api := newRecorder(t)
	config := rest.Config{URL: api.URL, OpenAPI: document(t, text), Headers: map[string]string{"Authorization": "Bearer " + key}}
	return connect(t, source.Env{Write: true}, config), api
}

func toolNames(c *tenontest.Client) string {
	var names []string
	for _, tool := range c.Tools() {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

// listing returns one tool as it is published.
func listing(t *testing.T, c *tenontest.Client, name string) gjson.Result {
	t.Helper()
	tools := c.Tools()
	i := slices.IndexFunc(tools, func(tool *mcp.Tool) bool { return tool.Name == name })
	if i < 0 {
		t.Fatalf("no tool %s among %s", name, toolNames(c))
	}
	return gjson.ParseBytes(encode.Marshal(tools[i]))
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("%q appears in: %.1000s", part, text)
		}
	}
}

func holds(t *testing.T, text any, wanted ...string) {
	t.Helper()
	for _, part := range wanted {
		if !strings.Contains(fmt.Sprint(text), part) {
			t.Errorf("%q is missing from: %.1000v", part, text)
		}
	}
}
