package host

import (
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/wire"
)

func text(s string) string { return `"content":[{"type":"text","text":` + plainjson.Quote(s) + "}]" }

// The Claude Code cases are what the release in its profile sent to a model.
func TestResult(t *testing.T) {
	const both, promise = `"content":[{"type":"text","text":"3 matches"}],"structuredContent":{"n":"x"}`, `"outputSchema":{"properties":{"n":{"type":"integer"}}}`
	x := func(n int) string { return strings.Repeat("x", n) }
	for _, c := range []struct {
		host                   *Host
		revision, tool, result string
		want                   string // a prefix
		isError, loses         bool
	}{
		{host: ClaudeCode(), result: text(x(50_000)), want: x(50_000)},
		{host: ClaudeCode(), result: text(x(50_001)), loses: true,
			want: "<persisted-output>\nOutput too large (48.8KB). Full output saved to: FILE\n\nPreview (first 2KB):\n" + x(2000) + "\n...\n"},
		{host: ClaudeCode(), result: text(strings.Repeat("😀", 26_000)), want: "<persisted-output>\nOutput too large (50.8KB)", loses: true},
		{host: ClaudeCode(), result: text(x(100_010)), want: "Error: result (100,010 characters across 1 line) exceeds", loses: true},
		{host: ClaudeCode(), tool: `"_meta":{"anthropic/maxResultSizeChars":200000}`, result: text(x(150_000)), want: x(150_000)},
		{host: ClaudeCode(), result: `"content":[],"structuredContent":{"a":[2.50,"\u003c"],"id":7312045598123456789,"2":1}`, want: `{"2":1,"a":[2.5,"<"],"id":7312045598123457000}`, loses: true},
		{host: ClaudeCode(), result: `"content":[]`, want: "(mcp__shop__t completed with no output)"},
		{host: ClaudeCode(), result: both + `,"isError":true`, want: "3 matches", isError: true, loses: true},
		{host: ClaudeCode(), result: text(x(10_100)) + `,"isError":true`, want: x(5000) + "\n\n... [100 characters truncated] ...\n\nx", isError: true, loses: true},
		{host: ClaudeCode(), revision: "2025-11-25", tool: promise, result: both, want: `{"n":"x"}`, loses: true},
		{host: ClaudeCode(), revision: wire.Modern, tool: promise, result: both, want: "Structured content does not match", isError: true, loses: true},
		{host: Codex(), result: both + `,"isError":true`, want: `{"n":"x"}`, loses: true},
		{host: Codex(), result: text(x(13_000)), want: x(6000) + "…", loses: true},
		{host: Gemini(), result: both, want: "<untrusted_context>\n3 matches", loses: true},
		{host: Gemini(), result: `"_meta":{},"resultType":"complete","content":[],"isError":true`, want: `MCP tool reported an error: {"content":[],"isError":true}`, isError: true},
		{host: Gemini(), tool: promise, result: text("a"), want: "Tool t has an output schema", isError: true, loses: true},
	} {
		tool := wire.ParseTool([]byte(`{"name":"t"` + strings.TrimSuffix(","+c.tool, ",") + "}"))
		v := c.host.Result(wire.Server{Name: "shop", Protocol: c.revision}, tool, wire.ParseResult([]byte("{"+c.result+"}")))
		if !strings.HasPrefix(v.Text, c.want) || v.IsError != c.isError || (len(v.Lost) > 0) != c.loses {
			t.Errorf("%s on %.100s: got %.200q, error %v, lost %q", c.host.ID, c.result, v.Text, v.IsError, v.Lost)
		}
	}
}

func TestView(t *testing.T) {
	l, err := wire.ParseListing([]byte(`[
		{"name": "a.b", "inputSchema": {"type": "object", "properties": {"minimum": {"type": ["null", "integer"], "minimum": 1}}}},
		{"name": "a_b", "inputSchema": {"type": "object"}},
		{"name": "odd", "inputSchema": {"type": "object", "properties": {"$top": {}}}}]`))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		host    *Host
		schema  string
		dropped []string
	}{
		{ClaudeCode(), `{"minimum":{"type":["null","integer"],"minimum":1}}`, []string{"a_b", "odd"}},
		{Codex(), `{"minimum":{"type":["null","integer"]}}`, nil},
		{Gemini(), `{"minimum":{"type":"integer","nullable":true,"minimum":1},"wait_for_previous":{"type":"boolean"}}`, nil},
	} {
		v := c.host.View("s", l)
		var dropped []string
		for _, d := range v.Dropped {
			dropped = append(dropped, d.Tool)
		}
		if got := v.Tools[0].InputSchema.Key("properties").Raw; got != c.schema || !slices.Equal(dropped, c.dropped) {
			t.Errorf("%s: got %s, dropping %v", c.host.ID, got, dropped)
		}
	}
	l.Tools = append(l.Tools, wire.ParseTool([]byte(`{"name": "any", "inputSchema": {"type": "object", "properties": {"v": true}}}`)))
	if v := Gemini().View("s", l); len(v.Tools) > 0 || len(v.Dropped) != 4 {
		t.Errorf("one bare true should cost Gemini CLI every tool: %+v", v)
	}
}
