package tenon_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

func failing(err error) tenon.Tool {
	return reader(func(context.Context, struct{}) (order, error) { return order{}, err })
}

func TestExpectedFailureIsTextAlone(t *testing.T) {
	got := tenontest.Serve(t, failing(fmt.Errorf("in /srv/app: %w", tenon.Errorf("No such invoice.")))).Call("t", nil).Fails()
	if got.Text != "No such invoice." || got.JSON != nil {
		t.Errorf("got %q and %s", got.Text, got.JSON)
	}
}

func TestNotFoundGivesAllNamesOrTheNearest(t *testing.T) {
	names := []string{"checkout-api", "cart-worker"}
	tenontest.Serve(t, failing(tenon.NotFound("service", "billing", names))).Call("t", nil).Fails("checkout-api, cart-worker")
	for i := range 500 {
		names = append(names, fmt.Sprint("filler-", i))
	}
	if got := tenontest.Serve(t, failing(tenon.NotFound("service", "chekout-api", names))).Call("t", nil).Fails("checkout-api"); len(got.Text) > 200 {
		t.Errorf("too long: %s", got.Text)
	}
}

func TestUnexpectedFailuresGiveAReferenceAndSpareTheServer(t *testing.T) {
	for cause, tool := range map[string]tenon.Tool{
		"db7.internal": failing(errors.New("dial db7.internal: refused")),
		"nil map": reader(func(context.Context, struct{}) (string, error) {
			var counts struct{ byName map[string]int }
			counts.byName["a"]++
			return "", nil
		}),
		"in the iterator": giving(iter.Seq[int](func(func(int) bool) { panic("in the iterator") })),
		"ended its goroutine": reader(func(context.Context, struct{}) (string, error) {
			runtime.Goexit()
			return "", nil
		}),
		"nil result": giving((*order)(nil)),
	} {
		c, _, log := serveLogged(t, tenon.Options{}, tool)
		for range 2 {
			text := c.Call("t", nil).Fails("failed unexpectedly").Text
			reference := regexp.MustCompile(`reference (\w+)`).FindStringSubmatch(text)[1]
			if strings.Contains(text, cause) || strings.Contains(text, ".go:") || !regexp.MustCompile(reference+".*"+cause).MatchString(log.String()) {
				t.Errorf("the model got %q, and the log %q", text, log)
			}
		}
	}
}

func TestSecretsLeaveNeitherErrorsNorLogsButDataIsUntouched(t *testing.T) {
	const password = `!a%9z@/"x`
	secrets := &tenon.Secrets{}
	secrets.Add(password)
	leak := fmt.Sprintf("%s %q %s %s", password, password, url.QueryEscape(password), url.UserPassword("u", password))
	for _, err := range []error{errors.New(leak), &tenon.Error{Message: strings.Repeat(leak, 1000), Cause: errors.New(leak)}} {
		c, _, log := serveLogged(t, tenon.Options{Secrets: secrets}, failing(err))
		if seen := c.Call("t", nil).Fails().Text + log.String(); strings.Contains(seen, "9z") || !strings.Contains(seen, "[redacted]") {
			t.Errorf("leaked: %.500s", seen)
		}
	}
	c, _, _ := serveLogged(t, tenon.Options{Secrets: secrets}, giving(password))
	c.Call("t", nil).OK(password)
}

func TestDeadlineHoldsEvenIfTheHandlerIgnoresIt(t *testing.T) {
	stuck := make(chan struct{})
	defer close(stuck)
	handler := func(ctx context.Context, _ struct{}) (string, error) {
		tenon.Finished(ctx, "charge")
		<-stuck
		return "late", nil
	}
	read := tenon.Func(tenon.Tool{Name: "read", Description: "d", ReadOnly: true}, handler)
	write := tenon.Func(tenon.Tool{Name: "write", Description: "d"}, handler)
	c, _, _ := serveLogged(t, tenon.Options{Timeout: 200 * time.Millisecond}, read, write)
	c.Call("read", nil).Fails("200ms", "try again")
	if got := c.Call("write", nil).Fails("outcome is unknown", "finished and were not undone: charge"); strings.Contains(got.Text, "try again") {
		t.Errorf("it invites a second call: %s", got.Text)
	}
}

