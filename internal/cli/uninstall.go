package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/install"
)

func uninstallCommand() *cobra.Command {
	var f entryFlags
	cmd := &cobra.Command{
		Use:        "uninstall HOST [flags] [-- COMMAND ARG...]",
		Short:      "Remove a server from a host",
		SuggestFor: []string{"remove"},
		Long:       "Remove one entry from a host's file, and leave the rest as it is. Name the server with --name,\nor in the way that it was installed.",
		Example: `  tenon uninstall claude-code
  tenon uninstall cursor --name weather --scope project`,
		RunE: func(cmd *cobra.Command, args []string) error {
			own, command := splitCommand(cmd, args)
			return f.uninstall(cmd.OutOrStdout(), own[0], command)
		},
	}
	f.register(cmd)
	return cmd
}

func (f *entryFlags) uninstall(out io.Writer, hostID string, command []string) error {
	h, err := install.Lookup(hostID)
	if err != nil {
		return err
	}
	m, err := install.ThisMachine()
	if err != nil {
		return err
	}
	name := f.name
	if name == "" {
		server, err := f.server(m, h, command)
		if err != nil {
			return fmt.Errorf("say which server to remove, with --name: %w", err)
		}
		name = server.Name
	}
	files, err := h.Registered(m, install.Scope(f.scope))
	if err != nil {
		return err
	}
	var holders, others []string
	var file install.File
	for _, c := range files {
		others = slices.AppendSeq(others, maps.Keys(c.Servers))
		if c.Servers[name] != nil && file.Scope != c.Scope { // of a project's files, the nearest
			file, holders = c.File, append(holders, string(c.Scope))
		}
	}
	switch {
	case len(holders) > 1:
		return fmt.Errorf("%s is in the scopes %s; choose one with --scope", name, strings.Join(holders, " and "))
	case len(holders) == 0:
		say(out, "%s has no server named %s here, so nothing changed.", h.Name, name)
		if slices.Sort(others); len(others) > 0 {
			say(out, "It has: %s.", strings.Join(slices.Compact(others), ", "))
		}
		return nil
	}
	plan := func() (*install.Change, error) { return install.Remove(m, file, name) }
	if f.dryRun {
		change, err := plan()
		if err == nil {
			showChange(out, change)
		}
		return err
	}
	_, backup, err := install.Apply(m, plan)
	if err != nil {
		return err
	}
	say(out, "Removed %s from %s (%s scope). Restart %s to stop it.", name, file.Path, file.Scope, h.Name)
	if backup != "" {
		say(out, "The file as it was: %s", backup)
	}
	return nil
}
