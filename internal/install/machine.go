// Package install knows where each MCP host keeps its servers, how it spells
// and starts them, and adds and removes one of them without touching the rest.
package install

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// A Machine is all that the place of a host's files depends on.
type Machine struct {
	OS   string // as runtime.GOOS spells it
	Home string
	Dir  string // where the user is, with links resolved as hosts resolve them
	Env  map[string]string
}

// ThisMachine describes the running process.
func ThisMachine() (Machine, error) {
	m := Machine{OS: runtime.GOOS, Env: map[string]string{}}
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			m.Env[m.envKey(name)] = value
		}
	}
	var err error
	if m.Home, err = os.UserHomeDir(); err != nil {
		return m, err
	}
	if m.Dir, err = os.Getwd(); err != nil {
		return m, err
	}
	m.Home, m.Dir = RealPath(m.Home), RealPath(m.Dir)
	return m, nil
}

func (m Machine) envKey(name string) string {
	if m.OS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// Getenv returns a variable's value, or "".
func (m Machine) Getenv(name string) string { return m.Env[m.envKey(name)] }

// Checkout returns the top of the git work tree around Dir, or else Dir.
func (m Machine) Checkout() string {
	for dir := range Upward(m.Dir) {
		if Exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	return m.Dir
}

// Repository is Checkout, except that a linked work tree gives the main one,
// under which hosts file their approvals.
func (m Machine) Repository() string {
	top := m.Checkout()
	link, _ := os.ReadFile(filepath.Join(top, ".git")) // a folder in the main work tree
	gitDir, linked := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: ")
	if !linked {
		return top
	}
	// Any folder can claim a repository; a true work tree is named there in turn.
	gitDir = Absolute(top, gitDir)
	back, err := os.ReadFile(filepath.Join(gitDir, "gitdir"))
	if err != nil || filepath.Base(filepath.Dir(gitDir)) != "worktrees" ||
		RealPath(Absolute(gitDir, strings.TrimSpace(string(back)))) != filepath.Join(top, ".git") {
		return top
	}
	return RealPath(filepath.Join(gitDir, "..", "..", ".."))
}

// Project returns the folder that a project's files belong in. A repository of
// dotfiles does not make the home folder one.
func (m Machine) Project() string {
	if top := m.Checkout(); top != m.Home {
		return top
	}
	return m.Dir
}

// settingsDir returns where desktop programs keep their settings.
func (m Machine) settingsDir() string {
	switch m.OS {
	case "darwin":
		return filepath.Join(m.Home, "Library", "Application Support")
	case "windows":
		return cmp.Or(m.Getenv("APPDATA"), filepath.Join(m.Home, "AppData", "Roaming"))
	}
	return cmp.Or(m.Getenv("XDG_CONFIG_HOME"), filepath.Join(m.Home, ".config"))
}

// stateDir returns where tenon keeps its own records.
func (m Machine) stateDir() string {
	if m.OS == "darwin" || m.OS == "windows" {
		return filepath.Join(m.settingsDir(), "tenon")
	}
	return filepath.Join(cmp.Or(m.Getenv("XDG_STATE_HOME"), filepath.Join(m.Home, ".local", "state")), "tenon")
}
