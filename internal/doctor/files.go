package doctor

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/install"
	"github.com/tenon/tenon/internal/install/edit"
)

// A reader reads one host's files, each once, and collects what is wrong with them.
type reader struct {
	machine  install.Machine
	host     *install.Host
	parsed   map[string]*install.Contents // by path; nil for one that cannot be read
	findings []Finding
}

func (r *reader) add(severity Severity, rule, server, place, message, fix string) {
	r.findings = append(r.findings, Finding{Rule: rule, Severity: severity, Message: message, Fix: fix, Host: r.host.ID, Server: server, Place: place})
}

// read returns a file that the host reads, or nil if it is missing or unusable.
func (r *reader) read(f install.File) *install.Contents {
	c, seen := r.parsed[f.Path]
	var err error
	switch {
	case !seen:
		c, err = f.Read()
		if r.parsed == nil {
			r.parsed = map[string]*install.Contents{}
		}
		r.parsed[f.Path] = c
	case c != nil:
		c, err = c.As(f)
	}
	if syntax, ok := errors.AsType[*edit.SyntaxError](err); ok {
		r.add(Error, "bad-file", "", fmt.Sprintf("%s:%d:%d", f.Path, syntax.Line, syntax.Column),
			r.host.Name+" cannot use anything in this file: "+syntax.Problem, "Correct the file at that line.")
	} else if err != nil {
		r.add(Error, "bad-file", "", f.Path, err.Error(), "Make it a file that you can read.")
	}
	if c == nil || !c.Exists {
		return nil
	}
	return c
}

// settings is one of a host's files, for looking up keys. A missing file has none.
type settings struct {
	gjson.Result
	path string
}

func (r *reader) settings(path string) settings {
	s := settings{path: path}
	if c := r.read(install.File{Host: r.host, Path: path}); c != nil {
		s.Result = gjson.ParseBytes(c.Doc.JSON())
	}
	return s
}

// lists reports whether the list at key holds name.
func (s settings) lists(key, name string) bool {
	return slices.ContainsFunc(s.Get(key).Array(), func(v gjson.Result) bool { return v.Str == name })
}

// serverKeys are where one host or another keeps servers, and slips for those.
// The last is none: entries at the top of the file.
func serverKeys() [][]string {
	return [][]string{
		{"mcpServers"}, {"servers"}, {"mcp_servers"}, {"mcp-servers"}, {"mcpservers"}, {"mcpServer"}, {"MCPServers"},
		{"mcp", "servers"}, {"mcp", "mcpServers"}, {},
	}
}

// entriesUnder returns the names of the members at key that look like servers.
func entriesUnder(c *install.Contents, key []string) []string {
	members, _ := c.Object(key...) // anything else holds no servers
	maps.DeleteFunc(members, func(_ string, v jsontext.Value) bool {
		has := func(key string) bool { return gjson.GetBytes(v, key).Type == gjson.String }
		// At the top of a file of settings, other things have a command too.
		isSetting := len(key) == 0 && filepath.Base(c.Path) != "mcp.json" && filepath.Base(c.Path) != ".mcp.json" && !gjson.GetBytes(v, "args").IsArray()
		return isSetting || !has("command") && !has("url") && !has("httpUrl")
	})
	return slices.Sorted(maps.Keys(members))
}

// wrongKeys finds entries in a file that the host reads, under a key that it does not.
func (r *reader) wrongKeys(c *install.Contents) {
	if c.Scope == install.Local {
		return // the same file comes again as the user's
	}
	for _, key := range serverKeys() {
		if slices.Equal(key, c.Key) {
			continue
		}
		where := fmt.Sprintf("under %q", strings.Join(key, "."))
		if len(key) == 0 {
			where = "at the top of the file"
		}
		for _, name := range entriesUnder(c, key) {
			r.add(Error, "ignored-key", name, fmt.Sprintf("%s:%d", c.Path, c.Doc.Line(append(key, name)...)),
				fmt.Sprintf("%s ignores %s, which is %s", r.host.Name, name, where), fmt.Sprintf("Move it under %q.", r.host.Key))
		}
	}
}

