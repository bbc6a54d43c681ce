package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/doctor"
	"github.com/tenon/tenon/internal/install"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/terminal"
	"github.com/tenon/tenon/internal/variables"
)

// entryFlags name one entry of one host, for install and uninstall.
type entryFlags struct {
	targetFlags
	scope, name string
	dryRun      bool
}

func (f *entryFlags) register(cmd *cobra.Command) {
	f.targetFlags.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.scope, "scope", "", "local (you, in this project), project (everyone who clones it) or user (you, everywhere)")
	flags.StringVar(&f.name, "name", "", "the server's `NAME` in the host (default: its own)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the change, and neither start nor write anything")
	cmd.ValidArgs = install.IDs()
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if err := ownArgs(cobra.ExactArgs(1))(cmd, args); err != nil {
			return fmt.Errorf("%w\nThe hosts are %s", err, strings.Join(install.IDs(), ", "))
		}
		return nil
	}
}

// server describes the server that the flags name.
func (f *entryFlags) server(m install.Machine, h *install.Host, command []string) (install.Server, error) {
	target, err := f.resolve(command)
	if err != nil {
		return install.Server{}, err
	}
	s := install.Server{URL: target.URL, Header: target.Header, Command: command, Config: f.configFile(command), Env: map[string]string{}}
	switch {
	case s.URL != "":
		s.Name = install.NameOfURL(s.URL)
	case len(command) > 0:
		s.Name = install.NameOfCommand(m.Dir, command)
	case f.demo:
		s.Name = "demo"
	default:
		if err := describeConfig(&s, m, h); err != nil {
			return s, err
		}
	}
	s.Name = cmp.Or(f.name, s.Name)
	s.Tenon, err = os.Executable()
	return s, err
}

// describeConfig gives s the name in its tenon.yaml, and passes on the variables that the file uses.
func describeConfig(s *install.Server, m install.Machine, h *install.Host) error {
	summary, err := variables.Peek(s.Config)
	s.Name = install.CleanName(summary.Name)
	for _, v := range summary.Variables {
		s.PassOn(m, h, v.Name, v.HasDefault || v.InDotEnv)
	}
	return err
}

type installFlags struct {
	entryFlags
	env                        []string
	alwaysLoad, force, noTrial bool
}

