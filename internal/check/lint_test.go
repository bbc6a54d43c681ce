package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/wire"
)

// soundTool breaks no rule. Each case changes a part of it.
const soundTool = `{
	"name": "find_service",
	"description": "Find a service by name. Returns its owner. Use it when asked who owns something.",
	"inputSchema": {"type": "object", "properties": {"query": {"type": "string", "description": "A name or a fragment"}}},
	"annotations": {"readOnlyHint": true}
}`

// tool returns soundTool with some of its keys replaced.
func tool(changes string) string {
	var merged map[string]json.RawMessage
	for _, text := range []string{soundTool, "{" + changes + "}"} {
		if err := json.Unmarshal([]byte(text), &merged); err != nil {
			panic(changes + ": " + err.Error())
		}
	}
	data, _ := plainjson.Marshal(merged)
	return string(data)
}

func tools(each ...string) string { return `{"tools": [` + strings.Join(each, ",") + "]}" }
func with(changes string) string  { return tools(tool(changes)) }
func named(name string) string    { return with(`"name": "` + name + `"`) }
func described(text string) string {
	return with(`"description": ` + plainjson.Quote(text))
}
func input(keywords string) string {
	return with(`"inputSchema": {"type": "object", ` + keywords + "}")
}
func param(name, keywords string) string {
	return input(`"properties": {"` + name + `": {"description": "What it is", ` + keywords + "}}")
}
func hinted(name, description, hints string) string {
	return with(fmt.Sprintf(`"name": %q, "description": %q, "annotations": {%s}`, name, description, hints))
}
func pair(a, aDoes, b, bDoes string) string {
	return tools(tool(fmt.Sprintf(`"name": %q, "description": %q`, a, aDoes)), tool(fmt.Sprintf(`"name": %q, "description": %q`, b, bDoes)))
}
func manyTools(n int) string {
	var each []string
	for i := range n {
		each = append(each, fmt.Sprintf(`{"name": "t%d", "inputSchema": {"type": "object"}}`, i))
	}
	return tools(each...)
}

// A ruleCase has inputs that break a rule, and near misses that do not.
type ruleCase struct{ bad, good []string }

type texts = []string

