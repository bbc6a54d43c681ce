package check

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/yosida95/uritemplate/v3"

	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/wire"
)

const (
	maxTools         = 128 // in one request of VS Code
	maxListingTokens = 15_000
	bytesPerToken    = 4.5 // of definitions, so that lint needs no tokenizer
	longProse        = 2048
)

// Lint judges what a server publishes. Of the options it uses Server and Ignore.
func Lint(l *wire.Listing, opts Options) []Finding {
	var out findings
	out.listFaults(l)
	out.size(l)
	out.instructions(l.Server)
	out.names(l, cmp.Or(opts.Server, host.RegisteredName(l.Server)))
	out.dialects(l.Tools)
	out.alike(l.Tools)
	shared := conventional(l.Tools)
	for i, t := range l.Tools {
		lint := toolLint{t, &out}
		if t.Name == "" {
			out.add(Finding{Rule: "entry-invalid", Path: fmt.Sprintf("tools.%d", i), Message: "has no name", Fix: "Give each tool a name, as a string."})
			continue
		}
		lint.fields()
		lint.schemas()
		lint.name()
		lint.description()
		lint.parameters(shared)
		lint.annotations()
		out.invisible(t.Name, "", gjson.ParseBytes(t.Raw))
	}
	out.resources(l)
	out.prompts(l.Prompts)
	return tidy(out, opts.Ignore)
}

// A toolLint adds findings about one tool.
type toolLint struct {
	wire.Tool
	out *findings
}

func (t toolLint) report(rule, path, message, fix string, hosts ...string) {
	t.out.add(Finding{Rule: rule, Tool: t.Name, Path: path, Hosts: hosts, Message: message, Fix: fix})
}

// affected returns the IDs of the hosts that have a trait, and their names for a sentence.
func affected(trait func(*host.Host) bool) (ids []string, names string) {
	var all []string
	for _, h := range host.All() {
		if trait(h) {
			ids, all = append(ids, h.ID), append(all, h.Name)
		}
	}
	return ids, strings.Join(all, " and ")
}

func (t toolLint) fields() {
	for _, field := range []struct{ path, kind string }{
		{"description", "a string"}, {"title", "a string"}, {"annotations", "an object"}, {"_meta", "an object"},
		{"annotations.readOnlyHint", "a boolean"}, {"annotations.destructiveHint", "a boolean"},
		{"annotations.idempotentHint", "a boolean"}, {"annotations.openWorldHint", "a boolean"},
	} {
		v := gjson.GetBytes(t.Raw, field.path)
		if v.Exists() && wire.Kind(v) != field.kind && !(v.IsBool() && field.kind == "a boolean") {
			t.report("entry-invalid", field.path, fmt.Sprintf("is %s, not %s; a client that validates the listing refuses all of it", wire.Kind(v), field.kind),
				"Send the type that the specification names, and leave out a field that has no value.")
		}
	}
}

func (fs *findings) listFaults(l *wire.Listing) {
	for _, fault := range l.Faults {
		f := Finding{Rule: "list-invalid", Path: fault.Method, Message: fault.Message}
		switch fault.Kind {
		case wire.Malformed:
			f.Fix = "Send an array of objects, and [] when there are none."
		case wire.Refused:
			f.Fix = "Answer the method, or do not declare its capability."
		case wire.NullCursor:
			f.Fix = "Leave nextCursor out of the last page."
		case wire.EmptyCursor:
			f.Rule, f.Fix = "cursor-empty", "Leave nextCursor out of the last page: a client may take an empty one as a cursor, and loop."
		case wire.Loop:
			f.Rule, f.Fix = "paging-loop", "Read the request's cursor, and leave nextCursor out of the last page."
		}
		fs.add(f)
	}
	if lost := len(l.Tools) - l.FirstPage; l.Paged && lost > 0 {
		ids, names := affected(func(h *host.Host) bool { return !h.FollowsPages })
		fs.add(Finding{Rule: "paged-tools", Path: wire.ListTools, Hosts: ids,
			Message: fmt.Sprintf("unportable: %s reads only the first page, and so loses %s of %d", names, prose.Count(lost, "tool"), len(l.Tools)),
			Fix:     "List all tools in one page."})
	}
}

func (fs *findings) size(l *wire.Listing) {
	var total, most int
	var largest string
	for _, t := range l.Tools {
		n := len(t.Definition())
		if total += n; n > most {
			most, largest = n, t.Name
		}
	}
	tokens := func(bytes int) int { return int(float64(bytes)/bytesPerToken/100+0.5) * 100 }
	if len(l.Tools) <= maxTools && tokens(total) <= maxListingTokens {
		return
	}
	message := fmt.Sprintf("%s cost about %d tokens, which some hosts send with every request; the largest is %s, at %d", prose.Count(len(l.Tools), "tool"), tokens(total), largest, tokens(most))
	if len(l.Tools) > maxTools {
		message += fmt.Sprintf(". VS Code takes %d tools in a request", maxTools)
	}
	fs.add(Finding{Rule: "listing-large", Path: wire.ListTools, Message: message,
		Fix: "Trim the largest schemas, let users pick sets of tools, or put the rare ones behind a tool that searches them."})
}

