//go:build unix

package team

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An api is the system behind the servers under test.
type api struct {
	url     string
	writes  atomic.Int64
	held    chan struct{} // gets a value for each request to /slow
	release chan struct{} // lets one go
}

func newAPI(t *testing.T) *api {
	a := &api{held: make(chan struct{}, 16), release: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			a.writes.Add(1)
		} else if r.URL.Path == "/slow" {
			a.held <- struct{}{}
			select {
			case <-a.release:
			case <-r.Context().Done():
			}
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"done":%q}`, r.URL.Path)
	}))
	t.Cleanup(server.Close)
	a.url = server.URL
	return a
}

// config returns a tenon.yaml that ends among its tools.
func (a *api) config() string {
	return `sources:
  api: {type: rest, url: "` + a.url + `"}
tools:
  slow: {description: Waits., request: {path: /slow}}
  work: {description: Writes., write: true, request: {method: POST, path: /work}}
  refund: {description: Writes., write: true, confirm: "Refund?", request: {method: POST, path: /refund}}
`
}

// begin returns once a call to slow has reached the API. finish lets it end, and checks its result.
func (a *api) begin(t *testing.T, session *mcp.ClientSession) (finish func()) {
	t.Helper()
	result := make(chan string, 1)
	go func() { result <- call(t, session, "slow", nil) }()
	select {
	case <-a.held:
	case text := <-result:
		t.Fatal(text)
	}
	return func() {
		t.Helper()
		select {
		case a.release <- struct{}{}:
			holds(t, <-result, "/slow")
		case text := <-result:
			t.Errorf("the call in flight ended early: %s", text)
		}
	}
}

// keepBusy has callers write, each about 50 times a second. stop checks that
// every call succeeded, and that the API saw each exactly once.
func (a *api) keepBusy(t *testing.T, session *mcp.ClientSession, callers int) (stop func()) {
	before := a.writes.Load()
	var calls atomic.Int64
	var all sync.WaitGroup
	busy, end := context.WithCancel(t.Context())
	for range callers {
		all.Go(func() {
			for ; busy.Err() == nil; time.Sleep(20 * time.Millisecond) {
				calls.Add(1)
				holds(t, call(t, session, "work", nil), "/work")
			}
		})
	}
	t.Cleanup(all.Wait)
	return func() {
		t.Helper()
		end()
		all.Wait()
		if writes := a.writes.Load() - before; writes != calls.Load() || writes == 0 {
			t.Errorf("%d calls made %d writes", calls.Load(), writes)
		}
		t.Logf("%d calls", calls.Load())
	}
}
