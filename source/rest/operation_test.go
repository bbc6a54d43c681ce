package rest_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest"
	"github.com/tenon/tenon/tenontest"
)

func TestParameterStyles(t *testing.T) {
	c, api := serve(t, `
/a:
  get:
    parameters:
      - {name: exploded, in: query, schema: &list {type: array, items: {type: integer}}}
      - {name: joined, in: query, explode: false, schema: *list}
      - {name: piped, in: query, style: pipeDelimited, schema: *list}
      - {name: deep, in: query, style: deepObject, schema: {type: object}}
      - {name: "page[size]", in: query, schema: {type: integer}}`)
	c.Call("get_a", `{"exploded":[4,5],"joined":[4,5],"piped":[4,5],"deep":{"min":2},"page_size":3}`).OK()
	api.expect("GET /a?exploded=4&exploded=5&joined=4,5&piped=4%7C5&deep%5Bmin%5D=2&page%5Bsize%5D=3", "")
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	c, api := serve(t, `
/orders/{id}:
  post:
    parameters:
      - {name: id, in: path, schema: &n {type: number}}
      - {name: q, in: query, schema: *n}
      - {name: X-N, in: header, schema: *n}
    requestBody: {content: {application/x-www-form-urlencoded: {schema: {properties: {f: *n}}}}}`)
	for given, want := range map[string]string{"48000000": "48000000", "4.8e7": "48000000", "9007199254740995": "9007199254740995"} {
		c.Call("post_orders_by_id", strings.ReplaceAll(`{"id":#,"q":#,"X-N":#,"f":#}`, "#", given)).OK()
		equal(t, api.expect("POST /orders/"+want+"?q="+want, "f="+want).header.Get("X-N"), want)
	}
}

func TestValuesStayInTheirPlace(t *testing.T) {
	c, api := serve(t, `/files/{name}: {get: {operationId: file, parameters: [{name: X-Note, in: header}]}}`)
	c.Call("file", `{"name":"q1/plan #2"}`).OK()
	api.expect("GET /files/q1%2Fplan%20%232", "")
	for _, name := range []string{"", ".", "..", "a/../../admin"} {
		c.Call("file", map[string]any{"name": name}).Fails("name:", "Nothing was sent")
	}
	c.Call("file", `{"name":"a","X-Note":"x\r\nHost: b"}`).Fails("X-Note", "line break")
	api.take(0)
}

func TestUnsetThingsAreNotSent(t *testing.T) {
	c, api := serve(t, `
/a:
  get: {parameters: [{name: page, in: query, schema: {type: integer, default: 1}}]}
  post: {requestBody: {content: {application/json: {schema: {required: [a], properties: {a: {type: string}, b: {type: string}}}}}}}`)
	for _, args := range []string{`{}`, `{"page":null}`, `{"page":""}`} {
		c.Call("get_a", args).OK()
		got := api.expect("GET /a", "")
		equal(t, got.header.Get("Content-Type")+got.header.Get("Content-Length"), "")
	}
	c.Call("post_a", nil).OK()
	api.expect("POST /a", "")
	c.Call("post_a", `{"b":"x"}`).Fails("a: required")
	api.take(0)
}

func TestOneNameInTwoPlaces(t *testing.T) {
	c, api := serve(t, `
/teams/{name}:
  patch:
    operationId: renameTeam
    parameters: [{name: name, in: path}]
    requestBody: {content: {application/json: {schema: {properties: {name: {type: string}}}}}}
  get:
    operationId: getTeam
    parameters: [{name: select, in: query}, {name: offset, in: query, schema: {type: integer}}]`)
	c.Call("rename_team", `{"name":"old","body_name":"new"}`).OK()
	api.expect("PATCH /teams/old", `{"name":"new"}`)
	c.Call("get_team", `{"name":"a","select":"id","offset":5,"result_select":".ok"}`).OK("result: true")
	api.expect("GET /teams/a?select=id&offset=5", "")
}

func TestBodyShapes(t *testing.T) {
	for _, c := range []struct{ schema, args, want string }{
		{`{type: array, items: {type: integer}}`, `{"body":[1,2]}`, `[1,2]`},
		{`{type: string}`, `{"body":"a<b"}`, `"a<b"`},
		{`{type: object, additionalProperties: {type: string}}`, `{"body":{"k":"v"}}`, `{"k":"v"}`},
		{`{allOf: [{properties: {a: {type: string}}}, {properties: {b: {type: integer}}}]}`, `{"a":"x","b":"2"}`, `{"a":"x","b":2}`},
		{`{oneOf: [{properties: {a: {type: string}}}, {properties: {b: {type: integer}}}]}`, `{"b":2}`, `{"b":2}`},
		{`{properties: {a: {type: string}}, additionalProperties: true}`, `{"a":"x","body":{"z":1}}`, `{"a":"x","z":1}`},
		{`{properties: {a: {type: string}}}`, `{}`, `{}`},
	} {
		client, api := serve(t, `/a: {put: {requestBody: {required: true, content: {application/json: {schema: `+c.schema+`}}}}}`)
		client.Call("put_a", c.args).OK()
		equal(t, api.expect("PUT /a", c.want).header.Get("Content-Type"), "application/json")
	}
}

