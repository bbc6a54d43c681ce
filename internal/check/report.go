package check

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/plainjson"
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
