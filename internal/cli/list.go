package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/check"
	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/suggest"
	"github.com/tenon/tenon/internal/terminal"
	"github.com/tenon/tenon/internal/tokens"
	"github.com/tenon/tenon/internal/wire"
)

type listFlags struct {
	requestFlags
	find, name string
	host       func() (*host.Host, error)
}

func listCommand() *cobra.Command {
	var f listFlags
	cmd := &cobra.Command{
		Use:   "list [TOOL...] [flags] [-- COMMAND...]",
		Short: "Show what a server offers, and what it costs in tokens",
		Long:  "Show what a server offers, and what it costs in tokens. Name tools to see them in full.",
		Example: `  tenon list --demo
  tenon list find_service --demo --as codex
  tenon list --find "who owns checkout?" -- node server.js`,
		ValidArgsFunction: f.completeTool,
		RunE:              f.run,
	}
	f.register(cmd)
	f.registerSaved(cmd)
	f.host = hostFlag(cmd, "show the tools as this `HOST` passes them to its model")
	cmd.Flags().StringVar(&f.find, "find", "", "rank the tools for this `REQUEST`, as a host's tool search would")
	cmd.Flags().StringVar(&f.name, "name", "", "with --as, the `NAME` that the server is registered under (default its own)")
	return cmd
}

func (f *listFlags) run(cmd *cobra.Command, args []string) error {
	names, command := splitCommand(cmd, args)
	h, err := f.host()
	if err != nil {
		return err
	}
	if len(names) > 0 && f.find != "" {
		return errors.New("name tools or give --find, not both; a request of several words needs quotes")
	}
	if !f.json {
		tokens.Preload()
	}
	return f.use(cmd, command, nil, func(ctx context.Context, c *client.Client) error {
		all, err := c.List(ctx)
		if err != nil {
			return err
		}
		chosen, err := f.choose(all, names)
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		p := listPrinter{out, terminal.Colours(out), terminal.Width(out)}
		switch {
		case h != nil && f.json:
			err = printJSON(out, f.view(h, all, chosen))
		case f.json:
			err = printJSON(out, chosen)
		case h != nil:
			p.view(h, f.view(h, all, chosen))
		case f.find != "":
			p.ranking(f.find, chosen.Tools)
		case len(names) > 0:
			p.details(chosen.Tools)
		default:
			p.overview(all)
		}
		return errors.Join(err, reportFaults(cmd, all.Faults))
	})
}

// choose returns the tools that are named, or those that match --find in order, or else everything.
func (f *listFlags) choose(all *wire.Listing, names []string) (*wire.Listing, error) {
	if f.find == "" && len(names) == 0 {
		return all, nil
	}
	chosen := &wire.Listing{}
	if f.find != "" {
		for _, m := range check.NewFinder(all.Tools).Find(f.find) {
			chosen.Tools = append(chosen.Tools, m.Tool)
		}
	}
	for _, name := range names {
		t, ok := all.Tool(name)
		if hint := misplaced(name); !ok && hint != "" {
			return nil, errors.New(hint)
		} else if !ok {
			return nil, fmt.Errorf("there is no tool %q%s", name, suggest.Hint(name, all.ToolNames()))
		}
		chosen.Tools = append(chosen.Tools, t)
	}
	return chosen, nil
}

// view is taken of the whole listing, since one tool can cost another its place.
func (f *listFlags) view(h *host.Host, all, chosen *wire.Listing) host.View {
	v := h.View(f.name, all)
	if chosen != all {
		v = v.Only(chosen.ToolNames())
	}
	return v
}

// reportFaults says why a listing may be incomplete, and fails if it is.
func reportFaults(cmd *cobra.Command, faults []wire.Fault) (err error) {
	for _, fault := range faults {
		if fault.Loses() {
			printText(cmd.ErrOrStderr(), fault.Method+": "+fault.Message)
			err = &exitError{code: exitFailed}
		}
	}
	return err
}
