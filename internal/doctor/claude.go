package doctor

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/install"
)

type claudePolicy struct {
	state   settings   // ~/.claude.json
	project string     // the key of this project in it
	files   []settings // the user's, then the project's
}

func (r *reader) claudePolicy() claudePolicy {
	m := r.machine
	p := claudePolicy{state: r.userFile(), project: projectKey(filepath.ToSlash(m.Repository()))}
	for _, path := range []string{
		filepath.Join(r.host.ConfigDir(m), "settings.json"),
		filepath.Join(m.Dir, ".claude", "settings.json"),
		filepath.Join(m.Dir, ".claude", "settings.local.json"),
		filepath.Join(m.Repository(), ".claude", "settings.local.json"),
	} {
		p.files = append(p.files, r.settings(path))
	}
	return p
}

func (p claudePolicy) trusted() bool { return p.state.Get(p.project + "hasTrustDialogAccepted").Bool() }

// believed returns the files that may grant something.
func (p claudePolicy) believed() []settings {
	if p.trusted() {
		return p.files
	}
	return p.files[:1]
}

func (p claudePolicy) approval(f install.File, server string) approval {
	approves := func(s settings, at string) bool {
		return s.Get(at+"enableAllProjectMcpServers").Bool() || s.lists(at+"enabledMcpjsonServers", server)
	}
	if f.Scope != install.Project || p.trusted() && approves(p.state, p.project) ||
		slices.ContainsFunc(p.believed(), func(s settings) bool { return approves(s, "") }) {
		return approved
	}
	return pending
}

func (p claudePolicy) disabled(f install.File, server string) string {
	project := f.Scope == install.Project
	for _, key := range []string{"disabledMcpServers", "disabledMcpjsonServers"} {
		if p.state.lists(p.project+key, server) && (project || key == "disabledMcpServers") {
			return key + " in " + p.state.path
		}
	}
	for _, s := range p.files {
		switch {
		case project && s.lists("disabledMcpjsonServers", server):
			return "disabledMcpjsonServers in " + s.path
		case s.lists("deniedMcpServers.#.serverName", server):
			return "deniedMcpServers in " + s.path
		}
	}
	return ""
}

func (p claudePolicy) denied(server, tool string) string {
	name := host.ClaudeCode().FullName(server, tool)
	for _, s := range p.files {
		for _, rule := range s.Get("permissions.deny").Array() {
			if matches(rule.Str, name) || tool == "" && rule.Str+"__" == name {
				return fmt.Sprintf("%q under permissions.deny in %s", rule.Str, s.path)
			}
		}
	}
	return ""
}

func (p claudePolicy) variables() map[string]string {
	all := map[string]string{}
	for _, s := range p.believed() {
		for name, value := range s.Get("env").Map() {
			all[name] = value.String()
		}
	}
	return all
}