func installCommand() *cobra.Command {
	var f installFlags
	cmd := &cobra.Command{
		Use:        "install HOST [flags] [-- COMMAND ARG...]",
		Short:      "Register a server with Claude Code, Claude Desktop, VS Code, Cursor, Codex or Gemini CLI",
		SuggestFor: []string{"add", "register"},
		Long: "Start a server as the host would, then add it to the host's file. Nothing else in the file changes,\n" +
			"and no secret is written. The hosts are " + strings.Join(install.IDs(), ", ") + ".",
		Example: `  tenon install claude-code
  tenon install vscode --scope project
  tenon install codex --env WEATHER_KEY -- python3 ./weather.py
  tenon install cursor --url https://mcp.acme.example/mcp --header 'Authorization: Bearer ${ACME_TOKEN}'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			own, command := splitCommand(cmd, args)
			ctx, stop := interruptible(cmd)
			defer stop()
			return f.run(ctx, cmd.OutOrStdout(), own[0], command)
		},
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.env, "env", "e", nil, "pass the variable `K` on by name, or set K=V; repeatable")
	flags.BoolVar(&f.alwaysLoad, "always-load", false, "have Claude Code show the tools up front, not after a search")
	flags.BoolVar(&f.force, "force", false, "replace a different entry of the same name")
	flags.BoolVar(&f.noTrial, "no-trial", false, "register the server without starting it first")
	return cmd
}

func (f *installFlags) run(ctx context.Context, out io.Writer, hostID string, command []string) error {
	h, err := install.Lookup(hostID)
	if err != nil {
		return err
	}
	m, err := install.ThisMachine()
	if err != nil {
		return err
	}
	file, err := h.File(m, install.Scope(f.scope))
	if err != nil {
		return err
	}
	server, err := f.server(m, h, command)
	if err != nil {
		return err
	}
	server.AlwaysLoad = f.alwaysLoad
	for _, pair := range f.env {
		if err := server.SetEnv(pair); err != nil {
			return err
		}
	}
	entry, notes, err := server.Entry(m, file)
	if err != nil {
		return err
	}
	plan := func() (*install.Change, error) { return install.Add(m, file, server.Name, entry, f.force) }
	change, err := plan()
	if err != nil {
		return err
	}
	for _, note := range notes {
		say(out, "Note: %s", note)
	}
	if f.dryRun {
		showChange(out, change)
		return nil
	}

	trial := &doctor.Server{}
	if !f.noTrial {
		trial = doctor.Try(ctx, m, file, server.Name, entry)
		if ctx.Err() != nil {
			return requestError(ctx.Err())
		}
		if err := judgeTrial(trial, server, h); err != nil {
			return err
		}
		if trial.State == doctor.Answered {
			say(out, "Started %s as %s would: %s in %d ms.", server.Name, h.Name, prose.Count(len(trial.Tools), "tool"), trial.StartupMS)
		}
	}
	// Planned again, since the host may have written its file during the trial.
	change, backup, err := install.Apply(m, plan)
	if err != nil {
		return err
	}
	verb := "Added %s to"
	if change.Empty() {
		verb = "%s is already in"
	} else if change.Replaces {
		verb = "Replaced %s in"
	}
	say(out, verb+" %s (%s scope).", server.Name, file.Path, file.Scope)
	if backup != "" {
		say(out, "The file as it was: %s", backup)
	}
	sayWhatFollows(ctx, out, m, file, server.Name, trial)
	return nil
}

// judgeTrial refuses an entry that cannot work. One that only lacks a variable, a
// token or a network in this shell may well work in the host.
func judgeTrial(trial *doctor.Server, server install.Server, h *install.Host) error {
	found := func(rules ...string) bool {
		return slices.ContainsFunc(trial.Findings, func(f doctor.Finding) bool { return slices.Contains(rules, f.Rule) })
	}
	if trial.State != doctor.Failed || !found("missing-command") && found("unset-variable", "missing-token", "bad-token", "unreachable") {
		return nil
	}
	var text strings.Builder
	say(&text, "%s does not start as %s would start it, so nothing was written.", server.Name, h.Name)
	printDiagnoses(&text, trial.Findings, "")
	text.WriteString("To register it all the same, add --no-trial.")
	code := exitConnect
	if failure, ok := errors.AsType[*client.Failure](trial.Failure); ok && server.Config != "" && failure.Exited && failure.ExitCode == exitUsage {
		code = exitUsage
	}
	return &exitError{code, errors.New(text.String())}
}

// sayWhatFollows tells what still stands between the entry and the model.
func sayWhatFollows(ctx context.Context, out io.Writer, m install.Machine, file install.File, name string, trial *doctor.Server) {
	h, findings := file.Host, trial.Findings
	steps := []string{h.Reload}
	report := doctor.Run(ctx, m, doctor.Options{Hosts: []*install.Host{h}, Name: name, StartNothing: true})
	for _, f := range report.Findings() {
		switch {
		case f.Rule == "not-approved":
			steps[0] = h.Approve
		case f.Rule == "shadowed", f.Rule == "disabled", f.Rule == "denied", f.Rule == "bad-file":
			findings = append(findings, f)
		}
	}
	if len(findings) > 0 {
		fmt.Fprintln(out)
		printDiagnoses(out, findings, "")
	}
	if file.Scope == install.Project {
		steps = append(steps, "Commit the file to share the server.")
	}
	say(out, "\nNext: %s", strings.Join(steps, "\n      "))
	if len(trial.Tools) > 0 {
		heading := "Its tools"
		if h.ID == install.ClaudeCode || h.ID == install.Gemini { // whose rules take these very names
			heading += ", as permission rules name them"
		}
		say(out, "\n%s:\n  %s", heading, strings.Join(trial.Tools, "\n  "))
	}
}

func showChange(out io.Writer, change *install.Change) {
	if change.Empty() {
		say(out, "%s would not change.", change.Path)
		return
	}
	io.WriteString(out, terminal.Safe(change.Diff()))
}

// say prints a line that may hold other people's text.
func say(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, terminal.Safe(fmt.Sprintf(format, args...)))
}
