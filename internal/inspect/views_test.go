package inspect

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tenon/tenon/internal/check"
	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/wire"
)

func TestTable(t *testing.T) {
	for data, want := range map[string]string{
		`[{"a": 1, "b": "x"}, {"b": null}]`:                       `[a b] [[1 "x"] [ null]] []`,
		`{"columns": ["n", "n"], "rows": [[1, 2]], "more": true}`: `[n n] [[1 2]] [{more true}]`,
		`{"columns": ["n"], "rows": []}`:                          `[n] [] []`,
		`{"a": [{"x": 1}], "b": [{"y\u00e9": 22}]}`:               `[yé] [[22]] [{a [{"x":1}]}]`,
		`{"columns": ["a", "b"], "rows": [[1]]}`:                  ``,
		`[{"a": 1, "a": 2}]`:                                      ``,
		`[{"a": 1}, 2]`:                                           ``,
		`[{"a": 1}] and more`:                                     ``,
		`[]`:                                                      ``,
	} {
		got := ""
		if table := tableOf(data); table != nil {
			got = fmt.Sprint(table.Columns, table.Rows, table.Beside)
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", data, got, want)
		}
	}
}

func TestControls(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type": ["null", "string"]}`:                                "string",
		`{"anyOf": [{"type": "integer"}, {"type": "null"}]}`:          "number",
		`{"anyOf": [{"$ref": "#/$defs/size"}, {"type": "null"}]}`:     "choice",
		`{"type": "string", "$ref": "#/$defs/size"}`:                  "choice",
		`{"type": "string", "oneOf": [{"const": "a", "title": "A"}]}`: "choice",
		`{"anyOf": [{"const": "auto"}, {"type": "string"}]}`:          "string",
		`{"anyOf": [{"const": "all"}, {"type": "integer"}]}`:          "json",
		`{"type": "object", "additionalProperties": true}`:            "json",
		`true`: "json",
	} {
		root := `{"properties": {"p": ` + schema + `}, "$defs": {"size": {"type": "string", "enum": ["s", "m"]}}}`
		if got := formOf(wire.ParseSchema([]byte(root)))[0].Control; got != want {
			t.Errorf("%s gets the control %s, want %s", schema, got, want)
		}
	}
}

func TestFormOfRecursiveSchemaIsBounded(t *testing.T) {
	var properties []string
	for i := range 30 {
		properties = append(properties, fmt.Sprintf(`"p%d": {"$ref": "#"}`, i))
	}
	data, _ := json.Marshal(formOf(wire.ParseSchema([]byte(`{"type": "object", "properties": {` + strings.Join(properties, ",") + `}}`))))
	if n := strings.Count(string(data), `"control"`); n > 2*formFields {
		t.Errorf("the form has %d fields", n)
	}
}

func TestCommand(t *testing.T) {
	schema := wire.ParseSchema([]byte(`{"properties": {"s": {"type": "string"}, "n": {"type": "integer"}}}`))
	for _, test := range []struct{ name, args, want string }{
		{"t", `{"s":"007","n":9007199254740993}`, `tenon call t s=007 n=9007199254740993 -- node a.js`},
		{"t", `{"s":"it's $HOME"}`, `tenon call t 's=it'\''s $HOME' -- node a.js`},
		{"t", `{"n":"7"}`, `tenon call t --args '{"n":"7"}' -- node a.js`},
		{"t", `{"--url":"x"}`, `tenon call t --args '{"--url":"x"}' -- node a.js`},
		{"t", `{"s":"\u001b[2J"}`, `tenon call t --args '{"s":"\u001b[2J"}' -- node a.js`},
		{"a; b", `{}`, `tenon call 'a; b' -- node a.js`},
		{"--url=x", `{}`, ``},
	} {
		req := request{callTool, test.name, test.args}
		if got := req.command(schema, []string{"--", "node", "a.js"}); got != test.want {
			t.Errorf("got  %s\nwant %s", got, test.want)
		}
	}
}

func TestCopiedTestReadsBack(t *testing.T) {
	pieces := []string{"a", "null", "true", "007", "1e3", "-", ": ", " #", "'", `"`, `\`, "\n", "\t", "{", ",", "${X}", "<<", "é", "😀", "\x7f", "\u0085", "\u2028", "\ufeff", "\uffff"}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (s string) {
		for range 1 + random.IntN(3) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	decoded := func(data string) (v any) {
		decoder := json.NewDecoder(strings.NewReader(data))
		decoder.UseNumber()
		_ = decoder.Decode(&v) // nil differs
		return v
	}
	for range 500 {
		req := request{callTool, text(), fmt.Sprintf(`{%s:[%s,{"k":123456789012345678901234567890}]}`, plainjson.Quote(text()), plainjson.Quote(text()))}
		var opts check.Options
		entry := req.test(true, false)
		if err := opts.AddTests("tests", []byte(entry)); err != nil {
			t.Fatalf("%s%v", entry, err)
		}
		got := opts.Tests[0]
		if diff := cmp.Diff([]any{req.Name, decoded(req.Args), true}, []any{got.Call, decoded(string(got.With)), got.Error}); diff != "" {
			t.Fatalf("%s%s", entry, diff)
		}
	}
}

func TestJournal(t *testing.T) {
	var j journal
	start := time.Now()
	j.add(client.Event{Time: start, Kind: client.Sent, Text: `{"id":1,"method":"tools/call"}`})
	j.add(client.Event{Time: start, Kind: client.Received, Text: `{"id":1,"method":"elicitation/create"}`})
	j.add(client.Event{Time: start.Add(time.Second), Kind: client.Received, Text: `{"id":1,"error":{}}`})
	if e := j.after(2)[0]; e.Method != "tools/call" || e.Millis != 1000 || !e.Failed {
		t.Errorf("the reply is %+v", e)
	}
	for range 2 * keptEntries {
		j.add(client.Event{Kind: client.Stderr, Text: "line"})
	}
	if kept := j.after(0); len(kept) != keptEntries || kept[len(kept)-1].Number != j.count {
		t.Errorf("%d entries are kept", len(kept))
	}
	j.add(client.Event{Kind: client.Stray, Text: strings.Repeat("x", keptBytes+1)})
	if kept := j.after(0); len(kept) != 1 || len(kept[0].Preview) > 2*previewWidth {
		t.Errorf("%d entries are kept after a huge one", len(kept))
	}
}
