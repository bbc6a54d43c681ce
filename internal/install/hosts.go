package install

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/install/edit"
	"github.com/tenon/tenon/internal/suggest"
)

// The hosts, as they are typed.
const (
	ClaudeCode    = "claude-code"
	ClaudeDesktop = "claude-desktop"
	VSCode        = "vscode"
	Cursor        = "cursor"
	Codex         = "codex"
	Gemini        = "gemini"
)

// A Scope says who gets a server, and where.
type Scope string

const (
	Local   Scope = "local"   // this user, in this project
	Project Scope = "project" // everyone who has the project
	User    Scope = "user"    // this user, everywhere
)

// A Host is a program that reads servers from files.
type Host struct {
	ID, Name string
	Scopes   []Scope // the first is the default, and is never shared
	Key      string  // that holds the servers
	Syntax   edit.Syntax
	// Timeout is how long it waits for a server to start, unless told otherwise.
	Timeout time.Duration
	// Reload tells a user how to make it read its files again.
	Reload string
	// Approve tells a user how to let it start a server that waits.
	Approve    string
	Typed      bool // an entry names its transport in "type"
	InTerminal bool // it starts servers in the folder where the user starts it

	projectFile string // below the project's folder
	variables   dialect
}

// Hosts returns every host.
func Hosts() []*Host {
	jsonc := edit.Syntax{Comments: true, TrailingCommas: true, BOM: true}
	both := []Scope{User, Project}
	return []*Host{{
		ID: ClaudeCode, Name: "Claude Code", Scopes: []Scope{Local, Project, User},
		Key: "mcpServers", Syntax: edit.Syntax{BOM: true}, projectFile: ".mcp.json",
		variables: braces, Typed: true, Timeout: 30 * time.Second,
		InTerminal: true, Reload: "Start claude again; /mcp shows the server.",
		Approve: "Start claude in this project, trust the folder, and approve the server when asked.",
	}, {
		ID: ClaudeDesktop, Name: "Claude Desktop", Scopes: []Scope{User},
		Key: "mcpServers", Timeout: time.Minute,
		Reload: "Quit Claude Desktop fully (closing its window leaves it running), then start it. If it was running, it may put its old file back: then quit it first and repeat this command.",
	}, {
		ID: VSCode, Name: "VS Code", Scopes: both,
		Key: "servers", Syntax: jsonc, projectFile: ".vscode/mcp.json",
		variables: editor, Typed: true, Timeout: time.Minute,
		Reload: `In VS Code, run "MCP: List Servers", start the server, and trust it when asked.`,
	}, {
		ID: Cursor, Name: "Cursor", Scopes: both,
		Key: "mcpServers", Syntax: jsonc, projectFile: ".cursor/mcp.json",
		variables: editor, Timeout: time.Minute,
		Reload: "Restart Cursor, and turn the server on in its MCP settings.",
	}, {
		ID: Codex, Name: "Codex", Scopes: both,
		Key: "mcp_servers", Syntax: edit.Syntax{TOML: true, BOM: true}, projectFile: ".codex/config.toml",
		Timeout:    10 * time.Second,
		InTerminal: true, Reload: "Start codex again; /mcp shows the server.",
		Approve: "Start codex in this project, and trust the folder when asked.",
	}, {
		ID: Gemini, Name: "Gemini CLI", Scopes: both,
		Key: "mcpServers", Syntax: edit.Syntax{Comments: true}, projectFile: ".gemini/settings.json",
		variables: shell, Timeout: 10 * time.Minute,
		InTerminal: true, Reload: "Start gemini again; /mcp shows the server.",
		Approve: "Start gemini in this folder, and trust it when asked; in any other, Gemini CLI starts no servers.",
	}}
}

// IDs returns the names that Lookup takes.
func IDs() []string {
	var ids []string
	for _, h := range Hosts() {
		ids = append(ids, h.ID)
	}
	return ids
}

// Lookup returns the host of that ID.
func Lookup(id string) (*Host, error) {
	if i := slices.Index(IDs(), id); i >= 0 {
		return Hosts()[i], nil
	}
	return nil, fmt.Errorf("unknown host %q; there are %s%s", id, strings.Join(IDs(), ", "), suggest.Hint(id, IDs()))
}

