package install

import (
	"fmt"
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
