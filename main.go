package tenon

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/tenon/tenon/internal/stdio"
)

// closePatience is how long sources get to close. One host kills a server half
// a second after it asks it to stop.
const closePatience = 300 * time.Millisecond

// Flags say how [Server.Run] serves. The zero value serves on stdio.
type Flags struct {
	HTTP        string // an address or a bare port, for Streamable HTTP at /mcp
	NoAuth      bool   // ask for no token; on loopback only
	BehindProxy bool   // as [HTTPOptions.BehindProxy]
}

// Register adds --http, --no-auth and --behind-proxy to a flag set.
func (f *Flags) Register(set *flag.FlagSet) {
	set.StringVar(&f.HTTP, "http", "", "serve Streamable HTTP at /mcp on this `ADDR`, not stdio; a bare port binds to 127.0.0.1")
	set.BoolVar(&f.NoAuth, "no-auth", false, "with --http on loopback, ask for no token")
	set.BoolVar(&f.BehindProxy, "behind-proxy", false, "with --http beyond loopback, state that a proxy in front ends TLS")
}

// Main parses the command line for [Flags], runs the server and exits.
func (s *Server) Main() {
	var flags Flags
	flags.Register(flag.CommandLine)
	flag.Parse()
	err := fmt.Errorf("unexpected argument %q; see --help", flag.Arg(0))
	if flag.NArg() == 0 {
		err = s.Run(context.Background(), flags)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, s.secrets.Redact(err.Error()))
		os.Exit(2)
	}
	os.Exit(0)
}

// Run serves as the process's main job until SIGINT, SIGTERM, the end of ctx
// or, on stdio, the client's leaving. It then closes the server. On stdio,
// whatever else the process prints goes to stderr from then on, and a burst of
// brief calls runs on one core unless $GOMAXPROCS is set.
func (s *Server) Run(ctx context.Context, flags Flags) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process
	defer s.closePromptly()
	switch {
	case flags.HTTP != "":
		return s.listenAndServe(ctx, flags)
	case flags.NoAuth:
		return errors.New("--no-auth needs --http")
	case flags.BehindProxy:
		return errors.New("--behind-proxy needs --http")
	}
	in, out, release, err := stdio.Claim()
	if err != nil {
		return err
	}
	defer release()
	if err := s.start(); err != nil {
		return err
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintf(os.Stderr, "%s is waiting for an MCP client on standard input. A host starts it for you; to try it by hand, use \"tenon list\", \"tenon call\" or \"tenon inspect\". Ctrl-C stops it.\n", s.options.Name)
	}
	stdio.OnReaderGone(out, stop)
	var burst *stdio.Burst
	if os.Getenv("GOMAXPROCS") == "" {
		burst = &stdio.Burst{}
	}
	return stdio.Serve(ctx, s.sdk, in, out, burst)
}

// Serve serves one client that sends a JSON message on each line. It returns
// nil when ctx ends, out closes, or in has ended and its calls are answered.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	if err := s.start(); err != nil {
		return err
	}
	return stdio.Serve(ctx, s.sdk, in, out, nil)
}

func (s *Server) closePromptly() {
	closed := make(chan error, 1)
	go func() { closed <- s.Close() }()
	select {
	case err := <-closed:
		if err != nil {
			s.log.Warn("closing the sources", "error", err)
		}
	case <-time.After(closePatience):
	}
}
