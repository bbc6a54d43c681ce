package client

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func webServer(started, cancelled chan<- struct{}) func(*http.Request) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "web"}, nil)
	schema := json.RawMessage(`{"type":"object"}`)
	server.AddTool(&mcp.Tool{Name: "echo", InputSchema: schema}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{}, StructuredContent: req.Params.Arguments}, nil
	})
	server.AddTool(&mcp.Tool{Name: "wait", InputSchema: schema}, func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		close(started)
		<-ctx.Done()
		close(cancelled)
		return nil, ctx.Err()
	})
	return func(*http.Request) *mcp.Server { return server }
}

func TestEveryHTTPTransportIsExact(t *testing.T) {
	get := webServer(nil, nil)
	mux := http.NewServeMux()
	mux.Handle("/stateless", mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
	mux.Handle("/stateful", mcp.NewStreamableHTTPHandler(get, nil))
	mux.Handle("/sse", mcp.NewSSEHandler(get, nil))
	web := httptest.NewServer(mux)
	defer web.Close()
	const args = `{"id":7312045598123456789}`
	for _, path := range []string{"/stateless", "/stateful", "/sse"} {
		c, err := Connect(t.Context(), Target{URL: web.URL + path}, Options{})
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if result, err := c.Call(t.Context(), "echo", []byte(args), nil); err != nil || string(result.Structured) != args {
			t.Errorf("%s: got %+v, %v", path, result, err)
		}
		c.Close()
	}
}

func TestCancellingReachesTheServer(t *testing.T) {
	started, cancelled := make(chan struct{}), make(chan struct{})
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(webServer(started, cancelled), nil))
	defer web.Close()
	c, err := Connect(t.Context(), Target{URL: web.URL}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() { <-started; cancel() }()
	if _, err := c.Call(ctx, "wait", nil, nil); err != context.Canceled {
		t.Errorf("got %v", err)
	}
	<-cancelled
	c.Close()
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	web := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer web.Close()
	_, err := Connect(t.Context(), Target{URL: web.URL + "?key=hunter2", Header: http.Header{"X-Key": {"hunter2"}}}, Options{})
	if _, ok := errors.AsType[*Failure](err); !ok || !strings.Contains(err.Error(), "redirect") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func FuzzSplitLine(f *testing.F) {
	f.Add(`ready{"jsonrpc":"2.0","id":1,"result":{}}`)
	f.Add(`{"level":"info"}`)
	f.Fuzz(func(t *testing.T, line string) {
		stray, frame := splitLine(line)
		if stray+frame != strings.TrimSpace(line) || frame != "" && !json.Valid([]byte(frame)) {
			t.Errorf("%q became %q and %q", line, stray, frame)
		}
	})
}
