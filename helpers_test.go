package tenon_test

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// reader returns a read-only tool named "t".
func reader[In, Out any](handler func(context.Context, In) (Out, error)) tenon.Tool {
	return tenon.Func(tenon.Tool{Name: "t", Description: "A tool under test.", ReadOnly: true}, handler)
}

// giving returns a read-only tool named "t" with a fixed result.
func giving[Out any](result Out) tenon.Tool {
	return reader(func(context.Context, struct{}) (Out, error) { return result, nil })
}

// echoing returns a tool named "t" whose text is its arguments, as its handler got them.
func echoing(t *testing.T, schema string) tenon.Tool {
	t.Helper()
	return tenon.Tool{Name: "t", Description: "A tool under test.", ReadOnly: true, Input: parseSchema(t, schema),
		Handler: func(_ context.Context, call *tenon.Call) (any, error) {
			data, err := json.Marshal(call.Args)
			return string(data), err
		}}
}

func parseSchema(t *testing.T, text string) *tenon.Schema {
	t.Helper()
	var s tenon.Schema
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		t.Fatal(err)
	}
	return &s
}

func toJSON(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// A logBuffer is a server's log, which a test may read while the server writes.
type logBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}

// serveLogged connects to a server with the given options, and captures its log.
func serveLogged(t *testing.T, options tenon.Options, parts ...tenon.Part) (*tenontest.Client, *tenon.Server, *logBuffer) {
	t.Helper()
	log := &logBuffer{}
	options.Logger = slog.New(slog.NewTextHandler(log, nil))
	srv := tenon.New(options)
	if err := srv.Add(parts...); err != nil {
		t.Fatal(err)
	}
	return tenontest.Connect(t, srv, nil), srv, log
}
