package rest_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/config"
	"github.com/tenon/tenon/source/database"
	"github.com/tenon/tenon/source/rest"
	"github.com/tenon/tenon/tenontest"
)

// load reads a tenon.yaml with these tools, a rest source and an empty database.
func load(t *testing.T, api *recorder, tools string) (*config.Server, error) {
	dir := t.TempDir()
	writeFile(t, dir, "empty.db", "")
	return config.LoadWith(writeFile(t, dir, "tenon.yaml", `
sources:
  crm: {type: rest, url: "`+api.URL+`/api/", headers: {X-Key: "`+key+`", X-Version: 1}}
  db: {type: database, url: "sqlite:empty.db", tools: []}
tools:`+strings.ReplaceAll(tools, "\n", "\n  ")), tenon.Options{Logger: quiet}, rest.Kind(), database.Kind())
}

func declare(t *testing.T, tools string) (*tenontest.Client, *recorder) {
	t.Helper()
	api := newRecorder(t)
	srv, err := load(t, api, tools)
	if err != nil {
		t.Fatal(err)
	}
	return tenontest.Connect(t, srv.Server, nil), api
}

func TestDeclaredRead(t *testing.T) {
	c, api := declare(t, `
deals:
  description: Deals.
  params:
    team: {type: string}
    owner: {type: string, optional: true}
    ids: {type: array, items: {type: integer}, optional: true}
    p: {type: integer, optional: true}
  request:
    path: /teams/{team}/deals?state=open
    query: {owner: "{owner}", id: "{ids}", page: "{p}", q: "team:{team}"}
    headers: {X-Version: 2, X-Owner: "{owner}"}
  select: .items | map({title, id})
  empty: "{team} has no deals."`)
	api.answer(200, `{"items":[{"id":1,"title":"Roof","notes":"long"}]}`, "Link", `<?state=open&page=2>; rel="next"`)
	c.Call("deals", `{"team":"a/b&c"}`).OK("title\tid\nRoof\t1", "call again with p=2 ")
	got := api.expect("GET /api/teams/a%2Fb%26c/deals?q=team%3Aa%2Fb%26c&state=open", "")
	equal(t, got.header.Get("X-Version")+" "+got.header.Get("X-Key"), "2 "+key)
	equal(t, len(got.header["X-Owner"]), 0)

	api.answer(200, `{"items":[]}`)
	equal(t, c.Call("deals", `{"team":"a","owner":"{team}","ids":[4,48000000]}`).Fails().Text, "a has no deals.")
	api.expect("GET /api/teams/a/deals?id=4&id=48000000&owner=%7Bteam%7D&q=team%3Aa&state=open", "")
	api.answer(404, `{}`)
	equal(t, c.Call("deals", `{"team":"a"}`).Fails().Text, "a has no deals.")
	api.take(1)
	c.Call("deals", `{"team":".."}`).Fails("team:", "Nothing was sent")
}

func TestDeclaredBodies(t *testing.T) {
	c, api := declare(t, `
edit:
  description: Edit.
  write: true
  params: &params
    n: {type: integer}
    text: {type: string, optional: true}
  request: {method: patch, path: /a, body: {n: "{n}", label: "No. {n}", fixed: 1.50, gone: null, note: {text: "{text}"}}}
  empty: There is no such thing.
form:
  description: Form.
  write: true
  params: *params
  request: {method: POST, path: /a, form: {n: "{n}", text: "{text}"}}
query:
  description: Query.
  params: {file: {type: string}}
  request: {method: POST, reads: true, path: "/raw/{+file}", headers: {Content-Type: text/plain}, body: "find {file}"}`)
	api.answer(200, `{}`)
	c.Call("edit", `{"n":9007199254740995}`).OK()
	api.expect("PATCH /api/a", `{"fixed":1.50,"gone":null,"label":"No. 9007199254740995","n":9007199254740995}`)
	c.Call("edit", `{"n":1,"text":"\",\"admin\":true"}`).OK()
	holds(t, api.take(1)[0].body, `"note":{"text":"\",\"admin\":true"}`)
	c.Call("form", `{"n":1,"text":"a&b=c"}`).OK()
	api.expect("POST /api/a", "n=1&text=a%26b%3Dc")
	c.Call("query", `{"file":"a b/c?"}`).OK()
	api.expect("POST /api/raw/a%20b/c%3F", "find a b/c?")
	for _, file := range []string{"a/../b", "/a", "a//b"} {
		c.Call("query", map[string]any{"file": file}).Fails("file:")
	}
	equal(t, listing(t, c, "query").Get("annotations.readOnlyHint").Bool(), true)
}

func TestStepsMixSources(t *testing.T) {
	c, api := declare(t, `
refund:
  description: Refund.
  write: true
  params: {order: {type: integer}, notify: {type: boolean, default: false}}
  steps:
    - {name: sale, sql: "SELECT :order * 100 AS cents WHERE :order > 0", one: true, empty: "No order {order}."}
    - {name: refund, request: {method: POST, path: /refunds, body: {cents: "{sale.cents}"}}}
    - {name: mail, when: "{notify}", request: {method: POST, path: "/mail/{refund.id}"}}
    - {name: log, when: .sale.cents > 500, request: {method: POST, path: /log, body: {mail: "{mail}"}}}
  select: "{refund: .refund.id, order: $order, mailed: (.mail != null)}"`)
	api.handle(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/api/mail") {
			w.WriteHeader(422)
		}
		io.WriteString(w, `{"id":"r1"}`)
	})
	equal(t, c.Call("refund", `{"order":3}`).OK().Text, "refund: r1\norder: 3\nmailed: false")
	api.expect("POST /api/refunds", `{"cents":300}`)
	c.Call("refund", `{"order":9}`).OK()
	equal(t, api.take(2)[1].body, "{}")
	c.Call("refund", `{"order":3,"notify":true}`).Fails("Step mail:", "422", "A new call would start again", "refund.")
	equal(t, api.take(2)[1].line, "POST /api/mail/r1")
	c.Call("refund", `{"order":0}`).Fails("No order 0.")
	api.take(0)
}

func TestSelectSeesTheWholeReply(t *testing.T) {
	c, api := declare(t, `
count: {description: Count., request: {path: /things, full: true}, select: '[(.body.data.things | length), .status, .headers["x-total"], .links.last.page]'}`)
	api.answer(200, envelope(2000), "X-Total", "9", "Link", `</things?page=5>; rel="last"`)
	equal(t, string(c.Call("count", nil).OK().JSON), `{"items":[2000,200,"9","5"]}`)
}

func TestMistakesInARequest(t *testing.T) {
	api := newRecorder(t)
	for request, want := range map[string]string{
		`{method: DELETE, path: /a}`:                          "needs write: true",
		`{method: FETCH, path: /a}`:                           "is not one of",
		`{path: "https://other.test/a"}`:                      "add another source",
		`{path: "/a/{nmae}"}`:                                 `did you mean "name"`,
		`{path: /a, headers: {Host: "{name}"}}`:               "a parameter cannot fill this header",
		`{path: /a, headers: {Authorization: "x {name}"}}`:    "a parameter cannot fill this header",
		`{path: /a, headers: {x-key: "{name}"}}`:              "a parameter cannot fill this header",
		`{path: /a, body: {a: 1}, form: {b: 2}, reads: true}`: "not both",
		`{path: /a, qurey: {a: 1}}`:                           `"query"`,
	} {
		_, err := load(t, api, "\nt: {description: T., params: {name: {type: string}}, request: "+request+"}")
		holds(t, err, "tenon.yaml:6:", want)
	}
}
