package cli

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/scaffold"
	"github.com/tenon/tenon/internal/terminal"
)

func initCommand() *cobra.Command {
	var file string
	var useDemo, useGo bool
	cmd := &cobra.Command{
		Use:        "init [THING...]",
		Short:      "Write a tenon.yaml for databases, folders, OpenAPI documents and catalogs",
		SuggestFor: []string{"new", "create"},
		Long: "Write a tenon.yaml, its tests and its editor schema. Each THING is a SQLite file, a database URL,\n" +
			"a folder, an OpenAPI document's file or URL, or a service catalog. No file is overwritten.",
		Example: `  tenon init shop.db ./runbooks crm-openapi.yaml
  tenon init postgres://agent@localhost/billing
  tenon init --go`,
		RunE: func(cmd *cobra.Command, things []string) error {
			if useDemo && useGo || (useDemo || useGo) && len(things) > 0 || useGo && file != "" {
				return errors.New("give things to serve, or --demo, or --go; each writes into the current folder")
			}
			path, err := filepath.Abs(cmp.Or(file, defaultConfigFile))
			if err != nil {
				return err
			}
			server := ""
			if file != "" {
				server = " -f " + terminal.Quote(file)
			}
			steps := []string{"tenon check" + server, "tenon install claude-code" + server}
			var plan *scaffold.Plan
			switch {
			case useDemo:
				plan, err = scaffold.Demo(path, kinds())
			case useGo:
				steps = []string{"", "go test", "go build -o server", "tenon check -- ./server", "tenon install claude-code -- ./server"}
				plan, steps[0], err = scaffold.Go(filepath.Dir(path))
			default:
				ctx, stop := interruptible(cmd)
				defer stop()
				if plan, err = scaffold.Config(ctx, path, things, kinds()); ctx.Err() != nil {
					return requestError(ctx.Err())
				}
			}
			if err == nil {
				err = plan.Write()
			}
			if err == nil {
				printPlan(cmd, plan, steps)
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&file, "file", "f", "", "write the configuration to this `FILE` (default "+defaultConfigFile+")")
	cmd.Flags().BoolVar(&useDemo, "demo", false, "write out the built-in demo, to edit")
	cmd.Flags().BoolVar(&useGo, "go", false, "write a Go project, with a file for each tool and a test")
	return cmd
}

func printPlan(cmd *cobra.Command, plan *scaffold.Plan, steps []string) {
	out := cmd.OutOrStdout()
	var names []string
	for _, f := range plan.Files {
		name, _, inFolder := strings.Cut(f.Name, "/")
		if inFolder {
			name += "/"
		}
		if len(names) == 0 || names[len(names)-1] != name {
			names = append(names, name)
		}
	}
	say(out, "Wrote %s", strings.Join(names, ", "))
	for _, line := range plan.Found {
		say(out, "  %s", line)
	}
	for _, note := range plan.Notes {
		say(out, "Note: %s", note)
	}
	say(out, "\nNext:\n  %s", strings.Join(steps, "\n  "))
}
