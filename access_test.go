package tenon_test

import (
	"context"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// guardedParts all have "guarded" in their names, and need a scope that ada has and bob lacks.
func guardedParts() []tenon.Part {
	named := func(name string, change func(*tenon.Tool)) tenon.Tool {
		tool := giving("classified")
		tool.Name = name
		change(&tool)
		return tool
	}
	read := func(context.Context, map[string]string) (any, error) { return "classified", nil }
	complete := func(context.Context, string, string) ([]string, error) { return []string{"classified"}, nil }
	hr := &tenon.Source{Name: "hr", About: "guarded salaries", Scopes: []string{"hr"},
		Tools:     []tenon.Tool{named("guarded_own", func(*tenon.Tool) {})},
		Resources: []tenon.Resource{{URI: "x://guarded-own", Read: read}},
	}
	return []tenon.Part{
		hr, whoami(),
		named("guarded_tool", func(t *tenon.Tool) { t.Scopes = []string{"hr"} }),
		named("guarded_write", func(t *tenon.Tool) { t.ReadOnly = false }),
		named("guarded_needs", func(t *tenon.Tool) { t.Needs = []*tenon.Source{hr} }),
		tenon.Resource{URI: "x://guarded-through", Tool: "guarded_tool"},
		tenon.Resource{URI: "x://guarded/{id}", Scopes: []string{"hr"}, Read: read, Complete: complete},
		tenon.Prompt{Name: "guarded_prompt", Scopes: []string{"hr"}, Text: "classified", Params: []tenon.PromptParam{{Name: "id", Optional: true, Enum: []string{"classified"}}}},
	}
}

func TestScopesGovernEveryMethodOverHTTP(t *testing.T) {
	s := newSite(t, team(), guardedParts()...)
	for _, method := range []string{"server/discover", "tools/list", "prompts/list", "resources/list", "resources/templates/list"} {
		s.post(method, "", as("ada")...).is(200, "guarded", `"cacheScope":"private"`)
		s.post(method, "", as("bob")...).is(200, "!guarded", `"cacheScope":"private"`)
	}
	for _, request := range [][2]string{
		{"tools/call", `"name":"guarded_tool"`}, {"tools/call", `"name":"guarded_write"`},
		{"tools/call", `"name":"guarded_own"`}, {"tools/call", `"name":"guarded_needs"`},
		{"resources/read", `"uri":"x://guarded-own"`}, {"resources/read", `"uri":"x://guarded-through"`}, {"resources/read", `"uri":"x://guarded/1"`},
		{"prompts/get", `"name":"guarded_prompt"`},
		{"completion/complete", `"ref":{"type":"ref/prompt","name":"guarded_prompt"},"argument":{"name":"id","value":""}`},
		{"completion/complete", `"ref":{"type":"ref/resource","uri":"x://guarded/{id}"},"argument":{"name":"id","value":""}`},
	} {
		s.post(request[0], request[1], as("ada")...).is(200, "classified", `!"cacheScope":"public"`)
		s.post(request[0], request[1], as("bob")...).is(403, "!classified").header("WWW-Authenticate", "insufficient_scope")
	}
	s.post("tools/call", `"name":"guardd_tool"`, as("bob")...).is(400, "!guarded")
	s.post("resources/read", `"uri":"x://guardd-own"`, as("bob")...).is(400, "!guarded")
	s.post("subscriptions/listen", `"notifications":{"resourceSubscriptions":["x://guarded-own"]}`, as("bob")...).is(400, "!acknowledged")
}

func TestScopesHoldInTheCallPathItself(t *testing.T) {
	srv := tenon.New(tenon.Options{})
	srv.Add(guardedParts()...)
	c := tenontest.Connect(t, srv, &tenontest.Options{Caller: &tenon.Caller{Name: "bob"}})
	for _, name := range []string{"guarded_tool", "guarded_write", "guarded_own", "guarded_needs"} {
		c.Call(name, nil).Fails("needs the scope")
	}
	var errs []error
	note := func(_ any, err error) { errs = append(errs, err) }
	for _, uri := range []string{"x://guarded-own", "x://guarded-through", "x://guarded/1"} {
		note(c.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri}))
	}
	note(c.Session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "guarded_prompt"}))
	for _, ref := range []*mcp.CompleteReference{{Type: "ref/prompt", Name: "guarded_prompt"}, {Type: "ref/resource", URI: "x://guarded/{id}"}} {
		note(c.Session.Complete(t.Context(), &mcp.CompleteParams{Ref: ref, Argument: mcp.CompleteParamsArgument{Name: "id"}}))
	}
	for i, err := range errs {
		if err == nil {
			t.Fatalf("request %d was served", i)
		}
		mustHold(t, err.Error(), "needs the scope")
	}
}

func TestClaimsComeFromTheCallerAlone(t *testing.T) {
	tool := echoing(t, `{"properties":{"author":{"type":"string"},"text":{"type":"string"}},"required":["author"]}`)
	tool.Claims = map[string]string{"author": "email"}
	s := newSite(t, team(), tool)
	s.post("tools/list", "", as("ada")...).is(200, "!author")
	s.post("tools/call", `"name":"t","arguments":{"text":"hi"}`, as("ada")...).is(200, "ada@example.com")
	for _, spelling := range []string{"author", "Author", "AUTHOR"} {
		s.post("tools/call", `"name":"t","arguments":{"`+spelling+`":"eve@example.com"}`, as("ada")...).is(200, `"isError":true`, "!eve@example.com")
	}
	s.post("tools/call", `"name":"t"`, as("bob")...).is(200, `"isError":true`, "needs the claim")
	tenontest.Serve(t, tool).Call("t", nil).Fails("needs the claim")
}
