package install

import (
	"regexp"
	"sync"
)

// A dialect is a way to name a variable inside an entry's values.
type dialect int

const (
	literal dialect = iota // there is none
	braces                 // ${NAME} and ${NAME:-default}
	shell                  // those, and $NAME
	editor                 // ${env:NAME}, and the editor's own, such as ${workspaceFolder}
)

// A reference is a variable named in any dialect.
type reference struct {
	text       string // as written
	kind, name string // ${kind:name}
	fallback   string
	optional   bool // it has a fallback
	bare       bool // $NAME
}

var referencePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{(?:(\w+):([\w.][\w.-]*)|([A-Za-z_]\w*|/)(:-([^}]*))?)\}|\$([A-Za-z_]\w*)`)
})

// replaceReferences returns text with each reference replaced by with's result.
func replaceReferences(text string, with func(reference) string) string {
	return referencePattern().ReplaceAllStringFunc(text, func(match string) string {
		g := referencePattern().FindStringSubmatch(match)
		return with(reference{
			text: match, kind: g[1], name: g[2] + g[3] + g[6],
			optional: g[4] != "", fallback: g[5], bare: g[6] != "",
		})
	})
}

// wholeReference returns the reference that is all of text.
func wholeReference(text string) (ref reference, ok bool) {
	replaceReferences(text, func(r reference) string {
		ref = r
		return ""
	})
	return ref, text != "" && ref.text == text
}

// isEnv reports whether the reference is to the environment.
func (r reference) isEnv() bool { return r.kind == "" || r.kind == "env" }

// Reference returns how the host's entries name a variable, or "" if they cannot.
func (h *Host) Reference(name string) string { return h.variables.spell(reference{name: name}) }

func (d dialect) spell(r reference) string {
	switch {
	case d == literal:
		return ""
	case d == editor:
		return "${env:" + r.name + "}"
	case r.optional:
		return "${" + r.name + ":-" + r.fallback + "}"
	}
	return "${" + r.name + "}"
}
