//go:build linux

package team

import (
	"context"
	"flag"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var soak = flag.Duration("soak", 0, "how long TestSoak keeps its clients calling")

// usage is a server's own account of what it holds.
type usage struct{ residentMB, goroutines, files float64 }

func usageOf(t *testing.T, client *http.Client, url string) usage {
	text := get(client, url+"/metrics")
	metric := func(name string) float64 {
		found := regexp.MustCompile(`(?m)^` + name + ` (\S+)`).FindStringSubmatch(text)
		if found == nil {
			t.Fatalf("no %s in: %s", name, text)
		}
		value, _ := strconv.ParseFloat(found[1], 64)
		return value
	}
	return usage{metric("process_resident_memory_bytes") / 1e6, metric("go_goroutines"), metric("process_open_fds")}
}

// Each client has connections of its own. A tenth listen for changes, a tenth
// hold an older session, and a tenth use the deprecated transport.
func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("run it with: go test ./test/team -v -run Soak -soak 5m")
	}
	const clients, pause = 1000, 5 * time.Second
	server, url := serveHTTP(t, save(t, t.TempDir(), "tenon.yaml", newAPI(t).config()+"http: {sse: true, rate_limit: 10000}"), "0")
	monitor := clientWith("team-token")
	idle := usageOf(t, monitor, url)
	busy, stop := context.WithCancel(t.Context())
	var all sync.WaitGroup
	defer all.Wait()
	defer stop()
	var calls, failures atomic.Int64
	for n := range clients {
		connections := &http.Transport{}
		client := &http.Client{Transport: bearer{"team-token", connections}}
		transport, revision, options := overHTTP(url, client), newest, &mcp.ClientOptions{}
		switch n % 10 {
		case 0:
			options.ToolListChangedHandler = func(context.Context, *mcp.ToolListChangedRequest) {}
		case 1:
			revision = older
		case 2:
			transport, revision = &mcp.SSEClientTransport{Endpoint: url + "/sse", HTTPClient: client}, older
		}
		session := connect(t, transport, revision, options)
		all.Go(func() {
			defer connections.CloseIdleConnections()
			defer session.Close()
			for time.Sleep(pause * time.Duration(n) / clients); busy.Err() == nil; time.Sleep(pause) {
				calls.Add(1)
				if text := call(t, session, "work", nil); !strings.Contains(text, "/work") && failures.Add(1) <= 10 {
					t.Error(text)
				}
			}
		})
	}
	t.Logf("idle: %+.0f", idle)
	var samples [10]usage
	for i := range samples {
		time.Sleep(*soak / 10)
		samples[i] = usageOf(t, monitor, url)
		t.Logf("%s: %+.0f, %d calls, %d failed", *soak/10*time.Duration(i+1), samples[i], calls.Load(), failures.Load())
	}
	if warm, last := samples[2], samples[9]; last.files < clients || last.residentMB > 1.25*warm.residentMB || last.goroutines > 1.25*warm.goroutines {
		t.Errorf("from %+.0f to %+.0f", warm, last)
	}
	stop()
	all.Wait()
	waitUntil(t, "the goroutines to end", func() bool { return usageOf(t, monitor, url).goroutines < idle.goroutines+200 })
	t.Logf("after: %+.0f", usageOf(t, monitor, url))
	server.terminate()
	must(t, server.Wait())
}
