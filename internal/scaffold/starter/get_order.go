package main

import (
	"context"

	"github.com/tenon/tenon"
)

// The model reads the description to choose a tool: say what comes back, and when to use another.
func getOrderTool() tenon.Tool {
	return tenon.Func(tenon.Tool{
		Name:        "get_order",
		Description: "Fetch one order by its id. Returns its customer and status. If you do not have the id, use search_orders.",
		ReadOnly:    true,
	}, getOrder)
}

// The tags become the tool's schema, and arguments are checked against it before the call.
type getOrderArgs struct {
	ID string `json:"id" desc:"The order's id, e.g. \"A-1001\"" minLength:"1"`
}

func getOrder(_ context.Context, args getOrderArgs) (order, error) {
	var ids []string
	for _, o := range orders {
		if o.ID == args.ID {
			return o, nil
		}
		ids = append(ids, o.ID)
	}
	return order{}, tenon.NotFound("order", args.ID, ids) // tells the model the nearest ids
}
