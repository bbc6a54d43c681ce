// Package check certifies any MCP server: it probes the protocol, lints what the
// server publishes as the prompt that it is, and runs the author's tests.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/suggest"
)

// A Severity says how much a finding matters.
type Severity string

const (
	Error   Severity = "error"   // breaks the specification, or makes a host drop a tool or the server
	Warning Severity = "warning" // makes a model choose or call badly; fails under --strict
	Advice  Severity = "advice"  // never fails
)

// A Stage is the part of a run in which a rule applies.
type Stage string

const (
	StageProtocol Stage = "protocol"
	StageStdio    Stage = "stdio"
	StageHTTP     Stage = "http"
	StageListing  Stage = "listing"
	StageResults  Stage = "results"
	StageSources  Stage = "sources"
	StageSnapshot Stage = "snapshot"
)

// A Rule is one kind of finding. Its name is stable, since users turn rules off by it.
type Rule struct {
	Name     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Stage    Stage    `json:"stage"`
	Summary  string   `json:"summary"`
}

var rules = [...]Rule{
	{"connect-failed", Error, StageProtocol, "The server cannot be started or reached"},
	{"server-crash", Error, StageProtocol, "The server went away during a request"},
	{"revision-too-new", Error, StageProtocol, "It lacks the initialize handshake that some hosts need"},
	{"revision-old", Advice, StageProtocol, "It does not speak the newest revision"},
	{"unasked-reply", Error, StageProtocol, "It replies to a notification, or with an id that nobody sent"},
	{"unknown-method", Error, StageProtocol, "An unknown method gets no error"},
	{"unknown-method-code", Advice, StageProtocol, "An unknown method gets an error other than -32601"},
	{"unknown-tool", Error, StageProtocol, "A call to an unknown tool gets no error"},
	{"stdout-noise", Error, StageStdio, "Something on stdout is not a message"},
	{"discover-mishandled", Warning, StageStdio, "It dies on server/discover, or ignores it"},
	{"exit-on-eof", Warning, StageStdio, "It keeps running at the end of its input"},
	{"startup-slow", Warning, StageStdio, "It takes over 3 seconds to start"},
	{"origin-unchecked", Error, StageHTTP, "A request from a foreign Origin is served"},
	{"token-unchecked", Error, StageHTTP, "It is given a token, but serves requests without it"},
	{"open-to-network", Warning, StageHTTP, "It serves anyone who can reach it"},
	{"open-to-machine", Advice, StageHTTP, "It is on loopback, and serves any local program"},

	{"list-invalid", Error, StageListing, "A list is refused or malformed"},
	{"paging-loop", Error, StageListing, "Paging never ends"},
	{"paged-tools", Error, StageListing, "Tools past the first page, which a host never reads"},
	{"cursor-empty", Warning, StageListing, "The last page has an empty cursor"},
	{"entry-invalid", Error, StageListing, "A tool, resource or prompt lacks a field, or has one of the wrong type"},
	{"name-clash", Error, StageListing, "Two entries have one name, as published or as a host rewrites it"},
	{"name-dropped", Error, StageListing, "A name is so long that a host drops the tool"},
	{"schema-root", Error, StageListing, "A schema's root is not an object"},
	{"schema-invalid", Error, StageListing, "A schema is not valid JSON Schema, or has a reference to nothing"},
	{"schema-boolean", Error, StageListing, "A property's schema is a bare true or false"},
	{"property-name", Error, StageListing, "A parameter has a name that a host refuses"},
	{"enum-type", Error, StageListing, "No value of an enum has its declared type"},
	{"root-combinator", Warning, StageListing, "An input schema has oneOf, anyOf, allOf or if at its root"},
	{"array-items", Warning, StageListing, "An array does not say what it holds"},
	{"schema-untyped", Warning, StageListing, "A parameter has no type"},
	{"type-array", Warning, StageListing, "A parameter's type is a list of types"},
	{"enum-not-string", Warning, StageListing, "An enum holds numbers or booleans"},
	{"required-unknown", Warning, StageListing, "A required parameter is not among the properties"},
	{"name-cut", Warning, StageListing, "A name is so long that a host cuts it"},
	{"name-characters", Warning, StageListing, "A name has characters that hosts rewrite"},
	{"name-vague", Warning, StageListing, "A name does not say what the tool does"},
	{"description-missing", Warning, StageListing, "A tool has no description"},
	{"description-vague", Warning, StageListing, "A description is only a few vague words"},
	{"description-cut", Warning, StageListing, "A host cuts a description or the instructions"},
	{"parameter-undescribed", Warning, StageListing, "A parameter is described nowhere"},
	{"credential-parameter", Warning, StageListing, "A parameter is a password, key or token"},
	{"annotations-missing", Warning, StageListing, "A tool does not say whether it writes"},
	{"annotations-contradict", Warning, StageListing, "Annotations contradict the name, or each other"},
	{"tools-alike", Warning, StageListing, "Two tools are too alike to choose between"},
	{"invisible-characters", Warning, StageListing, "Text holds characters that a model reads and a person cannot see"},
	{"listing-large", Warning, StageListing, "Over 128 tools, or about 15,000 tokens of definitions"},
	{"type-array-nested", Advice, StageListing, "A type inside a parameter is a list of types"},
	{"schema-ref", Advice, StageListing, "A parameter is a $ref"},
	{"schema-recursive", Advice, StageListing, "An input schema refers to itself"},
	{"schema-dialect", Advice, StageListing, "Schemas declare a dialect other than 2020-12"},
	{"properties-missing", Advice, StageListing, "A tool without parameters leaves out properties"},
	{"name-generic", Advice, StageListing, "A name is a bare verb"},
	{"description-long", Advice, StageListing, "A description or the instructions pass 2,048 characters"},
	{"returns-unstated", Advice, StageListing, "A tool does not say what comes back"},
	{"usage-unstated", Advice, StageListing, "A tool does not say when to use it"},
	{"parameter-obvious", Advice, StageListing, "An undescribed parameter has an enum, a format or described fields, or is an id, a name, a path or a page size that several tools take"},
	{"annotations-partial", Advice, StageListing, "A tool that writes does not say whether it destroys"},
	{"string-enum", Advice, StageListing, "A free string reads like an enum"},
	{"list-unbounded", Advice, StageListing, "A tool that lists has no limit"},
	{"template-parameters", Advice, StageListing, "A URI template has over two parameters"},
	{"instructions-missing", Advice, StageListing, "The server has no instructions"},

	{"result-invalid", Error, StageResults, "A result is malformed"},
	{"output-schema", Error, StageResults, "A result breaks the tool's outputSchema"},
	{"result-oversized", Warning, StageResults, "A host cuts the result"},
	{"result-lopsided", Warning, StageResults, "One half of a result lacks what the other has"},
	{"integer-rounded", Warning, StageResults, "A result holds an integer that a host rounds"},
	{"error-unflagged", Warning, StageResults, "A failure comes without isError"},
	{"error-no-next-step", Warning, StageResults, "An error does not say what to do"},
	{"stack-trace", Warning, StageResults, "A result holds a stack trace"},
	{"secret-leak", Warning, StageResults, "A result holds what looks like a credential"},

	{"source-down", Error, StageSources, "A source of a tenon.yaml cannot be opened"},
	{"definition", Error, StageSources, "A source offers a tool that cannot be served"},
	{"tool-broken", Error, StageSources, "A tool's statement or request is refused by its source"},
	{"database-privileges", Warning, StageSources, "A database role can do more than the tools need"},
	{"notes-unreadable", Error, StageSources, "A file of notes cannot be read"},
	{"notes-damaged", Warning, StageSources, "A file of notes has a line that is not a note"},
	{"catalog-entry", Warning, StageSources, "A catalog has a broken file, an entry without a name, or a name twice"},
	{"operation-skipped", Warning, StageSources, "An operation of an OpenAPI document cannot be offered"},
	{"fixed-unused", Warning, StageSources, "A value under fixed fits no operation's parameter"},
	{"nothing-offered", Warning, StageSources, "No operation of an API is known to only read, and it may not write"},
	{"base-path", Warning, StageSources, "An API's url lacks the path that its document gives"},

	{"snapshot-breaking", Error, StageSnapshot, "The listing changed in a way that breaks callers"},
	{"snapshot-changed", Error, StageSnapshot, "The listing differs from its snapshot"},
}

