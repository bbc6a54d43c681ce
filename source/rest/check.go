package rest

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tenon/tenon"
)

// check reads every operation that is offered, which serving leaves until it is needed.
func (c *catalog) check(context.Context) (problems []tenon.Problem) {
	warn := func(rule, fix, format string, args ...any) {
		problems = append(problems, tenon.Problem{Rule: rule, Warning: true, Message: fmt.Sprintf(format, args...), Fix: fix})
	}
	for _, err := range c.doc.Skipped {
		warn("operation-skipped", "Correct the OpenAPI document.", "%v", err)
	}
	unused := maps.Clone(c.config.Fixed)
	offered := 0
	for _, o := range c.operations {
		if !o.offered() {
			continue
		}
		p, err := o.plan()
		if err != nil {
			warn("operation-skipped", "Correct the OpenAPI document, or name the operation under exclude.", "%s (%s %s) is skipped: %v", o.Name, o.Method, o.Path, err)
			continue
		}
		offered++
		for _, in := range p.inputs {
			delete(unused, in.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unused)) {
		warn("fixed-unused", "Spell it as the document does, or remove it.", "fixed: no operation has a parameter named %q", name)
	}
	if offered == 0 && !c.env.Write {
		warn("nothing-offered", "Set write: true, or name the operations that only read under reads.", "no operation is offered, since none of them is known to only read")
	}
	if base := c.api.base; base != nil && base.Path == "" {
		if own, err := url.Parse(c.operations[0].Server()); err == nil && own.Host != "" && strings.Trim(own.Path, "/") != "" {
			warn("base-path", "Add the path to url. If the API is at the root, end url with a slash.", "url has no path, but the document's server has %s", own.Path)
		}
	}
	return problems
}
