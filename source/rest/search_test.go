package rest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest"
	"github.com/tenon/tenon/source/rest/internal/encode"
	"github.com/tenon/tenon/tenontest"
)

// large returns a document with 600 operations, four of them about invoices.
func large(t testing.TB) string {
	text := `
/invoices:
  get:
    operationId: listInvoices
    tags: [billing]
    summary: List invoices
    parameters: [{name: "due<", in: query, description: Due before this day., schema: {type: string, format: date}}]
    responses: {200: {content: {application/json: {schema: {items: {properties: {id: {}, total: {}}}}}}}}
  post:
    operationId: createInvoice
    tags: [billing]
    requestBody:
      required: true
      content:
        application/json:
          schema:
            required: [customer]
            properties:
              customer: {type: string}
              lines: {items: {properties: {cents: {type: integer, minimum: 1, description: Price in cents.}}}}
/invoices/{id}: {delete: {operationId: deleteInvoice, tags: [billing]}}
/invoices/broken: {get: {operationId: brokenInvoice, tags: [billing], parameters: [{$ref: "#/gone"}]}}
`
	for i := range 298 {
		text += fmt.Sprintf("/widgets%d/{id}: {get: {operationId: getWidget%[1]d, tags: [group%d]}, put: {tags: [admin]}}\n", i, i%100)
	}
	return document(t, text)
}

func TestLargeDocumentIsSearched(t *testing.T) {
	api := newRecorder(t)
	c := connect(t, source.Env{Write: true}, rest.Config{URL: api.URL, OpenAPI: large(t)})
	equal(t, toolNames(c), "call_read_operation call_write_operation describe_operation search_operations")
	if size := len(encode.Marshal(c.Tools())); size > 5000 {
		t.Errorf("the listing has %d bytes", size)
	}
	holds(t, listing(t, c, "search_operations").Get("description"), "600 operations", "admin, billing")

	for query, want := range map[string]string{"show all invoices": "list_invoices", "add a new invoice": "create_invoice", "remove an invoice": "delete_invoice"} {
		var found struct{ Operations []struct{ Operation string } }
		result := c.Call("search_operations", map[string]any{"query": query})
		result.Decode(&found)
		equal(t, found.Operations[0].Operation, want)
		lacks(t, result.Text, "broken")
	}
	c.Call("search_operations", `{"query":"zebra"}`).OK("Nothing matches", "billing")

	equal(t, c.Call("describe_operation", `{"operation":"listInvoices"}`).OK().Text, `list_invoices: GET /invoices
List invoices.
Call it with call_read_operation. Arguments (? marks an optional one):
due_lt?: string (date) — Due before this day.
Returns: [{id, total}]`)
	c.Call("describe_operation", `{"operation":"POST /invoices"}`).OK("customer: string", "lines?: {cents?: integer}[]")
	c.Call("describe_operation", `{"operation":"create_invoice","argument":"lines"}`).OK("cents?: integer (min 1) — Price in cents.")
	c.Call("describe_operation", `{"operation":"create_invoice","argument":"lines.cent"}`).Fails("cents")
	c.Call("describe_operation", `{"operation":"broken_invoice"}`).Fails("names nothing in the document")
	c.Call("describe_operation", `{"operation":"list_invoice"}`).Fails("Nearest: list_invoices")

	c.Call("call_read_operation", `{"operation":"list_invoices","arguments":"{\"due_lt\":\"2026-01-31\"}","select":".ok"}`).OK("true")
	api.expect("GET /invoices?due%3C=2026-01-31", "")
	c.Call("call_write_operation", `{"operation":"create_invoice","arguments":{"custmer":"a","lines":[{"cents":0}]}}`).
		Fails(`did you mean "customer"`, "lines[0].cents")
	c.Call("call_read_operation", `{"operation":"delete_invoice","arguments":{"id":"1"}}`).Fails("writes", "call_write_operation")
	api.take(0)

	c.Call("call_write_operation", `{"operation":"create_invoice","arguments":{"customer":"a"},"select":".ok[]"}`).OK("do not repeat", `"ok":true`)
	api.expect("POST /invoices", `{"customer":"a"}`)
}