func (fs *findings) instructions(s wire.Server) {
	// A bare tools/list result says nothing of the instructions.
	if strings.TrimSpace(s.Instructions) == "" && (s.Protocol != "" || s.Name != "") {
		fs.add(Finding{Rule: "instructions-missing", Path: "instructions", Message: "there are none, and a host that hides definitions shows the model little else",
			Fix: "Say in two or three sentences what the server is for and when to turn to it."})
	}
	fs.length("", "instructions", s.Instructions, func(h *host.Host) int { return h.MaxInstructions })
	fs.invisible("", "instructions", gjson.Parse(plainjson.Quote(s.Instructions)))
}

func (fs *findings) length(tool, path, text string, limit func(*host.Host) int) {
	n := utf8.RuneCountInString(text)
	if n <= longProse {
		return
	}
	f := Finding{Rule: "description-long", Tool: tool, Path: path,
		Message: fmt.Sprintf("has %d characters; some hosts' releases keep only %d", n, longProse),
		Fix:     "Put the essentials first, and move the detail into parameter descriptions or a resource."}
	for _, h := range host.All() {
		if most := limit(h); most > 0 && n > most {
			f.Rule, f.Hosts, f.Message = "description-cut", []string{h.ID}, fmt.Sprintf("has %d characters; %s cuts it at %d", n, h.Name, most)
		}
	}
	fs.add(f)
}

// names finds the tools that lose their name, or their place, in a host.
func (fs *findings) names(l *wire.Listing, server string) {
	seen, taken := map[string]bool{}, map[[2]string]string{}
	hosts := host.All()
	for _, t := range l.Tools {
		lint := toolLint{t, fs}
		if t.Name == "" {
			continue
		}
		if seen[t.Name] {
			lint.report("name-clash", "name", "is listed twice, so only one of the two can be called", "Give each tool a name of its own.")
			continue
		}
		seen[t.Name] = true
		var long *host.Host
		for _, h := range hosts {
			name := h.ToolName(server, t.Name)
			if first, clash := taken[[2]string{h.ID, name}]; clash && name != "" && !h.HashesClashes {
				lint.report("name-clash", "name", fmt.Sprintf("unportable: %s turns both this and %s into %s, and keeps one", h.Name, first, name), "Give each tool a name of its own.", h.ID)
			}
			taken[[2]string{h.ID, name}] = t.Name
			if len(h.FullName(server, t.Name)) > h.MaxName && (long == nil || long.LongName != host.Dropped) {
				long = h
			}
		}
		if long != nil {
			rule, effect := "name-cut", "cuts it to"
			if long.LongName == host.Dropped {
				rule, effect = "name-dropped", "drops a tool over"
			}
			lint.report(rule, "name", fmt.Sprintf("unportable: with the server's name %q it has %d characters, and %s %s %d", server, len(long.FullName(server, t.Name)), long.Name, effect, long.MaxName),
				"Keep the server's name and the tool's within 58 characters together. If users register the server under another name, give it with --name.", long.ID)
		}
	}
}

func (fs *findings) resources(l *wire.Listing) {
	for i, list := range [][]wire.Resource{l.Resources, l.Templates} {
		key := []string{"uri", "uriTemplate"}[i]
		for _, r := range list {
			place := "resource " + cmp.Or(r.URI, r.Name)
			if r.URI == "" || gjson.GetBytes(r.Raw, "name").Type != gjson.String {
				fs.add(Finding{Rule: "entry-invalid", Path: place, Message: "lacks its " + key + " or its name", Fix: "Give each resource both, as strings."})
			}
			fs.invisible("", place, gjson.ParseBytes(r.Raw))
		}
	}
	for _, r := range l.Templates {
		template, err := uritemplate.New(r.URI)
		if err != nil {
			fs.add(Finding{Rule: "entry-invalid", Path: "resource " + r.URI, Message: "is not a URI template: " + err.Error(), Fix: "Write it as RFC 6570 does, such as db://users/{id}."})
		} else if n := len(template.Varnames()); n > 2 {
			fs.add(Finding{Rule: "template-parameters", Path: "resource " + r.URI, Message: fmt.Sprintf("has %d parameters, none with a type or a description", n),
				Fix: "Offer it as a tool, whose parameters have a schema."})
		}
	}
}

func (fs *findings) prompts(prompts []wire.Prompt) {
	seen := map[string]bool{}
	for i, p := range prompts {
		switch {
		case p.Name == "":
			fs.add(Finding{Rule: "entry-invalid", Path: fmt.Sprintf("prompts.%d", i), Message: "has no name", Fix: "Give each prompt a name, as a string."})
		case seen[p.Name]:
			fs.add(Finding{Rule: "name-clash", Path: "prompt " + p.Name, Message: "is listed twice", Fix: "Give each prompt a name of its own."})
		}
		seen[p.Name] = true
		fs.invisible("", "prompt "+p.Name, gjson.ParseBytes(p.Raw))
	}
}
