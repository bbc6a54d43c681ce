package host

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/wire"
)

// A View is a server's listing as one host passes it to its model.
type View struct {
	Host         string     `json:"host"`
	Instructions string     `json:"instructions,omitempty"`
	Tools        []ToolView `json:"tools"`   // those that reach the model
	Dropped      []Drop     `json:"dropped"` // those that do not
	Lost         []string   `json:"lost"`    // by the server as a whole
}

// A ToolView is one definition as the model gets it.
type ToolView struct {
	Name        string      `json:"name"`
	Description string      `json:"description"`
	InputSchema wire.Schema `json:"inputSchema"`
	Tool        string      `json:"tool"` // the server's own name for it
	Lost        []string    `json:"lost,omitempty"`
}

// A Drop is a tool that the model never sees.
type Drop struct {
	Tool   string `json:"tool"`
	Reason string `json:"reason"`
}

// View returns the listing as the host passes it on, for a server registered
// under that name; "" stands for the name that the server gives itself.
func (h *Host) View(server string, l *wire.Listing) View {
	server = cmp.Or(server, RegisteredName(l.Server))
	v := View{Host: h.ID, Tools: []ToolView{}, Dropped: []Drop{}, Lost: []string{}}
	var lost int
	if v.Instructions, lost = cut(l.Server.Instructions, h.MaxInstructions); lost > 0 {
		v.Lost = append(v.Lost, fmt.Sprintf("the last %d characters of the instructions", lost))
	}
	var sunk string
	count := map[string]int{}
	for _, t := range l.Tools {
		if why := h.sinksListing(t); why != "" && sunk == "" {
			sunk = fmt.Sprintf("%s cannot read the listing: in %s, %s", h.Name, t.Name, why)
			v.Lost = append(v.Lost, "every tool, because "+sunk)
		}
		count[h.ToolName(server, t.Name)]++
	}
	taken := map[string]string{}
	for i, t := range l.Tools {
		name := h.ToolName(server, t.Name)
		if count[name] > 1 && h.HashesClashes {
			name = h.hashed(name, t.Name)
		}
		first, clash := taken[name]
		reason := cmp.Or(sunk, h.dropsSchema(t.InputSchema))
		switch {
		case reason != "":
		case l.Paged && !h.FollowsPages && i >= l.FirstPage:
			reason = "it is not on the first page of tools/list"
		case name == "":
			reason = fmt.Sprintf("its full name is over %d characters", h.MaxName)
		case clash:
			reason = fmt.Sprintf("%s already has the name %s", first, name)
		}
		if reason != "" {
			v.Dropped = append(v.Dropped, Drop{t.Name, reason})
			continue
		}
		taken[name] = t.Name
		view := h.define(t)
		if view.Name = name; name != h.FullName(server, t.Name) {
			view.Lost = append(view.Lost, "part of its name")
		}
		v.Tools = append(v.Tools, view)
	}
	return v
}

// Only returns the view of some tools, in the order given, without the instructions.
func (v View) Only(tools []string) View {
	only := View{Host: v.Host, Tools: []ToolView{}, Dropped: []Drop{}, Lost: v.Lost}
	for _, name := range tools {
		if i := slices.IndexFunc(v.Tools, func(t ToolView) bool { return t.Tool == name }); i >= 0 {
			only.Tools = append(only.Tools, v.Tools[i])
		} else if i := slices.IndexFunc(v.Dropped, func(d Drop) bool { return d.Tool == name }); i >= 0 {
			only.Dropped = append(only.Dropped, v.Dropped[i])
		}
	}
	return only
}

// RegisteredName guesses the name that a user would register a server under.
func RegisteredName(s wire.Server) string {
	return cmp.Or(s.Name[strings.LastIndex(s.Name, "/")+1:], "server")
}

// sinksListing says why this tool makes the host lose all of the server's tools.
func (h *Host) sinksListing(t wire.Tool) string {
	if !h.StrictListing {
		return ""
	}
	for i, s := range []wire.Schema{t.InputSchema, t.OutputSchema} {
		label := []string{"inputSchema", "outputSchema"}[i]
		if i == 1 && !s.Exists() {
			continue
		}
		if s.Key("type").Str != "object" {
			return label + ` has no "type": "object"`
		}
		for _, m := range wire.Members(s.Key("properties")) {
			if m.Value[0] != '{' {
				return fmt.Sprintf("%s.properties.%s is %s", label, m.Key, prose.Clip(m.Value, 20))
			}
		}
	}
	return ""
}

