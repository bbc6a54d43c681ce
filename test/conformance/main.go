// Conformance serves the fixtures that the official MCP conformance suite asks
// for, written on tenon's library. .ci/conformance.sh runs the suite against it.
package main

import (
	"context"

	"github.com/tenon/tenon"
)

func main() {
	srv := tenon.New(tenon.Options{Name: "tenon-conformance"})
	srv.Add(contentTools()...)
	srv.Add(changeTools(srv)...)
	srv.Add(questionTools()...)
	srv.Add(resources()...)
	srv.Add(prompts()...)
	srv.Main()
}

// tool makes a fixture that takes no arguments.
func tool[Out any](name, description string, handler func(context.Context) (Out, error)) tenon.Tool {
	return tenon.Func(tenon.Tool{Name: name, Description: description, ReadOnly: true},
		func(ctx context.Context, _ struct{}) (Out, error) { return handler(ctx) })
}

// fixed makes a fixture that always gives the same blocks.
func fixed(name, description string, content tenon.Content) tenon.Tool {
	return tool(name, description, func(context.Context) (tenon.Content, error) { return content, nil })
}
