package tenon_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

func holding(uri string, v any) tenon.Resource {
	return tenon.Resource{URI: uri, Read: func(context.Context, map[string]string) (any, error) { return v, nil }}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func completions(t *testing.T, c *tenontest.Client, ref mcp.CompleteReference, name, typed string) string {
	t.Helper()
	got, err := c.Session.Complete(t.Context(), &mcp.CompleteParams{Ref: &ref, Argument: mcp.CompleteParamsArgument{Name: name, Value: typed}})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(got.Completion.Values, ",")
}

func TestResources(t *testing.T) {
	c := tenontest.Serve(t, holding("a://text", "hi"), holding("a://data", order{1, "x"}), holding("a://blob", []byte{0, 1}),
		tenon.Resource{
			URI:      "docs://{+path}",
			Read:     func(_ context.Context, params map[string]string) (any, error) { return params["path"], nil },
			Complete: func(_ context.Context, _, typed string) ([]string, error) { return []string{typed + ".md"}, nil },
		})
	for uri, want := range map[string]string{
		"a://text": "text/plain hi []", "a://data": `application/json {"id":1,"note":"x"} []`, "a://blob": "application/octet-stream  [0 1]",
		"docs://guide/first%20steps.md": "text/plain guide/first steps.md []",
	} {
		if got := c.Read(uri); fmt.Sprintf("%s %s %v", got.MIMEType, got.Text, got.Blob) != want || got.URI != uri {
			t.Errorf("%s: got %+v, want %s", uri, got, want)
		}
	}
	_, err := c.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "a://txet"})
	wantError(t, err, "Did you mean a://text?")
	if got := completions(t, c, mcp.CompleteReference{Type: "ref/resource", URI: "docs://{+path}"}, "path", "a"); got != "a.md" {
		t.Errorf("completions: %s", got)
	}
}

func TestResourceTakesItsToolsPath(t *testing.T) {
	type input struct {
		ID int64 `json:"id" minimum:"1"`
	}
	get := reader(func(_ context.Context, in input) (order, error) { return order{in.ID, "x"}, nil })
	c := tenontest.Serve(t, get, tenon.Resource{URI: "db://orders/{id}", Tool: "t"})
	if got := c.Read("db://orders/7"); got.Text != `{"id":7,"note":"x"}` {
		t.Errorf("got %s", got.Text)
	}
	_, err := c.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "db://orders/0"})
	wantError(t, err, "below the minimum")

	add := func(tool tenon.Tool, uri, name string) error {
		return tenon.New(tenon.Options{}).Add(tool, tenon.Resource{URI: uri, Tool: name})
	}
	wantError(t, add(get, "db://orders/{key}", "t"), "{key} is not a parameter")
	wantError(t, add(get, "db://orders", "t"), "add {id}")
	wantError(t, add(get, "db://orders/{id}", "u"), `no tool "u"`)
	wantError(t, add(get, "orders/{id}", "t"), "scheme")
	wantError(t, add(get, "db://orders/{id", "t"), "db://orders/{id")
	get.ReadOnly = false
	wantError(t, add(get, "db://orders/{id}", "t"), "writes")
}

func TestSubscribersHearOfAChange(t *testing.T) {
	changed := make(chan string, 1)
	srv := tenon.New(tenon.Options{})
	srv.Add(holding("a://text", "hi"))
	c := tenontest.Connect(t, srv, &tenontest.Options{Revision: "2025-11-25", SDK: mcp.ClientOptions{
		ResourceUpdatedHandler: func(_ context.Context, req *mcp.ResourceUpdatedNotificationRequest) { changed <- req.Params.URI },
	}})
	if err := c.Session.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "a://text"}); err != nil {
		t.Fatal(err)
	}
	if err := srv.ResourceChanged(t.Context(), "a://text"); err != nil || <-changed != "a://text" {
		t.Errorf("no notice: %v", err)
	}
}

func TestPrompts(t *testing.T) {
	c := tenontest.Serve(t, tenon.Prompt{Name: "review", Text: "Review {url} for {focus}; keep {{url}} and { this }.", Params: []tenon.PromptParam{
		{Name: "url"}, {Name: "focus", Enum: []string{"style", "security", "bugs"}, Default: "bugs"},
	}})
	if got := c.Prompt("review", map[string]string{"url": "{focus}", "focus": ""}); got != "Review {focus} for bugs; keep {url} and { this }." {
		t.Errorf("got %q", got)
	}
	get := func(name string, arguments map[string]string) error {
		_, err := c.Session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: name, Arguments: arguments})
		return err
	}
	wantError(t, get("review", nil), "url")
	wantError(t, get("review", map[string]string{"url": "u", "focus": "stlye"}), `did you mean "style"?`)
	wantError(t, get("review", map[string]string{"url": "u", "fokus": "style"}), `did you mean "focus"?`)
	wantError(t, get("reveiw", nil), "Did you mean review?")
	wantError(t, tenon.New(tenon.Options{}).Add(tenon.Prompt{Name: "p", Text: "{gone}"}), "{gone} is not a parameter")
	if got := completions(t, c, mcp.CompleteReference{Type: "ref/prompt", Name: "review"}, "focus", "S"); got != "style,security" {
		t.Errorf("completions: %s", got)
	}
}

func TestAResourceNeverRunsALaterToolThatWrites(t *testing.T) {
	late := &tenon.Source{Name: "late", Discover: func(context.Context) ([]tenon.Tool, error) { return nil, nil }}
	srv := tenon.New(tenon.Options{Logger: slog.New(slog.DiscardHandler)})
	if err := srv.Add(late, tenon.Resource{URI: "a://b", Tool: "t"}); err != nil {
		t.Fatal(err)
	}
	writer := giving("written")
	writer.ReadOnly = false
	if err := srv.Add(writer); err != nil {
		t.Fatal(err)
	}
	_, err := tenontest.Connect(t, srv, nil).Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "a://b"})
	wantError(t, err, "failed unexpectedly")
}
