package install

import (
	"slices"
	"strings"
)

// passes reports whether a server inherits this variable from the host.
func (h *Host) passes(m Machine, name, value string) bool {
	switch h.ID {
	case Codex, ClaudeDesktop:
		basics := "HOME LOGNAME PATH SHELL TERM USER"
		if m.OS == "windows" {
			basics = "PATH PATHEXT SHELL COMSPEC SYSTEMROOT SYSTEMDRIVE USERNAME USERDOMAIN USERPROFILE HOMEDRIVE HOMEPATH " +
				"PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PROGRAMDATA LOCALAPPDATA APPDATA TEMP TMP"
		} else if h.ID == Codex {
			basics += " LANG LC_ALL TMPDIR TZ __CF_USER_TEXT_ENCODING"
		}
		return slices.Contains(strings.Fields(basics), name)
	case Gemini:
		for word := range strings.FieldsSeq("TOKEN SECRET PASSWORD PASSWD KEY AUTH CREDENTIAL CREDS PRIVATE CERT") {
			if strings.Contains(strings.ToUpper(name), word) {
				return false
			}
		}
		return !slices.Contains([]string{"DATABASE_URL", "DB_URI", "CONNECTION_STRING", "CLIENT_ID"}, name) && !secretShape().MatchString(value)
	}
	return true
}

// desktopPath returns the PATH of a host that no shell starts, or "" if the
// host has the user's own.
func (h *Host) desktopPath(m Machine) string {
	switch {
	case h.ID != ClaudeDesktop || m.OS == "windows":
		return ""
	case m.OS == "darwin":
		return "/usr/local/bin:/opt/homebrew/bin:/usr/bin:/bin:/usr/sbin:/sbin"
	}
	return "/usr/local/bin:/usr/bin:/bin"
}

// HowToPass tells a user how to make the host hand a variable to a server.
func (h *Host) HowToPass(name string) string {
	switch h.ID {
	case Codex:
		return `Add env_vars = ["` + name + `"] to the entry.`
	case ClaudeDesktop:
		return "Claude Desktop passes on no variables: have the server read " + name + ` from a file, or write its value under the entry's "env".`
	}
	return `Add "` + name + `": "` + h.Reference(name) + `" to the entry's "env".`
}
