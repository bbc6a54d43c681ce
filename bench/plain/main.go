// Plain is the quickstart's find_service on the official SDK alone, as a yardstick for the benchmark.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type service struct {
	Name  string `json:"name"`
	Owner string `json:"owner"`
	Tier  int    `json:"tier"`
}

var services = []service{{"checkout-api", "payments", 1}, {"cart-worker", "payments", 2}, {"image-resizer", "media", 3}}

type query struct {
	Query string `json:"query" jsonschema:"A service's name or a part of it"`
}

type matches struct {
	Services []service `json:"services"`
}

func findService(_ context.Context, _ *mcp.CallToolRequest, q query) (_ *mcp.CallToolResult, found matches, _ error) {
	for _, s := range services {
		if strings.Contains(s.Name, strings.ToLower(q.Query)) {
			found.Services = append(found.Services, s)
		}
	}
	return nil, found, nil
}

func main() {
	address := flag.String("http", "", "serve HTTP on this `ADDR`, not stdio")
	flag.Parse()
	srv := mcp.NewServer(&mcp.Implementation{Name: "plain", Version: "0"}, nil)
	mcp.AddTool(srv, &mcp.Tool{Name: "find_service", Description: "Find who owns a service."}, findService)
	if *address != "" {
		options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}
		log.Fatal(http.ListenAndServe(*address, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return srv }, options)))
	}
	if err := srv.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
