// Package cli is the tenon command line, a file for each command.
package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/buildinfo"
	"github.com/tenon/tenon/internal/terminal"
)

// Exit codes.
const (
	exitFailed  = 1 // an error finding, a failed test or a tool error
	exitUsage   = 2 // bad usage or configuration
	exitConnect = 3 // could not connect

	exitInterrupted = 130 // as shells report SIGINT
)

// An exitError ends the process with its code. A nil err prints nothing.
type exitError struct {
	code int
	err  error
}

func (e *exitError) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit %d", e.code)
	}
	return e.err.Error()
}

func (e *exitError) Unwrap() error { return e.err }

// Main runs the command that os.Args names and returns its exit code.
func Main() int {
	root := &cobra.Command{
		Use:           "tenon",
		Short:         "Build, check and register MCP servers that agents use well",
		Version:       buildinfo.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		initCommand(), inProject(serveCommand()), launchCommand(),
		listCommand(), callCommand(), readCommand(), promptCommand(),
		checkCommand(), inspectCommand(),
		installCommand(), uninstallCommand(), doctorCommand(),
		versionCommand(),
	)
	root.SetFlagErrorFunc(flagError)
	err := root.Execute()
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[*exitError](err)
	if !ok {
		exit = &exitError{exitUsage, err}
	}
	if exit.err != nil {
		fmt.Fprintln(os.Stderr, terminal.Safe(exit.err.Error()))
	}
	return exit.code
}