// Rules returns every rule.
func Rules() []Rule { return slices.Clone(rules[:]) }

// RuleNames returns the name of every rule.
func RuleNames() []string {
	names := make([]string, len(rules))
	for i, r := range rules {
		names[i] = r.Name
	}
	return names
}

// A Finding is one place where a rule is broken.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Tool     string   `json:"tool"`            // "" if it is not about a tool
	Path     string   `json:"path,omitempty"`  // in the tool's definition, or else in the server
	Hosts    []string `json:"hosts,omitempty"` // the IDs of those known to be affected
	Message  string   `json:"message"`
	Fix      string   `json:"fix"`
}

// Fails reports whether the finding fails a run.
func (f Finding) Fails(strict bool) bool {
	return f.Severity == Error || strict && f.Severity == Warning
}

// Place gives the tool and the path.
func (f Finding) Place() string { return strings.TrimSpace(f.Tool + " " + f.Path) }

// findings collects findings, giving each its rule's severity.
type findings []Finding

func (fs *findings) add(f Finding) {
	f.Severity = rules[slices.IndexFunc(rules[:], func(r Rule) bool { return r.Name == f.Rule })].Severity
	*fs = append(*fs, f)
}

// An Ignore turns a rule off, for one tool or, if Tool is "", everywhere.
type Ignore struct{ Rule, Tool string }

// ParseIgnore reads "RULE" or "RULE:TOOL".
func ParseIgnore(text string) (Ignore, error) {
	rule, tool, _ := strings.Cut(text, ":")
	rule, tool = strings.TrimSpace(rule), strings.TrimSpace(tool)
	if rule == "connect-failed" {
		return Ignore{}, fmt.Errorf("%s cannot be ignored, since nothing else is checked after it", rule)
	}
	if names := RuleNames(); !slices.Contains(names, rule) {
		return Ignore{}, fmt.Errorf("there is no rule %q%s (tenon check --rules lists them)", rule, suggest.Hint(rule, names))
	}
	return Ignore{rule, tool}, nil
}

// tidy drops the findings that are ignored, and puts the worst first and a rule's together.
func tidy(all []Finding, ignore []Ignore) []Finding {
	all = slices.DeleteFunc(all, func(f Finding) bool {
		return slices.Contains(ignore, Ignore{Rule: f.Rule}) || slices.Contains(ignore, Ignore{f.Rule, f.Tool})
	})
	order := map[string]int{}
	for i, r := range rules {
		order[r.Name] = i
	}
	worst := []Severity{Error, Warning, Advice}
	slices.SortStableFunc(all, func(a, b Finding) int {
		return cmp.Or(slices.Index(worst, a.Severity)-slices.Index(worst, b.Severity), order[a.Rule]-order[b.Rule], strings.Compare(a.Rule, b.Rule))
	})
	return all
}
