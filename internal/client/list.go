package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/wire"
)

// maxPages ends a listing whose cursors never repeat and never stop.
const maxPages = 2000

// List returns everything that the server publishes, following its pages.
// A list that is malformed, refused or endless is noted in the Listing's Faults.
func (c *Client) List(ctx context.Context) (*wire.Listing, error) {
	return c.list(ctx, wire.ListTools, wire.ListResources, wire.ListTemplates, wire.ListPrompts)
}

// Tools is List for the tools alone.
func (c *Client) Tools(ctx context.Context) (*wire.Listing, error) {
	return c.list(ctx, wire.ListTools)
}

func (c *Client) list(ctx context.Context, methods ...string) (*wire.Listing, error) {
	if c.saved != nil {
		return c.saved, nil
	}
	l := &wire.Listing{Server: c.Server}
	for _, method := range methods {
		if err := c.listPages(ctx, l, method); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (c *Client) listPages(ctx context.Context, l *wire.Listing, method string) error {
	capability := map[string]string{wire.ListTools: "tools", wire.ListPrompts: "prompts", wire.ListResources: "resources", wire.ListTemplates: "resources"}[method]
	declared := c.Server.Offers(capability)
	if !declared && method != wire.ListTools {
		return nil
	}
	fault := func(kind wire.FaultKind, message string) error {
		l.Faults = append(l.Faults, wire.Fault{Method: method, Kind: kind, Message: message})
		return nil
	}
	cursors, pages := map[string]bool{}, map[string]bool{}
	for cursor := ""; len(pages) < maxPages; {
		page, err := c.page(ctx, method, cursor)
		if refusal, ok := errors.AsType[*RPCError](err); ok {
			if !declared || method == wire.ListTemplates && refusal.Code == -32601 {
				return nil
			}
			return fault(wire.Refused, "answered with an error: "+refusal.Error())
		}
		if err == context.DeadlineExceeded && ctx.Err() == nil {
			if !declared {
				return nil
			}
			return fault(wire.Refused, fmt.Sprintf("not answered within %v", c.opts.Timeout))
		}
		if err != nil {
			return err
		}
		if !pages[string(page)] { // a server that ignores the cursor sends one page twice
			pages[string(page)] = true
			if cursor = l.AddPage(method, page); cursor == "" {
				return nil
			}
		}
		if cursors[cursor] {
			return fault(wire.Loop, fmt.Sprintf("the cursor %q comes back again, so paging never ends", prose.Clip(cursor, 60)))
		}
		cursors[cursor] = true
	}
	return fault(wire.Loop, fmt.Sprintf("there is still a cursor after %d pages", maxPages))
}

func (c *Client) page(ctx context.Context, method, cursor string) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, c.opts.Timeout)
	defer cancel()
	return c.request(ctx, &exchange{}, func(ctx context.Context) (err error) {
		switch method {
		case wire.ListTools:
			_, err = c.session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		case wire.ListResources:
			_, err = c.session.ListResources(ctx, &mcp.ListResourcesParams{Cursor: cursor})
		case wire.ListTemplates:
			_, err = c.session.ListResourceTemplates(ctx, &mcp.ListResourceTemplatesParams{Cursor: cursor})
		case wire.ListPrompts:
			_, err = c.session.ListPrompts(ctx, &mcp.ListPromptsParams{Cursor: cursor})
		}
		return err
	})
}
