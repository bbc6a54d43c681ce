package check

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/wire"
)

// Options adjust a run. The zero value is ready to use.
type Options struct {
	// Server is the name that users register the server under; "" is its own.
	Server string
	Ignore []Ignore
	Strict bool
	// Tests are the only way in which a run calls a real tool.
	Tests []Test
	// Snapshot is a file to compare the listing with or, with Update, to write it to.
	Snapshot string
	Update   bool
	// Sources, if set, gives what only the server's own process can find out.
	// It runs once no other copy of the server does.
	Sources func(context.Context) []Finding
	// Client.Timeout also bounds each test that has no timeout of its own.
	Client client.Options
}

// A run is the state of one Run.
type run struct {
	findings
	target  client.Target
	opts    Options
	report  *Report
	stages  []Stage
	listing *wire.Listing

	conn    *client.Client // nil after the server went away
	noise   client.Noise   // of the noisiest connection so far
	startup time.Duration  // the quickest so far, since a busy machine only adds
	confirm atomic.Bool    // the running test agrees to questions
}

// Run checks the server. If it cannot be reached, the error is a *client.Failure
// and the report holds that finding alone. With any other error there is no report.
func Run(ctx context.Context, target client.Target, opts Options) (*Report, error) {
	r := &run{target: target, opts: opts, report: &Report{Strict: opts.Strict}}
	if slices.ContainsFunc(opts.Tests, func(t Test) bool { return t.Confirm }) {
		r.opts.Client.Ask = r.answer
	}
	defer r.hangUp()
	c, err := r.client(ctx)
	if err == nil {
		r.report.Server = strings.TrimSpace(c.Server.Name + " " + c.Server.Version)
		r.listing, err = c.List(ctx)
	}
	if failure, ok := errors.AsType[*client.Failure](err); ok {
		r.add(Finding{Rule: "connect-failed", Message: hideSecrets(failure.Detail()), Fix: failure.Cause()})
		r.report.Findings = r.findings
		return r.report, err
	} else if err != nil {
		return nil, err
	}

	r.stages = append(r.stages, StageListing)
	r.findings = append(r.findings, Lint(r.listing, opts)...)
	if err := r.snapshot(); err != nil {
		return nil, err
	}
	r.tests(ctx)
	if target.ToolsFile == "" {
		r.protocol(ctx, c)
	}
	if opts.Sources != nil {
		r.stages = append(r.stages, StageSources)
		r.findings = append(r.findings, opts.Sources(ctx)...)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	r.report.Findings = tidy(r.findings, opts.Ignore)
	for _, rule := range rules {
		if slices.Contains(r.stages, rule.Stage) && !slices.Contains(opts.Ignore, Ignore{Rule: rule.Name}) {
			r.report.Checked = append(r.report.Checked, rule.Name)
		}
	}
	return r.report, nil
}

// client returns the connection, and makes a new one if the server went away.
func (r *run) client(ctx context.Context) (*client.Client, error) {
	if r.conn != nil {
		return r.conn, nil
	}
	c, err := client.Connect(ctx, r.target, r.opts.Client)
	r.conn = c
	return c, err
}

func (r *run) hangUp() {
	if r.conn != nil {
		r.close(r.conn)
		r.conn = nil
	}
}

// close keeps what a connection showed. A server may print as it exits, so that comes last.
func (r *run) close(c *client.Client) {
	c.Close()
	if r.startup == 0 || c.Startup < r.startup {
		r.startup = c.Startup
	}
	noise := c.Noise()
	if noise.StrayCount > r.noise.StrayCount {
		r.noise.Stray, r.noise.StrayCount, r.noise.Glued = noise.Stray, noise.StrayCount, noise.Glued
	}
	if len(noise.Unasked) > len(r.noise.Unasked) {
		r.noise.Unasked = noise.Unasked
	}
}

// crashed reports whether err is the server's going away, and makes a finding of it.
func (r *run) crashed(err error, tool, during string) bool {
	failure, ok := errors.AsType[*client.Failure](err)
	if !ok || failure.Status != 0 && failure.Status < 500 {
		return false
	}
	r.add(Finding{Rule: "server-crash", Tool: tool, Message: "on " + during + ", " + hideSecrets(failure.Detail()), Fix: failure.Cause()})
	r.hangUp()
	return true
}