func TestBodyEncodings(t *testing.T) {
	api := newRecorder(t)
	srv := newServer(t, source.Env{Write: true}, rest.Config{URL: api.URL, OpenAPI: document(t, `
/form:
  post:
    parameters: [{name: theme, in: cookie}]
    requestBody: {content: {application/x-www-form-urlencoded: {schema: {properties: {to: &to {type: array, items: {type: string}}}}}}}
/upload:
  post: {requestBody: {content: {multipart/form-data: {schema: {properties: {to: *to, file: {type: string, format: binary}}}}}}}
/xml:
  post: {requestBody: {content: {application/xml: {schema: {properties: {a: {type: string}}}}}}}`)})
	c := tenontest.Connect(t, srv, nil)
	equal(t, toolNames(c), "post_form post_upload")
	holds(t, srv.Check(t.Context()), "operation-skipped", "post_xml", "application/xml, which is not supported")

	c.Call("post_form", `{"to":["a b","c&d"],"theme":"dark; x=1"}`).OK()
	equal(t, api.expect("POST /form", "to=a%20b&to=c%26d").header.Get("Cookie"), "theme=dark%3B%20x%3D1")

	c.Call("post_upload", `{"to":["a","b"],"file":"data:image/png;name=x.png;base64,AAEC"}`).OK()
	got := api.take(1)[0]
	request := &http.Request{Method: "POST", Header: got.header, Body: io.NopCloser(strings.NewReader(got.body))}
	file, head, err := request.FormFile("file")
	if err != nil {
		t.Fatal(err)
	}
	content, _ := io.ReadAll(file)
	equal(t, fmt.Sprint(request.MultipartForm.Value, head.Filename, content), "map[to:[a b]]x.png[0 1 2]")
}

func TestServersAndInheritedParameters(t *testing.T) {
	main, other := newRecorder(t), newRecorder(t)
	doc := document(t, `
openapi: 3.1.0
servers: [{url: "`+main.URL+`/api/{v}/", variables: {v: {default: v3}}}]
paths:
  /a/{id}:
    parameters: [{name: id, in: path, schema: {type: integer}}]
    get: {operationId: one}
    put: {operationId: two, servers: [{url: "`+other.URL+`/up"}]}
  /b?beta=true#twin: {get: {operationId: three}}`)
	c := connect(t, source.Env{Write: true}, rest.Config{OpenAPI: doc})
	c.Call("one", `{"id":1}`).OK()
	main.expect("GET /api/v3/a/1", "")
	c.Call("one", `{"id":"x"}`).Fails("id:")
	c.Call("two", `{"id":2}`).OK()
	other.expect("PUT /up/a/2", "")
	c.Call("three", nil).OK()
	main.expect("GET /api/v3/b?beta=true", "")

	connect(t, source.Env{Write: true}, rest.Config{OpenAPI: doc, URL: main.URL + "/own/"}).Call("two", `{"id":2}`).OK()
	main.expect("PUT /own/a/2", "")

	relative := document(t, "openapi: 3.0.0\nservers: [{url: /api/v3/}]\npaths: {/a: {get: {}}}")
	connect(t, source.Env{}, rest.Config{OpenAPI: relative, URL: main.URL}).Call("get_a", nil).OK()
	main.expect("GET /api/v3/a", "")
	_, err := rest.New(source.Env{}, rest.Config{OpenAPI: relative})
	holds(t, err, "set url")
}

func TestKeywordsOfVersion3(t *testing.T) {
	c, api := serve(t, `
/a:
  post:
    requestBody:
      required: true
      content:
        application/json:
          schema:
            required: [id, name]
            properties:
              id: {type: integer, readOnly: true}
              name: {type: string, nullable: false}
              note: {type: string, nullable: true}`)
	equal(t, listing(t, c, "post_a").Get("inputSchema").Raw,
		`{"properties":{"name":{"type":"string"},"note":{"type":"string"}},"required":["name"],"type":"object"}`)
	c.Call("post_a", `{"name":"x","note":null}`).OK()
	api.expect("POST /a", `{"name":"x","note":null}`)
	c.Call("post_a", `{"name":null}`).Fails("name: required")
}

func TestVersion2(t *testing.T) {
	c, api := serve(t, `
swagger: "2.0"
basePath: /v2
paths:
  /a:
    get: {parameters: [{name: n, in: query, type: array, items: {type: integer}}, {name: m, in: query, type: array, collectionFormat: multi}]}
    post: {parameters: [{name: text, in: formData, type: string}, {name: token, in: formData, required: true, description: Authentication token.}]}
    put: {parameters: [{name: b, in: body, schema: {$ref: "#/definitions/B"}}]}
definitions: {B: {properties: {n: {type: integer}}}}`)
	c.Call("get_a", `{"n":[1,2],"m":["a","b"]}`).OK()
	api.expect("GET /v2/a?n=1,2&m=a&m=b", "")
	c.Call("post_a", `{"text":"hi"}`).OK()
	api.expect("POST /v2/a", "text=hi")
	c.Call("put_a", `{"n":1}`).OK()
	api.expect("PUT /v2/a", `{"n":1}`)
}