func TestOnlyAnUncertainWriteSaysSo(t *testing.T) {
	for err, uncertain := range map[error]bool{
		tenon.Errorf("The name is taken."):                              false,
		&tenon.Error{Message: "The connection broke.", Uncertain: true}: true,
		errors.New("EOF"): true,
	} {
		tool := failing(err)
		tool.ReadOnly = false
		c, _, _ := serveLogged(t, tenon.Options{}, tool)
		if text := c.Call("t", nil).Fails().Text; strings.Contains(text, "outcome is unknown") != uncertain {
			t.Errorf("%v: %s", err, text)
		}
	}
}

func TestProgressAndCancellationReachTheirEnds(t *testing.T) {
	for _, revision := range []string{"", "2025-06-18"} {
		ctx, cancel := context.WithCancel(t.Context())
		stopped := make(chan error, 1)
		srv := tenon.New(tenon.Options{})
		srv.Add(reader(func(ctx context.Context, _ struct{}) (string, error) {
			tenon.Progress(ctx, 1, 2, "half")
			<-ctx.Done()
			stopped <- ctx.Err()
			return "", ctx.Err()
		}))
		c := tenontest.Connect(t, srv, &tenontest.Options{Revision: revision, SDK: mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
				if req.Params.Message == "half" && req.Params.ProgressToken == "p" {
					cancel()
				}
			},
		}})
		c.Session.CallTool(ctx, &mcp.CallToolParams{Name: "t", Meta: mcp.Meta{"progressToken": "p"}})
		if err := <-stopped; err != context.Canceled {
			t.Errorf("revision %q: the handler ended with %v", revision, err)
		}
		cancel()
	}
}

func TestMiddlewareWrapsInOrder(t *testing.T) {
	mark := func(name string) tenon.Middleware {
		return func(next tenon.Handler) tenon.Handler {
			return func(ctx context.Context, call *tenon.Call) (any, error) {
				v, err := next(ctx, call)
				return fmt.Sprintf("%s(%s:%v)", name, call.Tool.Name, v), err
			}
		}
	}
	c, _, _ := serveLogged(t, tenon.Options{Middleware: []tenon.Middleware{mark("outer"), mark("inner")}}, giving("x"))
	c.Call("t", nil).OK("outer(t:inner(t:x))")
}

func TestAHandlersProtocolErrorIsRedacted(t *testing.T) {
	secrets := &tenon.Secrets{}
	secrets.Add("hunter22")
	c, _, _ := serveLogged(t, tenon.Options{Secrets: secrets}, reader(func(context.Context, struct{}) (string, error) {
		return "", &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "bad key hunter22"}
	}))
	_, err := c.Session.CallTool(t.Context(), &mcp.CallToolParams{Name: "t"})
	wantError(t, err, "bad key [redacted]")
}

func TestOddErrorsFailOneCallAndAreLogged(t *testing.T) {
	for logged, err := range map[string]error{
		"tenon.(*Error).":   (*tenon.Error)(nil),
		"url.(*Error).":     fmt.Errorf("fetching: %w", (*url.Error)(nil)),
		"nil pointer":       (*jsonrpc.Error)(nil),
		"dial the database": fmt.Errorf("dial the database: %w", context.DeadlineExceeded),
	} {
		c, _, log := serveLogged(t, tenon.Options{}, reader(func(context.Context, struct{}) (string, error) { return "", err }))
		c.Call("t", nil).Fails("failed unexpectedly")
		mustHold(t, log.String(), logged)
	}
}

func TestAPanicInTheAuditFunctionLosesNoResult(t *testing.T) {
	c, _, log := serveLogged(t, tenon.Options{Audit: func(e tenon.Event) { _ = e.Caller.Name }}, giving("pong"))
	c.Call("t", nil).OK("pong")
	mustHold(t, log.String(), "the audit function failed")
}

func TestErrorfTakesTheVerbsOfFmtErrorf(t *testing.T) {
	wantError(t, tenon.Errorf("No such day: %w", errors.New("Smarch 1")), "No such day: Smarch 1")
}