func TestNothingWritesUntilTold(t *testing.T) {
	api := newRecorder(t)
	c := connect(t, source.Env{Prefix: "erp"}, rest.Config{URL: api.URL, OpenAPI: large(t)})
	equal(t, toolNames(c), "erp_call_read_operation erp_describe_operation erp_search_operations")
	lacks(t, c.Call("erp_search_operations", `{"query":"delete invoice"}`).OK("only reads").Text, "delete_invoice")
	c.Call("erp_call_read_operation", `{"operation":"delete_invoice","arguments":{"id":"1"}}`).Fails("only reads")
	api.take(0)
}

func TestFilters(t *testing.T) {
	config := rest.Config{URL: newRecorder(t).URL, OpenAPI: large(t)}
	for _, c := range []struct {
		include, exclude rest.Filter
		want             string
	}{
		{rest.Filter{Tags: []string{"Billing"}}, rest.Filter{}, "create_invoice delete_invoice list_invoices"},
		{rest.Filter{Tags: []string{"billing"}, Methods: []string{"get"}}, rest.Filter{}, "list_invoices"},
		{rest.Filter{Paths: []string{"/invoices*"}}, rest.Filter{Methods: []string{"DELETE"}, Names: []string{"createInvoice"}}, "list_invoices"},
		{rest.Filter{Names: []string{"get_widget7", "*_invoices"}}, rest.Filter{}, "get_widget7 list_invoices"},
		{rest.Filter{}, rest.Filter{Tags: []string{"admn"}}, `exclude.tags: "admn" matches no operation; did you mean "admin"?`},
		{rest.Filter{Tags: []string{"admin"}, Methods: []string{"GET"}}, rest.Filter{}, "include and exclude leave none of the document's 600 operations"},
	} {
		config.Include, config.Exclude = c.include, c.exclude
		if src, err := rest.New(source.Env{Write: true, Logger: quiet}, config); err != nil {
			equal(t, err.Error(), c.want)
		} else {
			equal(t, toolNames(tenontest.Serve(t, src)), c.want)
		}
	}
}

func TestExcludedPathCannotBeSpelledOut(t *testing.T) {
	api := newRecorder(t)
	c := connect(t, source.Env{}, rest.Config{URL: api.URL, Exclude: rest.Filter{Names: []string{"export"}}, OpenAPI: document(t, `
/users/{id}: {get: {operationId: user}}
/users/me: {get: {operationId: me}}
/users/export: {get: {operationId: export}}`)})
	c.Call("user", `{"id":"Export"}`).Fails("does not offer")
	c.Call("user", `{"id":"me"}`).OK()
	api.expect("GET /users/me", "")
}

func TestMistakesInTheConfiguration(t *testing.T) {
	for want, config := range map[string]rest.Config{
		"needs url, openapi or both":      {},
		"url: this must be a whole":       {URL: "api.test/v1"},
		"there is no file":                {OpenAPI: "missing.yaml"},
		"not an OpenAPI document":         {OpenAPI: document(t, "name: x")},
		"no operations":                   {OpenAPI: document(t, "openapi: 3.1.0")},
		"exclude: this applies to":        {URL: "http://api.test", Exclude: rest.Filter{Tags: []string{"a"}}},
		"headers.X-Key:":                  {URL: "http://api.test", Headers: map[string]string{"X-Key": "a\nb"}},
		"which headers sets too":          {URL: "http://api.test", Username: "a", Headers: map[string]string{"Authorization": "Bearer b"}},
		"oauth.token_url: this must be a": {URL: "http://api.test", OAuth: &rest.OAuth{}},
	} {
		_, err := rest.New(source.Env{}, config)
		holds(t, err, want)
	}
}

func TestSurvey(t *testing.T) {
	got, err := rest.Survey(t.Context(), document(t, `
openapi: 3.0.0
info: {title: Shop}
servers: [{url: "https://shop.test/v1"}]
components: {securitySchemes: {a: {type: apiKey, in: query, name: k}, b: {type: http, scheme: bearer}}}
paths: {/a: {get: {tags: [x, y]}, put: {tags: [y]}}}`))
	equal(t, fmt.Sprint(got, err), "{Shop https://shop.test/v1 [y x] 2 1 Authorization  Bearer} <nil>")
}

func TestLongNamesFitHosts(t *testing.T) {
	long := strings.Repeat("veryLong", 10)
	c, _ := serve(t, "/a: {get: {operationId: "+long+"One}, put: {operationId: "+long+"Two}}")
	for _, tool := range c.Tools() {
		if len(tool.Name) > 44 {
			t.Errorf("%s is too long", tool.Name)
		}
	}
	equal(t, len(c.Tools()), 2)
}
