package install

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// A Server is what to register, in no host's terms. Its values may name
// variables as ${NAME} or ${NAME:-default}.
type Server struct {
	Name string
	// Tenon is the path of this program. With neither Command nor URL, the
	// server is tenon's own: that of Config, or else the demo.
	Tenon  string
	Config string

	Command []string
	URL     string
	Header  http.Header

	// Env holds the variables of a command. One that is passed by name has a
	// reference to itself as its value.
	Env        map[string]string
	AlwaysLoad bool
}

// SetEnv adds a variable given as NAME=VALUE, or as NAME to pass it by name.
func (s *Server) SetEnv(pair string) error {
	name, value, hasValue := strings.Cut(pair, "=")
	if r, ok := wholeReference("${" + name + "}"); !ok || r.name != name || name == "/" {
		return errors.New("--env takes NAME or NAME=VALUE, with letters, digits and _ in the name")
	}
	if !hasValue {
		value = "${" + name + "}"
	}
	put(&s.Env, name, value)
	return nil
}

// PassOn passes by name a variable that the server reads. An optional one that
// is unset here is left out for the hosts that cannot say so.
func (s *Server) PassOn(m Machine, h *Host, name string, optional bool) {
	switch {
	case !optional:
		put(&s.Env, name, "${"+name+"}")
	case h.variables != editor || m.Getenv(name) != "":
		put(&s.Env, name, "${"+name+":-}")
	}
}

// Entry spells the server for the file's host and scope. The notes say what the
// user should know of the result.
func (s Server) Entry(m Machine, f File) (e Entry, notes []string, err error) {
	if s.Name == "" || s.Name != CleanName(s.Name) {
		return e, nil, fmt.Errorf("%q cannot be a server's name; give --name with letters, digits, - and _ only", s.Name)
	}
	if err := s.refuseSecrets(f.Host); err != nil {
		return e, nil, err
	}
	w := writer{Server: s, machine: m, file: f, host: f.Host}
	if s.URL != "" {
		w.remote()
	} else {
		w.command()
		w.environment()
	}
	if w.entry.AlwaysLoad = s.AlwaysLoad && f.Host.ID == ClaudeCode; s.AlwaysLoad && f.Host.ID != ClaudeCode {
		w.notef("--always-load is a setting of Claude Code alone, and was left out.")
	}
	return w.entry, w.notes, errors.Join(w.errs...)
}

func (s Server) refuseSecrets(h *Host) error {
	refuse := func(what, instead string) error {
		if h.ID == ClaudeDesktop {
			instead = "Claude Desktop cannot pass variables on, so have the server read it from a file (tenon reads the .env beside tenon.yaml)"
		}
		return fmt.Errorf("%s looks like a secret, which install never writes into a host's file; %s", what, instead)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if len(secretsIn(name, s.Env[name])) > 0 {
			return refuse("the value of "+name, "export it, and pass it by name with --env "+name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Header)) {
		if len(secretsIn(name, s.Header.Get(name))) > 0 {
			return refuse("the header "+name, "name a variable, in single quotes: --header 'Authorization: Bearer ${TOKEN}'")
		}
	}
	if len(secretsInArgs(append([]string{s.URL}, s.Command...))) > 0 {
		return refuse("part of the command or URL", "export it, and write '${NAME}' in its place, in single quotes, or pass it with --env NAME")
	}
	return nil
}

// A writer builds one Entry, and collects everything that is wrong with it.
type writer struct {
	Server
	machine Machine
	file    File
	host    *Host

	entry    Entry
	anchored bool // the entry holds a path that is relative to the project
	notes    []string
	errs     []error
}

func (w *writer) notef(format string, args ...any) {
	w.notes = append(w.notes, fmt.Sprintf(format, args...))
}

func (w *writer) failf(format string, args ...any) {
	w.errs = append(w.errs, fmt.Errorf(format, args...))
}

// translate respells the variables in text for the host. Inside longer text a
// bare $NAME is left alone, since it may be meant for a shell.
func (w *writer) translate(text string) string {
	return replaceReferences(text, func(r reference) string {
		switch {
		case !r.isEnv(), r.bare && !strings.HasSuffix(" "+text, " "+r.text):
			return r.text
		case w.host.variables == literal:
			w.failf("%s does not expand %s; write the value itself, or have the server read the variable", w.host.Name, r.text)
		case w.host.variables == editor && r.fallback != "":
			w.failf("%s has no default values for variables, as in %s", w.host.Name, r.text)
		}
		return w.host.variables.spell(r)
	})
}

func (w *writer) remote() {
	if w.host.ID == ClaudeDesktop {
		w.failf("Claude Desktop takes no URL in its file, and loses its other servers if it finds one; add the server in the app, under Settings > Connectors")
		return
	}
	if len(w.Env) > 0 {
		w.failf("--env is for a command; send a variable to a URL with --header 'Name: ${VARIABLE}'")
	}
	if !strings.HasPrefix(w.URL, "http://") && !strings.HasPrefix(w.URL, "https://") && !strings.HasPrefix(w.URL, "${") {
		w.failf("the URL must start with http:// or https://")
	}
	e := &w.entry
	e.URL = w.translate(w.URL)
	path, _, _ := strings.Cut(w.URL, "?")
	switch sse := strings.HasSuffix(strings.TrimSuffix(path, "/"), "/sse"); {
	case sse && w.host.ID == Codex:
		w.failf("Codex does not speak the old HTTP+SSE transport; give the server's Streamable HTTP address, which usually ends in /mcp")
	case w.host.ID == Codex, w.host.ID == Cursor:
	case sse:
		e.Type = "sse"
	default:
		e.Type = "http"
	}
	for name := range w.Header {
		value := strings.Join(w.Header[name], ", ")
		token, isBearer := wholeReference(strings.TrimPrefix(value, "Bearer "))
		whole, isWhole := wholeReference(value)
		switch {
		case w.host.ID != Codex:
			put(&e.Headers, name, w.translate(value))
		case isWhole:
			put(&e.EnvHTTPHeaders, name, whole.name)
		case isBearer && name == "Authorization":
			e.BearerTokenVar = token.name
		default:
			put(&e.HTTPHeaders, name, w.translate(value))
		}
	}
}

func put(m *map[string]string, key, value string) {
	if *m == nil {
		*m = map[string]string{}
	}
	(*m)[key] = value
}

func (w *writer) environment() {
	for _, name := range slices.Sorted(maps.Keys(w.Env)) {
		r, whole := wholeReference(w.Env[name])
		switch byName := whole && r.name == name && r.fallback == ""; {
		case byName && w.host.ID == Codex:
			w.entry.EnvVars = append(w.entry.EnvVars, envVar(name))
		case byName && w.host.ID == ClaudeDesktop && r.optional:
		case byName && w.host.ID == ClaudeDesktop:
			w.failf("Claude Desktop cannot pass %s on from your shell; have the server read it from a file (tenon reads the .env beside tenon.yaml)", name)
		default:
			put(&w.entry.Env, name, w.translate(w.Env[name]))
		}
	}
}
