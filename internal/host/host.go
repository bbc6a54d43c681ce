// Package host holds what each MCP host does to a server's tools and results on
// the way to its model. The limits are data; they change between releases.
package host

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/suggest"
)

// A Host is one program that connects a model to MCP servers.
// A limit of zero means that none was found. Lengths are in characters.
type Host struct {
	ID      string // as typed after --as
	Name    string
	Version string // that the facts were observed on
	UpFront string // in a sentence, what the model has before it asks

	// A tool's full name is Prefix, the server's name, Separator and the tool's name.
	Prefix, Separator string
	NameKeeps         string // punctuation that is not turned into "_"
	MaxName           int
	LongName          Overflow
	HashesClashes     bool // otherwise the first of two tools with one name wins

	MaxDescription  int
	MaxInstructions int
	FollowsPages    bool
	Modern          bool // speaks 2026-07-28 on stdio
	ModernHTTP      bool // and on HTTP

	StrictListing   bool     // one schema that it cannot read loses all the server's tools
	DropsInvalid    bool     // drops a tool with an invalid schema or an odd property name
	FlattensRoot    bool     // merges a root anyOf or oneOf into one object
	Nullable        bool     // turns "type": ["null", T] into "nullable": true
	TrueIsString    bool     // turns a property whose schema is true into a string
	RemovesKeywords []string // from every schema
	AddsArgument    string   // a boolean added to every tool, and forwarded

	ShowsStructured bool // given both halves, shows the JSON only; otherwise the text only
	ValidatesOutput bool
	// TrustsLegacyOutput says that it validates only on the revision without a handshake.
	TrustsLegacyOutput bool
	MaxResult          int
	MaxError           int
	// MaxResultHint is how far a tool can raise MaxResult with ResultSizeKey.
	MaxResultHint int

	style resultStyle
}

// An Overflow is what happens to a name that is too long.
type Overflow int

const (
	Dropped   Overflow = iota // the tool is lost
	Hashed                    // the end is replaced by a hash
	MiddleCut                 // the middle is replaced by "..."
)

// ResultSizeKey is the key of a tool's _meta that raises Claude Code's limit on its results.
const ResultSizeKey = "anthropic/maxResultSizeChars"

// ClaudeCode returns the profile of Claude Code.
func ClaudeCode() *Host {
	return &Host{
		ID: "claude-code", Name: "Claude Code", Version: "2.1.358",
		UpFront: "It shows the names alone, until a tool search loads a definition.",
		Prefix:  "mcp__", Separator: "__", NameKeeps: "-", MaxName: 128, LongName: Dropped,
		MaxDescription: 4096, MaxInstructions: 4096, FollowsPages: true, Modern: true, ModernHTTP: true,
		DropsInvalid: true, FlattensRoot: true,
		ShowsStructured: true, ValidatesOutput: true, TrustsLegacyOutput: true,
		MaxResult: 50_000, MaxError: 10_000, MaxResultHint: 500_000,
		style: claudeStyle{},
	}
}

// Codex returns the profile of Codex in its direct mode, where the model calls
// tools itself. In code mode the model reads only what its script prints.
func Codex() *Host {
	return &Host{
		ID: "codex", Name: "Codex", Version: "0.177.4",
		UpFront: "In direct mode it shows every definition; in code mode, none until asked.",
		Prefix:  "mcp__", Separator: "__", MaxName: 128, LongName: Hashed, HashesClashes: true,
		FollowsPages: true, Modern: true,
		TrueIsString: true, RemovesKeywords: []string{"minimum", "maximum", "default", "pattern", "format"},
		ShowsStructured: true, MaxResult: 12_000,
		style: codexStyle{},
	}
}

// Gemini returns the profile of Gemini CLI.
func Gemini() *Host {
	return &Host{
		ID: "gemini", Name: "Gemini CLI", Version: "0.72.0",
		UpFront: "It shows every definition, in every request.",
		Prefix:  "mcp_", Separator: "_", NameKeeps: "-.", MaxName: 63, LongName: MiddleCut,
		StrictListing: true, Nullable: true, AddsArgument: "wait_for_previous",
		ValidatesOutput: true, MaxResult: 40_000,
		style: geminiStyle{},
	}
}

// All returns every host that has a profile.
func All() []*Host { return []*Host{ClaudeCode(), Codex(), Gemini()} }

// IDs returns the names that Lookup takes.
func IDs() []string {
	var ids []string
	for _, h := range All() {
		ids = append(ids, h.ID)
	}
	return ids
}

// Lookup returns the host of that ID.
func Lookup(id string) (*Host, error) {
	for _, h := range All() {
		if h.ID == id {
			return h, nil
		}
	}
	return nil, fmt.Errorf("no profile for the host %q; there are %s%s", id, strings.Join(IDs(), ", "), suggest.Hint(id, IDs()))
}
