package tenon

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

const (
	// maxInFlight bounds the handlers that run at once, those past their deadline included.
	maxInFlight = 1024
	// maxIdle bounds the workers that wait for a job.
	maxIdle = 32
	// windDown is how long a handler has, after its deadline, to say what happened.
	windDown = 250 * time.Millisecond
)

// run does a request's work once its sources are open. It returns at the
// deadline even if work does not, and turns a panic into an error.
func run[T any](r *request, sources []*opener, work func(context.Context) (T, error)) (T, error) {
	var zero T
	s := r.server
	if s.inFlight.Add(1) > maxInFlight {
		s.inFlight.Add(-1)
		return zero, Errorf("The server is busy with %d calls; this one did not run. Try again in a few seconds.", maxInFlight)
	}
	for _, source := range sources {
		if err := source.await(r.parent, min(r.timeout, startPatience)); err != nil {
			s.inFlight.Add(-1)
			return zero, err
		}
	}
	ctx, cancel := context.WithTimeout(context.WithValue(r.parent, requestKey{}, r), r.timeout)
	defer cancel()

	var result T
	done := make(chan error, 1)
	r.started.Store(true)
	s.submit(func() {
		err := errors.New("the handler ended its goroutine")
		defer func() {
			s.inFlight.Add(-1)
			done <- err
		}()
		err = recovering(func() (err error) {
			defer r.runDeferred()
			result, err = work(ctx)
			return err
		})
	})
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case err = <-done:
		case <-time.After(windDown):
			return zero, ctx.Err()
		}
	}
	deadline, _ := ctx.Deadline()
	switch _, expected := errors.AsType[*Error](err); {
	case err == nil || expected:
	case ctx.Err() != nil:
		err = ctx.Err() // drivers have their own words for it
	case errors.Is(err, context.DeadlineExceeded) && time.Until(deadline) > windDown:
		err = errors.New(err.Error()) // a deadline of the handler's own, not the call's
	}
	return result, err
}

func recovering(work func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic: %v\n%s", v, debug.Stack())
		}
	}()
	if err = work(); err != nil {
		// A nil pointer that is returned as an error panics when it is read, so that happens here first.
		_, _ = err.Error(), errors.Is(err, errStarting)
	}
	return err
}

// submit runs a job on another goroutine. Workers are kept, since a new one
// would spend longer growing its stack than a small call takes.
func (s *Server) submit(job func()) {
	select {
	case s.jobs <- job:
	default:
		go s.work(job)
	}
}

func (s *Server) work(job func()) {
	for job != nil {
		job()
		job = nil
		if s.idle.Add(1) <= maxIdle {
			select {
			case job = <-s.jobs:
			case <-s.life.Done():
			}
		}
		s.idle.Add(-1)
	}
}
