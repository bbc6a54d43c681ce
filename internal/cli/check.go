package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/check"
	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/demo"
)

const defaultTestsFile = "tenon.test.yaml"

type checkFlags struct {
	requestFlags
	opts         check.Options
	tests, junit string
	ignore       []string
	all, rules   bool
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:        "check [flags] [-- COMMAND...]",
		Short:      "Certify and lint any MCP server, and run its tests",
		SuggestFor: []string{"test", "lint", "validate"},
		Long: `Probe a server's protocol, lint what it publishes, and run its tests.
A real tool is called only when the tests file says so.`,
		Example: `  tenon check
  tenon check --strict --snapshot tools.snapshot.json --junit report.xml
  tenon check --tests tenon.test.yaml -- python server.py`,
		Args: ownArgs(cobra.NoArgs),
		RunE: f.run,
	}
	f.register(cmd)
	f.registerSaved(cmd)
	flags := cmd.Flags()
	flags.Lookup("timeout").Usage = "give up on each request after this `DURATION` (default 30s, and 1m for a test)"
	flags.StringVar(&f.tests, "tests", "", "run the tests in this `FILE` (default "+defaultTestsFile+", beside the configuration)")
	flags.StringVar(&f.opts.Snapshot, "snapshot", "", "compare the listing with this `FILE`")
	flags.BoolVar(&f.opts.Update, "update", false, "write the --snapshot file")
	flags.BoolVar(&f.opts.Strict, "strict", false, "fail on warnings too")
	flags.StringSliceVar(&f.ignore, "ignore", nil, "turn off a `RULE`, or RULE:TOOL; repeatable")
	flags.StringVar(&f.junit, "junit", "", "also write JUnit XML to this `FILE`")
	flags.StringVar(&f.opts.Server, "name", "", "the `NAME` that the server is registered under (default its own)")
	flags.BoolVar(&f.all, "all", false, "show every place where a rule applies")
	flags.BoolVar(&f.rules, "rules", false, "list the rules, and check nothing")
	completeFlag(cmd, "ignore", check.RuleNames())
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, args []string) error {
	if f.rules {
		return f.printRules(cmd)
	}
	_, command := splitCommand(cmd, args)
	target, err := f.resolve(command)
	if err != nil {
		return err
	}
	if err := f.prepare(cmd, command); err != nil {
		return err
	}
	if target.Own {
		srv, err := loadServer(f.file, f.demo, slog.New(slog.DiscardHandler)) // the report says what it would log
		if err != nil {
			return err
		}
		defer srv.Close()
		f.opts.Sources = func(ctx context.Context) []check.Finding { return check.Sources(ctx, srv.Server) }
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	report, err := check.Run(ctx, target, f.opts)
	if report == nil {
		return requestError(err)
	}
	if f.junit != "" {
		if err := os.WriteFile(f.junit, report.JUnit(), 0o666); err != nil {
			return fmt.Errorf("--junit: %w", err)
		}
	}
	if !f.json {
		report.Print(cmd.OutOrStdout(), f.all)
	} else if err := printJSON(cmd.OutOrStdout(), report); err != nil {
		return err
	}
	if _, unreachable := errors.AsType[*client.Failure](err); unreachable {
		return &exitError{code: exitConnect}
	}
	if report.Failed() {
		return &exitError{code: exitFailed}
	}
	return nil
}

// prepare completes the options, so that every mistake of the user's shows before a server starts.
func (f *checkFlags) prepare(cmd *cobra.Command, command []string) (err error) {
	if f.opts.Update && f.opts.Snapshot == "" {
		return errors.New("--update needs --snapshot FILE")
	}
	if f.opts.Client, err = f.options(cmd); err != nil {
		return err
	}
	for _, text := range f.ignore {
		ignore, err := check.ParseIgnore(text)
		if err != nil {
			return fmt.Errorf("--ignore: %w", err)
		}
		f.opts.Ignore = append(f.opts.Ignore, ignore)
	}
	return f.loadTests(f.configFile(command))
}

// loadTests has no default for another kind of server, whose tools the file may not be meant for.
func (f *checkFlags) loadTests(configFile string) error {
	file, read := f.tests, os.ReadFile
	switch {
	case file != "":
	case f.demo:
		file, read = defaultTestsFile, func(name string) ([]byte, error) { return fs.ReadFile(demo.Files(), name) }
	case configFile != "":
		file = filepath.Join(filepath.Dir(configFile), defaultTestsFile)
	default:
		return nil
	}
	data, err := read(file)
	if errors.Is(err, fs.ErrNotExist) && f.tests == "" {
		return nil
	} else if err != nil {
		return err
	}
	ignored := len(f.opts.Ignore)
	err = f.opts.AddTests(file, data)
	if err == nil && f.tests != "" && len(f.opts.Tests) == 0 && len(f.opts.Ignore) == ignored {
		return fmt.Errorf("%s holds no tests", file)
	}
	return err
}

func (f *checkFlags) printRules(cmd *cobra.Command) error {
	if f.json {
		return printJSON(cmd.OutOrStdout(), check.Rules())
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, r := range check.Rules() {
		fmt.Fprintf(table, "%s\t%s\t%s\n", r.Name, r.Severity, r.Summary)
	}
	return table.Flush()
}
