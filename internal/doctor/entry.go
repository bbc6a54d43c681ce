package doctor

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/install"
)

// prepare finds what is wrong with the entry as written, and sets s.launch if
// it is worth starting.
func (s *Server) prepare() {
	if !s.wellFormed() {
		return
	}
	m, h := s.machine, s.file.Host
	m.Env = maps.Clone(m.Env)
	maps.Copy(m.Env, s.policy.variables())
	l := s.file.Launch(m, s.entry)
	s.launch = l

	if s.entry.Cwd != "" && !h.ReadsCwd() {
		s.add(Warning, "ignored-key", h.Name+` ignores "cwd"`, "Remove it, and give absolute paths.")
	}
	for _, v := range l.Unexpanded {
		fix := "Write the value itself."
		if v.Name != "" && h.Reference(v.Name) != "" {
			fix = "Write " + h.Reference(v.Name) + "."
		} else if v.Name != "" && l.URL == "" {
			fix = h.HowToPass(v.Name)
		} else if v.Name != "" {
			fix = "Name the variable in bearer_token_env_var or env_http_headers."
		}
		s.add(Error, "unexpanded-variable", fmt.Sprintf("%s does not expand %s, so the server gets that very text", h.Name, v.Text), fix)
	}
	if s.followsUser() {
		for _, path := range s.relativePaths() {
			if s.found(path) {
				s.relative(Warning, path, "it works only while "+h.Name+" is started in "+l.Dir)
			}
		}
	}
	switch {
	case l.EnvFileErr != nil:
		s.add(Error, "unset-variable", "the entry's envFile cannot be read as lines of NAME=value", "Create the file, or correct its path.")
	case len(l.Prompted) > 0:
		s.add(Info, "not-started", "only "+h.Name+" has the value of "+l.Prompted[0], "Start it in "+h.Name+", and read its output there.")
	case l.URL != "" && len(l.Unset) > 0:
		s.unset(Error)
	default:
		return
	}
	s.launch = nil
}

func (s *Server) wellFormed() bool {
	e, h := s.entry, s.file.Host
	remote := h.Address(e) != ""
	switch {
	case s.Host == install.ClaudeDesktop && e.URL != "":
		s.invalid("it has a url, which makes Claude Desktop lose the file's other servers too", "Remove the entry, and add the server in the app, under Settings > Connectors.")
	case !remote && e.Command == "":
		s.invalid("it has neither a command nor a url", "Add one, or correct its spelling.")
	case s.Host == install.Codex && e.Command != "" && e.URL != "":
		s.invalid("it has both a command and a url", "Remove one.")
	case s.Host == install.ClaudeCode && remote && e.Type == "":
		s.invalid(`it has a url but no "type"`, `Add "type": "http".`)
	case h.Typed && e.Type == "ws":
		s.add(Info, "not-started", "doctor does not speak WebSocket", "Look at its state in "+h.Name+".")
	case h.Typed && remote && !slices.Contains([]string{"", "http", "streamable-http", "sse"}, e.Type):
		s.invalid(fmt.Sprintf("%q is not a type for a url", e.Type), `Write "type": "http".`)
	case h.Typed && !remote && e.Type != "" && e.Type != "stdio":
		s.invalid(fmt.Sprintf("%q is not a type for a command", e.Type), `Write "type": "stdio".`)
	default:
		return true
	}
	return false
}

func (s *Server) invalid(why, fix string) {
	effect := " skips the entry: "
	if s.Host == install.Codex {
		effect = " refuses its whole configuration over this entry: "
	}
	s.add(Error, "bad-entry", s.file.Host.Name+effect+why, fix)
}

func (s *Server) unset(severity Severity) {
	for _, name := range s.launch.Unset {
		s.add(severity, "unset-variable", "the entry needs "+name+", which is not set here", "Export "+name+" where "+s.file.Host.Name+" is started.")
	}
}

func (s *Server) relative(severity Severity, path, effect string) {
	fix := "Give its absolute path."
	if s.Scope == install.Project {
		fix = fmt.Sprintf("Register it again with tenon install %s --scope project --force, which writes an entry that works in any clone and subfolder.", s.Host)
	}
	s.add(severity, "relative-path", path+" is a relative path, so "+effect, fix)
}

// followsUser reports whether the server starts in whichever folder the user starts the host.
func (s *Server) followsUser() bool {
	return s.file.Host.InTerminal && !(s.file.Host.ReadsCwd() && filepath.IsAbs(s.entry.Cwd))
}

// relativePaths returns the words of the command that may be relative paths.
func (s *Server) relativePaths() (paths []string) {
	if s.launch.Anchored() {
		return nil
	}
	for i, word := range s.launch.Command {
		_, path := install.SplitPath(word)
		if path != "" && path != "." && !filepath.IsAbs(path) && (i > 0 || filepath.Base(path) != path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// found reports whether a path exists, seen from the server's folder.
func (s *Server) found(path string) bool { return install.Exists(install.Absolute(s.launch.Dir, path)) }

// lostPaths reports the relative paths that explain why a server failed with this output.
func (s *Server) lostPaths(output string) (found bool) {
	for _, path := range s.relativePaths() {
		meant := path == s.launch.Command[0] || strings.HasPrefix(path, ".") || strings.Contains(output, filepath.Join(s.launch.Dir, path)) ||
			slices.ContainsFunc([]string{s.machine.Dir, s.machine.Project(), filepath.Dir(s.file.Path)}, func(dir string) bool { return install.Exists(filepath.Join(dir, path)) })
		if meant && !s.found(path) {
			s.relative(Error, path, s.file.Host.Name+" looks for it in "+s.launch.Dir+", where it is not")
			found = true
		}
	}
	return found
}