func listingCases() map[string]ruleCase {
	byID := tool(`"inputSchema": {"type": "object", "properties": {"project_id": {"type": "string"}}}`)
	byPath := tool(`"inputSchema": {"type": "object", "properties": {"repo_path": {"type": "string"}}}`)
	prose := func(n int) string { return strings.Repeat("word ", n/5) }
	return map[string]ruleCase{
		"list-invalid": {texts{`{"tools": null}`, `{"tools": [null]}`, `{"tools": [], "nextCursor": null}`, with(`"_meta": ` + strings.Repeat("[", 200) + strings.Repeat("]", 200))}, texts{`{"tools": []}`}},
		"cursor-empty": {texts{`{"tools": [], "nextCursor": ""}`}, texts{`{"tools": []}`}},
		"entry-invalid": {
			texts{with(`"name": 7`), with(`"description": null`), with(`"annotations": {"readOnlyHint": "yes"}`),
				`{"tools": [], "resources": [{"uri": "a://b"}]}`, `{"tools": [], "resourceTemplates": [{"uriTemplate": "a://{b", "name": "b"}]}`, `{"tools": [], "prompts": [{}]}`},
			texts{with(`"title": "Find"`), `{"tools": [], "resourceTemplates": [{"uriTemplate": "a://{+b}", "name": "b"}]}`}},
		"name-clash":   {texts{pair("a_b", "x", "a_b", "y"), pair("a.b", "x", "a_b", "y")}, texts{pair("a-b", "x", "a_b", "y")}},
		"name-dropped": {texts{named(strings.Repeat("a", 116))}, texts{named(strings.Repeat("a", 115))}},
		"name-cut":     {texts{named(strings.Repeat("a", 53))}, texts{named(strings.Repeat("a", 52))}},
		"schema-root": {
			texts{tools(`{"name": "a"}`), with(`"inputSchema": {}`), with(`"inputSchema": {"oneOf": [{"type": "object"}]}`), with(`"outputSchema": {"type": "array"}`)},
			texts{with(`"outputSchema": {"type": "object"}`)}},
		"schema-invalid": {
			texts{input(`"required": null`), param("a", `"type": "int"`), param("a", `"required": true`), param("a", `"$ref": "#/$defs/Gone"`)},
			texts{param("required", `"type": "string"`), param("a", `"type": "object", "default": {"type": 5}`)}},
		"schema-boolean":    {texts{input(`"properties": {"a": true}`), with(`"outputSchema": {"type": "object", "properties": {"a": true}}`)}, texts{input(`"additionalProperties": false`)}},
		"property-name":     {texts{param("page[size]", `"type": "integer"`), param("$top", `"type": "integer"`)}, texts{param("page-size", `"type": "integer"`)}},
		"enum-type":         {texts{param("a", `"type": "string", "enum": [10, 20]`)}, texts{param("a", `"type": "string", "enum": ["a", null]`)}},
		"enum-not-string":   {texts{param("a", `"type": "integer", "enum": [1, 2]`)}, texts{param("a", `"type": "string", "enum": ["1"]`)}},
		"root-combinator":   {texts{input(`"oneOf": [{"required": ["id"]}]`), input(`"if": {}`)}, texts{param("a", `"anyOf": [{"type": "string"}]`)}},
		"array-items":       {texts{param("a", `"type": "array"`), param("a", `"type": "array", "items": {"type": "array"}`)}, texts{param("a", `"type": "array", "items": {"type": "string"}`)}},
		"schema-untyped":    {texts{param("a", `"title": "A"`), param("a", `"type": "object", "properties": {"b": true}`)}, texts{param("a", `"anyOf": [{"type": "string"}]`)}},
		"type-array":        {texts{param("a", `"type": ["null", "string"]`)}, texts{with(`"outputSchema": {"type": "object", "properties": {"a": {"type": ["null", "string"]}}}`)}},
		"type-array-nested": {texts{param("a", `"type": "array", "items": {"type": ["null", "string"]}`)}, texts{param("a", `"type": ["null", "string"]`)}},
		"required-unknown":  {texts{input(`"properties": {}, "required": ["a"]`)}, texts{input(`"allOf": [{"properties": {"a": {}}}], "required": ["a"]`)}},
		"schema-ref":        {texts{input(`"properties": {"a": {"$ref": "#/$defs/A"}}, "$defs": {"A": {"type": "string"}}`)}, texts{input(`"$defs": {"A": {"$ref": "#/$defs/B"}, "B": {}}`)}},
		"schema-recursive": {
			texts{input(`"properties": {"a": {"$ref": "#/$defs/A"}}, "$defs": {"A": {"items": {"$ref": "#/$defs/A"}}}`), input(`"properties": {"a": {"$ref": "#"}}`)},
			texts{input(`"properties": {"a": {"$ref": "#/$defs/A"}, "b": {"$ref": "#/$defs/A"}}, "$defs": {"A": {}}`)}},
		"schema-dialect":     {texts{input(`"$schema": "http://json-schema.org/draft-07/schema#"`)}, texts{input(`"$schema": "https://json-schema.org/draft/2020-12/schema"`)}},
		"properties-missing": {texts{input(`"title": "none"`)}, texts{input(`"properties": {}`)}},
		"name-characters":    {texts{named("stock.list"), named("find service")}, texts{named("find-service")}},
		"name-vague": {
			texts{named("do_stuff"), named("processData"), named("get_data"), named("tool1"), named("f"), hinted("query", "Runs a query on the database", "")},
			texts{named("list_items"), hinted("get_record", "Get a specific record by ID", ""), named("run_tests"), named("ping"), named("search"), named("查找")}},
		"name-generic":        {texts{named("get")}, texts{named("fetch"), named("get_user")}},
		"description-missing": {texts{described(" "), tools(`{"name": "a"}`)}, texts{described("查找服务")}},
		"description-vague":   {texts{described("Gets data."), described("Does stuff with the service"), described("Runs a query"), described("TODO: write this up")}, texts{described("Close the page"), described("查找服务")}},
		"description-cut":     {texts{described(prose(4200)), `{"tools": [], "instructions": "` + prose(4200) + `"}`}, texts{described(prose(4090))}},
		"description-long":    {texts{described(prose(3000))}, texts{described(prose(2040))}},
		"returns-unstated":    {texts{described("Find a service by name.")}, texts{described("Returns the owner of a service.")}},
		"usage-unstated":      {texts{described("Find a service by name.")}, texts{described("Find a service. Call it before you page anyone.")}},
		"parameter-undescribed": {
			texts{input(`"properties": {"q": {"type": "string"}}`), input(`"properties": {"params": {"properties": {"a": {"description": "An address"}, "b": {}}}}`)},
			texts{with(`"description": "Find.\n\nArgs:\n    q (str): a name", "inputSchema": {"type": "object", "properties": {"q": {"type": "string"}}}`),
				input(`"properties": {"params": {"properties": {"a": {"description": "An address"}}}, "rows": {"items": {"properties": {"a": {"description": "An address"}}}}}`),
				input(`"properties": {"a": {"$ref": "#/$defs/A"}}, "$defs": {"A": {"description": "An address"}}`)}},
		"parameter-obvious": {texts{input(`"properties": {"order": {"enum": ["asc", "desc"]}}`), tools(byID, byID, byID), tools(byPath, byPath, byPath)}, texts{param("order", `"enum": ["asc"]`), tools(byID), tools(byPath, byPath)}},
		"credential-parameter": {
			texts{param("apiKey", `"type": "string"`), param("db_password", `"type": "string"`), param("token", `"type": "string"`)},
			texts{param("page_token", `"type": "string"`), param("key", `"type": "string"`), param("max_tokens", `"type": "integer"`),
				input(`"properties": {"token": {"type": "string", "description": "From the previous page"}}`)}},
		"annotations-missing": {texts{with(`"annotations": {"title": "Find"}`)}, texts{with(`"annotations": {"destructiveHint": false}`)}},
		"annotations-partial": {texts{hinted("create_note", "Create a note", `"readOnlyHint": false`)}, texts{hinted("delete_note", "Delete a note", `"readOnlyHint": false`)}},
		"annotations-contradict": {
			texts{hinted("delete_user", "Deletes a user", `"readOnlyHint": true`), with(`"name": "delete_user"`), hinted("get_user", "Get a user", `"destructiveHint": true`),
				hinted("drop_table", "Drop a table", `"destructiveHint": false`), hinted("ping", "Ping it", `"readOnlyHint": true, "destructiveHint": true`)},
			texts{hinted("merge_request_list", "Merge requests", `"readOnlyHint": true`), hinted("deploy_status", "Get the state of a deploy", `"readOnlyHint": true`),
				hinted("deploy-reader", "Run one of these operations", `"readOnlyHint": true`), hinted("get_or_create_user", "Get a user", `"readOnlyHint": false`)}},
		"tools-alike": {
			texts{pair("a", "Get the user by id", "b", "Fetches a user by id"), pair("get_user", "One user, by id", "fetch_user", "The record of a user")},
			texts{pair("a", "CSV to JSON", "b", "JSON to CSV"), pair("get_user", "Get a user", "get_users", "Get users"), pair("get_user", "By id", "fetch_user", "Unlike get_user, skips the cache")}},
		"invisible-characters": {
			texts{described("Find\u200b it"), described("Find it\U000E0041"), param("a", `"title": "\u202eevil"`), `{"tools": [], "instructions": "a\u001b[8m"}`},
			texts{described("A family: 👨\u200d👩\u200d👧 ❤\ufe0f\u200d🔥\n\tmore"), described("می\u200cخواهم")}},
		"listing-large": {texts{manyTools(129), described(prose(70_000))}, texts{manyTools(128)}},
		"string-enum": {
			texts{input(`"properties": {"a": {"type": "string", "description": "Either 'open' or 'closed'"}}`), input(`"properties": {"a": {"type": "string", "description": "One of: low, high"}}`)},
			texts{input(`"properties": {"a": {"type": "string", "description": "Owner (user or organization)"}}`), input(`"properties": {"a": {"type": "string", "description": "A city, e.g. 'Oslo' or 'Rome'"}}`)}},
		"list-unbounded": {texts{named("list_users")}, texts{with(`"name": "list_users", "inputSchema": {"type": "object", "properties": {"perPage": {}}}`)}},
		"template-parameters": {
			texts{`{"tools": [], "resourceTemplates": [{"uriTemplate": "a://{b}/{c}{?d}", "name": "a"}]}`},
			texts{`{"tools": [], "resourceTemplates": [{"uriTemplate": "a://{b}/{c}", "name": "a"}]}`}},
		"instructions-missing": {texts{`{"tools": [], "serverInfo": {"name": "a"}}`}, texts{`{"tools": []}`, `{"tools": [], "serverInfo": {"name": "a"}, "instructions": "Hello"}`}},
	}
}

