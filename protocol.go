package tenon

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/render"
)

const (
	firstModern = "2026-07-28"
	// onePage keeps every listing on one page, since one host reads no further.
	onePage = 1 << 20
	// discoveryPatience is how long a listing waits for the first attempt to
	// discover tools, since some hosts list only once.
	discoveryPatience = 5 * time.Second
)

func (s *Server) newSDK() *mcp.Server {
	sdk := mcp.NewServer(&mcp.Implementation{Name: s.options.Name, Version: s.options.Version}, &mcp.ServerOptions{
		PageSize:           onePage,
		CompletionHandler:  s.complete,
		SubscribeHandler:   s.subscribe,
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
		SetCacheable: func(ctx context.Context, _ mcp.Request, c *mcp.Cacheable) {
			if CallerFrom(ctx) != nil {
				c.CacheScope = "private"
			}
		},
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	})
	sdk.AddReceivingMiddleware(s.mend)
	return sdk
}

func (s *Server) subscribe(ctx context.Context, req *mcp.SubscribeRequest) error {
	o := s.current()
	if r := o.match(req.Params.URI); r != nil && !o.allows(r, CallerFrom(ctx)) {
		return mcp.ResourceNotFoundError(req.Params.URI)
	}
	return nil
}

// mend fits the SDK's answers to the caller, and makes its refusals teach.
func (s *Server) mend(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if method == "tools/list" {
			s.awaitDiscovery(ctx)
		}
		result, err := next(ctx, method, req)
		// The tool's source may be starting, as it does after each reload.
		for awaited := (*offer)(nil); isUnknownTool(err, req) && awaited != s.current() && ctx.Err() == nil; {
			awaited = s.current()
			s.awaitDiscovery(ctx)
			result, err = next(ctx, method, req)
		}
		if err != nil {
			return nil, s.withAlternatives(err, req, CallerFrom(ctx))
		}
		if method != "tools/call" {
			s.tailor(result, CallerFrom(ctx))
		}
		return result, nil
	}
}

// isUnknownTool recognises the SDK's refusal, and unknownTool's.
func isUnknownTool(err error, req mcp.Request) bool {
	refusal, refused := err.(*jsonrpc.Error)
	call, ok := req.(*mcp.CallToolRequest)
	return refused && ok && strings.HasPrefix(strings.Replace(refusal.Message, "Unknown", "unknown", 1), fmt.Sprintf("unknown tool %q", call.Params.Name))
}

func (s *Server) awaitDiscovery(ctx context.Context) {
	for _, source := range s.current().sources {
		if source.Discover != nil {
			select {
			case <-source.tried:
			case <-ctx.Done():
			case <-time.After(discoveryPatience):
				return
			}
		}
	}
}

// tailor adds the instructions, and leaves out of a listing what c may not use.
func (s *Server) tailor(result mcp.Result, c *Caller) {
	o := s.current()
	hidden := func(uri string) bool { return o.resources[uri] != nil && !o.allows(o.resources[uri], c) }
	switch result := result.(type) {
	case *mcp.InitializeResult:
		result.Instructions = s.currentInstructions(c)
	case *mcp.DiscoverResult:
		result.Instructions = s.currentInstructions(c)
	case *mcp.ListToolsResult:
		listed := result.Tools[:0]
		for _, t := range result.Tools {
			if own, ok := t.InputSchema.(*standIn); !ok {
				listed = append(listed, t)
			} else if own.tool.missing(c) == nil {
				listed = append(listed, own.tool.listing)
			}
		}
		result.Tools = listed
	case *mcp.ListPromptsResult:
		result.Prompts = slices.DeleteFunc(result.Prompts, func(p *mcp.Prompt) bool {
			return o.prompts[p.Name] != nil && o.prompts[p.Name].missing(c) != nil
		})
	case *mcp.ListResourcesResult:
		result.Resources = slices.DeleteFunc(result.Resources, func(r *mcp.Resource) bool { return hidden(r.URI) })
	case *mcp.ListResourceTemplatesResult:
		result.ResourceTemplates = slices.DeleteFunc(result.ResourceTemplates, func(r *mcp.ResourceTemplate) bool { return hidden(r.URITemplate) })
	}
}

