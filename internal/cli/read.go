package cli

import "github.com/spf13/cobra"

func readCommand() *cobra.Command {
	return &cobra.Command{Use: "read", Hidden: true}
}