// ignoredFiles finds entries in the files that people expect the host to read.
func (r *reader) ignoredFiles(read []*install.Contents) {
	registered := func(name string) bool {
		return slices.ContainsFunc(read, func(c *install.Contents) bool { return c.Servers[name] != nil })
	}
	lenient := *r.host
	paths := r.decoys()
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		lenient.Syntax = edit.Syntax{TOML: filepath.Ext(path) == ".toml", Comments: true, TrailingCommas: true, BOM: true}
		c, err := install.File{Host: &lenient, Path: path}.Read()
		if err != nil || slices.ContainsFunc(r.host.Files(r.machine), func(f install.File) bool { return sameFile(f.Path, path) }) {
			continue
		}
		for _, key := range serverKeys() {
			for _, name := range slices.DeleteFunc(entriesUnder(c, key), registered) {
				r.add(Error, "ignored-file", name, fmt.Sprintf("%s:%d", path, c.Doc.Line(append(key, name)...)),
					fmt.Sprintf("%s, started here, reads no servers from this file, so it ignores %s", r.host.Name, name), r.rightFiles(path))
			}
		}
	}
	if r.host.ID == install.ClaudeCode {
		r.otherFolders(read, registered)
	}
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

func (r *reader) decoys() (paths []string) {
	m, own := r.machine, r.host.ConfigDir(r.machine)
	in := func(dir string, names ...string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	switch r.host.ID {
	case install.ClaudeCode:
		for _, dir := range []string{own, filepath.Join(m.Project(), ".claude"), filepath.Join(m.Dir, ".claude")} {
			in(dir, "settings.json", "settings.local.json", "mcp.json", ".mcp.json", "mcp_servers.json", "claude_desktop_config.json")
		}
		in(m.Project(), ".claude.json")
	case install.ClaudeDesktop:
		for _, dir := range install.DesktopDirs(m) {
			in(dir, "claude_desktop_config.json", "config.json", "mcp.json")
		}
	case install.VSCode:
		in(m.Project(), ".vscode/settings.json", ".vscode/.mcp.json")
	case install.Cursor:
		in(own, "settings.json", ".mcp.json")
		in(m.Project(), ".cursor/settings.json", ".cursor/.mcp.json")
	case install.Codex:
		in(own, "config.json", "mcp.json", "mcp.toml")
		in(m.Project(), ".codex/config.json", ".codex/mcp.json")
	case install.Gemini:
		in(own, "mcp.json")
		in(m.Project(), ".gemini/mcp.json", ".gemini/settings.json")
	}
	return paths
}

// rightFiles says what to do with an entry in an ignored file.
func (r *reader) rightFiles(ignored string) string {
	if top := r.machine.Project(); r.host.ID == install.Gemini && ignored == r.host.ProjectFile(top).Path {
		return "Start gemini in " + top + ", or install the server with --scope user."
	}
	var paths []string
	for _, scope := range []install.Scope{install.Project, install.User} {
		if f, err := r.host.File(r.machine, scope); err == nil {
			paths = append(paths, f.Path)
		}
	}
	return fmt.Sprintf("Move it under %q in %s.", r.host.Key, strings.Join(paths, " or "))
}

// otherFolders finds Claude Code's local entries for a folder above or below
// this one, which users take to apply here too.
func (r *reader) otherFolders(read []*install.Contents, registered func(string) bool) {
	i := slices.IndexFunc(read, func(c *install.Contents) bool { return c.Scope == install.Local })
	if i < 0 {
		return
	}
	c, here := read[i], r.machine.Repository()
	gjson.GetBytes(c.Doc.JSON(), "projects").ForEach(func(key, project gjson.Result) bool {
		dir := filepath.FromSlash(key.Str)
		_, above := install.Below(dir, here)
		_, below := install.Below(r.machine.Project(), dir)
		if !above && !below {
			return true
		}
		for _, name := range slices.DeleteFunc(slices.Sorted(maps.Keys(project.Get("mcpServers").Map())), registered) {
			r.add(Info, "other-folder", name, fmt.Sprintf("%s:%d", c.Path, c.Doc.Line("projects", key.Str, "mcpServers", name)),
				fmt.Sprintf("%s is registered for %s alone", name, dir), "To have it here too, install it here, or with --scope user.")
		}
		return true
	})
}
