package tenon

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

const statusPatience = 3 * time.Second

// A SourceStatus is the state of one source.
type SourceStatus struct {
	Name   string `json:"name"`
	Kind   string `json:"kind,omitzero"`
	State  string `json:"state" desc:"ready, starting or down"`
	Reason string `json:"reason,omitzero"`
}

// Status pings each source that ctx's caller may use, and returns within a few seconds.
func (s *Server) Status(ctx context.Context) []SourceStatus {
	sources := slices.DeleteFunc(slices.Clone(s.current().sources), func(o *opener) bool {
		return (&guard{scopes: o.Scopes}).missing(CallerFrom(ctx)) != nil
	})
	states := make([]SourceStatus, len(sources))
	var all sync.WaitGroup
	for i, o := range sources {
		all.Go(func() {
			states[i] = SourceStatus{Name: o.Name, Kind: o.Kind, State: "ready"}
			if err := o.ping(ctx, statusPatience); err == errStarting {
				states[i].State = "starting"
			} else if err != nil {
				states[i].State, states[i].Reason = "down", s.secrets.Redact(publicReason(err))
			}
		})
	}
	all.Wait()
	return states
}

func (o *opener) ping(ctx context.Context, patience time.Duration) error {
	if err := o.wait(ctx, patience); err != nil || o.Ping == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return recovering(func() error { return o.Ping(ctx) })
}

// StatusTool returns the tool get_status, which reports [Server.Status] to the model.
func (s *Server) StatusTool() Tool {
	type status struct {
		Server  string         `json:"server"`
		Version string         `json:"version"`
		Sources []SourceStatus `json:"sources"`
	}
	t := Func(Tool{
		Name:        "get_status",
		Description: "Check this server's health. Returns its version and whether each data source is ready, starting or down. Use it when other tools fail or time out, not before each call.",
		ReadOnly:    true,
	}, func(ctx context.Context, _ struct{}) (status, error) {
		return status{s.options.Name, s.options.Version, s.Status(ctx)}, nil
	})
	t.Paged = false
	return t
}

// A Problem is something that a server's author should mend.
type Problem struct {
	Rule    string // a stable name in kebab case, such as "source-down"
	Warning bool   // the server works all the same
	Source  string // filled in by [Server.Check]
	Tool    string
	Message string
	Fix     string
}

// Check opens each source, and runs its Check and those of the tools. It calls
// no tool. Its messages are for the author, and may name hosts and paths.
func (s *Server) Check(ctx context.Context) []Problem {
	if err := s.start(); err != nil {
		return []Problem{{Rule: "definition", Message: err.Error(), Fix: "Correct the definition."}}
	}
	var problems []Problem
	down := map[*opener]bool{}
	for _, o := range s.current().sources {
		var found []Problem
		err := o.ping(ctx, 2*startPatience)
		if err == nil && o.Check != nil {
			err = recovering(func() error { found = o.Check(ctx); return nil })
		}
		if down[o] = err != nil; err != nil {
			found = []Problem{{Rule: "source-down", Message: "source " + o.Name + ": " + describe(err), Fix: "Start it, or correct its address and credentials."}}
		}
		for _, p := range found {
			p.Source = o.Name
			problems = append(problems, p)
		}
	}
	tools := s.current().tools
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		t := tools[name]
		if t.Check == nil || slices.ContainsFunc(t.sources, func(o *opener) bool { return down[o] }) {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, t.Timeout)
		if err := recovering(func() error { return t.Check(ctx) }); err != nil {
			problems = append(problems, Problem{Rule: "tool-broken", Tool: name, Message: describe(err), Fix: "Correct the tool's definition; every call to it would fail."})
		}
		cancel()
	}
	for i, p := range problems {
		problems[i].Message, problems[i].Fix = s.secrets.Redact(p.Message), s.secrets.Redact(p.Fix)
	}
	return problems
}