// A standIn is what the SDK holds for a tool's schema, until tailor lists the
// tool itself. The SDK parses a schema again on each HTTP call, to look for
// parameters that are mirrored in headers.
type standIn struct {
	json.RawMessage
	tool *tool
}

func newStandIn(t *tool) *standIn {
	if whole := t.listing.InputSchema.(json.RawMessage); bytes.Contains(whole, []byte(`"x-mcp-header"`)) {
		return &standIn{whole, t}
	}
	return &standIn{json.RawMessage(`{"type":"object"}`), t}
}

// withAlternatives replaces the SDK's refusal of an unknown name.
func (s *Server) withAlternatives(err error, req mcp.Request, c *Caller) error {
	refusal, ok := err.(*jsonrpc.Error)
	if !ok {
		return err
	}
	switch params := req.GetParams().(type) {
	case *mcp.CallToolParamsRaw:
		if refusal.Message == fmt.Sprintf("unknown tool %q", params.Name) {
			return s.unknownTool(params.Name, c)
		}
	case *mcp.GetPromptParams:
		if refusal.Message == fmt.Sprintf("unknown prompt %q", params.Name) {
			return s.unknownPrompt(params.Name, c)
		}
	case *mcp.ReadResourceParams:
		if o := s.current(); o.match(params.URI) == nil && refusal.Code == jsonrpc.CodeInvalidParams {
			better := unknown("resource", params.URI, o.resources, func(r *resource) bool { return o.allows(r, c) })
			if r := o.resources[params.URI]; r != nil && o.allows(r, c) {
				better.Message = params.URI + " is a template. Put a value in place of each {name}."
			}
			better.Data = refusal.Data
			return better
		}
	}
	return err
}

func (s *Server) unknownTool(name string, c *Caller) error {
	return unknown("tool", name, s.current().tools, func(t *tool) bool { return t.missing(c) == nil })
}

func (s *Server) unknownPrompt(name string, c *Caller) error {
	return unknown("prompt", name, s.current().prompts, func(p *prompt) bool { return p.missing(c) == nil })
}

func unknown[T any](kind, name string, offered map[string]T, visible func(T) bool) *jsonrpc.Error {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(offered)), func(name string) bool { return !visible(offered[name]) })
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("Unknown %s %q.%s", kind, render.Shorten(name, 100), alternatives(name, names))}
}

// protocolError words a failure for the methods that have no error result.
func (r *request) protocolError(err error) *jsonrpc.Error {
	if refusal, ok := err.(*jsonrpc.Error); ok {
		secrets := r.server.secrets
		return &jsonrpc.Error{Code: refusal.Code, Message: secrets.Redact(refusal.Message), Data: secrets.RedactBytes(refusal.Data)}
	}
	message, outcome := r.explain(err)
	if outcome == OutcomeError || outcome == OutcomeRefused {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: message}
}

// A textResult is the usual reply to a call. The SDK's own type would be
// encoded three times over, as each level has its own MarshalJSON.
type textResult struct {
	mcp.ResultBase
	ResultType string          `json:"resultType,omitempty"`
	Content    [1]textBlock    `json:"content"`
	Structured json.RawMessage `json:"structuredContent,omitempty"`
	IsError    bool            `json:"isError,omitempty"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func (s *Server) encodeOnce(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		full, ok := result.(*mcp.CallToolResult)
		if err != nil || !ok || full == nil || len(full.Content) != 1 {
			return result, err
		}
		text, isText := full.Content[0].(*mcp.TextContent)
		data, isRaw := full.StructuredContent.(json.RawMessage)
		if !isText || text.Meta != nil || text.Annotations != nil || !isRaw && full.StructuredContent != nil {
			return result, nil
		}
		lean := &textResult{Content: [1]textBlock{{"text", text.Text}}, Structured: data, IsError: full.IsError}
		lean.Meta = full.Meta
		if req.(*mcp.CallToolRequest).ProtocolVersion() >= firstModern {
			lean.ResultType = "complete"
		}
		return lean, nil
	}
}
