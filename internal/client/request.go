package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/wire"
)

const unknownMethod = "tenon/no_such_method"

// ErrSaved is returned for any request to a saved listing, other than to list it.
var ErrSaved = errors.New("a saved listing can only be listed and checked; name a running server")

// An RPCError is the server's JSON-RPC error reply to a request.
type RPCError struct {
	Code    int64           `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *RPCError) Error() string { return fmt.Sprintf("%s (JSON-RPC error %d)", e.Message, e.Code) }

// request runs one SDK call and returns the bytes of its result, whether or not the
// SDK could decode them. Its error is an *RPCError, a *Failure or ctx's.
func (c *Client) request(ctx context.Context, x *exchange, send func(context.Context) error) (json.RawMessage, error) {
	if c.saved != nil {
		return nil, ErrSaved
	}
	err := send(x.in(ctx))
	result, refusal := c.tap.outcome(x)
	switch {
	case refusal != nil:
		return nil, refusal
	case result != nil && (err == nil || gjson.GetBytes(result, "resultType").Str != "input_required"):
		return result, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case result != nil:
		return nil, &RPCError{Code: -32603, Message: "the server's question was not answered: " + err.Error()}
	case err == nil:
		err = errors.New("the reply has neither a result nor an error")
	}
	return nil, c.failure(err)
}

// A Progress is one report on a running call. Total is 0 if unknown.
type Progress struct {
	Progress float64 `json:"progress"`
	Total    float64 `json:"total,omitempty"`
	Message  string  `json:"message,omitempty"`
}

// Call calls a tool with a JSON object of arguments, sent digit for digit; nil is {}.
// progress may be nil, and must not block. Ending ctx cancels the call on the server.
//
// A tool's own failure is a Result with IsError. The error, here and for the
// other requests, is an *RPCError, a *Failure, ErrSaved or ctx's.
func (c *Client) Call(ctx context.Context, tool string, args json.RawMessage, progress func(Progress)) (*wire.Result, error) {
	params := &mcp.CallToolParams{Name: tool}
	if len(args) > 0 {
		params.Arguments = args
	}
	x := &exchange{}
	if progress != nil {
		token, forget := c.tap.watchProgress(progress)
		defer forget()
		params.SetProgressToken(token)
	}
	raw, err := c.request(ctx, x, func(ctx context.Context) error {
		_, err := c.session.CallTool(ctx, params)
		return err
	})
	if err != nil {
		return nil, err
	}
	return wire.ParseResult(raw), nil
}

// Read returns the result of resources/read, for wire.ParseContents.
func (c *Client) Read(ctx context.Context, uri string) (json.RawMessage, error) {
	return c.request(ctx, &exchange{}, func(ctx context.Context) error {
		_, err := c.session.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})
		return err
	})
}

// Prompt returns the result of prompts/get, for wire.ParseMessages.
func (c *Client) Prompt(ctx context.Context, name string, args map[string]string) (json.RawMessage, error) {
	return c.request(ctx, &exchange{}, func(ctx context.Context) error {
		_, err := c.session.GetPrompt(ctx, &mcp.GetPromptParams{Name: name, Arguments: args})
		return err
	})
}

// Complete returns the server's suggestions for an argument of a prompt or a URI
// template; none if it does not offer completions.
func (c *Client) Complete(ctx context.Context, params *mcp.CompleteParams) ([]string, error) {
	if !c.Server.Offers("completions") {
		return nil, nil
	}
	raw, err := c.request(ctx, &exchange{}, func(ctx context.Context) error {
		_, err := c.session.Complete(ctx, params)
		return err
	})
	var values []string
	for _, v := range gjson.GetBytes(raw, "completion.values").Array() {
		values = append(values, v.String())
	}
	return values, err
}

// SendUnknownMethod sends a request that no server implements. A sound server's answer is an *RPCError.
func (c *Client) SendUnknownMethod(ctx context.Context) (json.RawMessage, error) {
	return c.request(ctx, &exchange{}, func(ctx context.Context) error {
		_, err := mcp.CallCustomMethod[*mcp.ParamsBase, *mcp.ResultBase](ctx, c.session, unknownMethod, &mcp.ParamsBase{})
		return err
	})
}

// SendNotification sends a notification that asks for nothing. Any reply shows in Noise.
func (c *Client) SendNotification(ctx context.Context) error {
	if c.saved != nil {
		return ErrSaved
	}
	return c.session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: "tenon-probe", Progress: 1})
}

// EndInput closes a command's standard input and reports whether it exits within
// patience. The client is of no further use but to be closed.
func (c *Client) EndInput(patience time.Duration) (exited bool) {
	if c.process == nil {
		return true
	}
	c.process.stdin.Close()
	return c.process.exitsWithin(patience)
}
