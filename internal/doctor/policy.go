package doctor

import (
	"path"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/install"
)

// An approval says whether the user has let the host start an entry.
type approval int

const (
	approved approval = iota
	pending
	unknown // the host keeps it where doctor cannot read
)

// A policy is what a host's settings say of its servers. Trust and approval
// never rest on a file that a cloned repository could have brought along.
type policy interface {
	// trusted reports whether the user trusts the folder that they are in.
	trusted() bool
	approval(f install.File, server string) approval
	// disabled names the setting that turns a server off, or returns "".
	disabled(f install.File, server string) string
	// denied names the rule that hides a tool, or every tool if tool is "".
	denied(server, tool string) string
	// variables returns those that the host adds to its own environment.
	variables() map[string]string
}

func (r *reader) policy() policy {
	switch r.host.ID {
	case install.ClaudeCode:
		return r.claudePolicy()
	case install.Codex:
		return r.codexPolicy()
	case install.Gemini:
		return r.geminiPolicy()
	}
	return opaquePolicy{}
}

// userFile returns the settings in the file that holds the user's own servers.
func (r *reader) userFile() settings {
	f, _ := r.host.File(r.machine, install.User) // every host has that scope
	return r.settings(f.Path)
}

// projectKey returns the path to a folder's record in a user's file.
func projectKey(dir string) string { return "projects." + gjson.Escape(dir) + "." }

// matches reports whether a rule, in which * stands for any text, covers one of the names.
func matches(rule string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		ok, _ := path.Match(rule, name) // a malformed rule covers nothing
		return ok
	})
}

// opaquePolicy is that of a host whose settings are in a database of its own.
type opaquePolicy struct{}

func (opaquePolicy) trusted() bool                        { return false }
func (opaquePolicy) disabled(install.File, string) string { return "" }
func (opaquePolicy) denied(string, string) string         { return "" }
func (opaquePolicy) variables() map[string]string         { return nil }

func (opaquePolicy) approval(f install.File, _ string) approval {
	if f.Scope == install.Project {
		return unknown
	}
	return approved
}
