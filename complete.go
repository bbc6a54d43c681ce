package tenon

import (
	"context"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxCompletions is the most values that the protocol allows in one reply.
const maxCompletions = 100

// complete answers completion/complete.
func (s *Server) complete(ctx context.Context, req *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	ref, argument := req.Params.Ref, req.Params.Argument
	r := s.newRequest(ctx, req, ref.Name+ref.URI)
	var values []string
	var err error
	if ref.Type == "ref/prompt" {
		values, err = r.completePrompt(ref.Name, argument.Name, argument.Value)
	} else {
		values, err = r.completeResource(ref.URI, argument.Name, argument.Value)
	}
	if err != nil {
		return nil, r.protocolError(err)
	}
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{
		Values: values[:min(len(values), maxCompletions)], Total: len(values), HasMore: len(values) > maxCompletions,
	}}, nil
}

func (r *request) completePrompt(name, param, typed string) ([]string, error) {
	p, release := find(r.server, func(o *offer) *prompt { return o.prompts[name] })
	if p == nil {
		return nil, r.server.unknownPrompt(name, r.caller)
	}
	defer release()
	i := slices.IndexFunc(p.Params, func(p PromptParam) bool { return p.Name == param })
	if err := p.authorize(r.caller); err != nil || i < 0 {
		return nil, err
	}
	if p.Params[i].Complete == nil {
		return startingWith(p.Params[i].Enum, typed), nil
	}
	return run(r, p.sources, func(ctx context.Context) ([]string, error) { return p.Params[i].Complete(ctx, typed) })
}

func (r *request) completeResource(uri, param, typed string) ([]string, error) {
	res, release := find(r.server, func(o *offer) *resource { return o.resources[uri] })
	if res == nil {
		return nil, mcp.ResourceNotFoundError(uri)
	}
	defer release()
	if err := res.authorize(r.caller); err != nil {
		return nil, err
	}
	var choices []string
	if t := r.server.current().tools[res.Tool]; t != nil {
		if err := t.authorize(r.caller); err != nil {
			return nil, err
		}
		choices = t.input.Choices(param)
	}
	if res.Complete == nil {
		return startingWith(choices, typed), nil
	}
	return run(r, res.sources, func(ctx context.Context) ([]string, error) { return res.Complete(ctx, param, typed) })
}

func startingWith(choices []string, typed string) []string {
	return slices.DeleteFunc(slices.Clone(choices), func(choice string) bool {
		return !strings.HasPrefix(strings.ToLower(choice), strings.ToLower(typed))
	})
}
