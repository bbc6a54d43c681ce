package tenon

import (
	"encoding/json"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An Outcome is how a call ended.
type Outcome string

// The outcomes of a call.
const (
	OutcomeOK        Outcome = "ok"
	OutcomeAsked     Outcome = "asked"   // it waits for the user's answer
	OutcomeRefused   Outcome = "refused" // the handler did not run
	OutcomeError     Outcome = "error"   // an expected failure
	OutcomeFailed    Outcome = "failed"  // an unexpected one
	OutcomeTimeout   Outcome = "timeout"
	OutcomeCancelled Outcome = "cancelled"
)

// An Event is the record of one call to a tool.
type Event struct {
	Caller    *Caller // nil for the local user
	Tool      string
	Arguments any // as they were sent
	Outcome   Outcome
	Duration  time.Duration
	Size      int // bytes of text, data and media in the result
}

func (r *request) audit(t *tool, arguments any, result *mcp.CallToolResult, outcome Outcome, took time.Duration) {
	r.server.observe(Event{r.caller, t.Name, arguments, outcome, took, sizeOf(result)})
}

func (s *Server) observe(e Event) {
	s.http.record(e)
	if s.options.Audit == nil {
		return
	}
	if err := recovering(func() error { s.options.Audit(e); return nil }); err != nil {
		s.log.Error("the audit function failed", "name", e.Tool, "error", err)
	}
}

func sizeOf(result *mcp.CallToolResult) int {
	if result == nil {
		return 0
	}
	data, _ := result.StructuredContent.(json.RawMessage)
	size := len(data)
	for _, block := range result.Content {
		switch b := block.(type) {
		case *mcp.TextContent:
			size += len(b.Text)
		case *mcp.ImageContent:
			size += len(b.Data)
		case *mcp.AudioContent:
			size += len(b.Data)
		case *mcp.EmbeddedResource:
			size += len(b.Resource.Text) + len(b.Resource.Blob)
		}
	}
	return size
}
