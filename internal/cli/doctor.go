package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/doctor"
	"github.com/tenon/tenon/internal/install"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/terminal"
)

func doctorCommand() *cobra.Command {
	var opts doctor.Options
	var asJSON, strict bool
	cmd := &cobra.Command{
		Use:   "doctor [HOST...]",
		Short: "Find out why a registered server is silent",
		Long: "Read each host's files, start the servers in them as that host would from this folder, and say\n" +
			"what keeps their tools from the model. No tool is called, and no file is changed.",
		ValidArgs: install.IDs(),
		Args:      cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, ids []string) error {
			for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
				h, err := install.Lookup(id)
				if err != nil {
					return err
				}
				opts.Hosts = append(opts.Hosts, h)
			}
			m, err := install.ThisMachine()
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			report := doctor.Run(ctx, m, opts)
			if ctx.Err() != nil {
				return requestError(ctx.Err())
			}
			findings := report.Findings()
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(struct {
					Findings []doctor.Finding `json:"findings"`
					Tests    []struct{}       `json:"tests"` // as in check's report
					Servers  []*doctor.Server `json:"servers"`
				}{findings, []struct{}{}, report.Servers})
			} else {
				printDoctorReport(cmd.OutOrStdout(), report, opts.Name)
			}
			if slices.ContainsFunc(findings, func(f doctor.Finding) bool {
				return f.Severity == doctor.Error || strict && f.Severity == doctor.Warning
			}) {
				return &exitError{code: exitFailed}
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Name, "name", "", "examine only the server of this `NAME`")
	flags.BoolVar(&opts.StartProject, "start-project", false, "also start the project's servers that you have not approved in the host")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	flags.BoolVar(&strict, "strict", false, "fail on warnings too")
	return cmd
}

func printDoctorReport(out io.Writer, report *doctor.Report, name string) {
	colours := terminal.Colours(out)
	for _, h := range install.Hosts() {
		files := slices.DeleteFunc(slices.Clone(report.Files), func(f doctor.Finding) bool { return f.Host != h.ID })
		servers := slices.DeleteFunc(slices.Clone(report.Servers), func(s *doctor.Server) bool { return s.Host != h.ID })
		if len(files)+len(servers) == 0 {
			continue
		}
		fmt.Fprintln(out, colours.Bold(h.Name))
		for _, f := range files {
			say(out, "  %s", f.Place)
			printDiagnoses(out, []doctor.Finding{f}, "    ")
		}
		for _, s := range servers {
			state := string(s.State)
			if s.State == doctor.Answered {
				state = fmt.Sprintf("%s, started in %d ms", prose.Count(len(s.Tools), "tool"), s.StartupMS)
			}
			fmt.Fprintf(out, "  %s: %s  %s\n", terminal.Line(s.Name), state, colours.Faint(terminal.Line(fmt.Sprintf("(%s, %s)", s.Scope, s.Place))))
			printDiagnoses(out, s.Findings, "    ")
		}
		fmt.Fprintln(out)
	}
	count := map[doctor.Severity]int{}
	for _, f := range report.Findings() {
		count[f.Severity]++
	}
	switch {
	case count[doctor.Error]+count[doctor.Warning] > 0:
		say(out, "%s, %s.", prose.Count(count[doctor.Error], "error"), prose.Count(count[doctor.Warning], "warning"))
	case len(report.Servers) == 0 && name != "":
		say(out, "No server is named %s here. Leave out --name to see all that are registered.", name)
	case len(report.Servers) == 0:
		say(out, "No server was found for this folder. Register one with: tenon install HOST")
	case !slices.ContainsFunc(report.Servers, func(s *doctor.Server) bool { return s.State == doctor.Answered }):
		say(out, "The files are in order, but no server was started.")
	default:
		say(out, "All is well with the servers that were started. If their calls fail, run tenon check. If the model passes\n"+
			"a tool over, restart the host, then see how the tool ranks for your words: tenon list --find \"your request\"")
	}
}

func printDiagnoses(out io.Writer, findings []doctor.Finding, indent string) {
	colours := terminal.Colours(out)
	paint := map[doctor.Severity]func(string) string{doctor.Error: colours.Red, doctor.Warning: colours.Yellow, doctor.Info: colours.Faint}
	for _, f := range findings {
		text := strings.ReplaceAll(terminal.Safe(f.Message+"\nFix: "+f.Fix), "\n", "\n  "+indent)
		fmt.Fprintf(out, "%s%s %s: %s\n", indent, paint[f.Severity](string(f.Severity)), f.Rule, text)
	}
}
