package database_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/ncruces/go-sqlite3/driver"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/database"
	"github.com/tenon/tenon/tenontest"
)

const (
	lite = "sqlite"
	pg   = "postgres"
	my   = "mysql"
)

func variable(engine string) string { return "TENON_TEST_" + strings.ToUpper(engine) }

// need returns a variable that .ci/databases.sh sets. Without it the test is
// skipped, unless that script has run: then nothing may be skipped.
func need(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" && os.Getenv("TENON_TEST_DATABASES") != "" {
		t.Fatalf("the test databases were started, but %s is not set", name)
	} else if value == "" {
		t.Skipf("%s is not set", name)
	}
	return value
}

func TestMain(m *testing.M) {
	for _, engine := range []string{pg, my} {
		if os.Getenv(variable(engine)) == "" {
			fmt.Printf("Skipping the %s tests: %s is not set. .ci/databases.sh starts a server and sets it.\n", engine, variable(engine))
		}
	}
	os.Exit(m.Run())
}

// A scratch is a database that lasts for one test. The source connects to it
// as a superuser, so whatever is refused is refused by the source.
type scratch struct {
	testing.TB
	engine, name, url string
	admin             *sql.DB // beside the source, to set up and to look
	log               logBuffer
}

// each runs a test on these engines, or on all three.
func each(t *testing.T, test func(*scratch), engines ...string) {
	if engines == nil {
		engines = []string{lite, pg, my}
	}
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) { test(newScratch(t, engine)) })
	}
}

func newScratch(t testing.TB, engine string) *scratch {
	db := &scratch{TB: t, engine: engine, name: "tenon_" + strings.ToLower(rand.Text()[:10])}
	if engine == lite {
		path := filepath.Join(t.TempDir(), "shop #1 100%.db")
		db.url = "sqlite:" + path
		db.open("sqlite3", (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "_pragma=synchronous(off)"}).String())
		db.exec("PRAGMA user_version = 0")
		return db
	}
	u, err := url.Parse(need(t, variable(engine)))
	db.must(err)
	connect := func() {
		if password, _ := u.User.Password(); engine == my {
			db.open("mysql", fmt.Sprintf("%s:%s@tcp(%s)/%s", u.User.Username(), password, u.Host, strings.Trim(u.Path, "/")))
		} else {
			db.open("pgx", u.String())
		}
	}
	connect()
	db.exec("CREATE DATABASE " + db.name)
	server := db.admin
	t.Cleanup(func() {
		if _, err := server.Exec("DROP DATABASE " + db.name + db.pick("", " WITH (FORCE)", "")); err != nil {
			t.Error(err)
		}
	})
	u.Path = "/" + db.name
	db.url = u.String()
	connect()
	return db
}

func (db *scratch) open(driver, dsn string) {
	admin, err := sql.Open(driver, dsn)
	db.must(err)
	admin.SetMaxOpenConns(1)
	db.admin = admin
	db.Cleanup(func() { admin.Close() })
}

func (db *scratch) must(err error) {
	db.Helper()
	if err != nil {
		db.Fatal(err)
	}
}

// pick returns the text for this engine.
func (db *scratch) pick(sqlite, postgres, mysql string) string {
	return map[string]string{lite: sqlite, pg: postgres, my: mysql}[db.engine]
}

func (db *scratch) isMariaDB() bool {
	return db.engine == my && strings.Contains(db.value("SELECT version()"), "MariaDB")
}

func (db *scratch) exec(statements ...string) {
	db.Helper()
	for _, statement := range statements {
		if statement == "" {
			continue
		}
		if _, err := db.admin.Exec(statement); err != nil {
			db.Fatalf("%.200s: %v", statement, err)
		}
	}
}

func (db *scratch) value(query string) (value string) {
	db.Helper()
	db.must(db.admin.QueryRow(query).Scan(&value))
	return value
}

// shop makes three customers and their orders.
func (db *scratch) shop() *scratch {
	db.exec(
		"CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL UNIQUE, area VARCHAR(10), updated_at VARCHAR(10))",
		`CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL, placed DATE, quantity INTEGER,
			CONSTRAINT positive_quantity CHECK (quantity > 0), CONSTRAINT order_customer FOREIGN KEY (customer_id) REFERENCES customers (id))`,
		"INSERT INTO customers VALUES (1, 'Ada', '007', 'today'), (2, 'Bo', 'north', NULL), (3, 'O''Neil', 'north', NULL)",
		"INSERT INTO orders VALUES (10, 1, '2025-03-09', 2), (11, 1, '2025-04-01', 1), (12, 2, '2025-05-20', 5)",
	)
	return db
}

