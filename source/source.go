// Package source is the contract between tenon.yaml and a kind of source. The
// packages below it use nothing else, so a kind of your own can do all that they do.
package source

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/placeholder"
)

// A Kind is one value of a source's type key.
type Kind struct {
	Type string
	// Config is a struct type whose fields are the kind's own keys. It is tagged
	// as for [tenon.Func]: json names a key, and omitzero makes it optional.
	Config reflect.Type
	// Build makes a source from a value of that type. It waits for nothing and
	// starts nothing: that is for [tenon.Source.Open].
	Build func(Env, any) (*Instance, error)
	// CanWrite says that the kind has a use for write: true.
	CanWrite bool

	// ActionKey, if set, is the key with which a tool is declared on this kind,
	// such as "sql". Its value has the type Action.
	ActionKey string
	Action    reflect.Type
}

// NewKind returns the kind that a constructor builds.
func NewKind[C any](typ string, build func(Env, C) (*Instance, error)) Kind {
	return Kind{
		Type:   typ,
		Config: reflect.TypeFor[C](),
		Build:  func(env Env, config any) (*Instance, error) { return build(env, config.(C)) },
	}
}

// An Env is what every kind of source is told. The zero value is usable.
type Env struct {
	Name   string // default: the kind's type
	About  string // what is in the source, in the user's words; work it into descriptions
	Write  bool   // offer the tools that write
	Prefix string // "billing" makes run_query billing_run_query

	// Picked, unless nil, names the only tools that will be offered, without the prefix.
	Picked []string
	// Renamed maps a tool's name, with the prefix, to the one under which it is offered.
	Renamed map[string]string

	Dir  string // what paths are relative to; default: the working directory
	File string // the absolute path of the configuration file, if there is one
	// Private, if set, returns the files that the source must not reach: the
	// configuration, its .env, and every source's Stores. Call it from Open on.
	Private func() []string

	Secrets *tenon.Secrets // add each credential; may be nil
	Logger  *slog.Logger   // use Log
}

// NewSource returns a source of a kind, with its name and About set.
func (e Env) NewSource(kind string) *tenon.Source {
	return &tenon.Source{Name: cmp.Or(e.Name, kind), Kind: kind, About: e.About}
}

// ToolName returns the name under which one of the source's tools is offered.
// Use it for the tool itself, and wherever a description or an error names it.
func (e Env) ToolName(name string) string {
	if e.Prefix != "" {
		name = strings.TrimSuffix(e.Prefix, "_") + "_" + name
	}
	return cmp.Or(e.Renamed[name], name)
}

// Offers reports whether one of the source's usual tools will be offered.
func (e Env) Offers(name string) bool { return e.Picked == nil || slices.Contains(e.Picked, name) }

// Path makes a configured path absolute. A leading ~ is the user's home.
func (e Env) Path(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(e.Dir, path)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// Log returns the logger for this source.
func (e Env) Log() *slog.Logger {
	log := cmp.Or(e.Logger, slog.Default())
	if e.Name != "" {
		return log.With("source", e.Name)
	}
	return log
}

// An Instance is a built source. It can be added to a server as it is.
type Instance struct {
	*tenon.Source
	// Stores are the absolute paths of the files in which it keeps its data.
	Stores []string
	// Declare prepares a declared tool's action, without the live source. It is
	// set if the kind has an ActionKey.
	Declare func(Declaration) (*Action, error)
}

// A Declaration is a declared tool, or one of its steps.
type Declaration struct {
	Tool   string        // the tool's name
	Action any           // a value of the kind's Action type
	Params *tenon.Schema // the tool's parameters
	Write  bool          // the tool may write; if not, the action must be unable to
	// Empty says that the tool has its own words for finding nothing. Run may
	// then return nil for a 404, or for a statement that changed no row.
	Empty bool
	// One says that a [tenon.Table] may have one row at most. An action that
	// writes can then undo a change that returns more.
	One bool
}

// An Action is a prepared Declaration.
type Action struct {
	// Uses lists the paths that Run looks up, such as "id" and "place.latitude",
	// so that a misspelt one is reported at load.
	Uses []string
	// Run returns a [tenon.Table], a [tenon.Result], a [Page], content, or a
	// value with a JSON form. It gets the arguments, and earlier steps' results
	// by name.
	Run func(ctx context.Context, values Values) (any, error)
	// Check, if set, tests the action against the open source without running it.
	Check func(ctx context.Context) error

	Writes    bool // it may change something
	Additive  bool // as in [tenon.Tool]
	OpenWorld bool // likewise
}

// Values holds plain JSON values by name: nil, bool, string, json.Number, []any
// and map[string]any. Its method Lookup follows a dotted path.
type Values = placeholder.Values

// A Template is text with {name} placeholders: a list of parts, each a literal
// Text or a Path. Its methods are Paths, Only and Fill.
type Template = placeholder.Template

// ParseTemplate splits text into its parts. Any text is a valid template.
func ParseTemplate(text string) Template { return placeholder.Parse(text) }

// A Mistake is a fault in the configuration, which is reported at its key's
// position. Return several with errors.Join.
type Mistake struct {
	Key     string // with dots, below the source's or the action's key; "" for the whole
	Message string
}

// Mistakef returns a Mistake with a formatted message.
func Mistakef(key, format string, args ...any) error {
	return &Mistake{key, fmt.Sprintf(format, args...)}
}

func (m *Mistake) Error() string {
	if m.Key == "" {
		return m.Message
	}
	return m.Key + ": " + m.Message
}