// A File is one place where a host looks for servers.
type File struct {
	Host  *Host
	Scope Scope
	Path  string
	Key   []string // from the root to the object that holds the servers
	Root  string   // the project's folder, for the project scope
}

// ConfigDir returns the folder of the user's settings for the host.
func (h *Host) ConfigDir(m Machine) string {
	switch h.ID {
	case ClaudeCode:
		return cmp.Or(m.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(m.Home, ".claude"))
	case ClaudeDesktop:
		return DesktopDirs(m)[0]
	case VSCode:
		return filepath.Join(m.settingsDir(), "Code", "User")
	case Cursor:
		return filepath.Join(m.Home, ".cursor")
	case Codex:
		return cmp.Or(m.Getenv("CODEX_HOME"), filepath.Join(m.Home, ".codex"))
	}
	return filepath.Join(cmp.Or(m.Getenv("GEMINI_CLI_HOME"), m.Home), ".gemini")
}

// DesktopDirs returns the folder that Claude Desktop reads, then any that it
// would read if it were installed another way. The packaged build for Windows
// has a private copy of the usual one.
func DesktopDirs(m Machine) []string {
	usual := filepath.Join(m.settingsDir(), "Claude")
	local := cmp.Or(m.Getenv("LOCALAPPDATA"), filepath.Join(m.Home, "AppData", "Local"))
	if pkg := filepath.Join(local, "Packages", "Claude_pzs8sxrjxfjjc"); m.OS == "windows" && Exists(pkg) {
		private := filepath.Join(pkg, "LocalCache", "Roaming", "Claude")
		// Windows shows a packaged program the usual file until it has its own.
		if !Exists(filepath.Join(private, desktopFile)) && Exists(filepath.Join(usual, desktopFile)) {
			return []string{usual}
		}
		return []string{private, usual}
	}
	return []string{usual}
}

const desktopFile = "claude_desktop_config.json"

// File returns where a new server of that scope goes; "" is the default scope.
func (h *Host) File(m Machine, scope Scope) (File, error) {
	scope = cmp.Or(scope, h.Scopes[0])
	if !slices.Contains(h.Scopes, scope) {
		return File{}, fmt.Errorf("%s has no scope %q; it has %q", h.Name, scope, h.Scopes)
	}
	if scope != Project {
		return h.personal(m, scope), nil
	}
	file := h.ProjectFile(m.Project())
	if h.ID == Gemini { // it looks in no folder but the one it starts in
		file = h.ProjectFile(m.Dir)
	}
	if file.Path == h.personal(m, User).Path {
		return File{}, fmt.Errorf("the home folder is not a project for %s; change to the project's folder, or use --scope user", h.Name)
	}
	return file, nil
}

func (h *Host) personal(m Machine, scope Scope) File {
	file := File{Host: h, Scope: scope, Key: []string{h.Key}}
	switch h.ID {
	case ClaudeCode:
		file.Path = filepath.Join(cmp.Or(m.Getenv("CLAUDE_CONFIG_DIR"), m.Home), ".claude.json")
		if scope == Local {
			file.Key = []string{"projects", filepath.ToSlash(m.Repository()), h.Key}
		}
	case ClaudeDesktop:
		file.Path = filepath.Join(h.ConfigDir(m), desktopFile)
	default:
		file.Path = filepath.Join(h.ConfigDir(m), filepath.Base(h.projectFile))
	}
	return file
}

// ProjectFile returns the host's file in the project at root.
func (h *Host) ProjectFile(root string) File {
	return File{Host: h, Scope: Project, Path: filepath.Join(root, h.projectFile), Key: []string{h.Key}, Root: root}
}

// Files returns every place that the host reads when it starts in m.Dir, the
// one that wins a clash first. The files need not exist.
func (h *Host) Files(m Machine) []File {
	var files []File
	if h.ID == ClaudeCode {
		files = append(files, h.personal(m, Local))
	}
	user := h.personal(m, User)
	for dir := range Upward(m.Dir) {
		if file := h.ProjectFile(dir); h.projectFile != "" && file.Path != user.Path {
			files = append(files, file)
		}
		if h.ID == Gemini || h.ID != ClaudeCode && dir == m.Project() {
			break
		}
	}
	return append(files, user)
}
