// This program is an MCP server. Each tool has a file of its own.
//
//	go run .                serves on stdio
//	go run . --http 8080    serves HTTP at /mcp
package main

import "github.com/tenon/tenon"

func main() { newServer().Main() }

func newServer() *tenon.Server {
	srv := tenon.New(tenon.Options{
		Name:         "starter",
		Instructions: "The web shop's orders. Look an order up here before you say where it is.",
	})
	srv.Add(getOrderTool(), searchOrdersTool())
	return srv
}
