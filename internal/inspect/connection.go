package inspect

import (
	"context"
	"errors"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/saved"
)

// supervise keeps one connection at a time. A server that stops stays stopped, so
// that its last words can be read, until the user restarts it or saves its file.
func (in *Inspector) supervise(ctx context.Context) {
	for ctx.Err() == nil {
		life, end := context.WithCancel(ctx)
		in.mu.Lock()
		in.restart = end
		in.mu.Unlock()
		in.setStatus(status{Phase: connecting})
		before := saved.StampOf(in.opts.File)
		if err := in.attend(life); life.Err() == nil {
			in.setStatus(stoppedBy(err))
			// A running server watches its own file; this is for one that could not start.
			saved.Await(life, in.opts.File, func() saved.Stamp { return before })
		}
		end()
	}
}

func (in *Inspector) restartServer(context.Context, struct{}) (struct{}, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.restart()
	return struct{}{}, nil
}

func (in *Inspector) setStatus(now status) {
	now.Target = in.opts.Target.String()
	in.feed.change(func(s *state) { s.Status, s.conn = now, nil })
}

func stoppedBy(err error) status {
	failure, ok := errors.AsType[*client.Failure](err)
	switch {
	case !ok:
		return status{Phase: stopped, Failure: err.Error()}
	case failure.Target.Own && failure.Exited && failure.ExitCode == exitMistakes:
		return status{Phase: stopped, Mistakes: failure.Stderr}
	}
	return status{Phase: stopped, Failure: failure.Detail(), Cause: failure.Cause()}
}

// attend connects, and publishes each listing until the server goes away or ctx ends.
func (in *Inspector) attend(ctx context.Context) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	opts := in.opts.Client
	opts.Changed = func(string) { in.relist() }
	opts.Ask = in.asker(ctx)
	opts.Observe = func(e client.Event) {
		in.feed.record(e)
		if mistakes, ok := reloadOutcome(e); ok && in.opts.Target.Own {
			in.feed.change(func(s *state) { s.Status.Mistakes = mistakes })
			in.relist() // new instructions come with no notification
		}
	}
	c, err := client.Connect(ctx, in.opts.Target, opts)
	if err != nil {
		return err
	}
	defer c.Close()
	defer hangUp() // before Close, which waits for open questions

	gone := make(chan error, 1)
	if in.opts.Target.ToolsFile == "" {
		go func() { gone <- c.Wait() }()
	}
	for server := c.Server; ; server = c.Rediscover(ctx) {
		listing, err := c.List(ctx)
		if err != nil {
			return err
		}
		listing.Server = server
		in.publish(c, newCatalog(listing, in.opts))
		select {
		case <-in.stale:
		case err := <-gone:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (in *Inspector) relist() {
	select {
	case in.stale <- struct{}{}:
	default:
	}
}

// publish shows a listing with its costs and findings. The first is also shown before
// those are known, since the tokenizer takes a moment to load.
func (in *Inspector) publish(c *client.Client, cat *catalog) {
	plain := cat.view()
	in.feed.change(func(s *state) {
		s.Status.Phase, s.conn, s.catalog = ready, c, cat
		if in.opts.Target.ToolsFile != "" {
			s.Status.Phase = savedListing
		}
		if s.Listing == nil {
			s.Listing = plain
		}
	})
	weighed := cat.weigh(*plain)
	in.feed.change(func(s *state) { s.Listing = weighed })
}

// connection returns the client and what it last listed, or else why there is none.
func (in *Inspector) connection() (*client.Client, *catalog, error) {
	s := in.feed.now()
	if s.Status.Phase == savedListing {
		return nil, nil, errors.New("a saved listing has no server to ask")
	} else if s.conn == nil {
		return nil, nil, errors.New("the server is not running")
	}
	return s.conn, s.catalog, nil
}