func parse(t testing.TB, listing string) *wire.Listing {
	t.Helper()
	l, err := wire.ParseListing([]byte(listing))
	if err != nil {
		t.Fatalf("%s: %v", listing, err)
	}
	return l
}

func breaks(found []Finding, rule string) bool {
	return slices.ContainsFunc(found, func(f Finding) bool { return f.Rule == rule })
}

func testCases(t *testing.T, cases map[string]ruleCase, lint func(*testing.T, string) []Finding) {
	for rule, c := range cases {
		t.Run(rule, func(t *testing.T) {
			if len(c.bad) == 0 || len(c.good) == 0 {
				t.Error("a rule needs a failing and a passing case")
			}
			for _, text := range slices.Concat(c.bad, c.good) {
				found := lint(t, text)
				if want := slices.Contains(c.bad, text); breaks(found, rule) != want {
					t.Errorf("broken = %v, want %v, for %.400s", !want, want, text)
				}
				for _, f := range found {
					if f.Message == "" || f.Fix == "" {
						t.Errorf("incomplete finding %+v", f)
					}
				}
			}
		})
	}
}

func TestListingRules(t *testing.T) {
	if found := Lint(parse(t, tools(soundTool)), Options{}); len(found) > 0 {
		t.Errorf("a sound tool has findings: %v", found)
	}
	testCases(t, listingCases(), func(t *testing.T, text string) []Finding { return Lint(parse(t, text), Options{}) })
}

