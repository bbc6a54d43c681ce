package cli

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/terminal"
	"github.com/tenon/tenon/internal/wire"
)

func readCommand() *cobra.Command {
	var f requestFlags
	cmd := &cobra.Command{
		Use:               "read URI [flags] [-- COMMAND...]",
		Short:             "Read a resource",
		Long:              "Read a resource. Sent to a file or a pipe, it is written byte for byte.",
		Example:           "  tenon read config://app/settings --demo",
		Args:              ownArgs(cobra.ExactArgs(1)),
		ValidArgsFunction: f.completeRead,
		RunE: func(cmd *cobra.Command, args []string) error {
			own, command := splitCommand(cmd, args)
			return f.use(cmd, command, asker(cmd, false), func(ctx context.Context, c *client.Client) error {
				result, err := c.Read(ctx, own[0])
				if _, refused := errors.AsType[*client.RPCError](err); refused && strings.Contains(own[0], "{") && !strings.Contains(err.Error(), "template") {
					return fmt.Errorf("%w\n(put a value in place of each {name} of a template)", err)
				} else if err != nil {
					return err
				}
				if f.json {
					return printJSON(cmd.OutOrStdout(), result)
				}
				return printResource(cmd.OutOrStdout(), wire.ParseContents(result))
			})
		},
	}
	f.register(cmd)
	return cmd
}

func printResource(w io.Writer, contents []wire.Content) error {
	if len(contents) != 1 || terminal.Is(w) {
		for _, c := range contents {
			printContent(w, c)
		}
		return nil
	}
	data, err := base64.StdEncoding.DecodeString(contents[0].Data)
	if err != nil {
		return &exitError{exitFailed, fmt.Errorf("the resource's blob is not base64: %w", err)}
	}
	_, err = w.Write(append(data, contents[0].Text...))
	return err
}
