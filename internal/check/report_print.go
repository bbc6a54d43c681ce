package check

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/terminal"
)

// How many places of one rule are printed, unless all are asked for.
const (
	shownPlaces = 10
	shownAdvice = 3
)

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
