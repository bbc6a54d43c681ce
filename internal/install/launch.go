package install

import (
	"cmp"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/joho/godotenv"

	"github.com/tenon/tenon/internal/client"
)

// A Launch is an entry as its host would start it, and what went wrong in
// filling in its variables.
type Launch struct {
	client.Target
	Timeout time.Duration

	Unset      []string // variables that the entry names and the environment lacks, or has empty
	Unexpanded []Unexpanded
	Prompted   []string // values that only the running host has, such as ${input:key}
	Withheld   []string // variables of the user's that the host does not pass on
	EnvFileErr error
	Secrets    []string // for Mask
}

// An Unexpanded is a variable in a spelling that the host passes on as text.
type Unexpanded struct{ Text, Name string }

// Launch fills in an entry of this file as its host would on m.
func (f File) Launch(m Machine, e Entry) *Launch {
	h := f.Host
	l := &launcher{Launch: &Launch{Timeout: h.Timeout}, machine: m, file: f}
	switch ms, _ := strconv.ParseFloat(m.Getenv("MCP_TIMEOUT"), 64); {
	case h.ID == ClaudeCode && ms > 0:
		l.Timeout = time.Duration(ms * float64(time.Millisecond))
	case h.ID == Codex && e.StartupSeconds > 0:
		l.Timeout = time.Duration(e.StartupSeconds * float64(time.Second))
	case h.ID == Gemini && e.TimeoutMS > 0:
		l.Timeout = time.Duration(e.TimeoutMS * float64(time.Millisecond))
	}
	if address := h.Address(e); address != "" {
		l.remote(address, e)
	} else {
		l.local(e)
	}
	slices.Sort(l.Unset)
	l.Unset = slices.Compact(l.Unset)
	return l.Launch
}

// Address returns the URL that the host takes from an entry, or "".
func (h *Host) Address(e Entry) string {
	switch {
	case h.ID == Gemini:
		return cmp.Or(e.HTTPURL, e.URL)
	case e.Command != "" && (e.Type == "" || e.Type == "stdio"):
		return ""
	}
	return e.URL
}

type launcher struct {
	*Launch
	machine Machine
	file    File
}

func (l *launcher) remote(address string, e Entry) {
	if l.file.Host.ID == ClaudeCode { // it sends its own key to no server
		l.machine.Env = maps.Clone(l.machine.Env)
		l.machine.Env["ANTHROPIC_API_KEY"] = ""
	}
	l.URL, l.Header = l.expand(address, nil), http.Header{}
	l.Secrets = secretsIn("", l.URL)
	set := func(name, value string) {
		l.Header.Set(name, value)
		for _, secret := range secretsIn(name, value) {
			l.Secrets = append(l.Secrets, secret[strings.LastIndex(secret, " ")+1:])
		}
	}
	headers := e.Headers
	if l.file.Host.ID == Codex {
		headers = e.HTTPHeaders
		for name, variable := range e.EnvHTTPHeaders {
			if value := l.require(variable); value != "" {
				set(name, value)
			}
		}
		if e.BearerTokenVar != "" {
			set("Authorization", "Bearer "+l.require(e.BearerTokenVar))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		set(name, l.expand(headers[name], nil))
	}
}

func (l *launcher) local(e Entry) {
	m, h := l.machine, l.file.Host
	switch l.Dir = m.Dir; h.ID {
	case ClaudeDesktop:
		l.Dir = filepath.VolumeName(m.Home) + string(filepath.Separator)
	case VSCode:
		l.Dir = cmp.Or(l.file.Root, m.Home)
	case Cursor:
		l.Dir = m.Home
	}
	if e.Cwd != "" && h.ReadsCwd() {
		l.Dir = Absolute(l.Dir, l.expand(e.Cwd, nil))
	}

	env := map[string]string{}
	for name, value := range m.Env {
		if h.passes(m, name, value) {
			env[name] = value
		}
	}
	if path := h.desktopPath(m); path != "" {
		env["PATH"] = path
	}
	switch h.ID {
	case ClaudeCode:
		env["CLAUDECODE"], env["CLAUDE_PROJECT_DIR"] = "1", m.Dir
	case Gemini:
		env["GEMINI_CLI"] = "1"
	case Codex:
		for _, name := range e.EnvVars {
			if value, set := m.Env[m.envKey(string(name))]; set {
				env[m.envKey(string(name))] = value
			}
		}
	}
	if e.EnvFile != "" && h.variables == editor {
		var read map[string]string
		read, l.EnvFileErr = godotenv.Read(Absolute(l.workspace(), l.expand(e.EnvFile, nil)))
		maps.Copy(env, read)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		env[m.envKey(name)] = l.expand(e.Env[name], nil)
	}
	l.Env = []string{} // nil would inherit ours
	for _, name := range slices.Sorted(maps.Keys(env)) {
		l.Env = append(l.Env, name+"="+env[name])
		l.Secrets = append(l.Secrets, secretsIn(name, env[name])...)
	}
	for _, name := range slices.Sorted(maps.Keys(m.Env)) {
		if _, passed := env[name]; !passed {
			l.Withheld = append(l.Withheld, name)
		}
	}

	l.Command = []string{l.expand(e.Command, nil)}
	for _, arg := range e.Args {
		// A shell or a bridge expands its own arguments, from its environment.
		l.Command = append(l.Command, l.expand(arg, env))
	}
	l.Secrets = append(l.Secrets, secretsInArgs(l.Command)...)
}

// ReadsCwd reports whether the host honours an entry's cwd.
func (h *Host) ReadsCwd() bool { return h.ID == Codex || h.ID == Gemini || h.ID == VSCode }

func (l *launcher) workspace() string { return cmp.Or(l.file.Root, l.machine.Project()) }

func (l *launcher) require(name string) string {
	value := l.machine.Getenv(name)
	if value == "" {
		l.Unset = append(l.Unset, name)
	}
	return value
}

// expand fills in the references that the host knows. Of the others it notes
// those that the server could not fill in from childEnv either.
func (l *launcher) expand(text string, childEnv map[string]string) string {
	m, d := l.machine, l.file.Host.variables
	own := map[string]string{
		"workspaceFolder": l.workspace(), "workspaceFolderBasename": filepath.Base(l.workspace()),
		"userHome": m.Home, "pathSeparator": string(os.PathSeparator), "/": string(os.PathSeparator),
	}
	return replaceReferences(text, func(r reference) string {
		_, set := m.Env[m.envKey(r.name)]
		_, childHas := childEnv[m.envKey(r.name)]
		mayBeText := r.bare && (!strings.HasSuffix(" "+text, " "+r.text) || r.name != strings.ToUpper(r.name))
		switch {
		case d == editor && r.kind == "env":
			return l.require(r.name)
		case d == editor && r.kind != "":
			l.Prompted = append(l.Prompted, r.text)
		case d == editor && !r.bare && own[r.name] != "":
			return own[r.name]
		case r.kind == "" && (d == braces && !r.bare || d == shell && (set || !mayBeText)):
			if r.optional {
				return cmp.Or(m.Getenv(r.name), r.fallback)
			}
			if value := l.require(r.name); set {
				return value
			}
		case !mayBeText && (r.kind != "" || !childHas):
			name := r.name
			if own[name] != "" || !r.isEnv() {
				name = ""
			}
			l.Unexpanded = append(l.Unexpanded, Unexpanded{r.text, name})
		}
		return r.text
	})
}
