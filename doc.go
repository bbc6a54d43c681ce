// Package tenon builds MCP servers that agents use well.
//
// A [Server] offers tools, resources and prompts. [Func] makes a tool from an
// ordinary function, and [Server.Main] serves on stdio or HTTP:
//
//	srv := tenon.New(tenon.Options{Name: "catalog"})
//	srv.Add(tenon.Func(tenon.Tool{Name: "find_service", Description: "...", ReadOnly: true}, findService))
//	srv.Main()
//
// Every call takes one path:
//
//	authorize > coerce > validate > confirm > run > redact > render > audit
//
// So a handler gets valid arguments and a deadline, and returns a plain value
// or an error. It need not think about hosts, sizes or transports.
package tenon
