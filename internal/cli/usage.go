package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// splitCommand parts a command's own arguments from the server command after "--".
func splitCommand(cmd *cobra.Command, args []string) (own, command []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 && dash <= len(args) {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// ownArgs applies a rule to the arguments before "--".
func ownArgs(rule cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		own, _ := splitCommand(cmd, args)
		if rule(cmd, own) == nil {
			return nil
		}
		usage := "usage: " + cmd.UseLine()
		if len(own) == 0 {
			return errors.New(usage)
		}
		return fmt.Errorf("%s\n(%s)", usage, cmp.Or(misplaced(own[len(own)-1]), `a server's command goes last, after "--"`))
	}
}

// misplaced names the flag that an argument needs, if it looks like a server.
func misplaced(arg string) string {
	switch {
	case strings.HasPrefix(arg, "http://"), strings.HasPrefix(arg, "https://"):
		return "a server's address goes after --url"
	case strings.HasSuffix(arg, ".yaml"), strings.HasSuffix(arg, ".yml"):
		return "a configuration file goes after -f"
	}
	return ""
}

func flagError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s\n(--help lists the flags)", err, cmd.UseLine())
}

// noConfigError is for a missing default file. ways are the command's other ways to name a server.
func noConfigError(ways string) error {
	if _, err := os.Stat("tenon.yml"); err == nil {
		return errors.New("there is no " + defaultConfigFile + " here, but a tenon.yml. Rename it, or give -f tenon.yml")
	}
	return errors.New("there is no " + defaultConfigFile + ` here. Write one with "tenon init", or name a server: ` + ways)
}
