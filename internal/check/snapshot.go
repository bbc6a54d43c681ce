package check

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"

	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/wire"
)

func (r *run) snapshot() error {
	if r.opts.Snapshot == "" {
		return nil
	}
	r.stages = append(r.stages, StageSnapshot)
	found, note, err := Snapshot(r.listing, r.opts.Snapshot, r.opts.Update)
	r.findings = append(r.findings, found...)
	if note != "" {
		r.report.Notes = append(r.report.Notes, note)
	}
	return err
}

// Snapshot returns how a listing differs from the one in file. With update it
// writes the file instead, and the note says what that changed.
func Snapshot(l *wire.Listing, file string, update bool) (found []Finding, note string, err error) {
	now, err := snapshotText(l)
	if err != nil {
		return nil, "", err
	}
	var out findings
	saved, err := os.ReadFile(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		out.add(Finding{Rule: "snapshot-changed", Message: "there is no snapshot at " + file, Fix: "Write it with --update, and commit it."})
	case err != nil:
		return nil, "", err
	case len(bytes.TrimSpace(saved)) == 0 && update:
	default:
		// Even an update stops here, so that a slip of the hand overwrites no other file.
		before, err := wire.ParseListing(saved)
		if err != nil {
			return nil, "", fmt.Errorf("%s is not a snapshot (%w); remove it, or name another file", file, err)
		}
		after, _ := wire.ParseListing(now) // just written
		out.compare(before, after)
	}
	if !update {
		return tidy(out, nil), "", nil
	}
	if slices.ContainsFunc(l.Faults, wire.Fault.Loses) {
		return nil, "The snapshot was not written, because the listing is incomplete.", nil
	}
	if bytes.Equal(saved, now) {
		return nil, "The snapshot " + file + " is up to date.", nil
	}
	note = "Wrote " + file + "."
	if n := len(slices.DeleteFunc(out, func(f Finding) bool { return f.Rule != "snapshot-breaking" })); n > 0 {
		note = fmt.Sprintf("Wrote %s, with %s.", file, prose.Count(n, "breaking change"))
	}
	return nil, note, writeFile(file, now)
}

func writeFile(file string, data []byte) error {
	if real, err := filepath.EvalSymlinks(file); err == nil {
		return atomic.WriteFile(real, bytes.NewReader(data))
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o666)
}

// snapshotText gives the listing with its entries and keys sorted, and without the server's version.
func snapshotText(l *wire.Listing) ([]byte, error) {
	byURI := func(a, b wire.Resource) int { return strings.Compare(a.URI, b.URI) }
	data, err := plainjson.Marshal(&wire.Listing{
		Server:    wire.Server{Name: l.Server.Name, Instructions: l.Server.Instructions},
		Tools:     slices.SortedStableFunc(slices.Values(l.Tools), func(a, b wire.Tool) int { return strings.Compare(a.Name, b.Name) }),
		Resources: slices.SortedStableFunc(slices.Values(l.Resources), byURI),
		Templates: slices.SortedStableFunc(slices.Values(l.Templates), byURI),
		Prompts:   slices.SortedStableFunc(slices.Values(l.Prompts), func(a, b wire.Prompt) int { return strings.Compare(a.Name, b.Name) }),
	})
	return []byte(canonical(data)), err
}

// canonical returns JSON indented, with sorted keys, and each "required" sorted too.
func canonical(data []byte) string {
	value := decode(data)
	sortRequired(value)
	sorted, _ := plainjson.Marshal(value) // it came from JSON
	return string(wire.Indent(sorted)) + "\n"
}

// decode returns a plain value with exact numbers, or nil if data is not JSON.
func decode(data []byte) any {
	value, _ := schema.Parse(data)
	return value
}

// sortRequired orders what some SDKs build from a set.
func sortRequired(value any) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			sortRequired(item)
		}
	case map[string]any:
		for key, item := range v {
			if names, ok := item.([]any); ok && key == "required" {
				slices.SortStableFunc(names, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
			}
			sortRequired(item)
		}
	}
}

const fixSnapshot = "If the change is meant, run again with --update and commit the snapshot."

// An entry is a tool, resource or prompt, or the server's own fields, as a snapshot compares it.
type entry struct{ tool, path string }

func entries(l *wire.Listing) (order []entry, text map[entry]string) {
	text = map[entry]string{}
	add := func(e entry, raw []byte) {
		if _, seen := text[e]; !seen {
			order = append(order, e)
		}
		text[e] += canonical(raw)
	}
	add(entry{path: "server name"}, []byte(plainjson.Quote(l.Server.Name)))
	add(entry{path: "instructions"}, []byte(plainjson.Quote(l.Server.Instructions)))
	for _, t := range l.Tools {
		add(entry{tool: t.Name}, t.Raw)
	}
	for _, r := range slices.Concat(l.Resources, l.Templates) {
		add(entry{path: "resource " + r.URI}, r.Raw)
	}
	for _, p := range l.Prompts {
		add(entry{path: "prompt " + p.Name}, p.Raw)
	}
	return order, text
}

func (fs *findings) compare(before, after *wire.Listing) {
	oldOrder, was := entries(before)
	newOrder, is := entries(after)
	report := func(rule string, e entry, message string) {
		fs.add(Finding{Rule: rule, Tool: e.tool, Path: e.path, Message: message, Fix: fixSnapshot})
	}
	for _, e := range oldOrder {
		switch {
		case is[e] == was[e]:
		case is[e] == "":
			report("snapshot-breaking", e, "was removed")
		default:
			rule, reasons := "snapshot-changed", strings.Join(breaking(before, after, e), "; ")
			if reasons != "" {
				rule = "snapshot-breaking"
			}
			report(rule, e, cmp.Or(reasons, "changed")+"\n"+diff(was[e], is[e]))
		}
	}
	for _, e := range newOrder {
		if was[e] == "" {
			report("snapshot-changed", e, "was added")
		}
	}
}

// diff returns the changed lines of two texts, with a few around them.
func diff(before, after string) string {
	var lines []string
	for _, line := range strings.Split(udiff.Unified("", "", before, after), "\n")[3:] { // past the headers
		if strings.HasPrefix(line, "@@") {
			line = " …"
		}
		lines = append(lines, line)
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}
