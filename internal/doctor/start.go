package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/install"
	"github.com/tenon/tenon/internal/wire"
)

const (
	// maxWait bounds doctor's own patience, where a host would wait longer.
	maxWait = time.Minute
	// slowStart is when a user notices, and codexFirstTurn when Codex goes on without the server.
	slowStart      = 5 * time.Second
	codexFirstTurn = 2 * time.Second
)

// start connects as the host would, lists the tools and calls none.
func (s *Server) start(ctx context.Context) {
	opts := client.Options{Timeout: min(s.launch.Timeout, maxWait)}
	profile, err := host.Lookup(s.Host)
	if err == nil && !profile.Modern {
		opts.Protocol = client.Legacy
	}
	s.State = Failed
	c, err := client.Connect(ctx, s.launch.Target, opts)
	if err != nil {
		s.failed(err, opts.Timeout)
		return
	}
	listing, err := c.Tools(ctx)
	c.Close()
	if err != nil {
		s.failed(err, opts.Timeout)
		return
	}
	s.State, s.StartupMS = Answered, max(1, c.Startup.Milliseconds())
	s.unset(Warning)
	s.stray(c.Noise())
	if !c.IgnoredDiscover { // or else the time was doctor's own wait
		s.slow(c.Startup)
	}
	s.tools(profile, listing)
}

func (s *Server) stray(noise client.Noise) {
	const fix = "Have the server write its log to stderr; stdout is for the protocol alone."
	switch {
	case noise.Glued:
		s.add(Error, "stray-stdout", fmt.Sprintf("it writes text with no line ending to stdout, which destroys the next message: %q", noise.Stray[0]), fix)
	case noise.StrayCount > 0:
		s.add(Warning, "stray-stdout", fmt.Sprintf("it writes text that is not a message to stdout: %q", noise.Stray[0]), fix)
	}
}

func (s *Server) slow(startup time.Duration) {
	took := fmt.Sprintf("it took %.1f s to start", startup.Seconds())
	switch {
	case s.Host == install.Codex && !s.entry.Required && startup > codexFirstTurn:
		s.add(Warning, "slow-start", took+", and Codex begins its first turn without it", "Add required = true to the entry. "+s.startSooner())
	case startup > min(slowStart, s.launch.Timeout/2):
		s.add(Warning, "slow-start", fmt.Sprintf("%s, and %s gives up after %v", took, s.file.Host.Name, s.launch.Timeout), s.startSooner())
	}
}

func (s *Server) startSooner() string {
	fix := "Have it download and connect after the handshake, not before."
	setting := map[string]string{
		install.ClaudeCode: "the variable MCP_TIMEOUT (ms)", install.Codex: "startup_timeout_sec", install.Gemini: `"timeout" (ms)`,
	}[s.Host]
	if setting != "" {
		fix += " To wait longer, raise " + setting + "."
	}
	return fix
}

// tools finds which of the listed tools reach the model. A nil profile is a host that drops none.
func (s *Server) tools(profile *host.Host, listing *wire.Listing) {
	if len(listing.Tools) == 0 {
		message, severity := "it lists no tools", Error
		if len(listing.Faults) > 0 {
			message += ": " + listing.Faults[0].Message
		} else if listing.Server.Offers("resources") || listing.Server.Offers("prompts") {
			severity = Warning
		}
		s.add(severity, "no-tools", message, "Have the server declare the tools capability, and add its tools before it starts to serve.")
		return
	}
	var view host.View
	if profile != nil {
		view = profile.View(s.Name, listing)
	} else {
		for _, name := range listing.ToolNames() {
			view.Tools = append(view.Tools, host.ToolView{Name: name, Tool: name})
		}
	}
	s.dropped(view.Dropped)
	if s.policy.denied(s.Name, "") != "" {
		return // reported already
	}
	for _, t := range view.Tools {
		if by := s.denied(t.Tool); by != "" {
			s.addForTool(t.Tool, Warning, "denied", t.Name+" is denied by "+by, "Change that rule if the model should have the tool.")
		} else {
			s.Tools = append(s.Tools, t.Name)
		}
	}
}

// dropped reports the tools that the host loses, once for each reason.
func (s *Server) dropped(drops []host.Drop) {
	count := map[string]int{}
	for _, d := range drops {
		count[d.Reason]++
	}
	for _, d := range drops {
		what, tool := d.Tool, d.Tool
		if n := count[d.Reason]; n == 0 {
			continue
		} else if n > 1 {
			what, tool = fmt.Sprintf("%s and %d more", d.Tool, n-1), ""
		}
		delete(count, d.Reason)
		s.addForTool(tool, Error, "dropped-tool", fmt.Sprintf("%s drops %s: %s", s.file.Host.Name, what, d.Reason), "Run tenon check on the server; it says how to mend each definition.")
	}
}

func (s *Server) denied(tool string) string {
	e := s.entry
	switch {
	case s.Host == install.Codex && e.EnabledTools != nil && !slices.Contains(e.EnabledTools, tool):
		return "the entry's enabled_tools"
	case s.Host == install.Codex && slices.Contains(e.DisabledTools, tool):
		return "the entry's disabled_tools"
	case s.Host == install.Gemini && e.IncludeTools != nil && !slices.Contains(e.IncludeTools, tool):
		return "the entry's includeTools"
	case s.Host == install.Gemini && slices.Contains(e.ExcludeTools, tool):
		return "the entry's excludeTools"
	}
	return s.policy.denied(s.Name, tool)
}

func (s *Server) failed(err error, waited time.Duration) {
	s.Failure = err
	f, ok := errors.AsType[*client.Failure](err)
	switch {
	case errors.Is(err, context.Canceled):
	case !ok:
		s.add(Error, "no-tools", "it does not list its tools: "+err.Error(), "Run tenon check on the server.")
	case f.Target.URL != "":
		s.refused(f)
	default:
		s.stopped(f, waited)
	}
}
