package stdio

import (
	"bytes"
	"encoding/json"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type output struct {
	sync.Mutex
	bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.Lock()
	defer o.Unlock()
	return o.Buffer.Write(p)
}

// FuzzServe checks that after any input the server still answers, and writes only messages.
func FuzzServe(f *testing.F) {
	f.Add("hello\n{}\n[]\n\uFEFF{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"} \r")
	f.Add(`{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"protocolVersion":"2025-06-18"}}` + "\n" + `{"jsonrpc":"2.0","id":1,"result":{}}`)
	f.Add(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1.5}}`)
	f.Fuzz(func(t *testing.T, input string) {
		const last = `{"jsonrpc":"2.0","id":"the very last","method":"ping"}`
		var out output
		server := mcp.NewServer(&mcp.Implementation{Name: "s"}, nil)
		if err := Serve(t.Context(), server, strings.NewReader(input+"\n"+last), &out, nil); err != nil {
			t.Fatal(err)
		}
		out.Lock()
		defer out.Unlock()
		for line := range strings.Lines(out.String()) {
			if !json.Valid([]byte(line)) || !strings.HasPrefix(line, `{"jsonrpc":"2.0"`) {
				t.Errorf("not a message: %q", line)
			}
		}
		if !strings.Contains(out.String(), `"id":"the very last","result"`) {
			t.Errorf("the last request has no reply: %s", &out.Buffer)
		}
	})
}
