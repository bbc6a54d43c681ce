package host

import (
	"crypto/sha1"
	"fmt"
	"strings"
)

// ToolName returns the name that the model and permission rules use for a tool of
// a server registered under that name, or "" if the host drops it as too long.
func (h *Host) ToolName(server, tool string) string {
	name := h.FullName(server, tool)
	if len(name) <= h.MaxName {
		return name
	}
	switch h.LongName {
	case Hashed:
		return h.hashed(name, tool)
	case MiddleCut:
		keep := (h.MaxName - 3) / 2
		return name[:keep] + "..." + name[len(name)-keep:]
	}
	return ""
}

// FullName is ToolName before any limit on length.
func (h *Host) FullName(server, tool string) string {
	return h.Prefix + h.clean(server) + h.Separator + h.clean(tool)
}

func (h *Host) clean(name string) string {
	return strings.Map(func(r rune) rune {
		if isWordChar(r) || strings.ContainsRune(h.NameKeeps, r) {
			return r
		}
		return '_'
	}, name)
}

func isWordChar(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// hashed has the shape of the host's name; the digits of the hash are not the host's.
func (h *Host) hashed(name, tool string) string {
	suffix := fmt.Sprintf("_%x", sha1.Sum([]byte(tool)))[:13]
	return name[:min(len(name), h.MaxName-len(suffix))] + suffix
}

// ValidProperty reports whether every host takes name for a parameter.
func ValidProperty(name string) bool {
	odd := func(r rune) bool { return !isWordChar(r) && r != '.' && r != '-' }
	return name != "" && len(name) <= 64 && !strings.ContainsFunc(name, odd)
}
