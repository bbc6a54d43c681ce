package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/buildinfo"
)

func versionCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Say which build this is",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			info, out := buildinfo.Read(), cmd.OutOrStdout()
			if asJSON {
				return json.NewEncoder(out).Encode(info)
			}
			fmt.Fprintf(out, "tenon %s (%s, %s/%s)\n", info.Version, info.Go, info.OS, info.Arch)
			if info.Commit != "" {
				changes := ""
				if info.Modified {
					changes = ", with uncommitted changes"
				}
				fmt.Fprintf(out, "commit %s of %s%s\n", info.Commit, info.Date, changes)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
