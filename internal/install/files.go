package install

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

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
		var names []string
		for _, s := range h.Scopes {
			names = append(names, string(s))
		}
		return File{}, fmt.Errorf("%s has no scope %q; it has %s", h.Name, scope, strings.Join(names, ", "))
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