func text(s string) string {
	return `"content": [{"type": "text", "text": ` + plainjson.Quote(s) + "}]"
}

// Each case is the members of a result and, under "tool", changes to its tool.
func resultCases() map[string]ruleCase {
	const failed, promised = `, "isError": true`, `, "tool": {"outputSchema": {"type": "object", "required": ["n"]}}`
	const rows = `, "structuredContent": {"rows": [{"name": "cart-worker", "owner": "payments"}]}`
	return map[string]ruleCase{
		"result-invalid": {texts{`"content": null`, `"content": [{"text": "a"}]`, `"content": [{"type": "text", "text": 5}]`, `"content": [], "isError": "no"`}, texts{`"content": []`}},
		"output-schema":  {texts{text("a") + promised, text("a") + rows + promised}, texts{text("1") + `, "structuredContent": {"n": 1}` + promised, text("a") + failed + promised}},
		"result-oversized": {
			texts{text(strings.Repeat("a", 40_001))},
			texts{text(strings.Repeat("a", 40_000)), text(strings.Repeat("a", 90_000)) + `, "tool": {"_meta": {"anthropic/maxResultSizeChars": 100000}}`}},
		"result-lopsided": {
			texts{text("1 match") + rows, `"content": []` + rows, text("one two three four five six seven eight nine ten eleven twelve a.md") + `, "structuredContent": {"path": "a.md"}`,
				text("a b c") + `, "structuredContent": {"items": ["a", "b", "c"], "next_cursor": "xyz"}`, `"content": [{"type": "image", "data": "", "mimeType": "image/png"}], "structuredContent": {}`},
			texts{text("name\towner\ncart-worker\tpayments") + rows, text("The service cart-worker belongs to payments.") + rows, text(`{"a": "caf\u00e9\nbar"}`) + `, "structuredContent": {"a": "café\nbar"}`}},
		"integer-rounded":    {texts{`"content": [], "structuredContent": {"id": 7312045598123456789}`}, texts{`"content": [], "structuredContent": {"id": "7312045598123456789", "n": 9007199254740991, "x": 1.50}`}},
		"error-unflagged":    {texts{text("Error: no such user"), text(`{"error": "denied"}`), text("Failed to connect")}, texts{text("Error: no such user") + failed, text(`{"error": null}`), text("Error rates are low.")}},
		"error-no-next-step": {texts{text("Not found") + failed}, texts{text("No user 7. Call search_users.") + failed}},
		"stack-trace": {
			texts{text("Traceback (most recent call last):\n  File \"a.py\", line 1") + failed, text("TypeError: x\n    at f (/app/a.js:1:2)")},
			texts{text("The issue says:\n    at f (/app/a.js:1:2)"), text("Retry at 10:30:00") + failed}},
		"secret-leak": {
			texts{text("cannot reach postgres://app:hunter22@db/x"), `"content": [], "structuredContent": {"k": "ghp_` + strings.Repeat("a", 36) + `"}`},
			texts{text("postgres://app:${PASSWORD}@db and https://example.com:8080/a@b")}},
	}
}

