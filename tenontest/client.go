// Package tenontest tests a server in process, through a real MCP client.
package tenontest

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/schema"
)

// Options configure a [Client]. The zero value is the local user, on the newest revision.
type Options struct {
	Caller   *tenon.Caller // who is calling
	Revision string        // such as "2025-11-25"
	// SDK holds the client's handlers, such as the one that answers questions.
	SDK mcp.ClientOptions
}

// A Client is connected to one server. A protocol error in one of its methods
// fails the test; use Session to look at one.
type Client struct {
	Session *mcp.ClientSession
	t       testing.TB
}

// Serve connects to a new server that offers parts.
func Serve(t testing.TB, parts ...tenon.Part) *Client {
	t.Helper()
	srv := tenon.New(tenon.Options{})
	if err := srv.Add(parts...); err != nil {
		t.Fatal(err)
	}
	return Connect(t, srv, nil)
}

// Connect connects to srv as a host does on stdio. Options may be nil. The
// connection and the server are closed when the test ends.
func Connect(t testing.TB, srv *tenon.Server, options *Options) *Client {
	t.Helper()
	if options == nil {
		options = &Options{}
	}
	ctx, stop := context.WithCancel(tenon.WithCaller(context.Background(), options.Caller))
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan struct{})
	go func() {
		defer close(served)
		err := srv.Serve(ctx, serverIn, serverOut)
		serverIn.CloseWithError(err)
		serverOut.CloseWithError(err)
	}()
	client := mcp.NewClient(&mcp.Implementation{Name: "tenontest", Version: "0"}, &options.SDK)
	session, err := client.Connect(ctx, &mcp.IOTransport{Reader: clientIn, Writer: clientOut}, &mcp.ClientSessionOptions{ProtocolVersion: options.Revision})
	t.Cleanup(func() {
		stop()
		<-served
		if session != nil {
			session.Close()
		}
		if err := srv.Close(); err != nil {
			t.Errorf("closing the server: %v", err)
		}
	})
	if err != nil {
		t.Fatalf("connecting: %v", err)
	}
	return &Client{session, t}
}

// A Result is the reply to a call.
type Result struct {
	Text    string          // the text half: every text block
	JSON    json.RawMessage // the structured half with its keys sorted, or nil
	IsError bool
	Content []mcp.Content
	t       testing.TB
}

// Call calls a tool. Arguments are nil, JSON text in a string, or any value with a JSON form.
func (c *Client) Call(tool string, arguments any) *Result {
	c.t.Helper()
	if text, ok := arguments.(string); ok {
		arguments = json.RawMessage(text)
	}
	reply, err := c.Session.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		c.t.Fatalf("calling %s: %v", tool, err)
	}
	result := &Result{Text: textOf(reply.Content...), IsError: reply.IsError, Content: reply.Content, t: c.t}
	if reply.StructuredContent != nil {
		if result.JSON, err = plainjson.Marshal(reply.StructuredContent); err != nil {
			c.t.Fatal(err)
		}
	}
	return result
}

func textOf(blocks ...mcp.Content) string {
	var texts []string
	for _, block := range blocks {
		if text, ok := block.(*mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// OK fails the test unless the call succeeded and its text holds each of wanted.
func (r *Result) OK(wanted ...string) *Result {
	r.t.Helper()
	if r.IsError {
		r.t.Fatalf("the call failed: %s", r.Text)
	}
	return r.holds(wanted)
}

// Fails fails the test unless the result is an error whose text holds each of wanted.
func (r *Result) Fails(wanted ...string) *Result {
	r.t.Helper()
	if !r.IsError {
		r.t.Fatalf("the call succeeded, but should have failed: %.2000s", r.Text)
	}
	return r.holds(wanted)
}

func (r *Result) holds(wanted []string) *Result {
	r.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(r.Text, want) {
			r.t.Errorf("the result lacks %q:\n%.2000s", want, r.Text)
		}
	}
	return r
}

// Decode stores the structured half of a successful call in what into points to.
func (r *Result) Decode(into any) {
	r.t.Helper()
	if err := schema.Decode(r.OK().JSON, into); err != nil {
		r.t.Fatalf("decoding %.2000s: %v", r.JSON, err)
	}
}

// Tools returns the listing.
func (c *Client) Tools() []*mcp.Tool {
	c.t.Helper()
	reply, err := c.Session.ListTools(c.t.Context(), nil)
	if err != nil {
		c.t.Fatalf("listing tools: %v", err)
	}
	return reply.Tools
}

// Read returns the contents of a resource.
func (c *Client) Read(uri string) *mcp.ResourceContents {
	c.t.Helper()
	reply, err := c.Session.ReadResource(c.t.Context(), &mcp.ReadResourceParams{URI: uri})
	if err != nil || len(reply.Contents) == 0 {
		c.t.Fatalf("reading %s: %v", uri, err)
	}
	return reply.Contents[0]
}

// Prompt returns the text of a prompt's messages.
func (c *Client) Prompt(name string, arguments map[string]string) string {
	c.t.Helper()
	reply, err := c.Session.GetPrompt(c.t.Context(), &mcp.GetPromptParams{Name: name, Arguments: arguments})
	if err != nil {
		c.t.Fatalf("getting the prompt %s: %v", name, err)
	}
	var blocks []mcp.Content
	for _, message := range reply.Messages {
		blocks = append(blocks, message.Content)
	}
	return textOf(blocks...)
}
