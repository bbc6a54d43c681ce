package doctor

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/install"
	"github.com/tenon/tenon/internal/install/edit"
)

type geminiPolicy struct {
	machine  install.Machine
	trusts   bool
	files    []settings
	switches settings   // written by "gemini mcp disable"
	rules    []settings // of its policy engine
}

func (r *reader) geminiPolicy() geminiPolicy {
	m, dir, user := r.machine, r.host.ConfigDir(r.machine), r.userFile()
	p := geminiPolicy{machine: m, files: []settings{user}, switches: r.settings(filepath.Join(dir, "mcp-server-enablement.json"))}

	// The longest rule that covers the folder decides.
	longest := -1
	folders := r.settings(cmp.Or(m.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(dir, "trustedFolders.json")))
	for rule, level := range folders.Map() {
		folder := rule
		if level.Str == "TRUST_PARENT" {
			folder = filepath.Dir(rule)
		}
		if _, inside := install.Below(install.RealPath(folder), m.Dir); inside && len(rule) > longest {
			longest, p.trusts = len(rule), strings.HasPrefix(level.Str, "TRUST_")
		}
	}
	if forced := m.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); forced == "true" || forced == "false" {
		p.trusts = forced == "true"
	} else if user.Get("security.folderTrust.enabled").Type == gjson.False {
		p.trusts = true
	}
	if p.trusts {
		p.files = append(p.files, r.settings(r.host.ProjectFile(m.Dir).Path))
	}

	policies, _ := os.ReadDir(filepath.Join(dir, "policies")) // most users have none
	for _, file := range policies {
		if filepath.Ext(file.Name()) == ".toml" {
			s := settings{path: filepath.Join(dir, "policies", file.Name())}
			if c, err := (install.File{Host: &install.Host{Syntax: edit.Syntax{TOML: true}}, Path: s.path}).Read(); err == nil {
				s.Result = gjson.ParseBytes(c.Doc.JSON())
				p.rules = append(p.rules, s)
			}
		}
	}
	return p
}

func (p geminiPolicy) trusted() bool { return p.trusts }

// approval is the folder's: in one that is not trusted, even the user's servers are off.
func (p geminiPolicy) approval(install.File, string) approval {
	if p.trusts {
		return approved
	}
	return pending
}

func (p geminiPolicy) disabled(_ install.File, server string) string {
	for _, s := range p.files {
		switch {
		case s.lists("mcp.excluded", server):
			return "mcp.excluded in " + s.path
		case len(s.Get("mcp.allowed").Array()) > 0 && !s.lists("mcp.allowed", server):
			return "mcp.allowed in " + s.path
		}
	}
	if p.switches.Get(gjson.Escape(strings.ToLower(server))+".enabled").Type == gjson.False {
		return p.switches.path
	}
	return ""
}

func (p geminiPolicy) denied(server, tool string) string {
	name := host.Gemini().FullName(server, tool)
	for _, s := range p.files {
		for _, rule := range s.Get("tools.exclude").Array() {
			if matches(rule.Str, name) {
				return fmt.Sprintf("%q under tools.exclude in %s", rule.Str, s.path)
			}
		}
	}
	// Of the rules that hold whatever the arguments, the one of highest priority decides.
	by, highest := "", int64(-1)
	for _, s := range p.rules {
		for i, rule := range s.Get("rule").Array() {
			names, of := rule.Get("toolName").Array(), rule.Get("mcpName")
			covers := slices.ContainsFunc(names, func(n gjson.Result) bool { return matches(n.Str, name) || of.Exists() && matches(n.Str, tool) })
			if of.Exists() {
				covers = matches(of.Str, server) && (covers || len(names) == 0)
			}
			if priority := rule.Get("priority").Int(); covers && priority > highest && !rule.Get("argsPattern").Exists() && !rule.Get("modes").Exists() {
				if by, highest = "", priority; rule.Get("decision").Str == "deny" {
					by = fmt.Sprintf("rule %d in %s", i+1, s.path)
				}
			}
		}
	}
	return by
}

// variables are those of the nearest .env, which the environment overrides.
func (p geminiPolicy) variables() map[string]string {
	dirs := []string{p.machine.Home}
	if p.trusts {
		dirs = append(slices.Collect(install.Upward(p.machine.Dir)), dirs...)
	}
	for _, dir := range dirs {
		for _, path := range []string{filepath.Join(dir, ".gemini", ".env"), filepath.Join(dir, ".env")} {
			if all, err := godotenv.Read(path); err == nil {
				for name := range p.machine.Env {
					delete(all, name)
				}
				return all
			}
		}
	}
	return nil
}
