package client

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/wire"
)

// Rediscover returns Server with the instructions that the server gives now. Where
// it cannot be asked again, as on a revision with a handshake, they are the first.
func (c *Client) Rediscover(ctx context.Context) wire.Server {
	server := c.Server
	if server.Protocol < Modern {
		return server
	}
	ctx, cancel := context.WithTimeout(ctx, c.opts.Timeout)
	defer cancel()
	raw, err := c.request(ctx, &exchange{}, func(ctx context.Context) error {
		_, err := c.session.Discover(ctx, &mcp.DiscoverParams{})
		return err
	})
	if err == nil {
		server.Instructions = gjson.GetBytes(raw, "instructions").Str
	}
	return server
}
