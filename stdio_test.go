package tenon_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
)

// The test binary doubles as a server, so that these tests have a real process and real pipes.
func TestMain(m *testing.M) {
	if os.Getenv("TENON_TEST_AS_SERVER") == "" {
		os.Exit(m.Run())
	}
	type nap struct {
		Milliseconds int `json:"ms"`
	}
	srv := tenon.New(tenon.Options{})
	srv.Add(tenon.Func(tenon.Tool{Name: "nap", Description: "Sleeps, noisily.", ReadOnly: true}, func(ctx context.Context, in nap) (string, error) {
		fmt.Print("stray output")
		select {
		case <-time.After(time.Duration(in.Milliseconds) * time.Millisecond):
		case <-ctx.Done():
		}
		return "awake", nil
	}), &tenon.Source{Close: func() error {
		fmt.Fprintln(os.Stderr, "source closed")
		return nil
	}})
	srv.Main()
}

type process struct {
	*exec.Cmd
	t      *testing.T
	in     io.WriteCloser
	out    io.ReadCloser
	lines  *bufio.Reader
	stderr logBuffer
}

func startProcess(t *testing.T) *process {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	p := &process{Cmd: exec.CommandContext(ctx, os.Args[0]), t: t}
	p.Env, p.Stderr = append(os.Environ(), "TENON_TEST_AS_SERVER=1", "GORACE=atexit_sleep_ms=0"), &p.stderr
	p.in, _ = p.StdinPipe()
	p.out, _ = p.StdoutPipe()
	p.lines = bufio.NewReader(p.out)
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cancel()
		p.Wait()
	})
	return p
}

func (p *process) send(lines ...string) { io.WriteString(p.in, strings.Join(lines, "\n")+"\n") }

func (p *process) next() gjson.Result {
	p.t.Helper()
	line, err := p.lines.ReadString('\n')
	if err != nil || !gjson.Valid(line) {
		p.t.Fatalf("got %q, %v; stderr: %s", line, err, &p.stderr)
	}
	return gjson.Parse(line)
}

func (p *process) exitsCleanly() {
	p.t.Helper()
	if err := p.Wait(); err != nil || !strings.Contains(p.stderr.String(), "source closed") {
		p.t.Errorf("exit: %v; stderr: %.500s", err, &p.stderr)
	}
}

func message(id any, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":%q,"params":%s}`, id, method, params)
}

func nap(id any, ms int) string {
	return message(id, "tools/call", fmt.Sprintf(`{"name":"nap","arguments":{"ms":%d}}`, ms))
}

const modernMeta = `{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}`

func TestRepliesOutliveTheInputAndStrayOutputGoesToStderr(t *testing.T) {
	p := startProcess(t)
	p.send(nap(1, 100), nap(2, 200), nap(3, 0))
	p.in.Close()
	for range 3 {
		expect(t, p.next(), "result.content.0.text", "awake")
	}
	if p.exitsCleanly(); !strings.Contains(p.stderr.String(), "stray output") {
		t.Errorf("stderr: %s", &p.stderr)
	}
}

func TestBadLinesAreAnsweredAndTheServerLivesOn(t *testing.T) {
	p := startProcess(t)
	for line, want := range map[string]string{
		"hello":                     "not valid JSON",
		"{}":                        "needs",
		"[" + nap(1, 0) + "]":       "batches",
		message(true, "ping", "{}"): "id must be",
		message(1, "nope", "{}"):    "nope",
		message(1, "ping", `{"a":`+strings.Repeat("[", 5000)+strings.Repeat("]", 5000)+"}"): "200 levels",
		message(1, "ping", `{"a":[`+strings.Repeat("1,", 500_000)+`1]}`):                    "more values",
		message(1, "ping", `{"a":"`+strings.Repeat("x", 17<<20)+`"}`):                       "16 MiB",
	} {
		if p.send(line); !strings.Contains(p.next().Get("error.message").Str, want) {
			t.Errorf("%.50s: the error lacks %q", line, want)
		}
		p.send("", "\uFEFF"+message(`"ok"`, "ping", "{}")+" \r")
		expect(t, p.next(), "id", "ok", "result", "{}")
	}
}

func TestBothErasOpenOnOneConnection(t *testing.T) {
	for _, revision := range mcp.SupportedProtocolVersions()[1:] {
		p := startProcess(t)
		for range 2 {
			p.send(message(`"d"`, "server/discover", modernMeta))
			expect(t, p.next(), "result.supportedVersions.0", "2026-07-28")
		}
		p.send(message(1, "initialize", `{"protocolVersion":"`+revision+`","capabilities":{},"clientInfo":{"name":"c","version":"1"}}`))
		expect(t, p.next(), "result.protocolVersion", revision)
		p.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`, nap(2, 0))
		expect(t, p.next(), "result.content.0.text", "awake", "result.resultType", "")
		p.send(message(3, "tools/call", `{"name":"nap","arguments":{"ms":0},`+modernMeta[1:]))
		expect(t, p.next(), "result.content.0.text", "awake", "result.resultType", "complete")
	}
}

func TestRepeatedIDIsRefusedAndACancelledCallGetsNoReply(t *testing.T) {
	p := startProcess(t)
	p.send(nap(1, 60_000), nap(1, 0))
	expect(t, p.next(), "error.code", "-32600")
	p.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`, nap(2, 100))
	p.in.Close()
	expect(t, p.next(), "id", "2")
	if rest, _ := io.ReadAll(p.lines); len(rest) > 0 {
		t.Errorf("a further reply: %s", rest)
	}
	p.exitsCleanly()
}

func TestAFloodOfCallsIsBoundedAndPingStillWorks(t *testing.T) {
	p := startProcess(t)
	go func() {
		for id := range 17_000 {
			p.send(nap(id, 60_000))
		}
		p.send(message(`"alive"`, "ping", "{}"))
	}()
	refused := 0
	for reply := p.next(); reply.Get("id").Str != "alive"; reply = p.next() {
		if refused++; !strings.Contains(reply.Get("error.message").Str, "did not run") {
			t.Fatalf("got %s", reply)
		}
	}
	if refused == 0 || refused > 7000 {
		t.Errorf("%d calls were refused", refused)
	}
}

func TestSignalsAndAVanishedReaderStopItCleanly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither")
	}
	for _, stop := range []func(*process) error{
		func(p *process) error { return p.Process.Signal(os.Interrupt) },
		func(p *process) error { return p.Process.Signal(syscall.SIGTERM) },
		func(p *process) error { return p.out.Close() },
	} {
		p := startProcess(t)
		p.send(nap(1, 600_000), message(2, "ping", "{}"))
		p.next()
		if err := stop(p); err != nil {
			t.Fatal(err)
		}
		p.exitsCleanly()
	}
}
