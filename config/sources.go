package config

import (
	"cmp"
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/suggest"
	"github.com/tenon/tenon/internal/variables"
	"github.com/tenon/tenon/source"
)

// sourceKeys are the keys that every kind of source has.
type sourceKeys struct {
	Type   string    `json:"type"`
	About  string    `json:"about,omitzero" desc:"What is in it, in the words that users will ask with"`
	Write  bool      `json:"write,omitzero" desc:"Adds the source's tools that write"`
	Prefix string    `json:"prefix,omitzero" desc:"Goes before its tools' names: billing gives billing_run_query"`
	Tools  *[]string `json:"tools,omitzero" desc:"The only tools of its own to offer; [] for none"`
	Scopes []string  `json:"scopes,omitzero" desc:"What an authenticated caller needs for anything on this source"`
}

// built is one source. Its Instance is nil if it has mistakes.
type built struct {
	*source.Instance
	name string
	kind source.Kind
	env  source.Env
	// picked is what the file picks. env.Picked also holds what "from" takes.
	picked []string
	// waiting are the tools made with "from" out of tools that are yet to be discovered.
	waiting []*declared
}

func (l *loader) buildSource(name string, srv *tenon.Server) *built {
	b, at := &built{name: name}, path{"sources", name}
	var types []string
	for _, kind := range l.kinds {
		types = append(types, kind.Type)
	}
	typ := l.Text(at.To("type"))
	i := slices.Index(types, typ)
	if i < 0 {
		l.Mistakef(at.To("type"), "the source %s needs a type that is one of %s%s", name, strings.Join(types, ", "), suggest.Hint(typ, types))
		return b
	}
	b.kind = l.kinds[i]
	var keys sourceKeys
	own := reflect.New(b.kind.Config)
	if !l.Decode(at, &keys, own.Interface()) {
		return b
	}
	if keys.Write && !b.kind.CanWrite {
		l.Mistakef(at.To("write"), "a %s source has no tools for write to add; remove it", typ)
	}
	b.env = source.Env{
		Name: name, About: strings.TrimSpace(keys.About), Write: keys.Write, Prefix: keys.Prefix,
		Dir: l.dir, File: l.file, Private: l.private, Secrets: l.secrets, Logger: srv.Logger(),
	}
	l.pick(b, keys.Tools)
	instance, err := b.kind.Build(b.env, own.Elem().Interface())
	if l.report(at, err); err == nil {
		b.Instance = instance
		b.Scopes = append(b.Scopes, keys.Scopes...)
	}
	return b
}

// pick settles which of its own tools a source offers, and under which names.
func (l *loader) pick(b *built, named *[]string) {
	// A tool that reads anything would be a way round a declared tool's guard.
	if named != nil || slices.ContainsFunc(l.tools, func(d *declared) bool { return d.guarded() && d.uses(b.name) }) {
		b.picked = []string{}
		for _, name := range *cmp.Or(named, &[]string{}) {
			b.picked = append(b.picked, b.ownName(name))
		}
	}
	b.env.Picked, b.env.Renamed = slices.Clone(b.picked), map[string]string{}
	for _, d := range l.tools {
		if d.From == "" || d.Source != "" && d.Source != b.name {
			continue
		}
		from := d.From
		if d.Source != "" {
			from = b.prefixed(b.ownName(from))
		}
		b.env.Renamed[from] = cmp.Or(b.env.Renamed[from], d.name)
		if b.picked != nil && !d.guarded() && from == b.prefixed(b.ownName(from)) {
			b.env.Picked = append(b.env.Picked, b.ownName(from))
		}
	}
	for _, d := range l.tools {
		if d.From != "" && b.env.Renamed[d.name] == "" {
			b.env.Renamed[d.name] = d.name + namesake
		}
	}
}

// namesake marks, until narrow, a source's tool that merely has the name of one
// made with "from", so that it is not taken for the original.
const namesake = "-namesake"

func (b *built) prefixed(name string) string { return source.Env{Prefix: b.env.Prefix}.ToolName(name) }

// ownName drops the source's prefix from a tool's name.
func (b *built) ownName(name string) string { return strings.TrimPrefix(name, b.prefixed("")) }

