package cli

import (
	"errors"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/install"
)

func launchCommand() *cobra.Command {
	return inProject(&cobra.Command{
		Use:    "launch --project FILE:NAME -- COMMAND [ARG...]",
		Short:  "Run a server's command in its project's top folder",
		Hidden: true, // install writes it; nobody types it
		Args:   cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, command []string) error {
			err := install.Become(command)
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				return &exitError{code: exit.ExitCode()}
			}
			return err
		},
	})
}

// inProject gives a command --project. Hosts start a project's servers in
// whichever subfolder the user is in, and a shared entry can hold no absolute path.
func inProject(cmd *cobra.Command) *cobra.Command {
	anchor := cmd.Flags().String("project", "", "first go up to the folder whose host's file has this server, as `FILE:NAME`; install writes this")
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *anchor != "" {
			dir, err := os.Getwd()
			if err == nil {
				dir, err = install.ProjectRoot(install.RealPath(dir), *anchor)
			}
			if err == nil {
				err = os.Chdir(dir)
			}
			if err != nil {
				return err
			}
		}
		return run(cmd, args)
	}
	return cmd
}
