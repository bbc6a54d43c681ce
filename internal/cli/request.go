package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/terminal"
	"github.com/tenon/tenon/internal/wire"
)

// requestFlags are shared by the commands that send requests to a server.
type requestFlags struct {
	targetFlags
	json     bool
	verbose  bool
	protocol string
	timeout  time.Duration
}

func (f *requestFlags) register(cmd *cobra.Command) {
	f.targetFlags.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print JSON")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show every frame, and the server's stderr, on stderr")
	flags.StringVar(&f.protocol, "protocol", "", "ask for this `REVISION` of MCP (default the newest that the server speaks)")
	flags.DurationVar(&f.timeout, "timeout", 0, "give up after this `DURATION`, such as 10s (default 30s to connect or list, and no limit on a call)")
	completeFlag(cmd, "protocol", client.Revisions())
}

func (f *requestFlags) options(cmd *cobra.Command) (client.Options, error) {
	opts := client.Options{Protocol: f.protocol, Timeout: f.timeout}
	if f.timeout < 0 {
		return opts, errors.New("--timeout must be positive")
	}
	if f.verbose {
		marks := map[client.EventKind]string{client.Sent: ">", client.Received: "<", client.Stray: "stdout:", client.Stderr: "stderr:", client.Exited: "exited:"}
		opts.Observe = func(e client.Event) { fmt.Fprintln(cmd.ErrOrStderr(), marks[e.Kind], terminal.Safe(e.Text)) }
	}
	return opts, client.CheckRevision(f.protocol)
}

// interruptible returns a context that ends on Ctrl-C. A server runs in a process
// group of its own, so it is for us to stop it.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

type askFunc = func(context.Context, *mcp.ElicitParams) (*mcp.ElicitResult, error)

// use connects, runs do and closes. Its error carries the exit code. ask may be nil.
func (f *requestFlags) use(cmd *cobra.Command, command []string, ask askFunc, do func(context.Context, *client.Client) error) error {
	opts, err := f.options(cmd)
	if err != nil {
		return err
	}
	opts.Ask = ask
	ctx, stop := interruptible(cmd)
	defer stop()
	c, err := f.connect(ctx, command, opts)
	if err != nil {
		return err
	}
	defer c.Close()
	if f.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.timeout)
		defer cancel()
	}
	err = do(ctx, c)
	if refusal, ok := errors.AsType[*client.RPCError](err); ok && f.json {
		_ = printJSON(cmd.OutOrStdout(), map[string]any{"error": refusal}) // err is the one to report
	}
	return requestError(err)
}

// hostFlag adds --as, and returns a function that gives its host, or nil if it is not set.
func hostFlag(cmd *cobra.Command, usage string) func() (*host.Host, error) {
	id := cmd.Flags().String("as", "", usage+": "+strings.Join(host.IDs(), ", "))
	completeFlag(cmd, "as", host.IDs())
	return func() (*host.Host, error) {
		if *id == "" {
			return nil, nil
		}
		return host.Lookup(*id)
	}
}

// printJSON writes v indented on a terminal, and as one line otherwise.
func printJSON(w io.Writer, v any) error {
	data, err := plainjson.Marshal(v)
	if err == nil && terminal.Is(w) {
		data = wire.Indent(data)
	}
	if err == nil {
		_, err = fmt.Fprintln(w, terminal.Safe(string(data)))
	}
	return err
}

// printText writes a server's text, ending it with a newline.
func printText(w io.Writer, text string) {
	fmt.Fprintln(w, strings.TrimSuffix(terminal.Safe(text), "\n"))
}

// printContent writes a block's text, or a line that stands for what is not text.
func printContent(w io.Writer, c wire.Content) {
	switch {
	case c.Type == "resource_link":
		printText(w, strings.TrimSpace(fmt.Sprintf("[link: %s] %s %s", c.Name, c.URI, c.Description)))
	case c.Data != "":
		printText(w, fmt.Sprintf("[%s: %s, %d bytes]", strings.TrimSpace(c.Type+" "+c.URI), c.MIMEType, c.Size()))
	case c.Type == "text" || c.Type == "resource":
		printText(w, c.Text)
	default:
		printText(w, string(c.Raw))
	}
}
