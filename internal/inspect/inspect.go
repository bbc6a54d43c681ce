// Package inspect serves the page of tenon inspect: a view in a browser of one MCP
// server, through the client, lint, ranking and host profiles of the other commands.
//
// The page is the folder "page", served as it is. A server's JSON reaches it as
// text, never as values, so that JavaScript cannot round a number.
package inspect

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"sync"

	"github.com/tenon/tenon/internal/check"
	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/web"
)

// Options say which server is inspected. The page can change none of them.
type Options struct {
	Target client.Target
	// Client gives the revision and the timeout; its callbacks are replaced.
	Client client.Options
	Lint   check.Options
	// Flags name the server to another tenon command, for the commands that the page copies.
	Flags []string
	// File is the server's tenon.yaml, or "". Saving it starts a server that has stopped.
	File string
	// Budgets, if set, returns the budgets that it knows of these tools, in characters.
	// It is asked at most once for each listing.
	Budgets func(tools []string) map[string]int
}

// An Inspector is the page's server.
type Inspector struct {
	opts     Options
	listener net.Listener
	token    string
	feed     feed
	stale    chan struct{} // holds a value if the server should be listed again

	mu      sync.Mutex
	ticket  string             // "" once it has been used
	restart context.CancelFunc // ends the present connection, or the wait for the next
}

// Listen opens a loopback address: a port, or HOST:PORT. The caller must go on to Serve.
func Listen(address string, opts Options) (*Inspector, error) {
	if host, _, err := net.SplitHostPort(address); err == nil && host != "" && !web.IsLoopback(address) {
		return nil, errors.New("the page can run your tools, so it listens on loopback only. Give a port, and forward it with ssh -L to reach it from elsewhere")
	}
	listener, err := web.Listen(address)
	if err != nil {
		return nil, err
	}
	in := &Inspector{opts: opts, listener: listener, token: rand.Text(), ticket: rand.Text(), restart: func() {}, stale: make(chan struct{}, 1)}
	in.feed.state.Status = status{Phase: connecting, Target: opts.Target.String()}
	return in, nil
}

// Link returns the page's address. The token is in the fragment, which no request carries.
func (in *Inspector) Link() string { return in.origin() + "/#token=" + in.token }

// OneTimeLink is Link for a browser's command line, which other users can read. It works once.
func (in *Inspector) OneTimeLink() string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.origin() + "/#ticket=" + in.ticket
}

func (in *Inspector) origin() string { return "http://" + in.listener.Addr().String() }

// Serve connects to the server and serves the page until ctx ends, then stops both.
func (in *Inspector) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	running.Go(func() { in.supervise(ctx) })

	server := web.NewServer(in.listener, in.handler(), slog.Default())
	running.Go(func() {
		<-ctx.Done()
		_ = server.Stop(ctx) // at once: the page's streams never end by themselves
	})
	if err := server.Serve(); ctx.Err() == nil {
		return err
	}
	return nil
}
