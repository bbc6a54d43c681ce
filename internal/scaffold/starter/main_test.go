package main

import (
	"testing"

	"github.com/tenon/tenon/tenontest"
)

func TestGetOrder(t *testing.T) {
	client := tenontest.Connect(t, newServer(), nil)
	client.Call("get_order", `{"id": "A-1001"}`).OK("shipped")
	client.Call("get_order", `{"id": "1001"}`).Fails("A-1001")
}

func TestSearchOrders(t *testing.T) {
	client := tenontest.Connect(t, newServer(), nil)
	var found struct{ Orders []order }
	client.Call("search_orders", `{"customer": "ada", "status": "open"}`).Decode(&found)
	if len(found.Orders) != 1 || found.Orders[0].ID != "A-1002" {
		t.Errorf("got %v, want A-1002 alone", found.Orders)
	}
}
