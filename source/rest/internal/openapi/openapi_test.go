package openapi

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var full = Detail{Schemas: 1000, Prose: 200}

func parse(t *testing.T, text string) *Document {
	t.Helper()
	d, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// inputs writes each input as "place name: type".
func inputs(t *testing.T, o *Operation) string {
	t.Helper()
	call, err := o.Call(full)
	if err != nil {
		return "error: " + err.Error()
	}
	var lines []string
	for _, in := range call.Inputs {
		mark := "?"
		if in.Required {
			mark = ""
		}
		lines = append(lines, in.In+" "+in.Name+mark+": "+Signature(in.Schema, 5))
	}
	return strings.Join(lines, "; ")
}

func TestOddSchemas(t *testing.T) {
	for schema, want := range map[string]string{
		`{type: String}`:                                     `string`,
		`{type: [string, "null"]}`:                           `string|null`,
		`{type: integer, nullable: true}`:                    `integer|null`,
		`{type: string, enum: [10, 20]}`:                     `"10"|"20"`,
		`{type: integer, enum: ["1", "2"]}`:                  `1|2`,
		`{type: string, enum: [no, 2024-01-01]}`:             `"no"|"2024-01-01"`,
		`{type: array, enum: [a, b], items: {type: string}}`: `("a"|"b")[]`,
		`{items: {type: boolean}}`:                           `boolean[]`,
		`{anyOf: [{type: string}, {type: "null"}]}`:          `string|null`,
		`{const: 3}`:                                                    `3`,
		`{type: string, pattern: "^(?!x)"}`:                             `string`,
		`{properties: {a: {type: string, required: true}}}`:             `{a: string}`,
		`{required: [id, gone], properties: {id: {readOnly: true}}}`:    `object`,
		`{allOf: [{$ref: "#/x/a~1b"}, {required: [n]}]}`:                `{n: integer}`,
		`{$ref: "#/x/tree"}`:                                            `{kids?: object[]}`,
		`{oneOf: [{$ref: "#/x/a~1b"}, {type: string}], nullable: true}`: `{n?: integer}|null|string`,
	} {
		d := parse(t, `
openapi: 3.0.0
x:
  a/b: {properties: {n: {type: integer}}}
  tree: {type: object, properties: {kids: {type: array, items: {$ref: "#/x/tree"}}}}
paths: {/p: {post: {requestBody: {content: {application/json: {schema: {properties: {v: `+schema+`}}}}}}}}`)
		if got := inputs(t, d.Operations[0]); got != "body v?: "+want {
			t.Errorf("%s\n got %s\nwant %s", schema, got, want)
		}
	}
}

func TestFaultStaysInItsOperation(t *testing.T) {
	d := parse(t, `
swagger: "2.0"
common: &id {name: id, in: path, type: integer}
paths:
  /lost: {$ref: "#/nowhere"}
  /a/{id}/{undeclared}:
    parameters: [{<<: *id, required: true}]
    get: {}
    put: {parameters: [{$ref: "#/parameters/missing"}]}
    post: just text
    patch: {parameters: [{name: f, in: formData, type: file}]}`)
	if len(d.Skipped) != 2 || len(d.Operations) != 3 {
		t.Fatalf("skipped %v, kept %d", d.Skipped, len(d.Operations))
	}
	for i, want := range []string{
		"path id: integer; path undeclared: string",
		`error: $ref "#/parameters/missing" names nothing in the document`,
		"path id: integer; body f?: string; path undeclared: string",
	} {
		if got := inputs(t, d.Operations[i]); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestNames(t *testing.T) {
	d := parse(t, `{"openapi": "3.1.0", "paths": {
		"/a": {"get": {"operationId": "getHTTPStatus"}, "put": {"operationId": "get-http.status"}, "post": {"operationId": "listIDs"}},
		"/users/{id}": {"get": {}, "put": {"operationId": "2fa/enable"}}}}`)
	var names []string
	for _, o := range d.Operations {
		names = append(names, o.Name)
	}
	if got, want := strings.Join(names, " "), "get_http_status get_http_status_2 list_ids get_users_by_id put_2fa_enable"; got != want {
		t.Errorf("got %s", got)
	}
	long := strings.Repeat("a_", 40)
	if a, b := Fit(long+"x", 40), Fit(long+"y", 40); a == b || len(a) > 40 {
		t.Errorf("shortened to %s and %s", a, b)
	}
}

func TestPlain(t *testing.T) {
	got := Plain("## Use\n<p>Gets <b>one</b> [pet](https://x.test) by <id> &amp; **name**.</p><script>x()</script>", 100)
	if want := "Use Gets one pet by <id> & name."; got != want {
		t.Errorf("got %q", got)
	}
}

func TestReferencesToFiles(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"secret.yaml": "{name: s, in: query}",
		"api/main.yaml": `
openapi: 3.0.0
paths:
  /a: {$ref: paths/a.yaml}
  /b: {get: {parameters: [{$ref: ../secret.yaml}]}}
  /c: {get: {parameters: [{$ref: "https://elsewhere.test/p.yaml"}]}}`,
		"api/paths/a.yaml": `get: {parameters: [{$ref: "../common.json#/page"}]}`,
		"api/common.json":  "\uFEFF" + `{"page": {"name": "page", "in": "query", "schema": {"$ref": "#/n"}}, "n": {"type": "integer"}}`,
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	d, err := Open(filepath.Join(dir, "api", "main.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"query page?: integer", "outside the document's folder", "is a URL, which is not followed"} {
		if got := inputs(t, d.Operations[i]); !strings.Contains(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestRefusedDocuments(t *testing.T) {
	aliases := "openapi: 3.0.0\na: &a [x, x, x, x, x, x, x, x, x]\n"
	for c := 'b'; c < 'm'; c++ {
		aliases += string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+",", 9) + "]\n"
	}
	for text, want := range map[string]string{
		"a: b":                              "not an OpenAPI document",
		"<html>Sign in</html>":              "not an OpenAPI document",
		" \n":                               "it is empty",
		"swagger: '1.2'":                    "1.2 is not supported",
		"{\n\"openapi\": \"3.0.0\"\n\"a\"}": "line 3",
		aliases:                             "aliases expand too far",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzDocument(f *testing.F) {
	f.Add(`{"openapi":"3.0.0","x":{"allOf":[{"$ref":"#/x"}],"properties":{"a":{"oneOf":[{"enum":[1,null]},{"items":{}}]}}},"paths":{"/a/{b}":{"post":{"parameters":[{"name":"b","in":"path"}],"requestBody":{"content":{"multipart/form-data":{"schema":{"$ref":"#/x"}}}},"responses":{"200":{"content":{"*/*":{"schema":{"$ref":"#/x"}}}}}}}}}`)
	f.Add("swagger: 2\npaths: {/a: {put: {parameters: [&p {in: body, schema: {type: [array]}}, {<<: *p, in: formData, name: n}]}}}")
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse([]byte(text))
		if err != nil {
			return
		}
		for _, o := range d.Operations {
			if o.Name == "" || Snake(o.Name) != o.Name {
				t.Errorf("bad name %q", o.Name)
			}
			inputs(t, o)
			o.Returns(100)
			o.Prose(100)
			o.Server()
		}
	})
}
