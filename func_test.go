package tenon_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

type (
	Audited struct {
		ID int
		By *string
	}
	Owned  struct{ ID int }
	Tagged struct {
		Key string `json:"ID"`
	}
	Label string

	state  string
	serial int64

	// paging fills in a default while it decodes.
	paging struct {
		Size int `json:"size,omitzero"`
	}
)

var stateSchema = &tenon.Schema{Type: "string", Enum: []any{"open", "shut"}}

func (state) JSONSchema() *tenon.Schema  { return stateSchema }
func (serial) JSONSchema() *tenon.Schema { return &tenon.Schema{Type: "integer", Minimum: new(1.0)} }

func (p *paging) UnmarshalJSON(data []byte) error {
	type plain paging
	p.Size = 10
	return json.Unmarshal(data, (*plain)(p))
}

// decoding returns a tool named "t" whose text is its decoded arguments.
func decoding[In any]() tenon.Tool {
	return reader(func(_ context.Context, in In) (string, error) { return fmt.Sprintf("%+v", in), nil })
}

func TestGoValuesMatchTheirSchema(t *testing.T) {
	counts := map[string]int{}
	for i := range 5000 {
		counts[fmt.Sprint("key", i)] = i
	}
	for _, test := range []struct {
		tool tenon.Tool
		want string
	}{
		{giving(struct{ *Audited }{&Audited{}}), `{"By":null,"ID":0}`},
		{giving(struct {
			Audited
			Owned
		}{}), `{"By":null}`},
		{giving(struct {
			Owned
			Tagged
		}{}), `{"ID":""}`},
		{giving(&struct {
			sync.Mutex
			Label
		}{Label: "a"}), `{"Label":"a"}`},
		{giving(struct {
			A int32       `json:"a,string"`
			N json.Number `json:"n,string"`
		}{1, "2"}), `{"a":"1","n":2}`},
		{giving(struct {
			State      state
			Big, Unset serial
		}{Big: 1 << 60}), `{"Big":"1152921504606846976","State":"","Unset":0}`},
		{giving(counts), `"truncated":true`},
		{giving(struct {
			Truncated int `json:"truncated"`
			Words     []string
		}{7, slices.Repeat([]string{"word"}, 5000)}), `"result_truncated":true,"truncated":7`},
	} {
		if got := call(t, tenontest.Serve(t, test.tool), 20_000, nil).OK(); !strings.Contains(string(got.JSON), test.want) {
			t.Errorf("got %.200s, want %s", got.JSON, test.want)
		}
	}
}

func TestGoTypesAsArguments(t *testing.T) {
	tenontest.Serve(t, decoding[*struct{ Size *int }]()).Call("t", nil).OK("&{Size:<nil>}")

	c := tenontest.Serve(t, decoding[paging]())
	c.Call("t", nil).OK("Size:10")
	c.Call("t", `{"size":"3"}`).OK("Size:3")

	c = tenontest.Serve(t, decoding[struct {
		N  *big.Int
		ID int64 `json:"id,string"`
	}]())
	c.Call("t", `{"N":"123456789012345678901234","id":9007199254740995}`).OK("N:+123456789012345678901234 ID:9007199254740995")
	c.Call("t", `{"N":1.5,"id":"x"}`).Fails("N: expected an integer", `id: "x" does not match`)

	c = tenontest.Serve(t, decoding[struct {
		From state `default:"open" enum:"open"`
		To   state
	}]())
	c.Call("t", `{"To":"shut"}`).OK("From:open To:shut")
	c.Call("t", `{"From":"shut"}`).Fails(`From: "shut" is not`, "To: required")
}

func TestTypesThatCouldNotBeHonouredAreRefusedAtTheStart(t *testing.T) {
	for want, tool := range map[string]tenon.Tool{
		"field A: tag maximum does not apply": decoding[struct {
			A string `maximum:"5"`
		}](),
		"field A: tag maxLength does not apply": decoding[struct {
			A []int `maxLength:"5"`
		}](),
		"field A: type fmt.Stringer has no JSON form": decoding[struct{ A fmt.Stringer }](),
		"in place of the SDK's CallToolResult":        giving(&mcp.CallToolResult{}),
	} {
		wantError(t, tenon.New(tenon.Options{}).Add(tool), want)
	}
}