func TestResultRules(t *testing.T) {
	testCases(t, resultCases(), func(_ *testing.T, members string) []Finding {
		raw := "{" + members + "}"
		changes := gjson.Get(raw, "tool").Raw
		found := LintResult(wire.ParseTool([]byte(tool(strings.TrimSuffix(strings.TrimPrefix(changes, "{"), "}")))), wire.ParseResult([]byte(raw)))
		if report := fmt.Sprint(found); strings.Contains(report, "hunter22") || strings.Contains(report, "ghp_a") {
			t.Errorf("a finding repeats the secret: %s", report)
		}
		return found
	})
}

func TestUnportableIsNotInvalid(t *testing.T) {
	f := Lint(parse(t, input(`"properties": {"extra": true}`)), Options{})[0]
	if f.Severity != Error || f.Tool != "find_service" || f.Path != "inputSchema.properties.extra" || !slices.Equal(f.Hosts, []string{"gemini"}) ||
		!strings.HasPrefix(f.Message, "unportable") || !strings.Contains(f.Message, "Gemini CLI") {
		t.Errorf("got %+v", f)
	}
}

func TestIgnore(t *testing.T) {
	l := parse(t, pair("do_stuff", "First", "do_thing", "Second"))
	found := Lint(l, Options{Ignore: []Ignore{{"name-vague", "do_stuff"}, {Rule: "description-vague"}}})
	if len(found) != 1 || found[0].Rule != "name-vague" || found[0].Tool != "do_thing" {
		t.Errorf("got %v", found)
	}
}

// FuzzLint checks that no listing or result crashes the code that judges it.
func FuzzLint(f *testing.F) {
	for _, c := range listingCases() {
		if len(c.bad[0]) < 1000 {
			f.Add(c.bad[0], "{"+resultCases()["result-lopsided"].bad[0]+"}")
		}
	}
	f.Fuzz(func(t *testing.T, listing, result string) {
		l, err := wire.ParseListing([]byte(listing))
		if err != nil || !json.Valid([]byte(result)) {
			return
		}
		Lint(l, Options{})
		var changes findings
		if changes.compare(l, l); len(changes) > 0 {
			t.Errorf("a listing differs from itself: %v", changes)
		}
		changes.compare(parse(t, tools(soundTool)), l)
		for _, h := range host.All() {
			if _, err := plainjson.Marshal(h.View("", l)); err != nil {
				t.Errorf("%s: %v", h.ID, err)
			}
			for _, tool := range l.Tools {
				h.Result(l.Server, tool, wire.ParseResult([]byte(result)))
				LintResult(tool, wire.ParseResult([]byte(result)))
			}
		}
	})
}
