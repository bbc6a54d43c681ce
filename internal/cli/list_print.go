package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/check"
	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/terminal"
	"github.com/tenon/tenon/internal/tokens"
	"github.com/tenon/tenon/internal/wire"
)

// pipedWidth is where a summary line is cut when there is no terminal to fit.
const pipedWidth = 120

// A listPrinter writes listings for people.
type listPrinter struct {
	w     io.Writer
	paint terminal.Palette
	width int // 0 if not a terminal
}

func (p listPrinter) overview(l *wire.Listing) {
	s := l.Server
	if s.Protocol != "" {
		fmt.Fprintf(p.w, "%s (MCP %s)\n", p.paint.Bold(terminal.Line(s.Name+" "+s.Version)), terminal.Line(s.Protocol))
	}
	if s.Instructions != "" {
		p.heading("Instructions, about " + prose.Count(tokens.Count(s.Instructions), "token"))
		p.summary("  ", s.Instructions)
	}
	costs, total := make([]int, len(l.Tools)), 0
	for i, t := range l.Tools {
		costs[i] = tokens.Tool(t)
		total += costs[i]
	}
	p.heading(prose.Count(len(l.Tools), "tool") + ", about " + prose.Count(total, "token"))
	for i, t := range l.Tools {
		p.entry("  ", signature(t.Name, t.InputSchema.Params()), toolRemark(t, costs[i]), t.Description)
	}
	if resources := slices.Concat(l.Resources, l.Templates); len(resources) > 0 {
		p.heading(prose.Count(len(resources), "resource"))
		for _, r := range resources {
			p.entry("  ", r.URI, r.MIMEType, cmp.Or(r.Description, r.Name))
		}
	}
	if len(l.Prompts) > 0 {
		p.heading(prose.Count(len(l.Prompts), "prompt"))
		for _, prompt := range l.Prompts {
			p.entry("  ", signature(prompt.Name, prompt.Arguments), "", prompt.Description)
		}
	}
}

func (p listPrinter) ranking(request string, tools []wire.Tool) {
	if len(tools) == 0 {
		fmt.Fprintln(p.w, "No tool shares a word with that request.")
	}
	for i, t := range tools[:min(len(tools), 2*check.SearchDepth)] {
		if i == check.SearchDepth {
			fmt.Fprintln(p.w, p.paint.Faint(fmt.Sprintf("A tool search stops here; %d match in all.", len(tools))))
		}
		remark := prose.Count(tokens.Tool(t), "token")
		if missing := check.MissingWords(request, t); len(missing) > 0 {
			remark += "; lacks " + strings.Join(missing, ", ")
		}
		p.entry(fmt.Sprintf("%2d. ", i+1), t.Name, remark, t.Description)
	}
}

func (p listPrinter) details(tools []wire.Tool) {
	for i, t := range tools {
		if i > 0 {
			fmt.Fprintln(p.w)
		}
		p.entry("", t.Name, toolRemark(t, tokens.Tool(t)), "")
		p.block(t.Description)
		for _, param := range t.InputSchema.Params() {
			fmt.Fprintln(p.w, "  - "+terminal.Line(describeParam(param)))
		}
	}
}

func (p listPrinter) view(h *host.Host, v host.View) {
	fmt.Fprintf(p.w, "As %s %s passes it to its model. %s\n", h.Name, h.Version, h.UpFront)
	printLost(p.w, "", v.Lost)
	total := tokens.Count(v.Instructions)
	if v.Instructions != "" {
		p.heading("Instructions")
		p.block(v.Instructions)
	}
	for _, t := range v.Tools {
		cost := tokens.Tool(wire.Tool{Name: t.Name, Description: t.Description, InputSchema: t.InputSchema})
		total += cost
		fmt.Fprintln(p.w)
		p.entry("", t.Name, prose.Count(cost, "token"), "")
		p.block(t.Description)
		p.block(string(wire.Compact([]byte(t.InputSchema.Raw))))
		printLost(p.w, "  ", t.Lost)
	}
	if len(v.Dropped) > 0 {
		p.heading("Dropped")
		for _, d := range v.Dropped {
			fmt.Fprintf(p.w, "  %s: %s\n", p.paint.Red(terminal.Line(d.Tool)), terminal.Line(d.Reason))
		}
	}
	p.heading(fmt.Sprintf("%s, about %s; %d dropped", prose.Count(len(v.Tools), "tool"), prose.Count(total, "token"), len(v.Dropped)))
}

func (p listPrinter) heading(text string) { fmt.Fprintf(p.w, "\n%s\n", p.paint.Bold(text)) }

func (p listPrinter) entry(margin, name, remark, description string) {
	line := margin + p.paint.Bold(terminal.Line(name))
	if remark != "" {
		line += "  " + p.paint.Faint(terminal.Line(remark))
	}
	fmt.Fprintln(p.w, line)
	if description != "" {
		p.summary("      ", description)
	}
}

func (p listPrinter) summary(margin, text string) {
	fmt.Fprintln(p.w, terminal.Fit(margin+terminal.Line(text), cmp.Or(p.width, pipedWidth)))
}

func (p listPrinter) block(text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		printText(p.w, "  "+line)
	}
}

func printLost(w io.Writer, margin string, lost []string) {
	for _, what := range lost {
		fmt.Fprintln(w, margin+terminal.Colours(w).Yellow("Lost:"), terminal.Line(what))
	}
}

func toolRemark(t wire.Tool, cost int) string {
	remark := prose.Count(cost, "token")
	switch {
	case t.IsReadOnly():
		return remark + ", read-only"
	case t.Destructive != nil && *t.Destructive:
		return remark + ", destructive"
	case t.ReadOnly != nil:
		return remark + ", writes"
	}
	return remark
}

// signature gives "name(required, optional?)".
func signature(name string, params []wire.Param) string {
	names := make([]string, len(params))
	for i, p := range params {
		if names[i] = p.Name; !p.Required {
			names[i] += "?"
		}
	}
	return name + "(" + strings.Join(names, ", ") + ")"
}

// describeParam gives "name (type, required): description".
func describeParam(p wire.Param) string {
	accepted := p.Types
	if len(p.Enum) > 0 {
		accepted = nil
		for _, v := range p.Enum {
			accepted = append(accepted, v.Raw)
		}
	}
	facts := cmp.Or(strings.Join(accepted, " | "), "any")
	if p.Required {
		facts += ", required"
	}
	if fallback := p.Schema.Key("default"); fallback.Exists() {
		facts += ", default " + fallback.Raw
	}
	return strings.TrimSuffix(fmt.Sprintf("%s (%s): %s", p.Name, facts, p.Description), ": ")
}
