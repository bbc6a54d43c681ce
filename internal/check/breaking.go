package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/wire"
)

// maxCompared bounds the parts of one schema that are compared, since references can form cycles.
const maxCompared = 5000

// breaking says why a caller that worked with an entry before may not work after.
func breaking(before, after *wire.Listing, e entry) []string {
	if name, ok := strings.CutPrefix(e.path, "prompt "); ok {
		arguments := func(l *wire.Listing) []wire.Param {
			return l.Prompts[slices.IndexFunc(l.Prompts, func(p wire.Prompt) bool { return p.Name == name })].Arguments
		}
		c := comparison{input: true}
		c.params("", arguments(before), arguments(after))
		return c.reasons
	}
	was, isTool := before.Tool(e.tool)
	is, _ := after.Tool(e.tool)
	if !isTool {
		return nil
	}
	in := comparison{input: true, before: was.InputSchema, after: is.InputSchema}
	in.params("", was.InputSchema.Params(), is.InputSchema.Params())
	out := comparison{before: was.OutputSchema, after: is.OutputSchema}
	out.params("", was.OutputSchema.Params(), is.OutputSchema.Params())
	reasons := append(in.reasons, out.reasons...)
	if was.IsReadOnly() && !is.IsReadOnly() {
		reasons = append(reasons, "it is no longer read-only")
	}
	return reasons
}

// A comparison walks two versions of a schema. An input breaks its callers by
// accepting less, and an output by promising less.
type comparison struct {
	input         bool
	before, after wire.Schema // the roots
	seen          map[[2]string]bool
	reasons       []string
}

func (c *comparison) note(path, format string, args ...any) {
	noun := "the result's"
	if c.input {
		noun = "the parameter"
	}
	c.reasons = append(c.reasons, noun+" "+path+" "+fmt.Sprintf(format, args...))
}

func (c *comparison) params(path string, before, after []wire.Param) {
	was, is := byName(before), byName(after)
	for _, p := range before {
		at := join(path, p.Name)
		now, kept := is[p.Name]
		switch {
		case !kept:
			c.note(at, "was removed")
			continue
		case c.input && now.Required && !p.Required:
			c.note(at, "is now required")
		case !c.input && p.Required && !now.Required:
			c.note(at, "may now be absent")
		}
		c.value(at, p, now)
	}
	for _, p := range after {
		if _, existed := was[p.Name]; !existed && p.Required && c.input {
			c.note(join(path, p.Name), "is new and required")
		}
	}
}

func byName(params []wire.Param) map[string]wire.Param {
	named := make(map[string]wire.Param, len(params))
	for _, p := range params {
		named[p.Name] = p
	}
	return named
}

func (c *comparison) value(path string, was, is wire.Param) {
	if pair := [2]string{was.Schema.Raw, is.Schema.Raw}; strings.Contains(was.Schema.Raw, `"$ref"`) {
		if c.seen[pair] || len(c.seen) > maxCompared {
			return
		}
		if c.seen == nil {
			c.seen = map[[2]string]bool{}
		}
		c.seen[pair] = true
	}
	narrow, wide := was, is
	if !c.input {
		narrow, wide = is, was
	}
	covered := func(t string) bool {
		return slices.Contains(wide.Types, t) || t == "integer" && slices.Contains(wide.Types, "number")
	}
	if len(wide.Types) > 0 && (len(narrow.Types) == 0 || slices.ContainsFunc(narrow.Types, func(t string) bool { return !covered(t) })) {
		c.note(path, "changed its type")
		return
	}
	if c.input {
		c.limits(path, was, is)
	}
	c.params(path, c.before.Fields(was.Schema), c.after.Fields(is.Schema))
	if before, after := c.before.Items(was.Schema), c.after.Items(is.Schema); before.Schema.Exists() && after.Schema.Exists() {
		c.value(path+"[]", before, after)
	}
}

func (c *comparison) limits(path string, was, is wire.Param) {
	if len(is.Enum) > 0 && len(was.Enum) == 0 {
		c.note(path, "now takes only some values")
	}
	for _, v := range was.Enum {
		if len(is.Enum) > 0 && !slices.ContainsFunc(is.Enum, func(kept gjson.Result) bool { return kept.String() == v.String() }) {
			c.note(path, "no longer takes %s", v.Raw)
		}
	}
	for _, keyword := range []string{"minimum", "exclusiveMinimum", "minLength", "minItems", "maximum", "exclusiveMaximum", "maxLength", "maxItems", "pattern"} {
		before, after := was.Schema.Key(keyword), is.Schema.Key(keyword)
		lower := strings.Contains(strings.ToLower(keyword), "min")
		if after.Exists() && (!before.Exists() || before.Str != after.Str || lower && after.Num > before.Num || !lower && after.Num < before.Num) {
			c.note(path, "now has the %s %s", keyword, after.Raw)
		}
	}
}
