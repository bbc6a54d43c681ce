package main

type order struct {
	ID       string `json:"id"`
	Customer string `json:"customer"`
	Status   string `json:"status"`
}

// orders stands in for your own system.
var orders = []order{
	{"A-1001", "Ada Park", "shipped"},
	{"A-1002", "Ada Park", "open"},
	{"A-1003", "Ben Osei", "open"},
}
