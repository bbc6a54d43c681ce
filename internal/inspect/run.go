package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yosida95/uritemplate/v3"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/wire"
)

// A requestKind says what a request's name stands for.
type requestKind string

const (
	callTool     requestKind = "call"
	readResource requestKind = "read"
	readTemplate requestKind = "template"
	getPrompt    requestKind = "prompt"
)

// A request is a press of Run.
type request struct {
	Kind requestKind `json:"kind"`
	Name string      `json:"name"`
	Args string      `json:"args"` // a JSON object
}

// A step is one line of the reply to a request: any progress, the result, and then a call's review.
type step struct {
	Progress *client.Progress `json:"progress,omitempty"`
	Result   *resultView      `json:"result,omitempty"`
	Review   *review          `json:"review,omitempty"`
}

// run sends a request to the server. The page cancels it by hanging up.
func (in *Inspector) run(w http.ResponseWriter, r *http.Request) {
	var req request
	if !decode(w, r, &req) {
		return
	}
	c, cat, err := in.connection()
	if err == nil {
		err = req.settle()
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	send := streaming(w)
	accepted, began := in.feed.now().accepted, time.Now()
	raw, err := withProgress(send, func(report func(client.Progress)) (json.RawMessage, error) {
		return req.send(r.Context(), c, report)
	})
	took := time.Since(began)
	if r.Context().Err() != nil {
		return
	}
	if _, failed := errors.AsType[*client.Failure](err); failed && in.opts.Target.URL != "" {
		in.relist() // HTTP has no connection that breaks, so only asking shows whether the server is gone
	}
	tool, _ := cat.Tool(req.Name)
	refusal, refused := errors.AsType[*client.RPCError](err)
	result := req.parse(raw)
	view := viewOf(result, err)
	view.Millis = millis(took)
	view.Command = req.command(tool.InputSchema, in.opts.Flags)
	view.Test = req.test(view.Failed, in.feed.now().accepted > accepted)
	send(step{Result: view})
	switch {
	case req.Kind != callTool:
	case refused:
		send(step{Review: reviewRefusal(refusal)})
	case err == nil:
		send(step{Review: in.reviewResult(cat, tool, result)})
	}
}

// withProgress runs do, and sends the latest of its reports whenever the page can take one.
func withProgress(send func(any), do func(report func(client.Progress)) (json.RawMessage, error)) (raw json.RawMessage, err error) {
	latest, done := make(chan client.Progress, 1), make(chan struct{})
	report := func(p client.Progress) {
		for {
			select {
			case latest <- p:
				return
			case <-latest:
			}
		}
	}
	go func() {
		defer close(done)
		raw, err = do(report)
	}()
	for {
		select {
		case p := <-latest:
			send(step{Progress: &p})
		case <-done:
			return raw, err
		}
	}
}

// settle checks the arguments, and turns a template into the URI that it stands for.
func (req *request) settle() error {
	args, err := client.Arguments(wire.Schema{}, []byte(req.Args), nil)
	if err != nil {
		return err
	}
	req.Args = string(args)
	switch req.Kind {
	case callTool, readResource:
		return nil
	case getPrompt:
		_, err := req.texts()
		return err
	case readTemplate:
		return req.expand()
	}
	return fmt.Errorf("%q is not a kind of request", req.Kind)
}

func (req *request) texts() (texts map[string]string, err error) {
	if json.Unmarshal([]byte(req.Args), &texts) != nil {
		return nil, errors.New("each argument must be a string")
	}
	return texts, nil
}

func (req *request) expand() error {
	texts, err := req.texts()
	if err != nil {
		return err
	}
	template, err := uritemplate.New(req.Name)
	if err != nil {
		return fmt.Errorf("the template does not parse: %w", err)
	}
	values := uritemplate.Values{}
	for name, text := range texts {
		values.Set(name, uritemplate.String(text))
	}
	uri, err := template.Expand(values)
	*req = request{Kind: readResource, Name: uri, Args: "{}"}
	return err
}

func (req *request) send(ctx context.Context, c *client.Client, report func(client.Progress)) (json.RawMessage, error) {
	switch req.Kind {
	case readResource:
		return c.Read(ctx, req.Name)
	case getPrompt:
		texts, _ := req.texts() // settled
		return c.Prompt(ctx, req.Name, texts)
	}
	result, err := c.Call(ctx, req.Name, json.RawMessage(req.Args), report)
	if err != nil {
		return nil, err
	}
	return result.Raw, nil
}

func (req *request) parse(raw json.RawMessage) *wire.Result {
	switch req.Kind {
	case readResource:
		return &wire.Result{Content: wire.ParseContents(raw), Raw: raw}
	case getPrompt:
		return &wire.Result{Content: wire.ParseMessages(raw), Raw: raw}
	}
	return wire.ParseResult(raw)
}

// A completion is a request that is being typed, at one of its arguments.
type completion struct {
	request
	Field string `json:"field"`
}

func (in *Inspector) complete(ctx context.Context, at completion) ([]string, error) {
	c, _, err := in.connection()
	if err != nil {
		return nil, err
	}
	texts, err := at.texts()
	if err != nil {
		return nil, err
	}
	params := &mcp.CompleteParams{
		Ref:      &mcp.CompleteReference{Type: "ref/resource", URI: at.Name},
		Argument: mcp.CompleteParamsArgument{Name: at.Field, Value: texts[at.Field]},
		Context:  &mcp.CompleteContext{Arguments: texts},
	}
	delete(texts, at.Field)
	if at.Kind == getPrompt {
		params.Ref = &mcp.CompleteReference{Type: "ref/prompt", Name: at.Name}
	}
	values, err := c.Complete(ctx, params)
	return append([]string{}, values...), err
}
