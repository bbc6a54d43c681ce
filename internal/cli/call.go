package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/suggest"
	"github.com/tenon/tenon/internal/terminal"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/internal/tokens"
	"github.com/tenon/tenon/internal/wire"
)

type callFlags struct {
	requestFlags
	args string
	yes  bool
	host func() (*host.Host, error)
}

func callCommand() *cobra.Command {
	var f callFlags
	cmd := &cobra.Command{
		Use:   "call TOOL [NAME=VALUE...] [flags] [-- COMMAND...]",
		Short: "Call a tool",
		Long: `Call a tool. Each value takes the type that the tool's schema gives it.
Write a list as JSON, or repeat its name. A tool's error goes to stderr, with exit code 1.`,
		Example: `  tenon call find_service query=checkout --demo
  tenon call run_query --args '{"sql": "SELECT 1"}' --as claude-code
  tenon call echo message=hi -- node server.js`,
		Args:              ownArgs(cobra.MinimumNArgs(1)),
		ValidArgsFunction: f.completeCall,
		RunE:              f.run,
	}
	f.register(cmd)
	f.host = hostFlag(cmd, "show the result as this `HOST` passes it to its model")
	cmd.Flags().StringVar(&f.args, "args", "", "the arguments as a `JSON` object; @FILE reads a file, and - stdin")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "agree to the server's questions, taking their defaults")
	return cmd
}

func (f *callFlags) run(cmd *cobra.Command, args []string) error {
	own, command := splitCommand(cmd, args)
	name, pairs := own[0], own[1:]
	if len(pairs) > 0 && strings.HasPrefix(pairs[0], "{") {
		return errors.New("arguments as JSON go after --args")
	}
	h, err := f.host()
	if err != nil {
		return err
	}
	base, err := f.readArgs(cmd.InOrStdin())
	if err != nil {
		return fmt.Errorf("--args: %w", err)
	}
	return f.use(cmd, command, asker(cmd, f.yes), func(ctx context.Context, c *client.Client) error {
		listing, err := c.Tools(ctx)
		if err != nil {
			return err
		}
		tool, listed := listing.Tool(name) // one that is not listed may still answer
		tool.Name = name
		arguments, err := client.Arguments(tool.InputSchema, base, pairs)
		if err != nil {
			return err
		}
		logged := c.Stderr()
		progress, clearProgress := progressLine(cmd.ErrOrStderr())
		result, err := c.Call(ctx, name, arguments, progress)
		clearProgress()
		refusal, refused := errors.AsType[*client.RPCError](err)
		switch {
		case refused && h != nil:
			return f.printView(cmd, h.RPCError(refusal.Code, refusal.Message, refusal.Data), true)
		case refused && !listed:
			if near := suggest.Nearest(name, listing.ToolNames(), 1); len(near) > 0 && !strings.Contains(refusal.Message, near[0]) {
				return fmt.Errorf("%w; did you mean %q?", err, near[0])
			}
			return err
		case err != nil:
			return err
		case h != nil:
			return f.printView(cmd, h.Result(c.Server, tool, result), result.IsError)
		}
		return f.printResult(cmd, result, func() string {
			c.Close() // so that all of it has been read
			return strings.TrimSpace(strings.TrimPrefix(c.Stderr(), logged))
		})
	})
}

func (f *callFlags) readArgs(stdin io.Reader) (data []byte, err error) {
	switch file, isFile := strings.CutPrefix(f.args, "@"); {
	case f.args == "":
		return nil, nil
	case f.args == "-":
		data, err = io.ReadAll(stdin)
	case isFile:
		data, err = os.ReadFile(file)
	default:
		data = []byte(f.args)
	}
	if err != nil {
		return nil, err
	}
	return client.Arguments(wire.Schema{}, textfile.Decode(data), nil)
}

// printResult follows an error with what the server logged during the call,
// which is where the cause of an unexpected one is.
func (f *callFlags) printResult(cmd *cobra.Command, result *wire.Result, logged func() string) error {
	out := cmd.OutOrStdout()
	if f.json {
		if err := printJSON(out, result); err != nil {
			return err
		}
	} else {
		if result.IsError {
			out = cmd.ErrOrStderr()
		}
		for _, block := range result.Content {
			printContent(out, block)
		}
		if result.Text() == "" && result.Structured != nil {
			printText(out, string(wire.Indent(result.Structured)))
		}
	}
	if !result.IsError {
		return nil
	}
	if log := logged(); log != "" && !f.verbose {
		printText(cmd.ErrOrStderr(), "The server's stderr:\n"+client.Excerpt(log))
	}
	return &exitError{code: exitFailed}
}

// printView writes what the model gets to stdout, and remarks on it to stderr.
func (f *callFlags) printView(cmd *cobra.Command, v host.ResultView, failed bool) error {
	if f.json {
		if err := printJSON(cmd.OutOrStdout(), v); err != nil {
			return err
		}
	} else {
		printText(cmd.OutOrStdout(), v.Text)
		remarks := cmd.ErrOrStderr()
		paint := terminal.Colours(remarks)
		summary := "about " + prose.Count(tokens.Count(v.Text), "token")
		if v.Images > 0 {
			summary += " and " + prose.Count(v.Images, "image")
		}
		if v.IsError {
			summary += ", marked as an error"
		}
		fmt.Fprintln(remarks, paint.Faint("The model gets "+summary+"."))
		printLost(remarks, "", v.Lost)
	}
	if failed || v.IsError {
		return &exitError{code: exitFailed}
	}
	return nil
}

// progressLine shows a call's progress on one line of a terminal. Elsewhere report is nil.
func progressLine(w io.Writer) (report func(client.Progress), clear func()) {
	if !terminal.Is(w) {
		return nil, func() {}
	}
	const erase = "\r\x1b[K"
	return func(p client.Progress) {
		done := fmt.Sprint(p.Progress)
		if p.Total > 0 {
			done = fmt.Sprintf("%.0f%%", 100*p.Progress/p.Total)
		}
		fmt.Fprint(w, erase, terminal.Fit(terminal.Line(done+" "+p.Message), terminal.Width(w)-1))
	}, func() { fmt.Fprint(w, erase) }
}
