// Tenon serves, certifies, registers, diagnoses and inspects MCP servers.
package main

import (
	"os"

	"github.com/tenon/tenon/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
