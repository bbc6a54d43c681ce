package tenon

import (
	"context"
	"log/slog"
)

// A redactingHandler keeps secrets out of a log, whatever its format.
type redactingHandler struct {
	slog.Handler
	secrets *Secrets
}

func (h redactingHandler) Handle(ctx context.Context, r slog.Record) error {
	clean := slog.NewRecord(r.Time, r.Level, h.secrets.Redact(r.Message), r.PC)
	r.Attrs(func(a slog.Attr) bool {
		clean.AddAttrs(h.redact(a))
		return true
	})
	return h.Handler.Handle(ctx, clean)
}

func (h redactingHandler) redact(a slog.Attr) slog.Attr {
	switch a.Value = a.Value.Resolve(); a.Value.Kind() {
	case slog.KindString, slog.KindAny:
		a.Value = slog.StringValue(h.secrets.Redact(a.Value.String()))
	case slog.KindGroup:
		a.Value = slog.GroupValue(h.redactAll(a.Value.Group())...)
	}
	return a
}

func (h redactingHandler) redactAll(attrs []slog.Attr) []slog.Attr {
	clean := make([]slog.Attr, len(attrs))
	for i, a := range attrs {
		clean[i] = h.redact(a)
	}
	return clean
}

func (h redactingHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return redactingHandler{h.Handler.WithAttrs(h.redactAll(attrs)), h.secrets}
}

func (h redactingHandler) WithGroup(name string) slog.Handler {
	return redactingHandler{h.Handler.WithGroup(name), h.secrets}
}
