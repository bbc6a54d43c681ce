package check

import (
	"context"

	"github.com/tenon/tenon"
)

// Sources opens the sources of one of our own servers, and returns what they and
// its tools find wrong. It calls no tool.
func Sources(ctx context.Context, srv *tenon.Server) []Finding {
	var found []Finding
	for _, p := range srv.Check(ctx) {
		f := Finding{Rule: p.Rule, Severity: Error, Tool: p.Tool, Message: p.Message, Fix: p.Fix}
		if p.Warning {
			f.Severity = Warning
		}
		if p.Tool == "" && p.Source != "" {
			f.Path = "sources." + p.Source
		}
		found = append(found, f)
	}
	return found
}
