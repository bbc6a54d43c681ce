package files

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source/files/internal/folder"
	"github.com/tenon/tenon/source/files/internal/grep"
)

// unreadable stands in a list for what a search could not look into.
const unreadable = "(not searched: cannot be read)"

// shown returns an entry's name, with a slash after a directory's.
func shown(e folder.Entry) string {
	if e.Dir {
		return e.Name + "/"
	}
	return e.Name
}

type listArgs struct {
	Path string `json:"path,omitzero" desc:"Relative to the folder. Omit for the top"`
}

func (f *files) listTool() tenon.Tool {
	return tool(f, tenon.Tool{
		Name: "list_directory", ReadOnly: true, ListName: "entries",
		Description: "List the files in a directory of {folder}. Subdirectories end in /." + f.see("For all depths, use %s.", "find_files"),
	}, func(_ context.Context, args listArgs) ([]string, error) {
		entries, err := f.folder.List(args.Path)
		names := make([]string, len(entries))
		for i, e := range entries {
			names[i] = shown(e)
		}
		return names, err
	})
}

type findArgs struct {
	Pattern string `json:"pattern" desc:"A glob, e.g. *deploy* or docs/**/*.{md,txt}. Without a / it matches names at any depth"`
}

func (f *files) findTool() tenon.Tool {
	return tool(f, tenon.Tool{
		Name: "find_files", ReadOnly: true, ListName: "paths",
		Description: "Find files by name in {folder}; returns their paths." + f.see("To look inside them, use %s.", "grep_files"),
	}, f.find)
}

func (f *files) find(ctx context.Context, args findArgs) (paths tenon.List[string], err error) {
	glob, err := f.folder.Glob(args.Pattern)
	if err != nil {
		return paths, err
	}
	top, err := f.folder.OpenDir("")
	if err != nil {
		return paths, err
	}
	tenon.Defer(ctx, top.Close)
	paths.Items = func(yield func(string, error) bool) {
		more := true
		err := folder.Walker{
			Enter:   glob.Enters,
			Skipped: func(path string) { more = more && yield(path+"/ "+unreadable, nil) },
			Visit: func(d *folder.Dir, entries []folder.Entry) bool {
				for _, e := range entries {
					if more && glob.Match(d.Path, e) && d.Shows(&e) {
						more = yield(d.Join(shown(e)), nil)
					}
				}
				return more
			},
		}.Walk(ctx, top)
		if err != nil && more {
			yield("", f.explain(ctx, err))
		}
	}
	if !strings.ContainsAny(args.Pattern, "*/") {
		paths = orRemark(ctx, paths, fmt.Sprintf("No whole name matches. For part of a name, pass *%.100s*", args.Pattern))
	}
	return paths, nil
}

type grepArgs struct {
	Pattern    string `json:"pattern" desc:"An RE2 regex, matched within a line"`
	Path       string `json:"path,omitzero" desc:"Only this file or directory"`
	Glob       string `json:"glob,omitzero" desc:"Only such files, e.g. *.md"`
	Context    int    `json:"context,omitzero" desc:"Lines on each side" minimum:"0" maximum:"20"`
	IgnoreCase bool   `json:"ignore_case,omitzero" desc:"Match any letter case"`
}

type match struct {
	Path    string   `json:"path"`
	Line    int32    `json:"line,omitzero"`
	Before  []string `json:"before,omitempty"`
	Content string   `json:"text"`
	After   []string `json:"after,omitempty"`
}

// Text writes the match as grep does.
func (m match) Text() string {
	var text strings.Builder
	path := inLine(m.Path)
	for i, line := range m.Before {
		fmt.Fprintf(&text, "%s-%d-%s\n", path, int(m.Line)-len(m.Before)+i, line)
	}
	fmt.Fprintf(&text, "%s:%d:%s", path, m.Line, m.Content)
	for i, line := range m.After {
		fmt.Fprintf(&text, "\n%s-%d-%s", path, int(m.Line)+1+i, line)
	}
	return text.String()
}

func (f *files) grepTool() tenon.Tool {
	return tool(f, tenon.Tool{
		Name: "grep_files", ReadOnly: true, ListName: "matches",
		Description: "Find every line that matches a word or regex in {folder}, with its path and number." +
			f.see("For a topic or question, use %s.", "search_docs"),
	}, f.grep)
}

func (f *files) grep(ctx context.Context, args grepArgs) (matches tenon.List[match], err error) {
	search := grep.Search{Path: args.Path, Context: args.Context}
	if search.Pattern, err = grep.Compile(args.Pattern, args.IgnoreCase); err == nil && args.Glob != "" {
		search.Glob, err = f.folder.Glob(args.Glob)
	}
	if err != nil {
		return matches, err
	}
	matches.Items = func(yield func(match, error) bool) {
		for m, err := range search.In(ctx, f.folder) {
			if m.Line == 0 {
				m.Text = unreadable
			}
			if !yield(match{m.Path, int32(m.Line), m.Before, m.Text, m.After}, f.explain(ctx, err)) {
				return
			}
		}
	}
	// Text such as f(x) or $5 is a valid expression that does not match itself.
	if strings.ContainsAny(args.Pattern, "()[]$+?") && !strings.ContainsAny(args.Pattern, `\|`) {
		matches = orRemark(ctx, matches, fmt.Sprintf("No line matches the regex. For that very text, pass %.200s", regexp.QuoteMeta(args.Pattern)))
	}
	return matches, nil
}
