package database_test

import (
	"context"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/database"
	"github.com/tenon/tenon/tenontest"
)

// running reports whether the server is running a statement that holds a word.
// For SQLite it reports whether any holds a lock on the file.
func (db *scratch) running(word string) bool {
	if db.engine == lite {
		_, err := db.admin.Exec("PRAGMA busy_timeout = 0; BEGIN EXCLUSIVE; ROLLBACK")
		return err != nil
	}
	like := " LIKE concat('%" + word[:2] + "', '" + word[2:] + "%')"
	return db.value(db.pick("",
		"SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state = 'active' AND query"+like,
		"SELECT count(*) FROM information_schema.processlist WHERE db = DATABASE() AND info"+like)) != "0"
}

const endless = "SELECT sum(a.i + b.i + c.i + d.i) AS endless FROM n a, n b, n c, n d"

func TestQueryStopsWithItsCall(t *testing.T) {
	each(t, func(db *scratch) {
		stopped := func() bool { return !db.running("endless") }
		start := func(ctx context.Context, c client) {
			go c.Session.CallTool(ctx, &mcp.CallToolParams{Name: "run_query", Arguments: map[string]string{"sql": endless}})
			db.eventually("the query runs", func() bool { return !stopped() })
		}
		c := db.numbers().serve(options{timeout: time.Hour})
		ctx, cancel := context.WithCancel(db.Context())
		start(ctx, c)
		cancel()
		db.eventually("the cancelled query has stopped", stopped)
		db.wantRows(c.query("SELECT 1"), `[[1]]`)

		c = db.serve(options{timeout: 500 * time.Millisecond})
		c.query(endless).Fails("did not finish in time")
		db.eventually("the late query has stopped", stopped)
		db.eventually("a query runs again", func() bool { return !c.query("SELECT 1").IsError })

		db.TB.(*testing.T).Run("client leaves", func(t *testing.T) {
			same := &scratch{TB: t, engine: db.engine, url: db.url}
			start(t.Context(), same.serve(options{timeout: time.Hour}))
		})
		db.eventually("the orphaned query has stopped", stopped)
	})
}

// A relay stands between the source and its server, so that a test can take the server away.
type relay struct {
	url      string
	down     atomic.Bool
	cutAfter atomic.Value // a string; the connection breaks once that has been sent
	conns    sync.Map
}

