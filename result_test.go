package tenon_test

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf16"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

type order struct {
	ID   int64  `json:"id"`
	Note string `json:"note"`
}

// call calls the only tool, and holds its result to the budget and to the published output schema.
func call(t *testing.T, c *tenontest.Client, budget int, arguments any) *tenontest.Result {
	t.Helper()
	result := c.Call("t", arguments)
	for _, half := range []string{result.Text, string(result.JSON)} {
		if n := len(utf16.Encode([]rune(half))); n > budget {
			t.Errorf("a half has %d characters, over the budget of %d", n, budget)
		}
	}
	if published := c.Tools()[0].OutputSchema; published != nil && !result.IsError {
		rules, err := parseSchema(t, toJSON(t, published)).Resolve(nil)
		var data any
		if err == nil {
			err = json.Unmarshal(result.JSON, &data)
		}
		if err == nil {
			err = rules.Validate(data)
		}
		if err != nil {
			t.Errorf("%.300s breaks its schema: %v", result.JSON, err)
		}
	}
	return result
}

type verdict struct {
	Passed bool `json:"passed"`
}

func (verdict) Text() string { return "It passed." }

func TestBothHalves(t *testing.T) {
	type bag struct {
		Tags  []string       `json:"tags"`
		Sizes map[string]int `json:"sizes"`
		Raw   []byte         `json:"raw"`
	}
	for name, test := range map[string]struct {
		tool       tenon.Tool
		json, text string
	}{
		"struct":        {giving(order{1, "a"}), `{"id":1,"note":"a"}`, "id: 1\nnote: a"},
		"pointer":       {giving(&order{1, "7"}), `{"id":1,"note":"7"}`, "id: 1\nnote: \"7\""},
		"list":          {giving([]order{{1, "a"}, {2, "b\tc"}}), `{"items":[{"id":1,"note":"a"},{"id":2,"note":"b\tc"}]}`, "items:\nid\tnote\n1\ta\n2\t\"b\\tc\""},
		"iterator":      {giving(slices.Values([]int32{1, 2})), `{"items":[1,2]}`, "items: [1,2]"},
		"nil slice":     {giving([]order(nil)), `{"items":[]}`, "items: []"},
		"nil map":       {giving(map[string]int(nil)), `{}`, "{}"},
		"nil inside":    {giving(bag{}), `{"raw":"","sizes":{},"tags":[]}`, "tags: []\nsizes: {}\nraw: \"\""},
		"scalar":        {giving(true), `{"result":true}`, "result: true"},
		"large integer": {giving(order{7312045598123456789, "a"}), `{"id":"7312045598123456789","note":"a"}`, "id: \"7312045598123456789\"\nnote: a"},
		"NaN":           {giving(math.NaN()), `{"result":"NaN"}`, "result: NaN"},
		"own text":      {giving(verdict{true}), `{"passed":true}`, "It passed."},
		"result":        {giving(tenon.Result{Value: order{1, "a"}, Text: "Order 1: a"}), `{"id":1,"note":"a"}`, "Order 1: a"},
		"table": {giving(tenon.Table{Columns: []string{"id", "id"}, Rows: tenon.Each([][]any{{int64(1), nil}})}),
			`{"columns":["id","id"],"rows":[[1,null]]}`, "id\tid\n1\tnull"},
		"string":   {giving("pong"), "", "pong"},
		"document": {giving(tenon.Document{Header: "a.md", Lines: tenon.Each([]string{"x", "y"})}), "", "a.md\nx\ny"},
		"nothing":  {giving[any](nil), "", "Done."},
	} {
		t.Run(name, func(t *testing.T) {
			got := call(t, tenontest.Serve(t, test.tool), 20_000, nil).OK()
			if string(got.JSON) != test.json || got.Text != test.text {
				t.Errorf("got %s and %q, want %s and %q", got.JSON, got.Text, test.json, test.text)
			}
		})
	}
}

func TestMediaGoesOutAsContentAlone(t *testing.T) {
	c := tenontest.Serve(t, giving(tenon.Content{
		tenon.Text("see"), tenon.Image([]byte{1}, "image/png"), tenon.Audio([]byte{2}, "audio/wav"),
		tenon.Embed("a://b", "text/plain", "body"), tenon.Link("a://c", "c"),
	}))
	got := c.Call("t", nil).OK("see")
	if image, ok := got.Content[1].(*mcp.ImageContent); len(got.Content) != 5 || !ok || image.Data[0] != 1 || got.JSON != nil || c.Tools()[0].OutputSchema != nil {
		t.Errorf("got %s and %s", toJSON(t, got.Content), got.JSON)
	}
	tenontest.Serve(t, giving(tenon.Image(make([]byte, 11<<20), "image/png"))).Call("t", nil).Fails("10 MiB")
}