func TestSuppliedParametersAreHidden(t *testing.T) {
	api := newRecorder(t)
	c := connect(t, source.Env{}, rest.Config{
		URL: api.URL, Headers: map[string]string{"x-tenant": "acme"}, Query: map[string]string{"key": key}, Fixed: map[string]any{"account": "AC1"},
		OpenAPI: document(t, `
/{account}/a:
  get:
    operationId: a
    parameters:
      - {name: X-Tenant, in: header, required: true}
      - {name: key, in: query, required: true}
      - {name: Authorization, in: header}
      - {name: X-Forwarded-Host, in: header}
      - {name: api_key, in: query}
      - {name: Version, in: header, required: true, schema: {enum: [v1]}}
      - {name: filter, in: query, schema: {type: object}}`),
	})
	equal(t, listing(t, c, "a").Get("inputSchema.properties.@keys").Raw, `["Version","filter","offset","select"]`)
	c.Call("a", `{"filter":{"color":"red"}}`).OK()
	got := api.expect("GET /AC1/a?color=red&key=sk-live-4f9a%2Fc%2B27e1", "")
	equal(t, got.header.Get("X-Tenant")+" "+got.header.Get("Version"), "acme v1")
	for _, args := range []string{`{"account":"AC2"}`, `{"key":"mine"}`, `{"filter":{"key":"mine"}}`, `{"filter":{"_method":"DELETE"}}`} {
		c.Call("a", args).Fails()
	}
	api.take(0)
}

func TestDescriptionsAndAnnotations(t *testing.T) {
	doc := document(t, `
/pets:
  get:
    operationId: listPets
    summary: List pets
    description: <p>Gives <b>all</b> pets.</p>
    responses: {200: {content: {application/json: {schema: {items: {properties: {id: {}, name: {}}}}}}}}
  post: {operationId: createPet}
  put: {operationId: replacePets}
/pets/adopt: {post: {operationId: adoptPet}}
/pets/{id}/delete: {get: {}}
/pets/find: {post: {operationId: findPets}}
/pets.updateTag: {get: {operationId: pets_updateTag}}
/pets/search: {post: {operationId: searchPets}}`)
	config := rest.Config{URL: newRecorder(t).URL, OpenAPI: doc, Reads: rest.Filter{Names: []string{"search*"}}}
	equal(t, toolNames(connect(t, source.Env{}, config)), "list_pets search_pets")

	c := connect(t, source.Env{Write: true, Prefix: "zoo", About: "Animals for adoption"}, config)
	equal(t, listing(t, c, "zoo_list_pets").Get("description").Str,
		"List pets. Gives all pets. Returns [{id, name}]. GET /pets of the Shop API (Animals for adoption).")
	for name, want := range map[string]string{
		"list_pets": "[true,false,true]", "search_pets": "[true,false,true]", "create_pet": "[false,false,false]",
		"replace_pets": "[false,true,true]", "adopt_pet": "[false,true,false]", "get_pets_by_id_delete": "[false,true,false]",
		"find_pets": "[false,false,false]", "pets_update_tag": "[false,true,false]",
	} {
		equal(t, name+listing(t, c, "zoo_"+name).Get("annotations.[readOnlyHint,destructiveHint,idempotentHint]").Raw, name+want)
	}
}

func TestEnumsOfNumbers(t *testing.T) {
	const doc = `
/rooms:
  post:
    operationId: createRoom
    parameters: [{name: limit, in: query, schema: {type: integer, maximum: "50"}}]
    requestBody:
      content:
        application/json:
          schema:
            required: [kind]
            properties:
              slots: {type: array, items: {type: integer, enum: [15, 60, 30]}}
              code: {type: string, pattern: "^a{2}$"}
              kind: {type: integer, oneOf: [{const: 0, title: TEXT}, {const: 2, title: VOICE}]}`
	c, api := serve(t, doc)
	schema := listing(t, c, "create_room").Get("inputSchema").Raw
	lacks(t, schema, `"enum"`)
	holds(t, schema, "One of 15, 60, 30.", "0 = TEXT, 2 = VOICE.", `"maximum":50`)
	c.Call("create_room", `{"kind":3}`).Fails("kind")
	c.Call("create_room", `{"kind":2,"slots":[30]}`).OK()
	api.expect("POST /rooms", `{"kind":2,"slots":[30]}`)

	c = connect(t, source.Env{Write: true}, rest.Config{URL: api.URL, OpenAPI: document(t, doc), Mode: rest.ModeSearch})
	described := c.Call("describe_operation", `{"operation":"create_room"}`).OK("one):\nkind: 0|2 — 0 = TEXT, 2 = VOICE.", "slots?: (15|60|30)[]")
	lacks(t, described.Text, "call again")
	c.Call("call_write_operation", `{"operation":"create_room","arguments":{"kind":1}}`).Fails("kind")
}
