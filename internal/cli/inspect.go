package cli

import (
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/inspect"
	"github.com/tenon/tenon/internal/terminal"
)

type inspectFlags struct {
	checkFlags
	address string
	noOpen  bool
}

func inspectCommand() *cobra.Command {
	var f inspectFlags
	cmd := &cobra.Command{
		Use:   "inspect [flags] [-- COMMAND...]",
		Short: "See and try any MCP server in a browser",
		Long: `See and try any MCP server in a browser: its tools, resources and prompts, what they
cost, and what each host gives its model. Saving tenon.yaml updates the page.`,
		Example: `  tenon inspect --demo
  tenon inspect --url https://mcp.example/mcp -H "Authorization: Bearer $TOKEN"
  tenon inspect -- node server.js`,
		Args: ownArgs(cobra.NoArgs),
		RunE: f.run,
	}
	f.register(cmd)
	f.registerSaved(cmd)
	flags := cmd.Flags()
	flags.Lookup("json").Usage = `print the link as {"url": LINK}`
	flags.Lookup("verbose").Hidden = true // the page has the log
	flags.Lookup("timeout").Usage = "give up connecting or listing after this `DURATION` (default 30s)"
	flags.StringVar(&f.address, "http", "0", "listen on this loopback `ADDRESS` or port; 0 picks a free one")
	flags.BoolVar(&f.noOpen, "no-open", false, "print the link without opening a browser")
	flags.StringVar(&f.opts.Server, "name", "", "the `NAME` that the server is registered under (default its own)")
	return cmd
}

func (f *inspectFlags) run(cmd *cobra.Command, args []string) error {
	_, command := splitCommand(cmd, args)
	target, err := f.resolve(command)
	if err != nil {
		return err
	}
	opts := inspect.Options{Target: target, Flags: f.serverFlags(command), File: f.configFile(command)}
	if opts.Client, err = f.options(cmd); err != nil {
		return err
	}
	if err := f.loadTests(opts.File); err != nil {
		printText(cmd.ErrOrStderr(), "The tests file has mistakes, so the page may show findings that it ignores:\n"+err.Error())
	}
	opts.Lint = f.opts
	if target.Own {
		opts.Budgets = f.budgets
	}
	inspector, err := inspect.Listen(f.address, opts)
	if err != nil {
		return fmt.Errorf("--http: %w", err)
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	out := cmd.OutOrStdout()
	if f.json {
		_ = printJSON(out, map[string]string{"url": inspector.Link()}) // a string always encodes
	} else {
		fmt.Fprintln(out, inspector.Link())
	}
	if terminal.Is(out) {
		fmt.Fprintln(cmd.ErrOrStderr(), terminal.Colours(cmd.ErrOrStderr()).Faint("Anyone with this link can call the server's tools. Press Ctrl-C to stop."))
		if !f.noOpen {
			browser.Stdout, browser.Stderr = io.Discard, io.Discard
			go browser.OpenURL(inspector.OneTimeLink()) // if there is no browser, there is the link
		}
	}
	return inspector.Serve(ctx)
}

// budgets loads the configuration, since a listing does not give a tool's budget.
func (f *inspectFlags) budgets(tools []string) map[string]int {
	srv, err := loadServer(f.file, f.demo, slog.New(slog.DiscardHandler)) // the page has the running server's log
	if err != nil {
		return nil // the page shows the mistakes
	}
	defer srv.Close()
	budgets := map[string]int{}
	for _, tool := range tools {
		budgets[tool] = srv.Budget(tool)
	}
	return budgets
}

// serverFlags name the same server to another command. A header's value is left
// out, since it is likely to be a token.
func (f *inspectFlags) serverFlags(command []string) (words []string) {
	for _, flag := range [][2]string{{"-f", f.file}, {"--url", f.url}, {"--protocol", f.protocol}} {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	for _, header := range f.headers {
		name, _, _ := strings.Cut(header, ":")
		words = append(words, "-H", name+": VALUE")
	}
	if f.demo {
		words = append(words, "--demo")
	}
	if len(command) > 0 {
		words = append(append(words, "--"), command...)
	}
	return words
}