func TestDeclaredOutputSchemaIsEnforced(t *testing.T) {
	declared := func(result any) *tenontest.Client {
		tool := giving(result)
		tool = tenon.Tool{Name: "t", Description: "d", Handler: tool.Handler, ReadOnly: true,
			Output: parseSchema(t, `{"type":"object","required":["id"],"properties":{"id":{"type":"integer"}}}`)}
		c, _, _ := serveLogged(t, tenon.Options{}, tool)
		return c
	}
	call(t, declared(map[string]any{"id": int64(math.MaxInt64)}), 20_000, nil).OK("9223372036854775807")
	declared(map[string]any{"name": "a"}).Call("t", nil).Fails("failed unexpectedly")
	declared("text").Call("t", nil).Fails("failed unexpectedly")
}

func TestPagesCoverAListExactlyOnce(t *testing.T) {
	type wrapped struct {
		Total  int32   `json:"total"`
		Orders []order `json:"orders"`
	}
	random := rand.New(rand.NewPCG(1, 2))
	letters := []rune("ab \"\n\té漢😀")
	for round := range 30 {
		orders := make([]order, 1+random.IntN(150))
		for i := range orders {
			note := make([]rune, random.IntN(40))
			for j := range note {
				note[j] = letters[random.IntN(len(letters))]
			}
			orders[i] = order{int64(i), string(note)}
		}
		tool, field := giving(orders), "items"
		if round%2 == 0 {
			tool, field = giving(wrapped{int32(len(orders)), orders}), "orders"
		}
		tool.Budget = 400 + random.IntN(3000)
		c := tenontest.Serve(t, tool)
		var seen []order
		for offset, more := int64(0), true; more; {
			got := call(t, c, tool.Budget, map[string]any{"offset": offset}).OK()
			page := gjson.ParseBytes(got.JSON)
			for _, item := range page.Get(field).Array() {
				seen = append(seen, order{item.Get("id").Int(), item.Get("note").Str})
			}
			if offset, more = page.Get("next_offset").Int(), page.Get("truncated").Bool(); more {
				got.OK("truncated: true", fmt.Sprintf("offset=%d", offset))
			}
		}
		if !slices.Equal(seen, orders) {
			t.Fatalf("round %d: the pages hold %d of %d orders, or changed one", round, len(seen), len(orders))
		}
	}
}

func TestReadingStopsWhenTheBudgetIsFull(t *testing.T) {
	var pulled, released atomic.Int64
	c := tenontest.Serve(t, reader(func(ctx context.Context, _ struct{}) (iter.Seq2[order, error], error) {
		tenon.Defer(ctx, func() { released.Add(1) })
		return func(yield func(order, error) bool) {
			for yield(order{pulled.Add(1), "an endless list"}, nil) {
			}
		}, nil
	}))
	call(t, c, 20_000, nil).OK("truncated: true")
	if pulled.Load() > 1000 || released.Load() != 1 {
		t.Errorf("%d items were pulled, and the list was released %d times", pulled.Load(), released.Load())
	}
}

func TestOffsets(t *testing.T) {
	type input struct {
		Offset int `json:"offset,omitzero"`
	}
	c := tenontest.Serve(t, reader(func(_ context.Context, in input) ([]int, error) { return []int{in.Offset, 1, 2}, nil }))
	c.Call("t", `{"offset":7}`).OK("[7,1,2]")
	c.Call("t", `{"result_offset":"2"}`).OK("[2]")
	c.Call("t", `{"result_offset":9}`).Fails("past the end", "3 items")
	c.Call("t", `{"result_offset":-1}`).Fails("result_offset")
}

func TestOneHugeItemIsShortenedNotDropped(t *testing.T) {
	huge := strings.Repeat("é😀", 100_000)
	for name, tool := range map[string]tenon.Tool{
		"row":    giving(tenon.Table{Columns: []string{"id", "note"}, Rows: tenon.Each([][]any{{int64(42), huge}})}),
		"item":   giving([]order{{42, huge}}),
		"object": giving(order{42, huge}),
	} {
		got := call(t, tenontest.Serve(t, tool), 20_000, nil).OK("42", "é😀é😀", "200000 characters in all", "truncated: true")
		if strings.ContainsRune(got.Text, '\uFFFD') || !gjson.GetBytes(got.JSON, "truncated").Bool() {
			t.Errorf("%s: cut inside a character, or not marked: %.200s", name, got.JSON)
		}
	}
}

func TestLongTextIsCutAndSaysSo(t *testing.T) {
	long := strings.Repeat("a line of text\n", 10_000)
	for _, tool := range []tenon.Tool{
		giving(long),
		giving(tenon.Content{tenon.Text(long[:19_990]), tenon.Text(long), tenon.Text(long)}),
		giving(tenon.Document{Lines: tenon.Each(strings.Split(long, "\n"))}),
	} {
		call(t, tenontest.Serve(t, tool), 20_000, nil).OK("[truncated")
	}
}

func TestCutResultOfAWriteDoesNotInviteASecondCall(t *testing.T) {
	tool := tenon.Func(tenon.Tool{Name: "t", Description: "d"}, func(context.Context, struct{}) ([]order, error) { return make([]order, 5000), nil })
	if got := call(t, tenontest.Serve(t, tool), 20_000, nil).OK("Do not repeat"); strings.Contains(got.Text, "offset") {
		t.Errorf("it offers an offset: %s", got.Text[len(got.Text)-200:])
	}
}
