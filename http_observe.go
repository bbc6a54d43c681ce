package tenon

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"slices"

	"github.com/tenon/tenon/internal/render"
	"github.com/tenon/tenon/internal/web"
)

const (
	// metricsScope shows every tool in /metrics, without the right to call any.
	metricsScope = "metrics"
	// maxLoggedArguments bounds the characters of a call's arguments in the log.
	maxLoggedArguments = 4000
)

// serveHealth does not look at the sources: replicas share them, so one that is
// down would take every replica out, with the tools that still work.
func (x *exchange) serveHealth(readiness bool) *web.Refusal {
	if x.r.Method != http.MethodGet && x.r.Method != http.MethodHead {
		return web.WrongMethod(x.w, "GET")
	}
	if readiness && (x.leaving.Load() || x.draining.Err() != nil) {
		http.Error(x.w, "stopping", http.StatusServiceUnavailable)
	} else {
		_, _ = io.WriteString(x.w, "ok\n") // fails only if the client has gone
	}
	return nil
}

func (x *exchange) serveMetrics() *web.Refusal {
	if x.r.Method != http.MethodGet {
		return web.WrongMethod(x.w, "GET")
	}
	tools := x.server.current().tools
	visible := func(name string) bool {
		return x.caller == nil || slices.Contains(x.caller.Scopes, metricsScope) || tools[name] != nil && tools[name].missing(x.caller) == nil
	}
	var text bytes.Buffer
	x.metrics.Write(&text, visible, int(x.server.inFlight.Load()), x.sessions.Len())
	x.w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = x.w.Write(text.Bytes()) // fails only if the client has gone
	return nil
}

// record counts and logs a call, if the server serves HTTP.
func (g *gateway) record(e Event) {
	settings := g.settings.Load()
	if settings == nil {
		return
	}
	g.metrics.Call(e.Tool, string(e.Outcome), e.Duration, e.Size)
	if settings.Audit == "off" {
		return
	}
	caller := "local"
	if e.Caller != nil {
		caller = e.Caller.Name
	}
	attrs := append(make([]slog.Attr, 0, 6),
		slog.String("caller", caller), slog.String("tool", e.Tool), slog.String("outcome", string(e.Outcome)),
		slog.Float64("ms", float64(e.Duration.Microseconds())/1000), slog.Int("bytes", e.Size))
	if settings.Audit == "arguments" {
		arguments, _ := render.Marshal(e.Arguments) // they were JSON
		attrs = append(attrs, slog.String("arguments", render.Shorten(g.server.secrets.Redact(string(arguments)), maxLoggedArguments)))
	}
	g.server.log.LogAttrs(context.Background(), slog.LevelInfo, "call", attrs...)
}
