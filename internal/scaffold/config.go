package scaffold

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/tenon/tenon/internal/check"
	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/wire"
	"github.com/tenon/tenon/source"
)

// Config plans a configuration at path, an absolute one, with a source for each
// argument. It opens each source, for reading only, to say what is in it.
func Config(ctx context.Context, path string, args []string, kinds []source.Kind) (*Plan, error) {
	p := &Plan{Dir: filepath.Dir(path)}
	if err := vacant(p.Dir, filepath.Base(path), testsFile, schemaFile); err != nil {
		return nil, err
	}
	things, err := recogniseAll(args, p.Dir)
	if err != nil {
		return nil, err
	}
	secrets := &secrets{dir: p.Dir}
	var drafts []*draft
	var tools []wire.Tool
	for i, t := range things {
		d := &draft{thing: t, dir: p.Dir, secrets: secrets}
		d.prefixed = slices.ContainsFunc(things, func(other thing) bool { return other.typ == t.typ && other != t })
		if err := d.survey(ctx, tools); err != nil && t.isURL {
			return nil, fmt.Errorf("the URL of %s: %w", t.name, err) // not repeated, since it may hold a password
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", things[i].place, err)
		}
		drafts, tools = append(drafts, d), append(tools, d.tools...)
		p.Found, p.Notes = append(p.Found, fmt.Sprintf("%s (%s): %s", d.name, d.typ, d.about)), append(p.Notes, d.notes...)
	}
	p.add(filepath.Base(path), configText(serverName(p.Dir), drafts))
	p.add(testsFile, testsText(drafts, tools))
	return p, errors.Join(p.addSchema(kinds), secrets.addTo(p))
}

// recogniseAll gives each thing a name of its own, and drops those that are given twice.
func recogniseAll(args []string, dir string) (things []thing, err error) {
	for _, arg := range args {
		t, unknown := recognise(arg, dir)
		if err = errors.Join(err, unknown); slices.ContainsFunc(things, func(other thing) bool { return other.place == t.place }) {
			continue
		}
		for n, stem := 2, t.name; slices.ContainsFunc(things, func(other thing) bool { return other.name == t.name }); n++ {
			t.name = fmt.Sprint(stem, n)
		}
		things = append(things, t)
	}
	return things, err
}

func configText(name string, drafts []*draft) string {
	var b strings.Builder
	b.WriteString(schemaLine + "name: " + scalar(name) + "\n")
	if len(drafts) == 0 {
		return b.String() + `status: true   # adds get_status, which says how each source is

# sources:
#   shop:     {type: database, url: "sqlite:shop.db", about: Customers and orders of the web shop}
#   crm:      {type: rest, openapi: crm.yaml, headers: {Authorization: "Bearer ${CRM_TOKEN}"}}
#   runbooks: {type: files, path: ./runbooks}
#   services: {type: catalog, path: services.json}
#   notes:    {type: notes, path: notes.jsonl}
`
	}
	b.WriteString("\n# An agent finds a source's tools by its \"about\": reword it as people will ask.\nsources:\n")
	for _, d := range drafts {
		fmt.Fprintf(&b, "  %s:\n    type: %s\n    about: %s\n", scalar(d.name), d.typ, scalar(literal(d.about)))
		if d.prefixed {
			fmt.Fprintf(&b, "    prefix: %s\n", scalar(d.name))
		}
		for _, line := range d.lines {
			b.WriteString("    " + line + "\n")
		}
	}
	if i := slices.IndexFunc(drafts, func(d *draft) bool { return d.typ == typeDatabase }); i >= 0 {
		fmt.Fprintf(&b, `
# A question that comes up often deserves a tool of its own:
# tools:
#   get_user:
#     description: Fetch one user by id. Returns the name and email.
#     source: %s
#     params:
#       id: {type: integer, description: "The user's id, e.g. 42"}
#     sql: SELECT name, email FROM users WHERE id = :id
#     one: true
`, drafts[i].name)
	}
	return b.String()
}

func testsText(drafts []*draft, tools []wire.Tool) string {
	lines := []string{`# "tenon check" runs these. A call must succeed; an ask must find its tool in a search.`}
	if len(drafts) == 0 {
		lines = append(lines, "- {call: get_status}")
	}
	const topTools = 3 // an ask passes in the top five, so this leaves room for new tools
	finder := check.NewFinder(tools)
	for _, d := range drafts {
		if d.call != "" {
			lines = append(lines, "- "+d.call)
		}
		found := finder.Find(d.ask)
		if slices.ContainsFunc(found[:min(len(found), topTools)], func(m check.Match) bool { return m.Tool.Name == d.finds }) {
			lines = append(lines, fmt.Sprintf("- {ask: %s, finds: %s}", plainjson.Quote(literal(d.ask)), d.finds))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// literal keeps text from being read as a variable.
func literal(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// scalar writes text as a value of a YAML block, without quotes if it needs none.
func scalar(text string) string {
	var back any
	if yaml.Unmarshal([]byte(text), &back) == nil && back == any(text) && !strings.ContainsAny(text, "\n\t") {
		return text
	}
	return plainjson.Quote(text)
}