func (db *scratch) relay() *relay {
	u, err := url.Parse(db.url)
	db.must(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	db.must(err)
	r, target := &relay{}, u.Host
	u.Host, u.RawQuery = listener.Addr().String(), "sslmode=disable"
	r.url = u.String()
	db.Cleanup(func() { listener.Close(); r.stop() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go r.carry(near, target)
		}
	}()
	return r
}

func (r *relay) carry(near net.Conn, target string) {
	defer near.Close()
	if r.down.Load() {
		return
	}
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer far.Close()
	r.conns.Store(near, nil)
	go func() { io.Copy(near, far); near.Close() }()
	for buffer := make([]byte, 1<<16); ; {
		n, err := near.Read(buffer)
		if word, _ := r.cutAfter.Load().(string); word != "" && strings.Contains(string(buffer[:n]), word) {
			near.Close()
		}
		if far.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func (r *relay) stop() {
	r.down.Store(true)
	for conn := range r.conns.Range {
		conn.(net.Conn).Close()
	}
}

func TestDeadSourceRecovers(t *testing.T) {
	each(t, func(db *scratch) {
		db.shop()
		o := options{Env: source.Env{Write: true}}
		path := strings.TrimPrefix(db.url, "sqlite:")
		stop, start := func() { db.must(os.Rename(path, path+".away")) }, func() { db.must(os.Rename(path+".away", path)) }
		if db.engine == lite {
			db.admin.Close()
		} else {
			r := db.relay()
			o.URL, stop, start = r.url, r.stop, func() { r.down.Store(false) }
		}
		stop()
		c := db.serve(o)
		other, err := database.New(source.Env{Name: "other", Prefix: "other"}, database.Config{URL: newScratch(db.TB, lite).shop().url})
		db.must(err)
		db.must(c.server.Add(other))
		if n := len(c.Tools()); n != 5 {
			db.Errorf("%d tools are listed", n)
		}
		c.Call("other_run_query", `{"sql":"SELECT name FROM customers"}`).OK("Ada")

		for range 2 { // down at the start, and then later
			if text := c.query("SELECT 1").Fails("try again").Text; strings.Contains(text, "127.0.0.1") || strings.Contains(text, "shop #1") {
				db.Errorf("the error says where the database is: %s", text)
			}
			start()
			db.eventually("the source is back", func() bool { return !c.query("SELECT 1").IsError })
			c.statement("UPDATE orders SET quantity = 1").OK()
			stop()
			start()
			db.wantRows(c.query("SELECT count(*) FROM orders"), `[[3]]`) // a restart between calls is not noticed
			c.statement("UPDATE orders SET quantity = 1").OK()
			stop()
		}
	})
}

func TestLostCommitIsInDoubt(t *testing.T) {
	each(t, func(db *scratch) {
		r := db.shop().relay()
		c := db.serve(options{Env: source.Env{Write: true}, Config: database.Config{URL: r.url}})
		r.cutAfter.Store("DELETE FROM orders")
		if text := c.statement("DELETE FROM orders").Fails("Nothing was changed").Text; strings.Contains(text, "unknown") {
			db.Errorf("a write that was never committed is in doubt: %s", text)
		}
		db.wantOrdersIntact()
		r.cutAfter.Store("COMMIT")
		c.statement("DELETE FROM orders").Fails("outcome is unknown")
	}, pg, my)
}

func TestSQLiteFile(t *testing.T) {
	each(t, func(db *scratch) {
		dir := db.TempDir()
		path := filepath.Join(dir, "shop.db")
		c := db.serve(options{Env: source.Env{Dir: dir, Write: true}, Config: database.Config{URL: "sqlite:./shop.db"}})
		c.statement("CREATE TABLE t (a)").Fails("does not exist")
		if _, err := os.Stat(path); err == nil {
			db.Fatal("a missing database was created")
		}
		db.must(os.WriteFile(path, []byte(strings.Repeat("id,name\n", 100)), 0o600))
		db.eventually("the new file is seen", func() bool { return strings.Contains(c.query("SELECT 1").Text, "not a SQLite database") })

		// A file that takes the place of the last is read from then on.
		for _, name := range []string{"first", "second"} {
			db.exec("DROP TABLE IF EXISTS t", "CREATE TABLE t AS SELECT '"+name+"'", "VACUUM INTO '"+path+".new'")
			if err := os.Rename(path+".new", path); err != nil {
				db.Skip("an open file cannot be replaced here:", err)
			}
			db.eventually("the "+name+" file is read", func() bool { return strings.Contains(c.query("SELECT * FROM t").Text, name) })
		}
	}, lite)
}

func TestSQLiteBesideAWriter(t *testing.T) {
	each(t, func(db *scratch) {
		db.exec("PRAGMA journal_mode = WAL")
		c := db.shop().serve(options{})
		db.exec("BEGIN IMMEDIATE", "DELETE FROM orders")
		db.wantRows(c.query("SELECT count(*) FROM orders"), `[[3]]`)
		db.exec("COMMIT")
		db.wantRows(c.query("SELECT count(*) FROM orders"), `[[0]]`)
	}, lite)
}

// The role is made as docs/database.md says.
func TestLeastPrivilegedRole(t *testing.T) {
	const password = "!a%9z@/x?b=#"
	each(t, func(db *scratch) {
		db.shop().exec("CREATE VIEW names AS SELECT name FROM customers")
		if db.engine == pg {
			db.exec("CREATE ROLE "+db.name+" LOGIN PASSWORD '"+password+"'", "GRANT SELECT ON customers, names TO "+db.name)
			defer db.exec("DROP OWNED BY "+db.name, "DROP ROLE "+db.name)
		} else {
			db.exec("CREATE USER "+db.name+" IDENTIFIED BY '"+password+"'", "GRANT SELECT ON customers TO "+db.name, "GRANT SELECT ON names TO "+db.name)
			defer db.exec("DROP USER " + db.name)
		}
		_, place, _ := strings.Cut(db.url, "@")
		scheme := db.pick("", "postgresql", "mysql") + "://" + db.name
		for _, config := range []database.Config{
			{URL: scheme + "@" + place, Password: password},
			{URL: scheme + ":" + url.QueryEscape(password) + "@" + place},
			{URL: " jdbc:" + scheme + ":wrong@" + place + "\n", Password: password},
		} {
			c := db.serve(options{Config: config})
			db.wantRows(c.query("SELECT count(*) FROM names"), `[[3]]`)
			c.query("SELECT * FROM customer").Fails("Did you mean customers?")
			c.Call("describe_schema", `{"table":"customers"}`).OK("area")
			for _, text := range []string{c.query("SELECT * FROM orders").Fails().Text, c.Call("describe_schema", nil).OK("customers").Text} {
				if strings.Contains(text, "127.0.0.1") || strings.Contains(text, "quantity") {
					db.Errorf("too much is told: %s", text)
				}
			}
			if problems := c.server.Check(db.Context()); len(problems) > 0 {
				db.Errorf("got %+v", problems)
			}
		}
		c := db.serve(options{Config: database.Config{URL: scheme + ":" + password + "2@" + place}})
		if text := c.query("SELECT 1").Fails("user name or password").Text + db.log.String(); strings.Contains(text, "9z") {
			db.Errorf("the password is shown: %s", text)
		}
	}, pg, my)
}

func TestTLS(t *testing.T) {
	each(t, func(db *scratch) {
		ca := need(db, "TENON_TEST_CA")
		connect := func(query string) *tenontest.Result {
			c := db.serve(options{Env: source.Env{Dir: filepath.Dir(ca)}, Config: database.Config{URL: db.url + "?" + query}})
			return c.query(db.pick("", "SELECT version FROM pg_stat_ssl WHERE pid = pg_backend_pid()", "SHOW STATUS LIKE 'Ssl_version'"))
		}
		root := db.pick("", "&sslrootcert=", "&ssl-ca=") + filepath.Base(ca)
		for _, query := range []string{"", "sslmode=require", "sslmode=verify-ca" + root, "sslmode=verify-full" + root} {
			connect(query).OK("TLSv1")
		}
		if text := connect("sslmode=disable").OK().Text; strings.Contains(text, "TLS") {
			db.Errorf("TLS is on: %s", text)
		}
		connect("sslmode=verify-full" + db.pick("", "&sslrootcert=system", "")).Fails("certificate is not trusted")
		if db.engine == my {
			connect("ssl-mode=VERIFY_CA").Fails("certificate is not trusted")
		}
	}, pg, my)
}

func TestBadURLs(t *testing.T) {
	for url, want := range map[string]string{
		"shop.db":                                      "must start with",
		"oracle://u:hunter2@db/x":                      "must start with",
		"sqlite:":                                      "needs the path",
		"sqlite::memory:":                              "needs the path",
		"sqlite:shop.db?_pragma=x":                     "only option",
		"postgres://u:hunter2@db:port/x":               "not valid",
		"postgres://u:hunter2@db/x?sslmode=perhaps":    "sslmode",
		"postgres://u:hunter2/x":                       "not valid",
		"mysql://u:hunter2/x":                          "needs the form",
		"mysql://u:hunter2@db/x?multiStatements=true":  "not known",
		"mysql://u:hunter2@db/x?ssl-mode=perhaps":      "ssl-mode",
		"mysql://u:hunter2@db/x?ssl-ca=no-such-ca.pem": "no-such-ca.pem",
	} {
		_, err := database.New(source.Env{}, database.Config{URL: url})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func TestConcurrentCalls(t *testing.T) {
	each(t, func(db *scratch) {
		c := db.shop().serve(options{Env: source.Env{Write: true}, Config: database.Config{Connections: 3}})
		var calls sync.WaitGroup
		for range 12 {
			calls.Go(func() {
				for range 3 {
					if r := c.statement("UPDATE orders SET quantity = quantity + 1 WHERE id = 10"); r.IsError {
						db.Error(r.Text)
					}
					db.refuses(c.query, "Did you mean", "SELECT quantty FROM orders")
					db.wantRows(c.query("SELECT count(*) FROM orders"), `[[3]]`)
				}
			})
		}
		calls.Wait()
		db.wantRows(c.query("SELECT quantity FROM orders WHERE id = 10"), `[[38]]`)
	})
}
