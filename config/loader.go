package config

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/strictyaml"
	"github.com/tenon/tenon/internal/variables"
	"github.com/tenon/tenon/source"
)

type (
	path  = strictyaml.Path
	later = []strictyaml.Entry[strictyaml.Later]
)

// top is the top level of the file.
type top struct {
	Name         string        `json:"name,omitzero" desc:"The server's name; by default, that of the file's folder"`
	Version      string        `json:"version,omitzero" desc:"The version that the server reports"`
	Instructions string        `json:"instructions,omitzero" desc:"Tells the model what the server is for; by default, composed from each source's about"`
	Budget       int           `json:"budget,omitzero" minimum:"400" maximum:"500000" desc:"Characters in each half of a result; default 20000"`
	Timeout      time.Duration `json:"timeout,omitzero" desc:"The deadline of a call; default 30s"`
	Status       bool          `json:"status,omitzero" desc:"Adds the tool get_status, which reports each source's state"`
	Sources      later         `json:"sources,omitzero" desc:"The systems to serve, by name"`
	Tools        later         `json:"tools,omitzero" desc:"Declared tools, by name"`
	Resources    later         `json:"resources,omitzero" desc:"Resources, by URI or URI template"`
	Prompts      later         `json:"prompts,omitzero" desc:"Prompts, by name"`
	HTTP         httpKeys      `json:"http,omitzero" desc:"How to serve with --http"`
}

// A loader is one reading of the file.
type loader struct {
	*strictyaml.File
	file    string // absolute
	dir     string
	kinds   []source.Kind
	secrets *tenon.Secrets

	top     top
	tools   []*declared
	sources []*built
	takers  map[string][]string // the sources that take each action key
}

// read parses the file and its top level. Its error means that no more can be learnt from the file.
func (s *Server) read() (*loader, error) {
	parsed, err := strictyaml.Read(s.path)
	if err != nil {
		return nil, err
	}
	file, err := filepath.Abs(s.path)
	if err != nil {
		return nil, err
	}
	l := &loader{File: parsed, file: file, dir: filepath.Dir(file), kinds: s.kinds, secrets: s.secrets}
	values, err := variables.Read(l.dir)
	if err != nil {
		return nil, err
	}
	l.Rewrite(func(text string) (string, error) { return values.Expand(text, s.secrets) })
	l.Decode(nil, &l.top)
	return l, nil
}

// parts builds all that the file offers, leaving out what has mistakes.
func (l *loader) parts(srv *tenon.Server) (parts []tenon.Part) {
	l.takers = l.sourcesByAction()
	for _, entry := range l.top.Tools {
		l.tools = append(l.tools, l.readTool(entry.Name))
	}
	for _, entry := range l.top.Sources {
		l.sources = append(l.sources, l.buildSource(entry.Name, srv))
	}
	for _, d := range l.tools {
		if tool, ok := l.buildTool(d); ok {
			parts = append(parts, l.withDefaults(tool))
		}
	}
	for _, b := range l.sources {
		if b.Instance != nil {
			parts = append(parts, l.offer(b))
		}
	}
	l.checkClashes()
	if l.top.Status {
		parts = append(parts, l.withDefaults(srv.StatusTool()))
	}
	for _, entry := range l.top.Resources {
		if resource, ok := l.buildResource(entry.Name); ok {
			parts = append(parts, resource)
		}
	}
	for _, entry := range l.top.Prompts {
		if prompt, ok := l.buildPrompt(entry.Name); ok {
			parts = append(parts, prompt)
		}
	}
	if len(parts) == 0 && l.Err() == nil {
		l.Mistakef(nil, `the file offers nothing; add a source under "sources", or let "tenon init" write one`)
	}
	return parts
}

func (l *loader) withDefaults(t tenon.Tool) tenon.Tool {
	t.Budget, t.Timeout = cmp.Or(t.Budget, l.top.Budget), cmp.Or(t.Timeout, l.top.Timeout)
	return t
}

// each visits the errors that were joined in err.
func each(err error, visit func(error)) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			each(err, visit)
		}
	} else if err != nil {
		visit(err)
	}
}

// report records a source's errors below a path.
func (l *loader) report(at path, err error) {
	each(err, func(err error) {
		place := at
		if mistake, ok := errors.AsType[*source.Mistake](err); ok && mistake.Key != "" {
			place = at.To(strings.Split(mistake.Key, ".")...)
		}
		l.Mistakef(place, "%v", err)
	})
}

// place records the server's errors at the definitions that they concern.
func (l *loader) place(err error) {
	each(err, func(err error) {
		fault, ok := errors.AsType[*tenon.DefinitionError](err)
		if !ok {
			l.Mistakef(nil, "%v", err)
			return
		}
		at := path{fault.Kind + "s", fault.Name}
		if fault.Param != "" {
			at = at.To("params", fault.Param)
		} else if strings.HasPrefix(fault.Err.Error(), "confirm:") {
			at = at.To("confirm")
		}
		if owner := l.ownerOf(fault.Name); owner != nil && !l.Has(at[:2]) {
			at = path{"sources", owner.name}
		}
		l.Mistakef(at, "%v", err)
	})
}