func (h *Host) dropsSchema(s wire.Schema) string {
	if !h.DropsInvalid {
		return ""
	}
	if faults := s.Faults(); len(faults) > 0 {
		return strings.TrimSuffix("inputSchema."+faults[0].Path, ".") + " " + faults[0].Message
	}
	for _, p := range s.Params() {
		if !ValidProperty(p.Name) {
			return fmt.Sprintf("the parameter name %q is not 1 to 64 letters, digits, _, . or -", p.Name)
		}
	}
	return ""
}

func (h *Host) define(t wire.Tool) ToolView {
	v := ToolView{Tool: t.Name}
	var lost int
	if v.Description, lost = cut(t.Description, h.MaxDescription); lost > 0 {
		v.Lost = append(v.Lost, fmt.Sprintf("the last %d characters of the description, unless a tool search loads it", lost))
	}
	var removed []string
	v.InputSchema = t.InputSchema.Rewrite(func(n wire.Node) string {
		if n.Type == gjson.True && n.Keyword == "properties" && h.TrueIsString {
			v.Lost = append(v.Lost, fmt.Sprintf("%s takes any value, but is shown as a string", n.Name))
			return `{"type":"string"}`
		}
		if !n.IsObject() {
			return n.Raw
		}
		var kept []wire.Member
		for _, m := range wire.Members(n.Result) {
			types := n.Types()
			switch {
			case slices.Contains(h.RemovesKeywords, m.Key):
				removed = append(removed, m.Key)
			case h.Nullable && m.Key == "type" && len(types) == 2 && slices.Contains(types, "null"):
				other := types[1-slices.Index(types, "null")]
				kept = append(kept, wire.Member{Key: "type", Value: plainjson.Quote(other)}, wire.Member{Key: "nullable", Value: "true"})
			default:
				kept = append(kept, m)
			}
		}
		return wire.Object(kept)
	})
	if len(removed) > 0 {
		slices.Sort(removed)
		v.Lost = append(v.Lost, "the schema's "+strings.Join(slices.Compact(removed), ", "))
	}
	if keyword := RootCombinator(v.InputSchema); h.FlattensRoot && keyword != "" {
		v.InputSchema = withProperties(v.InputSchema, nil, "anyOf", "oneOf", "allOf")
		v.Lost = append(v.Lost, "the root "+keyword+", which becomes one flat object and a sentence in the description")
	}
	if h.AddsArgument != "" {
		v.InputSchema = withProperties(v.InputSchema, []wire.Member{{Key: h.AddsArgument, Value: `{"type":"boolean"}`}})
	}
	return v
}

// RootCombinator returns anyOf, oneOf or allOf if one stands at the root of s.
func RootCombinator(s wire.Schema) string {
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		if s.Key(keyword).Exists() {
			return keyword
		}
	}
	return ""
}

// withProperties returns s with more properties. If it leaves keywords out, it keeps the properties under them.
func withProperties(s wire.Schema, more []wire.Member, without ...string) wire.Schema {
	properties := wire.Members(s.Key("properties"))
	if len(without) > 0 {
		properties = nil
		for _, p := range s.Params() {
			properties = append(properties, wire.Member{Key: p.Name, Value: p.Schema.Raw})
		}
	}
	members := slices.DeleteFunc(wire.Members(s.Result), func(m wire.Member) bool { return slices.Contains(without, m.Key) })
	all := wire.Member{Key: "properties", Value: wire.Object(append(properties, more...))}
	if i := slices.IndexFunc(members, func(m wire.Member) bool { return m.Key == all.Key }); i >= 0 {
		members[i] = all
	} else {
		members = append(members, all)
	}
	return wire.ParseSchema([]byte(wire.Object(members)))
}

// cut returns the first limit characters of text, and how many are lost.
func cut(text string, limit int) (kept string, lost int) {
	n := utf8.RuneCountInString(text)
	if limit == 0 || n <= limit {
		return text, 0
	}
	return string([]rune(text)[:limit]) + "… [truncated]", n - limit
}
