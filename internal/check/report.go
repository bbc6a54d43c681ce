package check

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/terminal"
)

// How many places of one rule are printed, unless all are asked for.
const (
	shownPlaces = 10
	shownAdvice = 3
)

// A Report is the outcome of a run.
type Report struct {
	Server    string   // its name and version
	Revisions []string // those that it speaks, newest first
	Notes     []string // what was measured or done, a sentence each
	Checked   []string // the rules that were applied
	Findings  []Finding
	Tests     []TestResult
	Strict    bool // warnings fail too
}

// A TestResult is the outcome of one entry of the tests file.
type TestResult struct {
	Name    string `json:"name"`
	Place   string `json:"place,omitempty"` // file:line
	OK      bool   `json:"ok"`
	Rank    int    `json:"rank"`              // of the tool that an ask should find, from 1; otherwise 0
	Message string `json:"message,omitempty"` // why it failed
}

// Count returns how many checks passed and failed. A check is a test, or a rule with all its findings.
func (r *Report) Count() (passed, failed int) {
	for _, c := range r.cases() {
		if c.failed {
			failed++
		} else {
			passed++
		}
	}
	return passed, failed
}

// Failed reports whether any test or finding fails the run.
func (r *Report) Failed() bool {
	_, failed := r.Count()
	return failed > 0
}

// A reportCase is one check, as it is counted.
type reportCase struct {
	group, name, detail string
	failed              bool
}

func (r *Report) cases() []reportCase {
	var cases []reportCase
	at := map[string]int{}
	rule := func(name string) *reportCase {
		if _, ok := at[name]; !ok {
			at[name], cases = len(cases), append(cases, reportCase{group: "rules", name: name})
		}
		return &cases[at[name]]
	}
	for _, name := range r.Checked {
		rule(name)
	}
	details := map[string][]string{}
	for _, f := range r.Findings {
		c := rule(f.Rule)
		c.failed = c.failed || f.Fails(r.Strict)
		details[f.Rule] = append(details[f.Rule], f.String())
	}
	for name, lines := range details {
		rule(name).detail = strings.Join(lines, "\n")
	}
	for _, t := range r.Tests {
		cases = append(cases, reportCase{"tests", t.Name, strings.TrimSpace(t.Message + "\n" + t.Place), !t.OK})
	}
	return cases
}

// String gives the finding and its fix as plain text.
func (f Finding) String() string {
	return fmt.Sprintf("%s %s: %s\n  Fix: %s", f.Severity, f.Rule, strings.TrimPrefix(f.Place()+": "+f.Message, ": "), f.Fix)
}

// MarshalJSON gives the report with its counts, and [] for a list that is empty.
func (r *Report) MarshalJSON() ([]byte, error) {
	passed, failed := r.Count()
	return plainjson.Marshal(struct {
		Server    string       `json:"server,omitempty"`
		Revisions []string     `json:"revisions,omitempty"`
		Notes     []string     `json:"notes,omitempty"`
		Findings  []Finding    `json:"findings"`
		Tests     []TestResult `json:"tests"`
		Passed    int          `json:"passed"`
		Failed    int          `json:"failed"`
	}{r.Server, r.Revisions, r.Notes, append([]Finding{}, r.Findings...), append([]TestResult{}, r.Tests...), passed, failed})
}

// Print writes the report for people. Unless all is set, a rule's places are cut to the first few.
func (r *Report) Print(w io.Writer, all bool) {
	paint := terminal.Colours(w)
	if r.Server != "" {
		fmt.Fprintln(w, paint.Bold(terminal.Line(r.Server)))
	}
	if len(r.Revisions) > 0 {
		fmt.Fprintf(w, "Speaks MCP %s.\n", terminal.Line(strings.Join(r.Revisions, ", ")))
	}
	for _, note := range r.Notes {
		fmt.Fprintln(w, terminal.Line(note))
	}
	tally := map[Severity]int{}
	for rest := r.Findings; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(f Finding) bool { return f.Rule != rest[0].Rule || f.Severity != rest[0].Severity })
		if n < 0 {
			n = len(rest)
		}
		printRule(w, paint, rest[:n], all)
		tally[rest[0].Severity] += n
		rest = rest[n:]
	}
	for i, t := range r.Tests {
		if i == 0 {
			fmt.Fprintln(w)
		}
		if t.OK {
			fmt.Fprintln(w, paint.Green("ok  "), terminal.Line(t.Name))
		} else {
			fmt.Fprintln(w, paint.Red("FAIL"), terminal.Line(t.Name), paint.Faint(terminal.Line(t.Place)))
			fmt.Fprintln(w, indent(t.Message, "     "))
		}
	}
	passed, failed := r.Count()
	verdict := paint.Green
	if failed > 0 {
		verdict = paint.Red
	}
	fmt.Fprintf(w, "\n%s, %s, %d advice\n", prose.Count(tally[Error], "error"), prose.Count(tally[Warning], "warning"), tally[Advice])
	fmt.Fprintln(w, verdict(fmt.Sprintf("%d passed, %d failed", passed, failed)))
}

// printRule prints the findings of one rule, and a fix once for those that share it.
func printRule(w io.Writer, paint terminal.Palette, group []Finding, all bool) {
	colour, shown := paint.Red, shownPlaces
	switch group[0].Severity {
	case Warning:
		colour = paint.Yellow
	case Advice:
		colour, shown = paint.Faint, shownAdvice
	}
	if all || group[0].Severity == Error || len(group) <= shown+1 {
		shown = len(group)
	}
	fmt.Fprintf(w, "\n%s %s\n", colour(string(group[0].Severity)), paint.Bold(group[0].Rule))
	for i, f := range group[:shown] {
		line := strings.TrimPrefix(terminal.Line(f.Place())+": "+f.Message, ": ")
		fmt.Fprintln(w, "  "+strings.TrimLeft(indent(line, "    "), " "))
		last := i == shown-1
		if last && shown < len(group) {
			fmt.Fprintf(w, "  and %d more; --all shows them\n", len(group)-shown)
		}
		if f.Fix != "" && (last || group[i+1].Fix != f.Fix) {
			fmt.Fprintln(w, "  "+paint.Green("Fix:"), strings.TrimLeft(indent(f.Fix, "    "), " "))
		}
	}
}

func indent(text, margin string) string {
	return margin + strings.ReplaceAll(terminal.Safe(strings.TrimRight(text, "\n")), "\n", "\n"+margin)
}
