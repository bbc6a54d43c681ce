// Package wire reads what an MCP server sent, however faulty, without changing it.
//
// Each value keeps its bytes in Raw. A field that is missing or has the wrong
// JSON type is left at its zero value, so that a checker can still report on
// the rest.
package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/bounds"
	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/textfile"
)

// Modern is the first revision without the initialize handshake. Revisions sort by date.
const Modern = "2026-07-28"

// A Server is what a server says of itself when a client connects.
type Server struct {
	Name         string          `json:"name"`
	Version      string          `json:"version"`
	Protocol     string          `json:"protocol"` // the revision in use; "" for a saved listing
	Instructions string          `json:"instructions"`
	Capabilities json.RawMessage `json:"capabilities,omitempty"`
}

// Offers reports whether the server declared a capability, such as "tools".
func (s Server) Offers(capability string) bool {
	return gjson.GetBytes(s.Capabilities, capability).IsObject()
}

// A Listing is everything that a server publishes, in the server's order.
type Listing struct {
	Server    Server
	Tools     []Tool
	Resources []Resource
	Templates []Resource
	Prompts   []Prompt

	// FirstPage is how many of Tools came in the first reply, if that reply had a cursor.
	FirstPage int
	Paged     bool

	Faults []Fault
}

// A Fault is something wrong with a list reply, as opposed to one of its entries' fields.
type Fault struct {
	Method  string // such as "tools/list"
	Kind    FaultKind
	Message string
}

// Loses reports whether entries may be missing from the listing because of the fault.
func (f Fault) Loses() bool { return f.Kind != EmptyCursor && f.Kind != NullCursor }

// A FaultKind says what went wrong with a list.
type FaultKind int

const (
	Malformed   FaultKind = iota // not an array of objects
	Refused                      // declared, but answered with an error or not at all
	Loop                         // the cursor repeats, or the pages never end
	EmptyCursor                  // the last page has "nextCursor": ""
	NullCursor                   // the cursor is not a string
)

// A Tool is one entry of tools/list. It marshals as the server sent it.
type Tool struct {
	Name, Title, Description  string
	InputSchema, OutputSchema Schema
	// The annotations; nil where the server gave none.
	ReadOnly, Destructive, Idempotent, OpenWorld *bool
	Raw                                          json.RawMessage
}

// ParseTool reads one entry of tools/list.
func ParseTool(raw json.RawMessage) Tool {
	v := gjson.ParseBytes(raw)
	hints := v.Get("annotations")
	hint := func(key string) *bool {
		if h := hints.Get(key); h.IsBool() {
			return new(h.Bool())
		}
		return nil
	}
	return Tool{
		Name: v.Get("name").Str, Title: v.Get("title").Str, Description: v.Get("description").Str,
		InputSchema: rootSchema(v.Get("inputSchema")), OutputSchema: rootSchema(v.Get("outputSchema")),
		ReadOnly: hint("readOnlyHint"), Destructive: hint("destructiveHint"),
		Idempotent: hint("idempotentHint"), OpenWorld: hint("openWorldHint"),
		Raw: raw,
	}
}

// MarshalJSON returns the tool as the server sent it.
func (t Tool) MarshalJSON() ([]byte, error) { return t.Raw, nil }

// Meta returns one key of the tool's _meta.
func (t Tool) Meta(key string) gjson.Result {
	return gjson.GetBytes(t.Raw, "_meta."+gjson.Escape(key))
}

// Definition returns, as JSON, the parts of the tool that hosts pass to a model.
func (t Tool) Definition() string {
	schema, _ := t.InputSchema.MarshalJSON() // never fails
	return Object([]Member{{"name", plainjson.Quote(t.Name)}, {"description", plainjson.Quote(t.Description)}, {"input_schema", string(Compact(schema))}})
}

// IsReadOnly reports whether the tool says that it changes nothing.
func (t Tool) IsReadOnly() bool { return t.ReadOnly != nil && *t.ReadOnly }

// A Resource is one entry of resources/list or resources/templates/list.
// It marshals as the server sent it.
type Resource struct {
	URI                         string // or the URI template
	Name, Description, MIMEType string
	Raw                         json.RawMessage
}

// MarshalJSON returns the resource as the server sent it.
func (r Resource) MarshalJSON() ([]byte, error) { return r.Raw, nil }

// A Prompt is one entry of prompts/list. It marshals as the server sent it.
type Prompt struct {
	Name, Description string
	Arguments         []Param
	Raw               json.RawMessage
}

// MarshalJSON returns the prompt as the server sent it.
func (p Prompt) MarshalJSON() ([]byte, error) { return p.Raw, nil }

// The four list methods.
const (
	ListTools     = "tools/list"
	ListResources = "resources/list"
	ListTemplates = "resources/templates/list"
	ListPrompts   = "prompts/list"
)

func listKey(method string) string {
	if method == ListTemplates {
		return "resourceTemplates"
	}
	return strings.TrimSuffix(method, "/list")
}

