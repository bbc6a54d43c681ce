package tenon

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A request is the state of one call, read or completion. Its handler reaches
// it through the context.
type request struct {
	server *Server
	parent context.Context // ends when the client cancels
	mcp    mcp.Request
	name   string
	caller *Caller

	writes  bool
	timeout time.Duration
	budget  int
	started atomic.Bool // the handler has begun

	mu       sync.Mutex
	dialog   dialog
	deferred []func()
	finished []string
}

type requestKey struct{}

func (s *Server) newRequest(ctx context.Context, req mcp.Request, name string) *request {
	return &request{
		server: s, parent: ctx, mcp: req, name: name, caller: CallerFrom(ctx),
		timeout: cmp.Or(s.options.Timeout, defaultTimeout), budget: defaultBudget,
	}
}

func requestFrom(ctx context.Context) *request {
	r, _ := ctx.Value(requestKey{}).(*request)
	return r
}

// RequestFrom returns the SDK's request that a handler is serving, or nil outside one.
func RequestFrom(ctx context.Context) mcp.Request {
	if r := requestFrom(ctx); r != nil {
		return r.mcp
	}
	return nil
}

// Progress tells the client how far a handler is, if the client asked to know.
// Done must grow from one report to the next; a total of 0 means unknown.
func Progress(ctx context.Context, done, total float64, message string) {
	r := requestFrom(ctx)
	if r == nil || ctx.Err() != nil {
		return
	}
	if token := r.mcp.GetParams().GetMeta()["progressToken"]; token != nil {
		report := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: done, Total: total, Message: r.server.secrets.Redact(message)}
		_ = r.mcp.GetSession().(*mcp.ServerSession).NotifyProgress(ctx, report) // a client that is gone cancels ctx
	}
}

// Defer runs release once the handler's result has been read or dropped, on the
// handler's goroutine. Use it to close what an iterator reads from. Outside a
// server, release runs when ctx ends.
func Defer(ctx context.Context, release func()) {
	r := requestFrom(ctx)
	if r == nil {
		context.AfterFunc(ctx, release)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.deferred = append(r.deferred, release)
}

func (r *request) runDeferred() {
	r.mu.Lock()
	deferred := r.deferred
	r.mu.Unlock()
	for _, release := range deferred {
		defer release()
	}
}

// Finished records that one step of a tool that writes is done. If the call
// then fails, the model is told which steps need no repeating.
func Finished(ctx context.Context, step string) {
	if r := requestFrom(ctx); r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.finished = append(r.finished, step)
	}
}

func (r *request) finishedSteps() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.finished)
}
