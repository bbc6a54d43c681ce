// Package stdio serves an MCP server on a pair of streams. Unlike the SDK's
// transport it survives any input, bounds the calls in flight, and answers what
// it has read before it ends.
package stdio

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/bounds"
)

const (
	maxRunning = 256      // calls handed to the server at once
	spare      = 64       // further places, for pings and subscriptions
	maxWaiting = 16384    // calls in line behind them
	maxBytes   = 32 << 20 // of all their parameters together

	// drainPatience is how long to wait for the next reply once the input has ended.
	drainPatience = 5 * time.Second

	codeBusy = -32000
)

// A call is a request that has not been answered yet.
type call struct {
	req       *jsonrpc.Request
	session   *session
	running   bool
	cancelled bool
}

type link struct {
	server *mcp.Server
	ctx    context.Context // ends when the link does
	stop   context.CancelCauseFunc
	burst  *Burst

	sessions [eras]*session // the reading goroutine's own

	mu      sync.Mutex
	calls   map[jsonrpc.ID]*call
	latest  jsonrpc.ID
	waiting []*call
	running int
	bytes   int
	settled chan struct{} // signalled when a call ends

	writing sync.Mutex
	out     io.Writer
	line    []byte
}

// Serve serves until the input ends, the output closes or ctx is done, all of
// which are a clean end. Calls that are still running are then cancelled.
// Only a server that is the process's main job passes a burst.
func Serve(ctx context.Context, server *mcp.Server, in io.Reader, out io.Writer, burst *Burst) error {
	l := &link{server: server, out: out, burst: burst, calls: map[jsonrpc.ID]*call{}, settled: make(chan struct{}, 1)}
	l.ctx, l.stop = context.WithCancelCause(ctx)
	go func() {
		err := l.read(in)
		l.drain()
		l.stop(err)
	}()
	<-l.ctx.Done()
	err := context.Cause(l.ctx)
	if ctx.Err() != nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrClosedPipe) ||
		errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET) {
		return nil
	}
	return err
}

func (l *link) read(in io.Reader) error {
	lines := bufio.NewReaderSize(in, 64<<10)
	for l.ctx.Err() == nil {
		line, err := readLine(lines)
		if err == bounds.ErrTooLarge {
			l.write(refusal(idOf(line), jsonrpc.CodeInvalidRequest, err.Error()))
			continue
		}
		msg, refused := decode(line)
		if req, ok := msg.(*jsonrpc.Request); ok && req.IsCall() {
			refused = l.admit(req)
		} else if ok && req.Method == "notifications/cancelled" {
			l.cancel(req)
		} else if msg != nil {
			l.sessionFor(msg).deliver(msg)
		}
		if refused != nil {
			l.write(refused)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// admit starts a call, puts it in line, or returns its refusal.
func (l *link) admit(req *jsonrpc.Request) *jsonrpc.Response {
	c := &call{req: req, session: l.sessionFor(req)}
	places := maxRunning
	if req.Method == "ping" || req.Method == methodListen {
		places += spare
	}
	l.mu.Lock()
	switch {
	case l.calls[req.ID] != nil:
		l.mu.Unlock()
		return refusal(req.ID, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the id %v belongs to a request that is still in flight", req.ID.Raw()))
	case l.running >= places && len(l.waiting) >= maxWaiting, l.bytes+len(req.Params) > maxBytes:
		l.mu.Unlock()
		return refusal(req.ID, codeBusy, "too many calls are in flight; this one did not run. Wait for replies, then send it again")
	case l.running < places:
		c.running = true
		l.running++
	default:
		l.waiting = append(l.waiting, c)
	}
	l.calls[req.ID], l.latest = c, req.ID
	l.bytes += len(req.Params)
	start := c.running
	l.mu.Unlock()
	if start {
		c.session.deliver(req)
	}
	return nil
}

func (l *link) cancel(notice *jsonrpc.Request) {
	id, _ := parseID(gjson.GetBytes(notice.Params, "requestId").Raw)
	l.mu.Lock()
	defer l.mu.Unlock()
	switch c := l.calls[id]; {
	case c == nil:
	case c.running:
		c.cancelled = true
		c.session.deliver(notice)
	default:
		l.waiting = slices.DeleteFunc(l.waiting, func(w *call) bool { return w == c })
		l.bytes -= len(c.req.Params)
		delete(l.calls, id)
	}
}

// reply sends a call's reply, unless it was cancelled, and gives its place to the next in line.
func (l *link) reply(resp *jsonrpc.Response) error {
	l.mu.Lock()
	c := l.calls[resp.ID]
	delete(l.calls, resp.ID) // the client may use the id again as soon as it has the reply
	wanted, latest := c != nil && !c.cancelled, l.latest == resp.ID
	l.mu.Unlock()
	if c == nil {
		return nil
	}
	l.burst.replied(latest)
	var err error
	if wanted {
		err = l.write(resp)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.bytes -= len(c.req.Params)
	if l.running--; l.running < maxRunning && len(l.waiting) > 0 {
		next := l.waiting[0]
		l.waiting[0], l.waiting = nil, l.waiting[1:]
		next.running = true
		l.running++
		next.session.deliver(next.req)
	}
	select {
	case l.settled <- struct{}{}:
	default:
	}
	return err
}

func (l *link) write(msg jsonrpc.Message) (err error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	if cap(l.line) > 1<<20 {
		l.line = nil
	}
	if l.line, err = appendLine(l.line[:0], msg); err != nil {
		return err
	}
	if _, err = l.out.Write(l.line); err != nil {
		l.stop(err)
	}
	return err
}

// drain waits for the replies that are owed, for as long as they keep coming.
func (l *link) drain() {
	for {
		l.mu.Lock()
		owed := l.running + len(l.waiting)
		if owed <= maxRunning+spare {
			for _, c := range l.calls {
				if c.req.Method == methodListen || c.cancelled {
					owed--
				}
			}
		}
		l.mu.Unlock()
		if owed <= 0 {
			return
		}
		select {
		case <-l.settled:
		case <-l.ctx.Done():
			return
		case <-time.After(drainPatience):
			l.abandon()
			return
		}
	}
}

// abandon tells the client which calls will get no result.
func (l *link) abandon() {
	l.mu.Lock()
	var refusals []*jsonrpc.Response
	for id, c := range l.calls {
		message := "the input ended before this call started; it did not run"
		if c.running {
			message = "the input ended and this call was stopped before it finished; its outcome is unknown"
		}
		if !c.cancelled && c.req.Method != methodListen {
			refusals = append(refusals, refusal(id, jsonrpc.CodeInternalError, message))
		}
		c.cancelled = true
	}
	l.waiting = nil
	l.mu.Unlock()
	giveUp := time.AfterFunc(time.Second, func() { l.stop(io.EOF) }) // nobody may be reading
	defer giveUp.Stop()
	for _, r := range refusals {
		if l.write(r) != nil {
			return
		}
	}
}
