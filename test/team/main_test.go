//go:build unix

// Package team tests the real binary as a team runs it: with TLS, signals,
// saved files, and replicas behind nginx.
package team

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	_ "github.com/tenon/tenon/internal/cli" // so that a change to the binary voids cached results
)

const (
	newest = "2026-07-28"
	older  = "2025-11-25"
)

var binary string

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() {
		fmt.Println("skipped under -short: these tests build and run the binary")
		return
	}
	dir, err := os.MkdirTemp("", "tenon-team")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "tenon")
	if out, err := exec.Command("go", "build", "-o", binary, "../../cmd/tenon").CombinedOutput(); err != nil {
		panic(string(out))
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in: %.2000s", want, text)
		}
	}
}

func waitUntil(t *testing.T, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("waited in vain for " + what)
		}
	}
}

// save writes a file in one step, and returns its path.
func save(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path+"~", []byte(text), 0o600))
	must(t, os.Rename(path+"~", path))
	return path
}

// freeAddress is below the range of outgoing ports, so that none takes it during a restart.
func freeAddress() string {
	for {
		address := fmt.Sprint("127.0.0.1:", 20000+rand.IntN(12000))
		if listener, err := net.Listen("tcp", address); err == nil {
			listener.Close()
			return address
		}
	}
}

// A process is a child, with its standard error.
type process struct {
	*exec.Cmd
	t *testing.T

	mu     sync.Mutex
	stderr bytes.Buffer
}

func newProcess(t *testing.T, program string, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(t.Context(), program, args...), t: t}
	p.Stderr, p.Env = p, []string{"TENON_TOKEN=team-token", "TENON_SIGNING_KEY=shared by the replicas"}
	t.Cleanup(func() {
		if t.Failed() {
			log := p.log()
			t.Logf("%s:\n%s", p, log[max(0, len(log)-1500):])
		}
	})
	return p
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stderr.Write(data)
}

func (p *process) log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stderr.String()
}

func (p *process) awaitLog(text string) {
	p.t.Helper()
	waitUntil(p.t, text, func() bool { return strings.Contains(p.log(), text) })
}

func (p *process) start() {
	p.t.Helper()
	must(p.t, p.Start())
	p.t.Cleanup(func() { p.Wait() })
}

func (p *process) terminate() {
	p.t.Helper()
	must(p.t, p.Process.Signal(syscall.SIGTERM))
}

// serveHTTP starts the binary, and returns once it has said where it serves.
func serveHTTP(t *testing.T, file, address string, env ...string) (p *process, url string) {
	t.Helper()
	p = newProcess(t, binary, "serve", "-f", file, "--http", address)
	p.Env = append(p.Env, env...)
	p.start()
	p.awaitLog("msg=serving")
	return p, regexp.MustCompile(`url=(\S+)/mcp`).FindStringSubmatch(p.log())[1]
}

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(req)
}

func clientWith(token string) *http.Client {
	return &http.Client{Transport: bearer{token, &http.Transport{MaxIdleConnsPerHost: 1000}}, Timeout: time.Minute}
}

func overHTTP(url string, client *http.Client) mcp.Transport {
	return &mcp.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: client, MaxRetries: -1}
}

func connect(t *testing.T, transport mcp.Transport, revision string, options *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "0"}, options).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	must(t, err)
	t.Cleanup(func() { session.Close() })
	return session
}

// answering is a user who gives one answer to every question, after a look at it.
func answering(action string, look func(message string)) *mcp.ClientOptions {
	return &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		look(req.Params.Message)
		return &mcp.ElicitResult{Action: action}, nil
	}}
}

// call returns a result's text. That of any failure starts with "failed: ".
func call(t *testing.T, session *mcp.ClientSession, tool string, arguments map[string]any) string {
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return "failed: " + err.Error()
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return "failed: " + text
	}
	return text
}

// get returns a reply's status and body, or the error.
func get(client *http.Client, url string) string {
	reply, err := client.Get(url)
	if err != nil {
		return err.Error()
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(reply.Body)
	return reply.Status + " " + string(body)
}

func awaitClosed(t *testing.T, url string) {
	t.Helper()
	probe := &http.Client{Timeout: 100 * time.Millisecond}
	waitUntil(t, "the port to close", func() bool { return strings.Contains(get(probe, url+"/healthz"), "refused") })
}
