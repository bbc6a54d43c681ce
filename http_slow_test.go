package tenon_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/web"
)

// pipes is a listener without a network, so that synctest's clock can run its deadlines.
type pipes struct {
	net.Listener
	accepted chan net.Conn
	life     context.Context
}

func (p pipes) Close() error { return nil }

func (p pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.accepted:
		return conn, nil
	case <-p.life.Done():
		return nil, net.ErrClosed
	}
}

// A wire is one connection, with no buffer in between.
type wire struct {
	net.Conn
	t       *testing.T
	replies *bufio.Reader
}

// overPipes runs a test on a fake clock, against the HTTP server that Run uses.
func overPipes(t *testing.T, options tenon.HTTPOptions, tool tenon.Tool, test func(t *testing.T, dial func() wire)) {
	synctest.Test(t, func(t *testing.T) {
		log := slog.New(slog.DiscardHandler)
		srv := tenon.New(tenon.Options{HTTP: options, Logger: log})
		defer srv.Close()
		srv.Add(tool)
		handler, err := srv.Handler()
		if err != nil {
			t.Fatal(err)
		}
		listener := pipes{accepted: make(chan net.Conn), life: t.Context()}
		go web.NewServer(listener, handler, log).Serve()
		t.Cleanup(func() { time.Sleep(time.Hour) }) // for whatever lingers
		test(t, func() wire {
			near, far := net.Pipe()
			t.Cleanup(func() { near.Close() })
			listener.accepted <- far
			return wire{near, t, bufio.NewReader(near)}
		})
	})
}

func rawRequest(method, path, body string, headers ...string) string {
	return fmt.Sprintf("%s %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ada-token\r\nContent-Type: application/json\r\n"+
		"Accept: application/json, text/event-stream\r\nContent-Length: %d\r\n%s\r\n%s", method, path, len(body), strings.Join(append(headers, ""), "\r\n"), body)
}

func (w wire) put(text string) wire {
	w.t.Helper()
	if _, err := io.WriteString(w, text); err != nil {
		w.t.Fatal(err)
	}
	return w
}

func (w wire) begin() *http.Response {
	w.t.Helper()
	reply, err := http.ReadResponse(w.replies, nil)
	if err != nil {
		w.t.Fatal(err)
	}
	return reply
}

func (w wire) reply() httpReply {
	w.t.Helper()
	reply := w.begin()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		w.t.Fatal(err)
	}
	return httpReply{reply, w.t, string(body)}
}

func (w wire) mustBeClosed(what string) {
	w.t.Helper()
	w.SetReadDeadline(time.Now().Add(time.Second))
	if _, err := io.Copy(io.Discard, w.replies); err != nil {
		w.t.Errorf("%s: the connection is still open (%v)", what, err)
	}
}

func TestSlowWritersAreCutOff(t *testing.T) {
	overPipes(t, team(), whoami(), func(t *testing.T, dial func() wire) {
		call := rawRequest("POST", "/mcp", callOlder)
		silent, head, body := dial(), dial().put("POST /mcp HTTP/1.1\r\n"), dial().put(call[:len(call)-10])
		time.Sleep(20 * time.Second)
		silent.mustBeClosed("no request")
		head.mustBeClosed("half a head")
		body.put(" ").reply().is(408, "30s")
		body.mustBeClosed("half a body")
	})
}

func TestSlowReadersAreCutOffAndFreeTheirPlace(t *testing.T) {
	options := team()
	options.MaxInFlight = 1
	overPipes(t, options, giving(strings.Repeat("long ", 3000)), func(t *testing.T, dial func() wire) {
		call := rawRequest("POST", "/mcp", callOlder)
		deaf := map[string]wire{
			"a result":   dial().put(call),
			"a stream":   dial().put(rawRequest("GET", "/sse", "")),
			"only heads": dial().put(rawRequest("OPTIONS", "/mcp", "")),
		}
		deaf["a stream"].begin()
		synctest.Wait()
		dial().put(call).reply().is(429)
		time.Sleep(2 * time.Minute)
		for what, w := range deaf {
			w.mustBeClosed(what)
		}
		dial().put(call).reply().is(200, "long")
	})
}

func TestDeadlinesSpareLongCallsQuietStreamsAndIdleConnections(t *testing.T) {
	tool := reader(func(ctx context.Context, _ struct{}) (string, error) {
		time.Sleep(5 * time.Minute)
		return "worth the wait", ctx.Err()
	})
	tool.Timeout = time.Hour
	overPipes(t, team(), tool, func(t *testing.T, dial func() wire) {
		w := dial()
		w.put(rawRequest("POST", "/mcp", callOlder)).reply().is(200, "worth the wait")
		time.Sleep(5 * time.Minute)
		events := bufio.NewScanner(w.put(rawRequest("GET", "/sse", "")).begin().Body)
		for start := time.Now(); time.Since(start) < time.Hour; {
			if before := time.Now(); !events.Scan() || time.Since(before) > 30*time.Second {
				t.Fatalf("the stream ended or fell silent after %s: %v", time.Since(start), events.Err())
			}
		}
	})
}

func TestIdleSessionsEnd(t *testing.T) {
	options := team()
	options.Sessions = "always"
	overPipes(t, options, whoami(), func(t *testing.T, dial func() wire) {
		begin := func() string {
			return "Mcp-Session-Id: " + dial().put(rawRequest("POST", "/mcp", initializeOlder)).reply().is(200).Header.Get("Mcp-Session-Id")
		}
		call := func(session string) httpReply {
			return dial().put(rawRequest("POST", "/mcp", callOlder, session)).reply()
		}
		idle, busy, listening := begin(), begin(), begin()
		go io.Copy(io.Discard, dial().put(rawRequest("GET", "/mcp", "", listening)))
		for range 3 {
			time.Sleep(20 * time.Minute)
			call(busy).is(200, "I am ada")
		}
		call(idle).is(404, "Initialize again")
		call(listening).is(200, "I am ada")
		dial().put(rawRequest("GET", "/metrics", "")).reply().is(200, "tenon_sessions 2\n")
	})
}

func TestADeprecatedSessionQueuesOnlySoManyRequests(t *testing.T) {
	s := newSite(t, team(), whoami())
	s.SDK().AddReceivingMiddleware(neverAnswer)
	_, messages := s.openEvents("ada")
	for id := range 2048 {
		s.send("POST", messages, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"ping"}`, id), as("ada")...).is(202)
	}
	s.send("POST", messages, `{"jsonrpc":"2.0","id":"more","method":"ping"}`, as("ada")...).is(429, "unanswered")
}

func neverAnswer(mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, _ string, _ mcp.Request) (mcp.Result, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
}
