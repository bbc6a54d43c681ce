package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/terminal"
	"github.com/tenon/tenon/internal/wire"
)

func promptCommand() *cobra.Command {
	var f requestFlags
	cmd := &cobra.Command{
		Use:               "prompt NAME [ARGUMENT=VALUE...] [flags] [-- COMMAND...]",
		Short:             "Fill in a prompt",
		Example:           "  tenon prompt review_pull_request pr_url=https://git.example/pr/7 focus=security --demo",
		Args:              ownArgs(cobra.MinimumNArgs(1)),
		ValidArgsFunction: f.completePrompt,
		RunE: func(cmd *cobra.Command, args []string) error {
			own, command := splitCommand(cmd, args)
			arguments, err := client.PromptArguments(own[1:])
			if err != nil {
				return err
			}
			return f.use(cmd, command, asker(cmd, false), func(ctx context.Context, c *client.Client) error {
				result, err := c.Prompt(ctx, own[0], arguments)
				if err != nil {
					return err
				}
				return f.printPrompt(cmd, result)
			})
		},
	}
	f.register(cmd)
	return cmd
}

// printPrompt labels the messages with their roles, unless they are all the user's.
func (f *requestFlags) printPrompt(cmd *cobra.Command, result json.RawMessage) error {
	out := cmd.OutOrStdout()
	if f.json {
		return printJSON(out, result)
	}
	messages := wire.ParseMessages(result)
	dialogue := slices.ContainsFunc(messages, func(m wire.Content) bool { return m.Role != "user" })
	for _, m := range messages {
		if dialogue {
			fmt.Fprintln(out, terminal.Colours(out).Bold(terminal.Line(m.Role)+":"))
		}
		printContent(out, m)
	}
	return nil
}
