package tenon_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

const orderSchema = `{"required":["status"],"properties":{
	"status":{"type":"string","enum":["open","closed"]},
	"tags":{"type":"array","items":{"type":"string"}},
	"range":{"type":"object","properties":{"start":{"type":"string","format":"date"}}},
	"limit":{"type":"integer","minimum":0,"maximum":100,"default":25},
	"dry_run":{"type":"boolean"},
	"code":{"type":"string"},
	"after":{"type":"string","format":"date"},
	"note":{"type":["string","null"]},
	"order":{"type":"integer"}}}`

func TestArgumentsAreForgivenWhereNothingIsLost(t *testing.T) {
	c := tenontest.Serve(t, echoing(t, orderSchema))
	for given, want := range map[string]string{
		`"tags":"[\"red\"]"`:                     `"tags":["red"]`,
		`"range":"{\"start\":\"2025-01-31\"}"`:   `"range":{"start":"2025-01-31"}`,
		`"code":"[\"red\"]"`:                     `"code":"[\"red\"]"`,
		`"limit":"20","dry_run":"false"`:         `{"dry_run":false,"limit":20,`,
		`"limit":2e1`:                            `"limit":20,`,
		`"code":"007"`:                           `"code":"007"`,
		`"after":null,"limit":null`:              `{"limit":25,"status"`,
		`"after":"","limit":""`:                  `{"limit":25,"status"`,
		`"limit":0,"dry_run":false,"code":""`:    `{"code":"","dry_run":false,"limit":0,`,
		`"note":null`:                            `"note":null`,
		`"order":9007199254740995`:               `"order":9007199254740995`,
		`"order":"9007199254740995"`:             `"order":9007199254740995`,
		`"wait_for_previous":true,"code":"kept"`: `{"code":"kept","limit":25,"status":"open"}`,
	} {
		c.Call("t", `{"status":"open",`+given+`}`).OK(want)
	}
}

func TestEveryFaultIsReportedAtOnce(t *testing.T) {
	c := tenontest.Serve(t, echoing(t, orderSchema))
	c.Call("t", `{"stauts":"open","limit":"2.5","after":"31/01/2025","range":{"strat":1}}`).Fails(
		`stauts: unknown argument; did you mean "status"?`, `status: required; give one of "open", "closed"`,
		`limit: expected an integer, got "2.5"`, "after:", `range.strat: unknown argument; did you mean "start"?`)
	c.Call("t", `{"status":"Open","limit":500}`).Fails(`did you mean "open"?`, "500 is above the maximum of 100")
	c.Call("t", `[1]`).Fails("expected a JSON object")
	c.Call("t", `{"status":"open","tags":"[`+strings.Repeat("1,", 500_000)+`1]"}`).Fails("tags: expected a")
}

func TestAbsentArgumentsAreAnEmptyObject(t *testing.T) {
	c := tenontest.Serve(t, echoing(t, `{"properties":{"limit":{"type":"integer","default":25}}}`))
	for _, arguments := range []any{nil, "null", "{}"} {
		c.Call("t", arguments).OK(`{"limit":25}`)
	}
}

func TestLargeIntegersReachATypedHandlerOrAreRefused(t *testing.T) {
	type input struct {
		Order int64 `json:"order"`
		Any   any   `json:"any,omitzero"`
	}
	c := tenontest.Serve(t, reader(func(_ context.Context, in input) (string, error) { return fmt.Sprint(in.Order, " ", in.Any), nil }))
	c.Call("t", `{"order":"9007199254740995","any":9007199254740997}`).OK("9007199254740995 9007199254740997")
	c.Call("t", `{"order":99999999999999999999}`).Fails("order", "out of range")
}

func TestUnknownToolIsAProtocolErrorWithTheNearest(t *testing.T) {
	tool := giving("x")
	tool.Name = "find_service"
	_, err := tenontest.Serve(t, tool).Session.CallTool(t.Context(), &mcp.CallToolParams{Name: "findService"})
	if err == nil || !strings.Contains(err.Error(), "Did you mean find_service?") {
		t.Errorf("got %v", err)
	}
}

// Claims, pins and defaults are written under a parameter's original name.
func TestARenamedParameterIsAlsoKnownByItsOwnName(t *testing.T) {
	tool := echoing(t, `{"properties":{"page[size]":{"type":"integer"},"user.id":{"type":"string"}}}`)
	tool.Claims = map[string]string{"user.id": "sub"}
	srv := tenon.New(tenon.Options{})
	if err := srv.Add(tool); err != nil {
		t.Fatal(err)
	}
	c := tenontest.Connect(t, srv, &tenontest.Options{Caller: &tenon.Caller{Claims: map[string]any{"sub": "ada"}}})
	c.Call("t", `{"page[size]":"5"}`).OK(`{"page[size]":5,"user.id":"ada"}`)
	c.Call("t", `{"page[size]":5,"page_size":6}`).Fails("page[size]: unknown argument")
	c.Call("t", `{"user.id":"bob"}`).Fails("user.id: unknown argument")
}
