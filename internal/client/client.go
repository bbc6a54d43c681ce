// Package client is the one MCP client under list, call, check, doctor and inspect.
//
// The official SDK runs the protocol. A tap beneath it keeps the bytes, so that
// results are exact and a faulty server is reported, not just refused.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/wire"
)

// Modern is the first revision without the initialize handshake, and Legacy the last with it.
const (
	Modern = wire.Modern
	Legacy = "2025-11-25"
)

// Revisions returns the revisions of MCP that the client speaks, newest first.
func Revisions() []string {
	return []string{Modern, Legacy, "2025-06-18", "2025-03-26", "2024-11-05"}
}

// CheckRevision returns an error unless revision is "" or one of Revisions.
func CheckRevision(revision string) error {
	if revision == "" || slices.Contains(Revisions(), revision) {
		return nil
	}
	return fmt.Errorf("%q is not a revision of MCP; there are %s", revision, strings.Join(Revisions(), ", "))
}

const (
	defaultTimeout = 30 * time.Second
	// discoverPatience is how long an older server may ignore server/discover.
	discoverPatience = 3 * time.Second
)

// Options adjust a Client. The zero value is ready to use.
type Options struct {
	// Protocol is the revision to ask for. "" tries the newest, then falls back as
	// hosts do: it starts a command again if the first try killed it.
	Protocol string
	// Timeout bounds connecting, and each request for a list. Zero is 30 s.
	// Other requests end only with their context.
	Timeout time.Duration
	// Observe sees every frame and line, one at a time. It must not block.
	Observe func(Event)
	// Ask answers the server's questions. If nil, the client does not offer to.
	Ask func(context.Context, *mcp.ElicitParams) (*mcp.ElicitResult, error)
	// Changed is told that "tools", "resources" or "prompts" should be listed again.
	Changed func(list string)
}

// A Client is a connection to one server. It is safe for concurrent use, and must be closed.
type Client struct {
	// Server is what the server said of itself.
	Server wire.Server
	// Startup is the time from starting or dialling to the end of the handshake.
	Startup time.Duration
	// DiedOnDiscover and IgnoredDiscover say how an older server took server/discover,
	// if not with a prompt error.
	DiedOnDiscover, IgnoredDiscover bool

	target  Target
	opts    Options
	tap     *tap
	process *process // nil on HTTP
	web     *tappedHTTP
	saved   *wire.Listing
	session *mcp.ClientSession
	cancel  context.CancelFunc
	closing sync.Once
}

// Connect reaches the server and completes the handshake. Unless a saved listing
// could not be read or ctx ended, its error is a *Failure.
func Connect(ctx context.Context, target Target, opts Options) (*Client, error) {
	opts.Timeout = cmp.Or(opts.Timeout, defaultTimeout)
	if target.ToolsFile != "" {
		return openSaved(target)
	}
	negotiating := opts.Protocol == "" && !target.Own
	c := &Client{target: target, opts: opts}
	err := c.connect(ctx, negotiating, false)
	failure, _ := errors.AsType[*Failure](err)
	if failure == nil || failure.TimedOut || c.tap == nil {
		return c.orNil(err)
	}
	again := &Client{target: target, opts: opts}
	switch {
	case target.endsInSSE() && (failure.Status == 404 || failure.Status == 405 || failure.Status == 400):
		again.opts.Protocol = cmp.Or(opts.Protocol, Legacy)
		return again.orNil(again.connect(ctx, false, true))
	case negotiating && failure.Exited:
		again.opts.Protocol, again.DiedOnDiscover = Legacy, true
	case negotiating && c.IgnoredDiscover:
		// It may have been slow to start, and speak the modern revision only.
	default:
		return nil, err
	}
	return again.orNil(again.connect(ctx, false, false))
}

func (c *Client) orNil(err error) (*Client, error) {
	if err != nil {
		return nil, err
	}
	return c, nil
}

func openSaved(target Target) (*Client, error) {
	data, err := os.ReadFile(target.ToolsFile)
	if err != nil {
		return nil, err
	}
	listing, err := wire.ParseListing(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", target.ToolsFile, err)
	}
	return &Client{Server: listing.Server, target: target, saved: listing, tap: newTap(nil)}, nil
}

