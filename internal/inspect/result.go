package inspect

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"github.com/tenon/tenon/internal/bounds"
	"github.com/tenon/tenon/internal/check"
	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/render"
	"github.com/tenon/tenon/internal/tokens"
	"github.com/tenon/tenon/internal/wire"
)

// A resultView is what came back from a call, a read or a prompt.
type resultView struct {
	Verdict string  `json:"verdict"`
	Failed  bool    `json:"failed,omitempty"`
	Millis  float64 `json:"millis"`
	Length  int     `json:"length"`        // of the longer half, in characters
	Cut     bool    `json:"cut,omitempty"` // the server says that it left some out

	Blocks     []block `json:"blocks,omitempty"`
	Table      *table  `json:"table,omitempty"`
	Structured string  `json:"structured,omitempty"`
	LaidOut    string  `json:"laidOut,omitempty"` // the text, if it is JSON and there is no structured half
	Raw        string  `json:"raw,omitempty"`

	Command string `json:"command,omitempty"`
	Test    string `json:"test"`
}

// A block is one piece of content.
type block struct {
	Label    string `json:"label,omitempty"`
	Text     string `json:"text,omitempty"`
	Data     string `json:"data,omitempty"` // base64
	Size     int    `json:"size,omitempty"` // that Data stands for
	MIMEType string `json:"mimeType,omitempty"`
}

func viewOf(r *wire.Result, err error) *resultView {
	if refusal, ok := errors.AsType[*client.RPCError](err); ok {
		raw, _ := plainjson.Marshal(refusal) // it came from JSON
		return &resultView{Verdict: "JSON-RPC error", Failed: true, Length: render.Length(refusal.Message), Blocks: []block{{Text: err.Error()}}, Raw: readable(raw)}
	} else if err != nil {
		return &resultView{Verdict: "No answer", Failed: true, Blocks: []block{{Text: err.Error()}}}
	}
	text := r.Text()
	v := &resultView{
		Verdict: "OK", Failed: r.IsError, Length: max(render.Length(text), render.Length([]byte(r.Structured))),
		Cut:        gjson.GetBytes(r.Structured, render.FieldTruncated).Type == gjson.True,
		Structured: readable(r.Structured), Raw: readable(r.Raw),
	}
	if r.Structured == nil {
		if laidOut := readable([]byte(text)); laidOut != strings.TrimSpace(text) && laidOut != text {
			v.LaidOut = laidOut
		}
	}
	if r.IsError {
		v.Verdict = "Tool error"
	} else {
		v.Table = tableOf(cmp.Or(string(r.Structured), text))
	}
	for _, c := range r.Content {
		v.Blocks = append(v.Blocks, blockOf(c))
	}
	return v
}

func blockOf(c wire.Content) block {
	b := block{Text: c.Text, Data: c.Data, Size: c.Size(), MIMEType: c.MIMEType}
	b.Label = strings.Join(strings.Fields(c.Role+" "+c.URI+" "+c.MIMEType), " · ")
	switch {
	case c.Type == "resource_link":
		b.Label, b.Text = "link · "+b.Label, strings.TrimSpace(c.Name+"\n"+c.Description)
	case c.Type != "text" && c.Type != "resource" && c.Data == "":
		b.Text = readable(c.Raw)
	}
	return b
}

// readable lays JSON out digit for digit, with short lists on one line. Anything else comes back unchanged.
func readable(data []byte) string {
	if bounds.TooDeep(data) || !gjson.ValidBytes(data) {
		return string(data)
	}
	return strings.TrimSuffix(string(pretty.Pretty(data)), "\n")
}

// A review is how a call's result fares on its way to a model.
type review struct {
	Findings []check.Finding `json:"findings,omitempty"`
	Budget   int             `json:"budget,omitempty"` // of a tenon server's tool
	Hosts    []hostResult    `json:"hosts"`
}

type hostResult struct {
	host.ResultView
	Name   string `json:"name"`
	Tokens int    `json:"tokens"`
	Length int    `json:"length"`
	Limit  int    `json:"limit,omitempty"`
}

func hostResultOf(h *host.Host, v host.ResultView, limit int) hostResult {
	return hostResult{v, h.Name, tokens.Count(v.Text), render.Length(v.Text), limit}
}

func (in *Inspector) reviewResult(c *catalog, t wire.Tool, r *wire.Result) *review {
	v := &review{Findings: check.LintResult(t, r, in.opts.Lint.Ignore...), Budget: c.budgets()[t.Name]}
	s := c.Server
	s.Name = cmp.Or(in.opts.Lint.Server, s.Name)
	for _, h := range host.All() {
		v.Hosts = append(v.Hosts, hostResultOf(h, h.Result(s, t, r), h.ResultLimit(t)))
	}
	return v
}

func reviewRefusal(e *client.RPCError) *review {
	v := &review{}
	for _, h := range host.All() {
		v.Hosts = append(v.Hosts, hostResultOf(h, h.RPCError(e.Code, e.Message, e.Data), 0))
	}
	return v
}
