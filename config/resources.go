package config

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/strictyaml"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/source"
)

const maxResourceSize = 10 << 20

type resourceKeys struct {
	Description string   `json:"description,omitzero" desc:"What it holds"`
	Name        string   `json:"name,omitzero" desc:"A short name; by default, taken from the URI"`
	Title       string   `json:"title,omitzero" desc:"A name for people"`
	File        string   `json:"file,omitzero" desc:"The file to serve, read afresh each time"`
	Tool        string   `json:"tool,omitzero" desc:"A read-only tool, called with the URI's {variables}"`
	MIMEType    string   `json:"mime_type,omitzero" desc:"By default, taken from the file's extension"`
	Scopes      []string `json:"scopes,omitzero" desc:"What an authenticated caller needs"`
}

// mimeType has its own table, since the system's differs from one machine to the next.
func mimeType(file string) string {
	return map[string]string{
		".json": "application/json", ".yaml": "application/yaml", ".yml": "application/yaml", ".xml": "application/xml",
		".md": "text/markdown", ".csv": "text/csv", ".html": "text/html", ".pdf": "application/pdf",
		".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp", ".svg": "image/svg+xml",
	}[strings.ToLower(filepath.Ext(file))]
}

func (l *loader) buildResource(uri string) (tenon.Resource, bool) {
	at := path{"resources", uri}
	var keys resourceKeys
	if !l.Decode(at, &keys) {
		return tenon.Resource{}, false
	}
	r := tenon.Resource{
		URI: uri, Name: keys.Name, Title: keys.Title, Description: strings.TrimSpace(keys.Description),
		MIMEType: cmp.Or(keys.MIMEType, mimeType(keys.File)), Scopes: keys.Scopes, Tool: keys.Tool,
	}
	file := source.Env{Dir: l.dir}.Path(keys.File)
	info, err := os.Stat(file)
	switch {
	case (keys.File == "") == (keys.Tool == ""):
		l.Mistakef(at, "a resource needs either the key file or the key tool")
	case keys.Tool != "": // if that has mistakes, they are reported already
		return r, l.Err() == nil || !slices.ContainsFunc(l.tools, func(d *declared) bool { return d.name == keys.Tool })
	case strings.Contains(uri, "{"):
		l.Mistakef(at.To("file"), "a URI with {variables} needs a tool; to serve a folder, use a files source")
	case err != nil:
		l.Mistakef(at.To("file"), "cannot read %s: %v", file, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		l.Mistakef(at.To("file"), "%s is not a file; to serve a folder, use a files source", file)
	default:
		r.Read = func(context.Context, map[string]string) (any, error) { return readResource(file) }
		return r, true
	}
	return r, false
}

func readResource(file string) (any, error) {
	data, err := textfile.ReadBytes(file, maxResourceSize)
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, tenon.Errorf("The resource is larger than the limit of %d MiB.", maxResourceSize>>20)
	} else if err != nil {
		return nil, err
	}
	if text := textfile.Decode(data); utf8.Valid(text) && !bytes.Contains(text, []byte{0}) {
		return string(text), nil
	}
	return data, nil
}

type promptKeys struct {
	Description string                          `json:"description,omitzero" desc:"What it is for, as the user sees it"`
	Title       string                          `json:"title,omitzero" desc:"A name for people"`
	Params      []strictyaml.Entry[promptParam] `json:"params,omitzero" desc:"Its parameters, by name; all are text"`
	Text        string                          `json:"text" desc:"The message, with {param}"`
	Scopes      []string                        `json:"scopes,omitzero" desc:"What an authenticated caller needs"`
}

type promptParam struct {
	Description string   `json:"description,omitzero"`
	Type        string   `json:"type,omitzero" enum:"string"`
	Enum        []string `json:"enum,omitzero" desc:"Its allowed values"`
	Default     string   `json:"default,omitzero"`
	Optional    bool     `json:"optional,omitzero" desc:"It may be left out"`
}

func (l *loader) buildPrompt(name string) (tenon.Prompt, bool) {
	var keys promptKeys
	ok := l.Decode(path{"prompts", name}, &keys)
	prompt := tenon.Prompt{Name: name, Title: keys.Title, Description: strings.TrimSpace(keys.Description), Text: keys.Text, Scopes: keys.Scopes}
	for _, entry := range keys.Params {
		p := entry.Value
		optional := p.Optional || l.Has(path{"prompts", name, "params", entry.Name, "default"})
		prompt.Params = append(prompt.Params, tenon.PromptParam{Name: entry.Name, Description: p.Description, Enum: p.Enum, Default: p.Default, Optional: optional})
	}
	return prompt, ok
}
