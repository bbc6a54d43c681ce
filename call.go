package tenon

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/schema"
)

// callTool answers tools/call.
func (s *Server) callTool(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	t, release := find(s, func(o *offer) *tool { return o.tools[req.Params.Name] })
	if t == nil {
		return nil, s.unknownTool(req.Params.Name, CallerFrom(ctx))
	}
	defer release()
	var arguments any
	if len(req.Params.Arguments) > 0 {
		arguments, _ = schema.Parse(req.Params.Arguments) // the transport has parsed it once
	}
	r := s.newRequest(ctx, req, t.Name)
	r.dialog = dialog{subject: arguments, state: req.Params.RequestState, replies: req.Params.InputResponses}
	return r.call(t, arguments)
}

// call is the path of every call to a tool. A failure is a result for the
// model, unless it is the client's to mend.
func (r *request) call(t *tool, arguments any) (*mcp.CallToolResult, error) {
	start := time.Now()
	r.writes, r.timeout, r.budget = !t.ReadOnly, t.Timeout, t.Budget
	result, err := r.stages(t, arguments)
	outcome := OutcomeOK
	if questions, ok := errors.AsType[*needsInput](err); ok {
		result, outcome, err = &mcp.CallToolResult{InputRequests: questions.requests, RequestState: questions.state}, OutcomeAsked, nil
	} else if protocol, ok := err.(*jsonrpc.Error); ok {
		result, outcome, err = nil, OutcomeRefused, r.protocolError(protocol)
	} else if err != nil {
		var message string
		message, outcome = r.explain(err)
		result, err = &mcp.CallToolResult{Content: Content{Text(message)}, IsError: true}, nil
	}
	r.audit(t, arguments, result, outcome, time.Since(start))
	return result, err
}

func (r *request) stages(t *tool, arguments any) (*mcp.CallToolResult, error) {
	if err := t.authorize(r.caller); err != nil {
		return nil, err
	}
	args, err := checkArguments(t.input, arguments)
	if err != nil {
		return nil, err
	}
	offset, err := t.takeOffset(args)
	if err != nil {
		return nil, err
	}
	if err := t.fillClaims(args, r.caller); err != nil {
		return nil, err
	}
	if err := r.confirm(t, args); err != nil {
		return nil, err
	}
	return run(r, t.sources, func(ctx context.Context) (*mcp.CallToolResult, error) {
		v, err := t.Handler(ctx, &Call{Tool: &t.Tool, Args: args})
		if err != nil {
			return nil, err
		}
		return t.render(ctx, v, offset)
	})
}

func checkArguments(input *schema.Input, arguments any) (map[string]any, error) {
	args, faults := input.Check(arguments)
	if len(faults) > 0 {
		return nil, Errorf("Invalid arguments; nothing was run. Correct these and call again:\n- %s", strings.Join(faults, "\n- "))
	}
	return args, nil
}

func (t *tool) takeOffset(args map[string]any) (int, error) {
	given, ok := args[t.offsetName].(json.Number)
	if !ok || !t.Paged {
		return 0, nil
	}
	delete(args, t.offsetName)
	if offset, err := given.Int64(); err == nil && offset >= 0 && offset < 1<<31 {
		return int(offset), nil
	}
	return 0, Errorf("%s: give the next_offset of the last result, or leave it out to start from the first item.", t.offsetName)
}

// Params checks arguments as a tool's are checked, for a tool that stands for
// many operations. It is safe for concurrent use.
type Params struct{ input *schema.Input }

// CompileParams prepares the schema of an object.
func CompileParams(s *Schema) (*Params, error) {
	input, err := schema.Compile(s)
	if err != nil {
		return nil, err
	}
	return &Params{input}, nil
}

// Schema returns the schema as a tool would publish it, with names that every host accepts.
func (p *Params) Schema() json.RawMessage { return p.input.Listing().JSON() }

// Check coerces and validates arguments, and returns them as in [Call.Args],
// under their original names. Its error is an [Error] that lists every fault.
func (p *Params) Check(arguments any) (map[string]any, error) {
	return checkArguments(p.input, arguments)
}