// private lists the files that no source may reach.
func (l *loader) private() []string {
	files := []string{l.file, filepath.Join(l.dir, variables.DotEnv)}
	if key := l.top.HTTP.TLS.Key; key != "" {
		files = append(files, l.optionalPath(key))
	}
	for _, b := range l.sources {
		if b.Instance != nil {
			files = append(files, b.Stores...)
		}
	}
	return files
}

// offer narrows a source to the tools that are picked and not replaced.
func (l *loader) offer(b *built) *tenon.Source {
	var names []string
	for _, t := range b.Tools {
		names = append(names, b.ownName(t.Name))
	}
	for _, name := range b.picked {
		if b.Discover == nil && !slices.ContainsFunc(b.Tools, func(t tenon.Tool) bool { return t.Name == b.env.ToolName(name) }) {
			hint := suggest.Hint(name, names)
			if b.kind.CanWrite && !b.env.Write {
				hint = cmp.Or(hint, "; a tool that writes needs write: true")
			}
			l.Mistakef(path{"sources", b.name, "tools"}, "the source %s has no tool %q%s (it has %s)", b.name, name, hint, schema.List(names, 30))
		}
	}
	b.Tools = l.narrow(b, b.Tools)
	if discover := b.Discover; discover != nil {
		b.Discover = func(ctx context.Context) ([]tenon.Tool, error) {
			found, err := discover(ctx)
			if err != nil {
				return nil, err
			}
			replacements, err := l.replaceDiscovered(b, found)
			return append(l.narrow(b, found), replacements...), err
		}
	}
	return b.Source
}

func (l *loader) narrow(b *built, tools []tenon.Tool) (offered []tenon.Tool) {
	wanted := map[string]bool{}
	for _, name := range b.picked {
		wanted[b.env.ToolName(name)] = true
	}
	replacing := map[string]bool{}
	for _, d := range l.tools {
		replacing[d.name] = d.From != ""
	}
	for _, t := range tools {
		if !replacing[t.Name] && (b.picked == nil || wanted[t.Name]) {
			if name, ok := strings.CutSuffix(t.Name, namesake); ok && replacing[name] {
				t.Name = name // a clash, which is reported
			}
			offered = append(offered, l.withDefaults(t))
		}
	}
	return offered
}

// original returns the name, with the prefix, of the tool that d would replace in this source.
func (b *built) original(d *declared) string {
	if d.Source == b.name {
		return b.prefixed(b.ownName(d.From))
	}
	return d.From
}

// ownerOf returns the first source that offers a tool.
func (l *loader) ownerOf(tool string) *built {
	for _, b := range l.sources {
		if b.Instance != nil && slices.ContainsFunc(b.Tools, func(t tenon.Tool) bool { return t.Name == tool }) {
			return b
		}
	}
	return nil
}

// checkClashes reports, and drops, the tools that a source offers under a name that is taken.
func (l *loader) checkClashes() {
	owners := map[string]string{}
	for _, b := range l.sources {
		if b.Instance == nil {
			continue
		}
		reported := false
		b.Tools = slices.DeleteFunc(b.Tools, func(t tenon.Tool) bool {
			switch owner := owners[t.Name]; {
			case l.Has(path{"tools", t.Name}):
				l.Mistakef(path{"tools", t.Name}, "the source %s has a tool of this name; rename this one, or replace that one with from: %s", b.name, t.Name)
			case owner == "":
				owners[t.Name] = b.name
				return false
			case !reported:
				reported = true
				l.Mistakef(path{"sources", b.name}, "the sources %s and %s both offer %s; give one a prefix, as in prefix: %[2]s", owner, b.name, t.Name)
			}
			return true
		})
	}
}

// sourceNamed returns a source that is free of mistakes, or nil.
func (l *loader) sourceNamed(name string, at path) *built {
	var names []string
	for _, b := range l.sources {
		if b.name == name && b.Instance == nil {
			return nil
		} else if b.name == name {
			return b
		}
		names = append(names, b.name)
	}
	l.Mistakef(at, "there is no source %q%s", name, cmp.Or(suggest.Hint(name, names), "; the sources are: "+strings.Join(names, ", ")))
	return nil
}
