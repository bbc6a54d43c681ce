// Package mockserver is a stdio MCP server for tests, which misbehaves to order.
// It writes its frames by hand, because no SDK would send them.
package mockserver

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/wire"
)

// A Script says how the server behaves. The zero value is a sound server of
// revision 2025-11-25 and earlier, with no tools.
type Script struct {
	// Replies holds results by method, or by the method, a space and the name, URI
	// or cursor asked for. An object with the key "error" is sent as an error.
	// The strings "ignore" and "crash" do that, and "echo" returns a call's arguments.
	Replies map[string]json.RawMessage `json:"replies"`
	// Unknown is the reply to any other request; by default, an error.
	Unknown json.RawMessage `json:"unknown"`

	Instructions        string `json:"instructions"`
	Banner              string `json:"banner"` // written to stdout first
	AnswerNotifications bool   `json:"answerNotifications"`
	Linger              bool   `json:"linger"` // stay at the end of input
}

// Main serves the Script in the JSON file that the first argument names.
func Main() {
	var s Script
	data, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = json.Unmarshal(data, &s)
	}
	if err == nil {
		err = s.Serve(context.Background(), os.Stdin, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Serve answers requests until in ends.
func (s Script) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	if s.Banner != "" {
		fmt.Fprint(out, s.Banner)
	}
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		request := gjson.Parse(lines.Text())
		id := request.Get("id").Raw
		if id == "" && !s.AnswerNotifications {
			continue
		}
		reply := s.reply(request)
		switch reply {
		case `"ignore"`:
			continue
		case `"crash"`:
			return errors.New("panic: crashed to order")
		case `"echo"`:
			reply = `{"content":[{"type":"text","text":` + plainjson.Quote(request.Get("params.arguments").Raw) + `}]}`
		}
		body := `"result":` + reply
		if failure := gjson.Get(reply, "error"); failure.Exists() {
			body = `"error":` + failure.Raw
		}
		fmt.Fprintf(out, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", cmp.Or(id, "null"), body)
	}
	if s.Linger {
		select {
		case <-ctx.Done():
		case <-time.After(time.Minute):
		}
	}
	return nil
}

func (s Script) reply(request gjson.Result) string {
	method, params := request.Get("method").Str, request.Get("params")
	detail := cmp.Or(params.Get("name").Str, params.Get("uri").Str, params.Get("cursor").Str)
	for _, key := range []string{method + " " + detail, method} {
		if reply, ok := s.Replies[key]; ok {
			return string(wire.Compact(reply))
		}
	}
	switch {
	case method == "initialize":
		capabilities := []wire.Member{{Key: "tools", Value: "{}"}}
		for _, list := range []string{"resources", "prompts"} {
			if s.Replies[list+"/list"] != nil {
				capabilities = append(capabilities, wire.Member{Key: list, Value: "{}"})
			}
		}
		return fmt.Sprintf(`{"protocolVersion":%s,"capabilities":%s,"serverInfo":{"name":"mock","version":"1.0"},"instructions":%s}`,
			params.Get("protocolVersion").Raw, wire.Object(capabilities), plainjson.Quote(s.Instructions))
	case method == "tools/list":
		return `{"tools":[]}`
	case method == "tools/call":
		return `{"error":{"code":-32602,"message":"unknown tool"}}`
	case s.Unknown != nil && method != "server/discover":
		return string(wire.Compact(s.Unknown))
	}
	return `{"error":{"code":-32601,"message":"method not found"}}`
}
