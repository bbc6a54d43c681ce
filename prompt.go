package tenon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/placeholder"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/suggest"
)

// A Prompt is a message that a user picks by name. Set either Text or Messages.
type Prompt struct {
	Name        string
	Title       string
	Description string
	Params      []PromptParam
	Scopes      []string

	// Text is the user's message, with {name} for a parameter.
	Text string
	// Messages gets the arguments after validation, with defaults filled in.
	Messages func(ctx context.Context, args map[string]string) ([]*mcp.PromptMessage, error)
}

// A PromptParam is required unless it is Optional or has a Default.
type PromptParam struct {
	Name        string
	Description string
	Optional    bool
	Default     string
	Enum        []string // the only values allowed, which also complete it
	// Complete, if set, proposes values from what the user has typed.
	Complete func(ctx context.Context, typed string) ([]string, error)
}

type prompt struct {
	Prompt
	guard
	input *schema.Input
	text  placeholder.Template
}

func compilePrompt(def Prompt, owner *Source) (*prompt, error) {
	p := &prompt{Prompt: def, guard: newGuard(def.Scopes, owner, nil), text: placeholder.Parse(def.Text)}
	if err := p.compile(); err != nil {
		return nil, definitionError("prompt", p.Name, err)
	}
	return p, nil
}

func (p *prompt) compile() (err error) {
	if !isName(p.Name) {
		return errName
	}
	if (p.Text == "") == (p.Messages == nil) {
		return errors.New("it needs either a text or messages, and not both")
	}
	input := &Schema{}
	for _, param := range p.Params {
		property := &Schema{Type: "string"}
		for _, choice := range param.Enum {
			property.Enum = append(property.Enum, choice)
		}
		switch {
		case !isName(param.Name):
			return &schema.PropertyError{Name: param.Name, Err: errName}
		case param.Default != "" && param.Enum != nil && !slices.Contains(param.Enum, param.Default):
			return &schema.PropertyError{Name: param.Name, Err: fmt.Errorf("the default %q is not one of %s", param.Default, strings.Join(param.Enum, ", "))}
		case param.required():
			input.Required, property.MinLength = append(input.Required, param.Name), new(1)
		}
		schema.AddProperty(input, param.Name, property)
	}
	for _, path := range p.text.Paths() {
		if input.Properties[path] == nil {
			return fmt.Errorf("{%s} is not a parameter%s", path, cmp.Or(suggest.Hint(path, input.PropertyOrder), "; for plain braces, write {{"+path+"}}"))
		}
	}
	p.input, err = schema.Compile(input)
	return err
}

func (p PromptParam) required() bool { return !p.Optional && p.Default == "" }

func (p *prompt) listing() *mcp.Prompt {
	listing := &mcp.Prompt{Name: p.Name, Title: p.Title, Description: p.Description}
	for _, param := range p.Params {
		description := param.Description // the protocol has no other place for these
		if param.Enum != nil {
			description = schema.Sentences(description, "One of "+strings.Join(param.Enum, ", ")+".")
		}
		if param.Default != "" {
			description = schema.Sentences(description, "Default "+param.Default+".")
		}
		listing.Arguments = append(listing.Arguments, &mcp.PromptArgument{Name: param.Name, Description: description, Required: param.required()})
	}
	return listing
}

// getPrompt answers prompts/get.
func (s *Server) getPrompt(ctx context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	p, release := find(s, func(o *offer) *prompt { return o.prompts[req.Params.Name] })
	if p == nil {
		return nil, s.unknownPrompt(req.Params.Name, CallerFrom(ctx))
	}
	defer release()
	r := s.newRequest(ctx, req, p.Name)
	r.dialog = dialog{subject: req.Params.Arguments, state: req.Params.RequestState, replies: req.Params.InputResponses}
	messages, err := r.messages(p, req.Params.Arguments)
	if questions, ok := errors.AsType[*needsInput](err); ok {
		return &mcp.GetPromptResult{InputRequests: questions.requests, RequestState: questions.state}, nil
	} else if err != nil {
		return nil, r.protocolError(err)
	}
	return &mcp.GetPromptResult{Description: p.Description, Messages: messages}, nil
}

func (r *request) messages(p *prompt, given map[string]string) ([]*mcp.PromptMessage, error) {
	if err := p.authorize(r.caller); err != nil {
		return nil, err
	}
	args := map[string]string{}
	maps.Copy(args, given)
	for _, param := range p.Params {
		if args[param.Name] == "" && param.Default != "" {
			args[param.Name] = param.Default
		}
	}
	values := placeholder.Values{}
	for name, value := range args {
		values[name] = value
	}
	if _, err := checkArguments(p.input, map[string]any(values)); err != nil {
		return nil, err
	}
	if p.Messages == nil {
		return []*mcp.PromptMessage{{Role: "user", Content: Text(p.text.Fill(values))}}, nil
	}
	return run(r, p.sources, func(ctx context.Context) ([]*mcp.PromptMessage, error) { return p.Messages(ctx, args) })
}
