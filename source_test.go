package tenon_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

func TestSourceThatIsDownFailsClearlyAndRecovers(t *testing.T) {
	var up atomic.Bool
	shop := &tenon.Source{Name: "shop", Tools: []tenon.Tool{giving("rows")}, Open: func(context.Context) error {
		if !up.Load() {
			return errors.New("dial db7.internal: refused")
		}
		return nil
	}}
	c, srv, log := serveLogged(t, tenon.Options{}, shop)
	srv.Add(srv.StatusTool())
	seen := c.Call("t", nil).Fails(`"shop" is down`, "try again").Text + c.Call("get_status", nil).OK("down").Text
	if strings.Contains(seen, "db7") || strings.Count(log.String(), "db7.internal") != 1 {
		t.Errorf("the model got %q, and the log %q", seen, log)
	}
	if problems := srv.Check(t.Context()); len(problems) != 1 || !strings.Contains(problems[0].Message, "db7.internal") {
		t.Errorf("problems: %v", problems)
	}
	up.Store(true)
	c.Call("get_status", nil)
	c.Call("t", nil).OK("rows")
	c.Call("get_status", nil).OK("ready")
}

func TestListingWaitsForNoSourceButACallDoes(t *testing.T) {
	opened := make(chan struct{})
	impatient := giving("rows")
	impatient.Name, impatient.Timeout = "impatient", 20*time.Millisecond
	c := tenontest.Serve(t, &tenon.Source{Name: "shop", Tools: []tenon.Tool{giving("rows"), impatient}, Open: func(context.Context) error {
		<-opened
		return nil
	}})
	if len(c.Tools()) != 2 {
		t.Error("the tools are not listed")
	}
	c.Call("impatient", nil).Fails("still starting", "Try again")
	time.AfterFunc(20*time.Millisecond, func() { close(opened) })
	c.Call("t", nil).OK("rows")
}

func TestDiscoveredToolsComeAndGoWithTheirSource(t *testing.T) {
	c, srv, _ := serveLogged(t, tenon.Options{})
	srv.Set("api", &tenon.Source{Name: "api", Discover: func(context.Context) ([]tenon.Tool, error) {
		time.Sleep(20 * time.Millisecond)
		return []tenon.Tool{giving("found")}, nil
	}})
	c.Call("t", nil).OK("found")
	if srv.Set("api"); len(c.Tools()) != 0 {
		t.Error("the tool outlived its source")
	}
}

func TestSetKeepsASourceOpenForTheCallsInFlight(t *testing.T) {
	running, proceed, closed, changed := make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{}, 9)
	old := &tenon.Source{Name: "old", Close: func() error { close(closed); return nil }, Tools: []tenon.Tool{
		reader(func(context.Context, struct{}) (string, error) {
			close(running)
			<-proceed
			select {
			case <-closed:
				return "closed under a call", nil
			default:
				return "old", nil
			}
		}),
	}}
	srv := tenon.New(tenon.Options{})
	srv.Set("parts", old)
	c := tenontest.Connect(t, srv, &tenontest.Options{SDK: mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
	}})
	inFlight := make(chan string)
	go func() {
		result, err := c.Session.CallTool(t.Context(), &mcp.CallToolParams{Name: "t"})
		inFlight <- fmt.Sprint(result.Content[0].(*mcp.TextContent).Text, err)
	}()
	<-running
	if srv.Set("parts", giving("new"), tenon.Tool{Name: "faulty"}) == nil || len(c.Tools()) != 1 {
		t.Error("a faulty change was taken")
	}
	if err := srv.Set("parts", giving("new")); err != nil {
		t.Fatal(err)
	}
	c.Call("t", nil).OK("new")
	close(proceed)
	if got := <-inFlight; got != "old<nil>" {
		t.Errorf("the call in flight got %q", got)
	}
	<-closed
	<-changed
}
