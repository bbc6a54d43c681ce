package tenon_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

func taking[In any]() tenon.Tool {
	return reader(func(_ context.Context, in In) (string, error) { return fmt.Sprintf("%+v", in), nil })
}

// listed returns the only tool's definition, after checking that every host would take it.
func listed(t *testing.T, c *tenontest.Client) gjson.Result {
	t.Helper()
	tool := gjson.Parse(toJSON(t, c.Tools()[0]))
	input := tool.Get("inputSchema")
	if input.Get("type").Str != "object" || !input.Get("properties").IsObject() {
		t.Errorf("the root is not an object with properties: %s", input)
	}
	for _, keyword := range []string{"oneOf", "anyOf", "allOf", "if"} {
		if input.Get(keyword).Exists() {
			t.Errorf("the root has %s: %s", keyword, input)
		}
	}
	checkPortable(t, input)
	return tool
}

func checkPortable(t *testing.T, s gjson.Result) {
	t.Helper()
	switch {
	case !s.IsObject():
		t.Errorf("a schema is %s", s.Raw)
	case s.Get("type").IsArray(), s.Get("$ref").Exists(), s.Get("$schema").Exists(), s.Get("$defs").Exists():
		t.Errorf("a type array, a reference or a dialect: %s", s)
	case !s.Get("type").Exists() && !s.Get("anyOf").Exists():
		t.Errorf("no type: %s", s)
	case s.Get("type").Str == "array" && !s.Get("items").Exists():
		t.Errorf("an array without items: %s", s)
	case s.Get("required").Exists() && !s.Get("required").IsArray():
		t.Errorf("required is not a list: %s", s)
	}
	for _, child := range append(s.Get("properties.@values").Array(), append(s.Get("anyOf").Array(), s.Get("items").Array()...)...) {
		checkPortable(t, child)
	}
}

func expect(t *testing.T, v gjson.Result, pathsAndValues ...string) {
	t.Helper()
	for i := 0; i < len(pathsAndValues); i += 2 {
		if got := v.Get(pathsAndValues[i]).String(); got != pathsAndValues[i+1] {
			t.Errorf("%s = %q, want %q\nin %.1500s", pathsAndValues[i], got, pathsAndValues[i+1], v.Raw)
		}
	}
}

func TestRootEitherOrIsWordedAndEnforced(t *testing.T) {
	const properties = `"properties":{"id":{"type":"integer"},"slug":{"type":"string"}}`
	for name, test := range map[string]struct{ rule, good, bad string }{
		"oneOf": {`"oneOf":[{"required":["id"]},{"required":["slug"]}]`, `{"id":1}`, `{"id":1,"slug":"a"}`},
		"anyOf": {`"anyOf":[{"required":["id"]},{"required":["slug"]}]`, `{"slug":"a"}`, `{}`},
		"allOf": {`"allOf":[{"anyOf":[{"required":["id"]},{"required":["slug"]}]}]`, `{"id":1}`, `{}`},
		"if":    {`"if":{"required":["id"]},"then":{"required":["slug"]}`, `{"id":1,"slug":"a"}`, `{"id":1}`},
	} {
		t.Run(name, func(t *testing.T) {
			c := tenontest.Serve(t, echoing(t, "{"+properties+","+test.rule+"}"))
			if description := listed(t, c).Get("description").Str; !strings.Contains(description, "id") || !strings.Contains(description, "slug") {
				t.Errorf("the rule is not in the description: %s", description)
			}
			c.Call("t", test.good).OK()
			c.Call("t", test.bad).Fails("slug")
		})
	}
}

func TestGoTypesGivePlainSchemas(t *testing.T) {
	type input struct {
		Tags  []string  `json:"tags"`
		Max   *int      `json:"max"`
		Grid  [][]any   `json:"grid,omitzero"`
		Extra any       `json:"extra,omitempty"`
		Since time.Time `json:"since,omitzero"`
		Limit int       `json:"limit" desc:"Most to return" default:"25" minimum:"1" maximum:"100"`
	}
	expect(t, listed(t, tenontest.Serve(t, taking[input]())).Get("inputSchema"),
		"properties.tags.type", "array", "properties.max.type", "integer", "required", `["tags"]`,
		"properties.since.format", "date-time", "properties.limit.description", "Most to return. 1 to 100; default 25.")
}

func TestReferencesAreInlinedAndTheDialectDropped(t *testing.T) {
	c := tenontest.Serve(t, echoing(t, `{"$schema":"http://json-schema.org/draft-07/schema#",
		"properties":{"ship_to":{"$ref":"#/definitions/Address"},"level":{"$ref":"#/definitions/Level"},"ids":{"type":"array"},"any":true},
		"definitions":{"Address":{"properties":{"zip":{"type":"string"}}},"Level":{"enum":["low","high"]}}}`))
	expect(t, listed(t, c).Get("inputSchema.properties"), "ship_to.type", "object", "ship_to.properties.zip.type", "string", "level.type", "string")
}

type category struct {
	Name     string     `json:"name"`
	Children []category `json:"children,omitzero"`
}

func TestRecursiveTypeIsCutButDeepValuesPass(t *testing.T) {
	c := tenontest.Serve(t, taking[category]())
	listed(t, c)
	c.Call("t", strings.Repeat(`{"name":"a","children":[`, 8)+`{"name":"leaf"}`+strings.Repeat("]}", 8)).OK("leaf")
}

