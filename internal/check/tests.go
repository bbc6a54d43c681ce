package check

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/suggest"
	"github.com/tenon/tenon/internal/wire"
)

// testPatience is longer than a tenon server's own deadline, so that its error is what a test sees.
const testPatience = time.Minute

func (r *run) tests(ctx context.Context) {
	var finder *Finder
	for _, t := range r.opts.Tests {
		result := TestResult{Name: t.title(), Place: t.place}
		if t.Ask != "" {
			if finder == nil {
				finder = NewFinder(r.listing.Tools)
			}
			result.Rank, result.Message = t.search(finder, r.listing)
		} else {
			result.Message = r.request(ctx, t)
		}
		result.OK = result.Message == ""
		r.report.Tests = append(r.report.Tests, result)
	}
}

func (t Test) title() string {
	switch {
	case t.Name != "":
		return t.Name
	case t.Ask != "":
		return fmt.Sprintf("ask %q finds %s", t.Ask, t.Finds)
	case t.Read != "":
		return "read " + t.Read
	}
	verb := "call "
	if t.Prompt != "" {
		verb = "prompt "
	}
	return strings.TrimSpace(verb + t.Call + t.Prompt + " " + prose.Clip(hideSecrets(string(t.With)), 80))
}

// search returns the rank of the wanted tool, 0 if it does not match, and why the test fails.
func (t Test) search(finder *Finder, l *wire.Listing) (rank int, failure string) {
	wanted, listed := l.Tool(t.Finds)
	if !listed {
		return 0, fmt.Sprintf("There is no tool %q%s", t.Finds, suggest.Hint(t.Finds, l.ToolNames()))
	}
	matches, top := finder.Find(t.Ask), cmp.Or(t.Top, SearchDepth)
	rank = 1 + slices.IndexFunc(matches, func(m Match) bool { return m.Tool.Name == t.Finds })
	if 0 < rank && rank <= top {
		return rank, ""
	}
	lines := []string{fmt.Sprintf("%s is number %d, not in the top %d.", t.Finds, rank, top)}
	if rank == 0 {
		lines[0] = t.Finds + " shares no word with the request."
	}
	var winners []string
	for _, m := range matches[:min(top, len(matches))] {
		winners = append(winners, m.Tool.Name)
	}
	if len(winners) > 0 {
		lines = append(lines, "Found instead: "+strings.Join(winners, ", "))
	}
	if missing := MissingWords(t.Ask, wanted); len(missing) > 0 {
		lines = append(lines, "Nowhere in its name, description or parameters: "+strings.Join(missing, ", "))
	}
	return rank, strings.Join(lines, "\n")
}

// An outcome is what came back from a call, a read or a prompt.
type outcome struct {
	text       string
	structured json.RawMessage
	raw        json.RawMessage
	failed     bool
}

// request runs a test that needs the server, and returns why it fails.
func (r *run) request(ctx context.Context, t Test) (failure string) {
	// Otherwise a misspelt name would pass for the error that is expected.
	if _, listed := r.listing.Tool(t.Call); t.Call != "" && !listed && (!t.Error || len(t.Contains) == 0) {
		return fmt.Sprintf("There is no tool %q%s", t.Call, suggest.Hint(t.Call, r.listing.ToolNames()))
	}
	c, err := r.client(ctx)
	if err != nil {
		return hideSecrets(err.Error())
	}
	patience := cmp.Or(t.Timeout, r.opts.Client.Timeout, testPatience)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	r.confirm.Store(t.Confirm)
	got, err := r.send(ctx, c, t)
	if refusal, ok := errors.AsType[*client.RPCError](err); ok {
		raw, _ := plainjson.Marshal(map[string]any{"error": refusal}) // it came from JSON
		got, err = outcome{text: refusal.Message, raw: raw, failed: true}, nil
	}
	switch {
	case err == nil:
		return t.judge(ctx, got)
	case err == context.DeadlineExceeded:
		return fmt.Sprintf("No answer came within %v.", patience)
	case r.crashed(err, t.Call, t.title()):
		return "The server went away."
	}
	return hideSecrets(err.Error())
}

func (r *run) send(ctx context.Context, c *client.Client, t Test) (outcome, error) {
	joined := func(raw json.RawMessage, contents []wire.Content) outcome {
		return outcome{text: (&wire.Result{Content: contents}).Text(), raw: raw}
	}
	switch {
	case t.Read != "":
		raw, err := c.Read(ctx, t.Read)
		return joined(raw, wire.ParseContents(raw)), err
	case t.Prompt != "":
		arguments := map[string]string{}
		for name, value := range gjson.ParseBytes(t.With).Map() {
			arguments[name] = cmp.Or(value.Str, strings.Trim(value.Raw, `"`))
		}
		raw, err := c.Prompt(ctx, t.Prompt, arguments)
		return joined(raw, wire.ParseMessages(raw)), err
	}
	result, err := c.Call(ctx, t.Call, t.With, nil)
	if err != nil {
		return outcome{}, err
	}
	r.stages = append(r.stages, StageResults)
	tool, _ := r.listing.Tool(t.Call)
	tool.Name = t.Call
	for _, f := range LintResult(tool, result) {
		if !slices.ContainsFunc(r.findings, func(old Finding) bool { return old.Rule == f.Rule && old.Place() == f.Place() }) {
			f.Message += " (" + t.place + ")"
			r.findings = append(r.findings, f)
		}
	}
	return outcome{result.Text(), result.Structured, result.Raw, result.IsError}, nil
}

// answer agrees to a question, with its defaults, only during a test that says so.
func (r *run) answer(_ context.Context, question *mcp.ElicitParams) (*mcp.ElicitResult, error) {
	if !r.confirm.Load() {
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
	return client.Agree(question), nil
}

// judge returns why the outcome fails the test.
func (t Test) judge(ctx context.Context, got outcome) (failure string) {
	shown := quote(cmp.Or(got.text, string(got.structured)))
	switch {
	case got.failed && !t.Error:
		return "It failed: " + shown
	case t.Error && !got.failed:
		return "It should have failed, but gave " + shown
	}
	halves := append(leaves(got.structured), got.text, string(got.structured))
	holds := func(part string) bool {
		// An editor may save an accent as a character of its own.
		return slices.ContainsFunc(halves, func(half string) bool {
			return strings.Contains(half, part) || strings.Contains(norm.NFC.String(half), norm.NFC.String(part))
		})
	}
	for _, want := range t.Contains {
		if !holds(want) {
			return fmt.Sprintf("The result lacks %q: %s", want, shown)
		}
	}
	for _, unwanted := range t.Lacks {
		if holds(unwanted) {
			return "The result holds " + quote(unwanted)
		}
	}
	if t.query == nil {
		return ""
	}
	var input any = got.text
	if got.structured != nil {
		input, shown = decode(got.structured), quote(string(got.structured))
	} else if json.Valid([]byte(got.text)) {
		input = decode([]byte(got.text))
	}
	verdict, err := t.query.Run(ctx, input, decode(got.raw))
	if err != nil {
		return fmt.Sprintf("jq failed: %s\non %s", hideSecrets(err.Error()), shown)
	}
	if verdict != true {
		value, _ := plainjson.Marshal(verdict) // a plain value
		return fmt.Sprintf("%s gave %s, not true,\non %s", t.JQ, prose.Clip(hideSecrets(string(value)), 200), shown)
	}
	return ""
}
