package cli

import "github.com/spf13/cobra"

func promptCommand() *cobra.Command {
	return &cobra.Command{Use: "prompt", Hidden: true}
}
