package cli

import "github.com/spf13/cobra"

func installCommand() *cobra.Command {
	return &cobra.Command{Use: "install", Hidden: true}
}
