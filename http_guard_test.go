package tenon_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tenon/tenon"
)

// The gateway, the SDK and a proxy each read a request for themselves.
func TestARequestThatNamesTwoThingsDodgesNoGuard(t *testing.T) {
	s := newSite(t, team(), guardedParts()...)
	events, messages := s.openEvents("bob")
	s.send("POST", messages, initializeOlder, as("bob")...).is(202)
	nextData(t, events)
	for _, request := range []struct {
		method, params string
		status         int
	}{
		{"tools/call", `"name":"t","name":"guarded_tool"`, 400},
		{"tools/call", `"name":"guarded_tool","name":"t"`, 400},
		{"tools/call", `"name":"guarded_tool","n\u0061me":null`, 400},
		{"tools/call", `"n\u0061me":"guarded\u005ftool"`, 403},
		{"tools/call", `"name":"t","arguments":{},"arguments":{}`, 400},
		{"prompts/get", `"name":"guarded_prompt","name":""`, 400},
		{"resources/read", `"uri":"x://guarded/1","uri":null`, 400},
		{"completion/complete", `"ref":{"type":"ref/prompt","name":"guarded_prompt"},"ref":{},"argument":{"name":"id","value":""}`, 400},
	} {
		body := fmt.Sprintf(`{"jsonrpc":"2.0","id":3,"method":%q,"params":{%s}}`, request.method, request.params)
		for _, path := range []string{"/mcp", messages} {
			s.send("POST", path, body, as("bob")...).is(request.status, "!classified")
		}
	}
	for _, rest := range []string{
		`"method":"tools/call","params":{"name":"t","Name":"guarded_tool"}`,
		`"method":"tools/call","params":{"name":"t"},"Params":{"name":"guarded_tool"}`,
	} {
		s.send("POST", "/mcp", `{"jsonrpc":"2.0","id":3,`+rest+`}`, as("bob")...).is(200, "I am bob")
	}
	s.send("POST", "/mcp", `{"jsonrpc":"2.0","id":3,"method":"ping","Method":"tools/call","params":{"name":"t"}}`, as("bob")...).is(200, "!I am")
	s.send("POST", "/mcp", `{"jsonrpc":"2.0","id":3,"method":"completion/complete","params":{"ref":{"type":"ref/prompt","name":"t","name":"guarded_prompt"},"argument":{"name":"id","value":""}}}`,
		as("bob")...).is(200, "needs the scope", "!classified")

	s.post("tools/call", `"name":"guarded_tool"`, as("bob", "Mcp-Name", "t")...).is(403, "!classified")
	s.post("tools/call", `"name":"guarded_tool"`, as("bob", "Mcp-Method", "ping")...).is(403, "!classified")
	s.post("tools/call", `"name":"t"`, as("bob", "Mcp-Name", "guarded_tool")...).is(400, "!classified", "!I am")
}

func TestTheDeprecatedTransportFollowsThePublicPath(t *testing.T) {
	options := team()
	options.PublicURL = "https://acme.example/team/mcp"
	s := newSite(t, options, whoami())
	events, messages := s.openEvents("ada")
	mustHold(t, messages, "/team/messages?")
	for _, path := range []string{messages, strings.TrimPrefix(messages, "/team")} { // a proxy may strip the prefix or not
		s.send("POST", path, `{"jsonrpc":"2.0","id":"`+path+`","method":"ping"}`, as("ada")...).is(202)
		mustHold(t, nextData(t, events), "result")
	}
	if reply := s.open("GET", "/team/sse", "", as("ada")...); reply.StatusCode != 200 {
		t.Errorf("/team/sse: %s", reply.Status)
	}
}

func TestAnEndlessRequestCannotKeepADeprecatedSessionOpen(t *testing.T) {
	s := newSite(t, team(), whoami())
	events, messages := s.openEvents("ada")
	body, _ := modern("subscriptions/listen", `"notifications":{"toolsListChanged":true}`)
	s.send("POST", messages, body, as("ada")...).is(400, "Streamable HTTP")
	s.Drain()
	if _, err := io.ReadAll(events); err != nil {
		t.Error(err)
	}
}

func TestLargeMessagesShareABoundOnMemory(t *testing.T) {
	tool, started, release, _ := blocking()
	s := newSite(t, tenon.HTTPOptions{NoAuth: true}, tool)
	large, answered := strings.Repeat(" ", 15<<20)+callOlder, make(chan int, 8)
	for range cap(answered) {
		go func() { answered <- s.send("POST", "/mcp", large).StatusCode }()
		receive(t, started, "the call")
	}
	s.send("POST", "/mcp", large[len(large)-8<<20-128<<10:]).is(503, "did not run").header("Retry-After", "1")
	s.post("tools/list", "").is(200)
	close(release)
	for range cap(answered) {
		if status := receive(t, answered, "a reply"); status != 200 {
			t.Errorf("status %d", status)
		}
	}
	s.send("POST", "/mcp", large).is(200, "released")
}