func TestToolWithoutArguments(t *testing.T) {
	expect(t, listed(t, tenontest.Serve(t, giving("now"))), "inputSchema", `{"properties":{},"type":"object"}`, "outputSchema", "")
}

func TestOutputRootIsAnObject(t *testing.T) {
	for _, tool := range []tenon.Tool{giving([]string{"a"}), giving(3), giving(map[string]int{}), giving(tenon.Table{})} {
		expect(t, listed(t, tenontest.Serve(t, tool)), "outputSchema.type", "object")
	}
}

func TestIllegalPropertyNamesAreRenamedBothWays(t *testing.T) {
	c := tenontest.Serve(t, echoing(t, `{"properties":{"page[size]":{"type":"integer"},"page_size":{"type":"integer"},"$top":{"type":"integer"},"since>":{"type":"string"}}}`))
	expect(t, listed(t, c), "inputSchema.properties.@keys", `["page_size","page_size_2","since_gt","top"]`)
	c.Call("t", `{"page_size":1,"page_size_2":2,"top":3}`).OK(`{"$top":3,"page[size]":2,"page_size":1}`)
}

func TestFaultyDefinitionsAreErrorsThatNameTheTool(t *testing.T) {
	named := func(name string, change func(*tenon.Tool)) tenon.Tool {
		tool := giving("x")
		tool.Name = name
		change(&tool)
		return tool
	}
	type unencodable struct{ C chan int }
	for want, tool := range map[string]tenon.Tool{
		"letters, digits":        named("stock.list", func(*tenon.Tool) {}),
		"1 to 64":                named(strings.Repeat("a", 65), func(*tenon.Tool) {}),
		"needs a description":    named("a", func(t *tenon.Tool) { t.Description = " " }),
		"no handler":             named("a", func(t *tenon.Tool) { t.Handler = nil }),
		"budget":                 named("a", func(t *tenon.Tool) { t.Budget = 10 }),
		"{id} is not a param":    named("a", func(t *tenon.Tool) { t.Confirm = "Refund {id}?" }),
		"must be read-only":      named("a", func(t *tenon.Tool) { t.Paged, t.ReadOnly = true, false }),
		"enum value 10":          echoing(t, `{"properties":{"n":{"type":"string","enum":[10,20]}}}`),
		"default":                echoing(t, `{"properties":{"n":{"type":"integer","maximum":5,"default":6}}}`),
		"names nothing":          echoing(t, `{"properties":{"n":{"$ref":"#/$defs/gone"}}}`),
		"must be an object":      taking[string](),
		"chan int has no JSON":   taking[unencodable](),
		"result: field C: type ": giving(unencodable{}),
	} {
		srv := tenon.New(tenon.Options{})
		err := srv.Add(tool)
		if fault, ok := errors.AsType[*tenon.DefinitionError](err); !ok || fault.Name != tool.Name || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a fault in %s with %q", err, tool.Name, want)
		}
		if srv.Serve(t.Context(), strings.NewReader(""), &logBuffer{}) == nil {
			t.Errorf("the server started after: %v", err)
		}
	}
	if err := tenon.New(tenon.Options{}).Add(giving(1), giving(2)); err == nil || !strings.Contains(err.Error(), "another tool has this name") {
		t.Errorf("two tools of one name: %v", err)
	}
}

func TestAnnotationsAndHints(t *testing.T) {
	expect(t, listed(t, tenontest.Serve(t, giving("x"))),
		"annotations", `{"destructiveHint":false,"idempotentHint":true,"openWorldHint":false,"readOnlyHint":true}`, "_meta", "")

	writer := giving("x")
	writer.ReadOnly, writer.OpenWorld, writer.AlwaysAsk, writer.AlwaysLoad, writer.Budget = false, true, true, true, 80_000
	expect(t, listed(t, tenontest.Serve(t, writer)),
		"annotations", `{"destructiveHint":true,"idempotentHint":false,"openWorldHint":true,"readOnlyHint":false}`,
		"_meta", `{"anthropic/alwaysLoad":true,"anthropic/maxResultSizeChars":80000,"anthropic/requiresUserInteraction":true}`)
}

func TestManyToolsAreOnePage(t *testing.T) {
	var parts []tenon.Part
	for i := range 1500 {
		tool := giving("x")
		tool.Name = fmt.Sprint("tool_", i)
		parts = append(parts, tool)
	}
	page, err := tenontest.Serve(t, parts...).Session.ListTools(t.Context(), nil)
	if err != nil || len(page.Tools) != 1500 || page.NextCursor != "" {
		t.Fatalf("%d tools, cursor %q, error %v", len(page.Tools), page.NextCursor, err)
	}
}

func TestInstructionsAreComposedFromSourcesAndFitEveryHost(t *testing.T) {
	var parts []tenon.Part
	for i := range 60 {
		parts = append(parts, &tenon.Source{Name: fmt.Sprint("s", i), About: "Orders of the web shop, " + strings.Repeat("and more ", 20)})
	}
	for _, revision := range []string{"", "2025-06-18"} {
		srv := tenon.New(tenon.Options{})
		srv.Add(parts...)
		got := tenontest.Connect(t, srv, &tenontest.Options{Revision: revision}).Session.InitializeResult().Instructions
		if !strings.Contains(got[:250], "Orders of the web shop") || len(got) > 2048 {
			t.Errorf("%d characters of instructions: %s", len(got), got)
		}
	}
}
