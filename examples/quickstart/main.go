// Quickstart is a whole MCP server: a service catalog with two tools.
package main

import (
	"context"
	"strings"

	"github.com/tenon/tenon"
)

type service struct {
	Name  string `json:"name"`
	Owner string `json:"owner"`
	Tier  int32  `json:"tier"`
}

var services = []service{{"checkout-api", "payments", 1}, {"cart-worker", "payments", 2}, {"image-resizer", "media", 3}}

type query struct {
	Query string `json:"query" desc:"A service's name or a part of it, e.g. \"checkout\"" minLength:"1"`
}

func findService(_ context.Context, q query) (found []service, err error) {
	var names []string
	for _, s := range services {
		if names = append(names, s.Name); strings.Contains(s.Name, strings.ToLower(q.Query)) {
			found = append(found, s)
		}
	}
	if found == nil {
		return nil, tenon.NotFound("service", q.Query, names)
	}
	return found, nil
}

func main() {
	srv := tenon.New(tenon.Options{Name: "quickstart", Instructions: "Look up who owns a service here, rather than guessing."})
	srv.Add(
		tenon.Func(tenon.Tool{
			Name: "find_service", ReadOnly: true, ListName: "services",
			Description: "Find who owns a service. Returns the name, owning team and tier (1 is most critical) of each match. Use it before you name an owner.",
		}, findService),
		tenon.Func(tenon.Tool{
			Name: "ping", ReadOnly: true,
			Description: "Check that this server is reachable. Returns \"pong\". Use it only when other calls fail.",
		}, func(context.Context, struct{}) (string, error) { return "pong", nil }),
	)
	srv.Main()
}
