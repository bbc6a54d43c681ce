package tenon

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/tenon/tenon/internal/schema"
)

const (
	startPatience = 10 * time.Second // how long a call waits for a source
	openTimeout   = time.Minute      // for one attempt
	firstRetry    = 250 * time.Millisecond
	lastRetry     = 30 * time.Second
)

// An opener sees a source through its life on one server.
type opener struct {
	*Source
	server *Server
	life   context.Context
	end    context.CancelFunc
	users  sync.WaitGroup // calls in flight

	begin   func() // starts opening, once
	close   func() error
	opening sync.WaitGroup
	ready   chan struct{} // closed once it is open
	tried   chan struct{} // closed after the first attempt
	hurry   chan struct{} // asks for an attempt now

	mu      sync.Mutex
	err     error         // of the last attempt
	attempt chan struct{} // closed when the next attempt has failed
}

func (s *Server) newOpener(source *Source) *opener {
	o := &opener{
		Source: source, server: s,
		ready: make(chan struct{}), tried: make(chan struct{}), attempt: make(chan struct{}), hurry: make(chan struct{}, 1),
	}
	o.life, o.end = context.WithCancel(context.Background())
	o.begin = sync.OnceFunc(func() { o.opening.Go(o.keepTrying) })
	o.close = sync.OnceValue(func() error {
		o.end()
		o.opening.Wait()
		if o.Close == nil {
			return nil
		}
		return recovering(o.Close)
	})
	return o
}

func (o *opener) keepTrying() {
	markTried := sync.OnceFunc(func() { close(o.tried) })
	defer markTried()
	opened := o.Open == nil
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		err := recovering(func() error {
			ctx, cancel := context.WithTimeout(o.life, openTimeout)
			defer cancel()
			if !opened {
				if err := o.Open(ctx); err != nil {
					return err
				}
				opened = true
			}
			return o.discover(ctx)
		})
		if o.life.Err() != nil {
			return
		}
		o.record(err)
		if markTried(); err == nil {
			return
		}
		select {
		case <-time.After(wait):
		case <-o.hurry:
		case <-o.life.Done():
			return
		}
	}
}

func (o *opener) discover(ctx context.Context) error {
	if o.Discover == nil {
		return nil
	}
	tools, err := o.Discover(ctx)
	if err != nil {
		return err
	}
	parts := make([]Part, len(tools))
	for i, t := range tools {
		parts[i] = t
	}
	return o.server.change(o.Source, parts, false)
}

// record notes the end of an attempt, and logs only what is news.
func (o *opener) record(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case err == nil && o.err != nil:
		o.server.log.Info("source is up", "source", o.Name)
	case err != nil && (o.err == nil || describe(o.err) != describe(err)):
		o.server.log.Warn("source is down; retrying", "source", o.Name, "error", describe(err))
	}
	if o.err = err; err == nil {
		close(o.ready)
		return
	}
	close(o.attempt)
	o.attempt = make(chan struct{})
}

// describe gives an error with its cause, for an operator.
func describe(err error) string {
	if expected, ok := errors.AsType[*Error](err); ok && expected.Cause != nil {
		return err.Error() + " (" + expected.Cause.Error() + ")"
	}
	return err.Error()
}

var errStarting = errors.New("it is still starting")

// wait returns nil once the source is open, or else why it is not: errStarting,
// ctx's error, or that of a fresh attempt.
func (o *opener) wait(ctx context.Context, patience time.Duration) error {
	select {
	case <-o.ready:
		return nil
	default:
	}
	o.begin()
	o.mu.Lock()
	attempt := o.attempt
	o.mu.Unlock()
	select {
	case o.hurry <- struct{}{}:
	default:
	}
	select {
	case <-o.ready:
	case <-attempt:
	case <-time.After(patience):
	case <-ctx.Done():
		return ctx.Err()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	select {
	case <-o.ready:
		return nil
	default:
	}
	if o.err != nil {
		return o.err
	}
	return errStarting
}

// await is wait, with its error worded for the model.
func (o *opener) await(ctx context.Context, patience time.Duration) error {
	switch err := o.wait(ctx, patience); {
	case err == nil || ctx.Err() != nil:
		return err
	case err == errStarting:
		return Errorf("The source %q is still starting, so nothing was run. Try again in 10 seconds.", o.Name)
	default:
		return &Error{Message: schema.Sentences("The source \""+o.Name+"\" is down, so nothing was run", publicReason(err),
			"It reconnects by itself: try again in 30 seconds, and tell the user if it stays down.")}
	}
}

// publicReason returns what the model may know of a source's failure.
func publicReason(err error) string {
	if expected, ok := errors.AsType[*Error](err); ok {
		return expected.Message
	}
	return ""
}

// retire closes a source that is no longer offered, after the calls that use it.
func (o *opener) retire() {
	o.users.Wait()
	if err := o.close(); err != nil {
		o.server.log.Warn("closing a source", "source", o.Name, "error", err)
	}
}
