package rest

import (
	"errors"
	"net/url"
	"slices"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest/internal/openapi"
)

// mostTools is the most operations that become tools unless the mode says so.
const mostTools = 20

// A catalog is the operations of a document that the configuration lets through.
// It does not change once it is loaded.
type catalog struct {
	api    *api
	env    source.Env
	config Config

	doc        *openapi.Document
	origin     *url.URL // where the document was fetched from; nil for a file
	operations []*operation
	searching  bool
}

// sift keeps the operations that the filters let through.
func (c *catalog) sift() error {
	config, doc, all := c.config, c.doc, c.doc.Operations
	if len(all) == 0 {
		return source.Mistakef("openapi", "the document has no operations under paths%s", firstReason(doc.Skipped))
	}
	if err := errors.Join(config.Include.check("include", all), config.Exclude.check("exclude", all), config.Reads.check("reads", all)); err != nil {
		return err
	}
	var kept []*operation
	for _, o := range all {
		if config.Include.all(o) && !config.Exclude.any(o) {
			kept = append(kept, c.newOperation(o))
		}
	}
	if kept == nil {
		return source.Mistakef("", "include and exclude leave none of the document's %d operations", len(all))
	}
	c.operations = kept
	if !slices.ContainsFunc(kept, func(o *operation) bool { _, err := c.server(o.Operation); return err == nil }) {
		_, err := c.server(kept[0].Operation)
		return source.Mistakef("openapi", "%v", err)
	}
	c.searching = config.Mode == ModeSearch || config.Mode == "" && c.prefersSearch()
	for _, err := range doc.Skipped {
		c.env.Log().Warn("skipped an operation", "reason", err)
	}
	return nil
}

func firstReason(skipped []error) string {
	if len(skipped) == 0 {
		return ""
	}
	return " that can be read: " + skipped[0].Error()
}

// prefersSearch goes by the tools that are picked, or else by the number of operations.
func (c *catalog) prefersSearch() bool {
	if len(c.env.Picked) > 0 {
		return slices.ContainsFunc(c.env.Picked, func(name string) bool {
			return slices.Contains([]string{toolSearch, toolDescribe, toolRead, toolWrite}, name)
		})
	}
	return len(c.operations) > mostTools
}

func (c *catalog) tools() []tenon.Tool {
	if c.searching {
		return c.searchTools()
	}
	return c.operationTools()
}
