package config_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/config"
	"github.com/tenon/tenon/source/database"
	"github.com/tenon/tenon/source/rest"
	"github.com/tenon/tenon/tenontest"
)

// A mixed is a server on an API, which records what it is sent, and a SQLite file.
type mixed struct {
	*tenontest.Client
	t *testing.T

	mu   sync.Mutex
	sent []string
}

func (m *mixed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sent = append(m.sent, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Method, r.RequestURI, body)))
	switch r.URL.Path {
	case "/users/ada":
		io.WriteString(w, `{"id":9007199254740993,"name":"Ada'; --","team":null}`)
	case "/users":
		w.Header().Set("Link", `</users?page=2>; rel="next"`)
		io.WriteString(w, `[{"id":1},{"id":2}]`)
	case "/refused":
		w.WriteHeader(http.StatusConflict)
	default:
		io.WriteString(w, `[]`)
	}
}

// wantSent checks the requests since it was last called.
func (m *mixed) wantSent(want ...string) {
	m.t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	if got, want := strings.Join(m.sent, "\n"), strings.Join(want, "\n"); got != want {
		m.t.Errorf("the API received:\n%s\nwant:\n%s", got, want)
	}
	m.sent = nil
}

// serveSteps offers the tool "it", which has these keys.
func serveSteps(t *testing.T, keys string) *mixed {
	t.Helper()
	m := &mixed{t: t}
	api := httptest.NewServer(m)
	t.Cleanup(api.Close)
	srv, err := config.LoadWith(write(t, `
sources:
  api: {type: rest, url: "`+api.URL+`"}
  db: {type: database, url: "sqlite:shop.db", write: true, tools: [run_query, run_statement]}
tools:
  it:
    description: Does it.`+strings.ReplaceAll(keys, "\n", "\n    "), "shop.db", ""),
		tenon.Options{Logger: slog.New(slog.DiscardHandler)}, rest.Kind(), database.Kind())
	if err != nil {
		t.Fatal(err)
	}
	m.Client = tenontest.Connect(t, srv.Server, nil)
	m.Call("run_statement", `{"sql":"CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT)"}`).OK()
	return m
}

func TestValuesCrossBetweenSourcesExactly(t *testing.T) {
	m := serveSteps(t, `
write: true
steps:
  - {name: user, request: {path: /users/ada}}
  - {name: saved, sql: "INSERT INTO users VALUES (:user.id, :user.name)"}
  - {name: rows, sql: "SELECT id, name FROM users WHERE id = :user.id"}
  - {name: renamed, sql: "UPDATE users SET name = 'Ada' WHERE id = :rows.0.id"}
  - {name: told, request: {method: PUT, path: "/copies/{rows.0.id}", body: {name: "{rows.0.name}", of: "{user.id}"}}}
select: "{saved: .saved.rows_affected, renamed: .renamed.rows_affected}"`)
	m.Call("it", nil).OK("saved: 1", "renamed: 1")
	m.wantSent("GET /users/ada", `PUT /copies/9007199254740993 {"name":"Ada'; --","of":9007199254740993}`)
}

func TestAListFromOneStepFiltersTheNext(t *testing.T) {
	m := serveSteps(t, `
steps:
  - {name: ids, request: {path: /users}, select: map(.id)}
  - {name: names, sql: "SELECT name FROM users WHERE id IN (:ids) ORDER BY id", select: map(.name)}
select: .names`)
	m.Call("run_statement", `{"sql":"INSERT INTO users VALUES (1, 'Ada'), (2, 'Bo'), (3, 'Cy')"}`).OK()
	m.Call("it", nil).OK(`["Ada","Bo"]`, "Step ids: The API has another page")
}

func TestAPageIsNoNewsForARecord(t *testing.T) {
	m := serveSteps(t, `
steps: [{name: users, request: {path: /users}}]
select: .users[0]`)
	if got := m.Call("it", nil).OK().Text; got != "id: 1" {
		t.Errorf("got %s", got)
	}
}

func TestAFailureNamesTheWritesThatFinished(t *testing.T) {
	m := serveSteps(t, `
write: true
steps:
  - {name: save, sql: "INSERT INTO users VALUES (1, 'Ada')"}
  - {name: tell, request: {method: POST, path: /refused}}
  - {name: never, sql: "DELETE FROM users"}`)
	m.Call("it", nil).Fails("Step tell:", "409", "start again", "save")
	m.Call("run_query", `{"sql":"SELECT name FROM users"}`).OK("Ada")
}

func TestAMissingValueNeverWidensAStep(t *testing.T) {
	const user, nobody = "{path: /users/ada}", "{path: /nobody}"
	for _, c := range []struct{ first, second, want string }{
		{user, `request: {path: /orders, query: {user: "{found.idd}"}}`, "it needs found.idd"},
		{nobody, `request: {method: DELETE, path: /orders, query: {user: "{found.0.id}"}}`, "it needs found.0.id"},
		{nobody, `sql: "UPDATE users SET name = :found.0.name"`, "it needs found.0.name"},
		{user, `request: {method: DELETE, path: /orders, query: {team: "{found.team}"}}`, "found.team is null"},
	} {
		m := serveSteps(t, "\nwrite: true\nsteps: [{name: found, request: "+c.first+"}, {name: next, "+c.second+"}]")
		m.Call("it", nil).Fails(c.want)
		m.wantSent("GET " + strings.Trim(c.first[len("{path:"):], " }"))
	}
}

func TestASkippedStepIsAbsent(t *testing.T) {
	m := serveSteps(t, `
params: {login: {type: string, optional: true}}
steps:
  - {name: user, when: "{login}", request: {path: "/users/{login}"}}
  - {name: orders, request: {path: /orders, query: {user: "{user.id}"}}}`)
	m.Call("it", nil).OK("user: null")
	m.wantSent("GET /orders")
	m.Call("it", `{"login":"ada"}`).OK()
	m.wantSent("GET /users/ada", "GET /orders?user=9007199254740993")
}

func TestMistakesInSteps(t *testing.T) {
	wantMistakes(t, `
sources: {e: {type: echo}}
tools:
  it:
    description: Does it.
    steps:
      - {name: first, say: "{second.said}"}
      - {name: second, say: "{frist.said}"}
      - {name: first, say: again}`,
		`7:23: "second" is not a parameter or an earlier step`,
		`8:24: "frist" is not a parameter or an earlier step; did you mean "first"?`,
		`9:10: a step's name`)
}

func TestOnlyAToolThatJustAddsIsMarkedHarmless(t *testing.T) {
	const insert, update = `{name: a, sql: "INSERT INTO t VALUES (1)"}`, `{name: b, sql: "UPDATE t SET a = 1"}`
	for keys, destructive := range map[string]bool{
		`steps: [{name: r, request: {path: /users}}, ` + insert + `]`:     false,
		`steps: [` + update + `, ` + insert + `]`:                         true,
		`sql: "INSERT INTO t VALUES (1) ON CONFLICT DO UPDATE SET a = 2"`: true,
		`sql: "INSERT OR REPLACE INTO t VALUES (1)"`:                      true,
		`request: {path: /users}`:                                         true,
		`request: {method: POST, path: /users}`:                           true,
	} {
		tools := serveSteps(t, "\nwrite: true\n"+keys).Tools()
		it := tools[slices.IndexFunc(tools, func(tool *mcp.Tool) bool { return tool.Name == "it" })]
		if *it.Annotations.DestructiveHint != destructive {
			t.Errorf("%s: want destructive to be %t", keys, destructive)
		}
	}
}