func (c *Client) connect(ctx context.Context, impatient, sse bool) error {
	began := time.Now()
	tap := newTap(c.opts.Observe)
	var transport mcp.Transport
	if c.target.URL != "" {
		web, err := newTappedHTTP(c.target, tap)
		if err != nil {
			return &Failure{Target: c.target, Err: err}
		}
		c.web, transport = web, web.transport(sse, c.opts.Changed != nil)
	} else {
		p, err := start(c.target, tap)
		if err != nil {
			return &Failure{Target: c.target, Err: err}
		}
		c.process, transport = p, p
	}
	c.tap = tap

	// An SSE stream lives as long as the context that opened it, so the
	// handshake's deadline must be one that can be called off.
	life, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	c.cancel = func() { cancel(nil) }
	timer := time.AfterFunc(c.opts.Timeout, func() { cancel(context.DeadlineExceeded) })
	defer timer.Stop()
	defer context.AfterFunc(ctx, c.cancel)()

	opening := &exchange{}
	session, err := c.sdkClient(impatient).Connect(opening.in(life), transport, &mcp.ClientSessionOptions{ProtocolVersion: c.opts.Protocol})
	if err != nil {
		defer c.Close()
		if ctx.Err() == context.Canceled {
			return ctx.Err()
		}
		return c.failure(cmp.Or(ctx.Err(), context.Cause(life), err))
	}
	c.session, c.Startup = session, time.Since(began)
	hello := session.InitializeResult()
	result, _ := tap.outcome(opening)
	c.Server = wire.Server{
		Protocol: hello.ProtocolVersion, Instructions: hello.Instructions,
		Capabilities: []byte(gjson.GetBytes(result, "capabilities").Raw),
	}
	if hello.ServerInfo != nil {
		c.Server.Name, c.Server.Version = hello.ServerInfo.Name, hello.ServerInfo.Version
	}
	if c.IgnoredDiscover && tap.answeredDiscover() {
		c.IgnoredDiscover = false // it was only slow to start
	}
	return nil
}

func (c *Client) sdkClient(impatient bool) *mcp.Client {
	opts := &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}}
	if ask := c.opts.Ask; ask != nil {
		opts.Capabilities.Elicitation = &mcp.ElicitationCapabilities{Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{}}
		opts.ElicitationHandler = func(ctx context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return ask(ctx, req.Params)
		}
	}
	if changed := c.opts.Changed; changed != nil {
		// Each on its own goroutine, so that the callback may list again.
		opts.ToolListChangedHandler = func(context.Context, *mcp.ToolListChangedRequest) { go changed("tools") }
		opts.ResourceListChangedHandler = func(context.Context, *mcp.ResourceListChangedRequest) { go changed("resources") }
		opts.PromptListChangedHandler = func(context.Context, *mcp.PromptListChangedRequest) { go changed("prompts") }
	}
	sdk := mcp.NewClient(&mcp.Implementation{Name: "tenon", Version: "1"}, opts)
	_ = mcp.AddSendingCustomMethod[*mcp.ParamsBase, *mcp.ResultBase](sdk, unknownMethod) // fails only for a standard method
	sdk.AddSendingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if method != "server/discover" || !impatient || c.process == nil {
				return withoutCaching(next(ctx, method, req))
			}
			soon, cancel := context.WithTimeout(ctx, discoverPatience)
			defer cancel()
			res, err := next(soon, method, req)
			c.IgnoredDiscover = err != nil && soon.Err() != nil
			return res, err
		}
	})
	return sdk
}

// withoutCaching makes the SDK ask the server each time, so that the tap always
// sees a reply, and keeps from it the null entries that it would trip on.
func withoutCaching(res mcp.Result, err error) (mcp.Result, error) {
	switch r := res.(type) {
	case *mcp.ListToolsResult:
		tools := r.Tools[:0]
		for _, t := range r.Tools {
			if t != nil {
				tools = append(tools, t)
			}
		}
		// The tools stay: the SDK reads them for the headers that a call must carry.
		return &mcp.ListToolsResult{Tools: tools}, err
	case *mcp.ListResourcesResult:
		return &mcp.ListResourcesResult{}, err
	case *mcp.ListResourceTemplatesResult:
		return &mcp.ListResourceTemplatesResult{}, err
	case *mcp.ListPromptsResult:
		return &mcp.ListPromptsResult{}, err
	case *mcp.ReadResourceResult:
		return &mcp.ReadResourceResult{}, err
	}
	return res, err
}

// Close ends the connection. A command is given the end of its input, then a
// signal, and is killed with all its children if it still runs.
func (c *Client) Close() {
	c.closing.Do(func() {
		if c.process != nil {
			c.process.stop()
		}
		if c.session != nil {
			// The SDK waits for requests in flight, which may never be answered.
			timer := time.AfterFunc(time.Second, c.abort)
			_ = c.session.Close() // the server's going away is the point
			timer.Stop()
		}
		c.abort()
	})
}

func (c *Client) abort() {
	if c.cancel != nil {
		c.cancel()
	}
	if c.web != nil {
		c.web.abort()
	}
}

// Wait blocks until the connection ends, by Close or otherwise, and says how the server stood.
func (c *Client) Wait() *Failure {
	if c.session == nil {
		return nil
	}
	return c.failure(cmp.Or(c.session.Wait(), mcp.ErrConnectionClosed))
}

// Stderr returns the end of what a command wrote to its standard error.
func (c *Client) Stderr() string { return c.tap.stderrTail() }

// Noise returns what the server has sent so far that was not a reply to anything, nor a request.
func (c *Client) Noise() Noise { return c.tap.noiseSoFar() }
