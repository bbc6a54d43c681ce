package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/prose"
)

const (
	probePatience = 5 * time.Second // for an answer that takes no work
	exitPatience  = 3 * time.Second
	slowStart     = 3 * time.Second // misses the first turn in Codex

	unknownTool = "tenon_check_no_such_tool"
)

// protocol runs the probes. Only one copy of the server runs at a time, since it
// may hold a port or a lock. first is the connection that was made first.
func (r *run) protocol(ctx context.Context, first *client.Client) {
	r.stages = append(r.stages, StageProtocol)
	r.probe(ctx, "a notification", func(ctx context.Context, c *client.Client) error {
		_ = c.SendNotification(ctx) // refusing it is no fault, and a crash shows in the next request
		return nil
	})
	r.probe(ctx, "an unknown method", r.unknownMethod)
	if first.Server.Offers("tools") {
		r.probe(ctx, "a call to an unknown tool", r.unknownTool)
	}
	if r.target.URL == "" {
		r.stages = append(r.stages, StageStdio)
		r.discover(first)
		if c, err := r.client(ctx); err == nil && !c.EndInput(r.patience(exitPatience)) {
			r.add(Finding{Rule: "exit-on-eof", Message: fmt.Sprintf("it still runs %v after the end of its input, so it outlives a host that dies", r.patience(exitPatience)),
				Fix: "Exit when stdin closes: stop timers, pools and watchers."})
		}
	} else {
		r.stages = append(r.stages, StageHTTP)
		r.guards(ctx)
	}
	r.hangUp()
	r.revisions(ctx, first)
	r.sideOutput()
	if r.target.URL == "" {
		r.startTime(first)
	}
}

func (r *run) startTime(first *client.Client) {
	r.report.Notes = append(r.report.Notes, fmt.Sprintf("Starts in %v.", r.startup.Round(time.Millisecond)))
	if codex := host.Codex(); r.startup > slowStart && !first.IgnoredDiscover {
		r.add(Finding{Rule: "startup-slow", Hosts: []string{codex.ID},
			Message: fmt.Sprintf("it takes %v to start, so %s begins its first turn without it", r.startup.Round(100*time.Millisecond), codex.Name),
			Fix:     "Answer the handshake first and connect on first use. Start the installed program, not npx or uvx."})
	}
}

// patience returns usual, unless the user has set a shorter timeout.
func (r *run) patience(usual time.Duration) time.Duration {
	return min(usual, cmp.Or(r.opts.Client.Timeout, usual))
}

func (r *run) probe(ctx context.Context, what string, send func(context.Context, *client.Client) error) {
	c, err := r.client(ctx)
	if err == nil {
		soon, cancel := context.WithTimeout(ctx, cmp.Or(r.opts.Client.Timeout, probePatience))
		defer cancel()
		err = send(soon, c)
	}
	if err != nil && !r.crashed(err, "", what) {
		r.hangUp() // an HTTP refusal can end the session
	}
}

// unknownMethod and unknownTool return only an error that is not a reply.
func (r *run) unknownMethod(ctx context.Context, c *client.Client) error {
	const fix = "Answer it at once with the JSON-RPC error -32601. Hosts try newer methods, and fall back on that error."
	_, err := c.SendUnknownMethod(ctx)
	refusal, refused := errors.AsType[*client.RPCError](err)
	switch {
	case err == nil:
		r.add(Finding{Rule: "unknown-method", Message: "a method that does not exist is answered with a result", Fix: fix})
	case err == context.DeadlineExceeded:
		r.add(Finding{Rule: "unknown-method", Message: "a method that does not exist gets no answer, so a host waits for one", Fix: fix})
	case !refused:
		return err
	case refusal.Code != -32601:
		r.add(Finding{Rule: "unknown-method-code", Message: fmt.Sprintf("a method that does not exist is answered with the code %d", refusal.Code), Fix: fix})
	}
	return nil
}

func (r *run) unknownTool(ctx context.Context, c *client.Client) error {
	const fix = "Answer it with the JSON-RPC error -32602, and name the nearest tools."
	result, err := c.Call(ctx, unknownTool, nil, nil)
	_, refused := errors.AsType[*client.RPCError](err)
	switch {
	case err == nil && !result.IsError:
		r.add(Finding{Rule: "unknown-tool", Message: "a call to a tool that does not exist succeeds, with " + quote(result.Text()), Fix: fix})
	case err == context.DeadlineExceeded:
		r.add(Finding{Rule: "unknown-tool", Message: "a call to a tool that does not exist gets no answer", Fix: fix})
	case !refused:
		return err
	}
	return nil
}

func (r *run) discover(c *client.Client) {
	if !c.DiedOnDiscover && !c.IgnoredDiscover {
		return
	}
	ids, names := affected(func(h *host.Host) bool { return h.Modern })
	effect := "it does not answer server/discover, so " + names + " wait seconds before they fall back"
	if c.DiedOnDiscover {
		effect = "it exits on server/discover, so " + names + " have to start it twice"
	}
	r.add(Finding{Rule: "discover-mishandled", Hosts: ids, Message: effect, Fix: "Answer any unknown method with the error -32601, even before initialize. A newer SDK does."})
}

// revisions asks for each revision that the first connection says nothing about.
func (r *run) revisions(ctx context.Context, first *client.Client) {
	chosen := first.Server.Protocol
	// A client stops waiting for server/discover on a server that is slow to start.
	triedNewer := r.opts.Client.Protocol == "" && first.Startup < slowStart || first.IgnoredDiscover
	spoken := []string{chosen}
	opts := r.opts.Client
	for _, opts.Protocol = range client.Revisions() {
		if opts.Protocol == chosen || opts.Protocol > chosen && triedNewer {
			continue
		}
		if c, err := client.Connect(ctx, r.target, opts); err == nil {
			spoken = append(spoken, c.Server.Protocol)
			r.close(c)
		}
	}
	slices.Sort(spoken)
	slices.Reverse(spoken)
	spoken = slices.Compact(spoken)
	r.report.Revisions = spoken
	if spoken[len(spoken)-1] >= client.Modern {
		ids, names := affected(func(h *host.Host) bool { return !h.Modern || r.target.URL != "" && !h.ModernHTTP })
		r.add(Finding{Rule: "revision-too-new", Hosts: ids, Message: "it speaks " + client.Modern + " only, so it is lost to " + names,
			Fix: "Answer initialize too, for " + client.Legacy + " and 2025-06-18."})
	} else if spoken[0] < client.Modern {
		r.add(Finding{Rule: "revision-old", Message: fmt.Sprintf("its newest revision is %s; hosts try %s first, and fall back", spoken[0], client.Modern), Fix: "Move to an SDK that speaks both."})
	}
}

func (r *run) sideOutput() {
	if n := r.noise; n.StrayCount > 0 {
		f := Finding{Rule: "stdout-noise", Message: fmt.Sprintf("stdout holds a line that is not a message: %s%s", quote(n.Stray[0]), more(n.StrayCount-1)),
			Fix: "Log to stderr: console.error, print(..., file=sys.stderr) or log.Print."}
		if claude := host.ClaudeCode(); n.Glued {
			f.Hosts, f.Message = []string{claude.ID}, f.Message+". Some has no newline, so "+claude.Name+" loses the next message and hangs"
		}
		r.add(f)
	}
	if len(r.noise.Unasked) > 0 {
		r.add(Finding{Rule: "unasked-reply", Message: "it sent a reply that matches no request: " + prose.Clip(hideSecrets(r.noise.Unasked[0]), 200),
			Fix: "Send nothing for a message without an id, and copy each request's id exactly."})
	}
}
