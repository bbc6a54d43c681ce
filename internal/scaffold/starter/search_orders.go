package main

import (
	"context"
	"strings"

	"github.com/tenon/tenon"
)

func searchOrdersTool() tenon.Tool {
	return tenon.Func(tenon.Tool{
		Name:        "search_orders",
		Description: "Find a customer's orders by name. Returns the id and status of each. If you already have an order's id, use get_order.",
		ReadOnly:    true,
		ListName:    "orders",
	}, searchOrders)
}

type searchOrdersArgs struct {
	Customer string `json:"customer" desc:"The customer's name or a part of it, e.g. \"ada\"" minLength:"1"`
	Status   string `json:"status,omitzero" desc:"Only orders with this status" enum:"open,shipped"`
}

// searchOrders needs no limit: a long list is cut to fit, and the model is told how to read on.
func searchOrders(_ context.Context, args searchOrdersArgs) ([]order, error) {
	var found []order
	for _, o := range orders {
		if strings.Contains(strings.ToLower(o.Customer), strings.ToLower(args.Customer)) && (args.Status == "" || o.Status == args.Status) {
			found = append(found, o)
		}
	}
	return found, nil
}