// AddPage adds one result of a list method, and returns its cursor, or "" on the last page.
func (l *Listing) AddPage(method string, result json.RawMessage) (cursor string) {
	if bounds.TooDeep(result) {
		l.Faults = append(l.Faults, Fault{method, Malformed, bounds.ErrTooDeep.Error()})
		return ""
	}
	page, key := gjson.ParseBytes(result), listKey(method)
	entries := page.Get(key)
	if !entries.IsArray() {
		l.Faults = append(l.Faults, Fault{method, Malformed, `"` + key + `" is ` + Kind(entries) + ", not an array"})
		entries = gjson.Result{}
	}
	for _, e := range entries.Array() {
		if !e.IsObject() {
			l.Faults = append(l.Faults, Fault{method, Malformed, `an entry of "` + key + `" is ` + Kind(e) + ", not an object"})
			continue
		}
		l.add(method, e)
	}
	next := page.Get("nextCursor")
	switch {
	case next.Type == gjson.String && next.Str == "":
		l.Faults = append(l.Faults, Fault{method, EmptyCursor, `the last page has "nextCursor": ""`})
	case next.Exists() && next.Type != gjson.String:
		l.Faults = append(l.Faults, Fault{method, NullCursor, `"nextCursor" is ` + Kind(next) + ", not a string"})
	case next.Exists() && method == ListTools && !l.Paged:
		l.Paged, l.FirstPage = true, len(l.Tools)
	}
	return next.Str
}

func (l *Listing) add(method string, e gjson.Result) {
	raw := json.RawMessage(e.Raw)
	name, description := e.Get("name").Str, e.Get("description").Str
	switch method {
	case ListTools:
		l.Tools = append(l.Tools, ParseTool(raw))
	case ListResources:
		l.Resources = append(l.Resources, Resource{e.Get("uri").Str, name, description, e.Get("mimeType").Str, raw})
	case ListTemplates:
		l.Templates = append(l.Templates, Resource{e.Get("uriTemplate").Str, name, description, e.Get("mimeType").Str, raw})
	case ListPrompts:
		p := Prompt{Name: name, Description: description, Raw: raw}
		for _, a := range e.Get("arguments").Array() {
			p.Arguments = append(p.Arguments, Param{Name: a.Get("name").Str, Description: a.Get("description").Str, Required: a.Get("required").Bool()})
		}
		l.Prompts = append(l.Prompts, p)
	}
}

// Tool returns the first tool of that name.
func (l *Listing) Tool(name string) (Tool, bool) {
	for _, t := range l.Tools {
		if t.Name == name {
			return t, true
		}
	}
	return Tool{}, false
}

// ToolNames returns the tools' names, in order.
func (l *Listing) ToolNames() []string {
	names := make([]string, len(l.Tools))
	for i, t := range l.Tools {
		names[i] = t.Name
	}
	return names
}

// MarshalJSON returns the protocol's four list results merged into one object,
// with the server's name and instructions. ParseListing reads it back.
func (l *Listing) MarshalJSON() ([]byte, error) {
	type info struct {
		Name    string `json:"name,omitempty"`
		Version string `json:"version,omitempty"`
	}
	return plainjson.Marshal(struct {
		Server       info       `json:"serverInfo,omitzero"`
		Instructions string     `json:"instructions,omitempty"`
		Tools        []Tool     `json:"tools"`
		Resources    []Resource `json:"resources,omitempty"`
		Templates    []Resource `json:"resourceTemplates,omitempty"`
		Prompts      []Prompt   `json:"prompts,omitempty"`
	}{info{l.Server.Name, l.Server.Version}, l.Server.Instructions, append([]Tool{}, l.Tools...), l.Resources, l.Templates, l.Prompts})
}

// ParseListing reads a saved tools/list result. It also takes the whole
// JSON-RPC reply, a bare array of tools, and what Listing.MarshalJSON wrote.
func ParseListing(data []byte) (*Listing, error) {
	data = textfile.Decode(data)
	if err := CheckSyntax(data); err != nil {
		return nil, fmt.Errorf("not JSON: %w", err)
	}
	v := gjson.ParseBytes(Compact(data))
	if v.IsArray() {
		v = gjson.Parse(`{"tools":` + v.Raw + "}")
	} else if result := v.Get("result"); result.IsObject() {
		v = result
	}
	if !v.Get("tools").Exists() {
		return nil, errors.New(`no "tools" key; expected a tools/list result, as "tenon list --json" prints`)
	}
	l := &Listing{Server: Server{
		Name: v.Get("serverInfo.name").Str, Version: v.Get("serverInfo.version").Str,
		Instructions: v.Get("instructions").Str,
	}}
	l.AddPage(ListTools, json.RawMessage(v.Raw))
	for _, method := range []string{ListResources, ListTemplates, ListPrompts} {
		if key := listKey(method); v.Get(key).Exists() {
			l.AddPage(method, json.RawMessage(`{"`+key+`":`+v.Get(key).Raw+"}"))
		}
	}
	return l, nil
}
