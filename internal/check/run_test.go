package check

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/mockserver"
)

func mock(t *testing.T, script string) client.Target {
	t.Helper()
	var s mockserver.Script
	if err := json.Unmarshal([]byte(script), &s); err != nil {
		t.Fatal(err)
	}
	return client.Target{Serve: s.Serve}
}

func mustRun(t *testing.T, target client.Target, opts Options) *Report {
	t.Helper()
	report, err := Run(t.Context(), target, opts)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

const (
	modernReply = `"server/discover": {"resultType": "complete", "supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}`
	refusal     = `{"error": {"code": -32601, "message": "no"}}`
)

// protocolCases are scripts that break a rule which the sound script keeps.
func protocolCases() map[string]texts {
	replies := func(members string) string { return `{"replies": {` + members + "}}" }
	return map[string]texts{
		"server-crash":        {`{"unknown": "crash"}`, replies(`"tools/call": "crash"`)},
		"revision-too-new":    {replies(modernReply + `, "initialize": ` + refusal)},
		"revision-old":        {`{}`},
		"unasked-reply":       {`{"answerNotifications": true}`},
		"unknown-method":      {`{"unknown": {}}`, `{"unknown": "ignore"}`},
		"unknown-method-code": {`{"unknown": {"error": {"code": -32602, "message": "no"}}}`},
		"unknown-tool":        {replies(`"tools/call": {"content": []}`), replies(`"tools/call": "ignore"`)},
		"stdout-noise":        {`{"banner": "Listening!\n"}`, `{"banner": "no newline"}`, `{"banner": "{\"level\":\"info\"}\n"}`},
		"discover-mishandled": {replies(`"server/discover": "crash"`), replies(`"server/discover": "ignore"`)},
		"exit-on-eof":         {`{"linger": true}`},
		"paging-loop":         {replies(`"tools/list": {"tools": [], "nextCursor": "again"}`)},
		"paged-tools":         {replies(`"tools/list": {"tools": [], "nextCursor": "2"}, "tools/list 2": ` + tools(soundTool))},
	}
}

func TestProtocolRules(t *testing.T) {
	t.Parallel()
	sound := mustRun(t, mock(t, `{"instructions": "Hello", "replies": {`+modernReply+`}}`), Options{Ignore: []Ignore{{Rule: "instructions-missing"}}})
	if len(sound.Findings) > 0 || !slices.Equal(sound.Revisions, client.Revisions()) {
		t.Errorf("a sound server speaks %v, with findings %v", sound.Revisions, sound.Findings)
	}
	for rule, scripts := range protocolCases() {
		for _, script := range scripts {
			t.Run(rule, func(t *testing.T) {
				t.Parallel()
				if !slices.Contains(sound.Checked, rule) {
					t.Error("the sound server was not checked for it")
				}
				if report := mustRun(t, mock(t, script), Options{}); !breaks(report.Findings, rule) {
					t.Errorf("%s gave %v", script, report.Findings)
				}
			})
		}
	}
}

func TestSlowStart(t *testing.T) {
	t.Parallel()
	quick := mock(t, `{}`).Serve
	slow := client.Target{Serve: func(ctx context.Context, in io.Reader, out io.Writer) error {
		time.Sleep(slowStart + 100*time.Millisecond)
		return quick(ctx, in, out)
	}}
	r := &run{target: slow, report: &Report{}}
	c, err := r.client(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	r.hangUp()
	if r.discover(c); len(r.findings) > 0 {
		t.Errorf("a slow start is taken for %v", r.findings)
	}
	if r.startTime(c); !breaks(r.findings, "startup-slow") {
		t.Errorf("got %v", r.findings)
	}
}

func TestConnectFailed(t *testing.T) {
	report, err := Run(t.Context(), mock(t, `{"replies": {"initialize": "crash"}}`), Options{})
	if _, ok := errors.AsType[*client.Failure](err); !ok || !breaks(report.Findings, "connect-failed") || !report.Failed() {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestHTTPRules(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "web"}, nil)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	open := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") == "server/discover" { // as the older TypeScript SDK refuses it
			http.Error(w, `{"jsonrpc":"2.0","error":{"code":-32000,"message":"Server not initialized"},"id":null}`, http.StatusBadRequest)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer open.Close()
	guarded := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Origin") != "":
			w.WriteHeader(http.StatusForbidden)
		case r.Header.Get("Authorization") != "Bearer x":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			handler.ServeHTTP(w, r)
		}
	}))
	defer guarded.Close()
	token := http.Header{"Authorization": {"Bearer x"}}
	for _, c := range []struct {
		target client.Target
		want   texts
	}{
		{client.Target{URL: guarded.URL, Header: token}, nil},
		{client.Target{URL: open.URL, Header: token}, texts{"origin-unchecked", "token-unchecked"}},
		{client.Target{URL: open.URL + "?api_key=x"}, texts{"origin-unchecked", "token-unchecked"}},
		{client.Target{URL: open.URL}, texts{"origin-unchecked", "open-to-machine"}},
	} {
		var got texts
		for _, f := range mustRun(t, c.target, Options{Ignore: []Ignore{{Rule: "instructions-missing"}, {Rule: "revision-old"}}}).Findings {
			got = append(got, f.Rule)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%v: got %v, want %v", c.target.URL, got, c.want)
		}
	}
	for host, want := range map[string]string{"mcp.example": "open-to-network", "192.0.2.7": "open-to-network", "localhost": "open-to-machine", "::1": "open-to-machine"} {
		if got := openTo(host).Rule; got != want {
			t.Errorf("%s: got %s", host, got)
		}
	}
}

// TestEveryRule keeps the rules, their cases and their page in step.
func TestEveryRule(t *testing.T) {
	elsewhere := texts{
		"connect-failed", "startup-slow", "origin-unchecked", "token-unchecked", "open-to-network", "open-to-machine",
		"snapshot-breaking", "snapshot-changed",
	}
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "checking.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range Rules() {
		cased := listingCases()[r.Name].bad != nil || resultCases()[r.Name].bad != nil || protocolCases()[r.Name] != nil
		if !cased && !slices.Contains(elsewhere, r.Name) && r.Stage != StageSources { // each source tests its own
			t.Errorf("%s has no test", r.Name)
		}
		if row := "| `" + r.Name + "` | " + string(r.Severity) + " |"; !strings.Contains(string(page), row) {
			t.Errorf("docs/checking.md lacks the row %s", row)
		}
	}
}

func TestJUnitAgreesWithTheCount(t *testing.T) {
	report := &Report{
		Checked: texts{"a", "b", "c"}, Strict: true,
		Findings: []Finding{{Rule: "a", Severity: Warning, Message: "<&\x00"}, {Rule: "a", Severity: Warning}, {Rule: "b", Severity: Advice}},
		Tests:    []TestResult{{Name: "one", OK: true}, {Name: "two", Message: "no"}},
	}
	var parsed struct {
		Suite junitSuite `xml:"testsuite"`
	}
	if err := xml.Unmarshal(report.JUnit(), &parsed); err != nil {
		t.Fatal(err)
	}
	if passed, failed := report.Count(); passed != 3 || failed != 2 || parsed.Suite.Tests != 5 || parsed.Suite.Failures != 2 {
		t.Errorf("%d passed, %d failed, JUnit %+v", passed, failed, parsed.Suite)
	}
}