// numbers makes the table n, whose column i counts from 1 to 1,000.
func (db *scratch) numbers() *scratch {
	rows := make([]string, 1000)
	for i := range rows {
		rows[i] = fmt.Sprintf("(%d)", i+1)
	}
	db.exec("CREATE TABLE n (i INTEGER PRIMARY KEY)", "INSERT INTO n VALUES "+strings.Join(rows, ","))
	return db
}

// options are what a test may change of the server.
type options struct {
	source.Env
	database.Config
	timeout time.Duration
	tools   []declared
}

// A declared is a tool, as tenon.yaml would give it.
type declared struct {
	name, sql, params string
	write             bool
}

type client struct {
	*tenontest.Client
	server *tenon.Server
	db     *scratch
}

// serve uses one connection by default, so that each call follows the last on it.
func (db *scratch) serve(o options) client {
	db.Helper()
	if o.URL == "" {
		o.URL = db.url
	}
	o.Connections = max(o.Connections, 1)
	o.Secrets = &tenon.Secrets{}
	srv := tenon.New(tenon.Options{Timeout: o.timeout, Secrets: o.Secrets, Logger: slog.New(slog.NewTextHandler(&db.log, nil))})
	o.Logger = srv.Logger()
	instance, err := database.New(o.Env, o.Config)
	db.must(err)
	db.must(srv.Add(instance))
	for _, tool := range o.tools {
		params := tool.schema(db)
		action, err := instance.Declare(source.Declaration{Tool: tool.name, Action: tool.sql, Params: params, Write: tool.write})
		db.must(err)
		db.must(srv.Add(tenon.Tool{
			Name: tool.name, Description: "A declared tool.", Input: params, ReadOnly: !action.Writes, Needs: []*tenon.Source{instance.Source}, Check: action.Check,
			Handler: func(ctx context.Context, call *tenon.Call) (any, error) { return action.Run(ctx, call.Args) },
		}))
	}
	return client{tenontest.Connect(db.TB, srv, nil), srv, db}
}

func (tool declared) schema(t testing.TB) (params *tenon.Schema) {
	if err := json.Unmarshal([]byte(`{"type":"object","properties":{`+tool.params+`}}`), &params); err != nil {
		t.Fatal(err)
	}
	return params
}

func (c client) query(sql string) *tenontest.Result {
	c.db.Helper()
	return c.Call("run_query", map[string]string{"sql": sql})
}

func (c client) statement(sql string) *tenontest.Result {
	c.db.Helper()
	return c.Call("run_statement", map[string]string{"sql": sql})
}

type page struct {
	Columns    []string        `json:"columns"`
	Rows       json.RawMessage `json:"rows"`
	Truncated  bool            `json:"truncated"`
	NextOffset int             `json:"next_offset"`
}

func (p page) count() int {
	var rows []json.RawMessage
	json.Unmarshal(p.Rows, &rows)
	return len(rows)
}

func read(r *tenontest.Result) (p page) {
	r.Decode(&p)
	return p
}

// wantRows compares a result's rows with JSON text.
func (db *scratch) wantRows(r *tenontest.Result, want string) {
	db.Helper()
	if r.IsError {
		db.Errorf("want the rows %s, got the error: %s", want, r.Text)
	} else if got := string(read(r).Rows); got != want {
		db.Errorf("got the rows %s\nwant          %s", got, want)
	}
}

// refuses checks that each statement fails with a message that holds want.
func (db *scratch) refuses(call func(string) *tenontest.Result, want string, statements ...string) {
	db.Helper()
	for _, statement := range statements {
		if statement == "" {
			continue
		}
		if r := call(statement); !r.IsError || !strings.Contains(r.Text, want) {
			db.Errorf("%s\nwant an error with %q, got: %.300s", statement, want, r.Text)
		}
	}
}

func (db *scratch) eventually(what string, holds func() bool) {
	db.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			db.Fatalf("timed out waiting until %s", what)
		}
	}
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
