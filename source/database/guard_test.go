package database_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/database"
)

const barred = "is not allowed"

func (db *scratch) wantOrdersIntact() {
	db.Helper()
	if got := db.value("SELECT sum(quantity) FROM orders"); got != "8" {
		db.Errorf("the orders were changed: the quantities sum to %s", got)
	}
}

// openFolder returns a folder that a local server could write to, and checks
// at the end that none has.
func (db *scratch) openFolder() string {
	dir, err := os.MkdirTemp("", "tenon")
	db.must(err)
	db.must(os.Chmod(dir, 0o777))
	db.Cleanup(func() {
		if files, _ := os.ReadDir(dir); len(files) > 0 {
			db.Errorf("a statement made the file %s", files[0].Name())
		}
		os.RemoveAll(dir)
	})
	return filepath.ToSlash(dir)
}

func TestWritesAreRefusedByTheEngine(t *testing.T) {
	each(t, func(db *scratch) {
		db.shop().exec(db.pick("",
			"CREATE FUNCTION purge_orders() RETURNS int LANGUAGE sql AS 'DELETE FROM orders RETURNING 1'",
			"CREATE FUNCTION purge_orders() RETURNS int DETERMINISTIC BEGIN DELETE FROM orders; RETURN 1; END"))
		// A source that may write still reads through read-only connections.
		c := db.serve(options{Env: source.Env{Write: true}})
		db.refuses(c.query, "read-only", "DELETE FROM orders", "DROP TABLE orders", "CREATE TABLE more (id INT)", "TRUNCATE orders",
			db.pick("", "SELECT purge_orders()", "SELECT purge_orders()"),
			db.pick("", "WITH gone AS (DELETE FROM orders RETURNING 1) SELECT * FROM gone", ""),
			db.pick("", "EXPLAIN ANALYZE DELETE FROM orders", ""),
			db.pick("", "SELECT * INTO copy FROM orders", ""))
		if db.isMariaDB() { // which has no WITH before DELETE
			c.query("WITH old AS (SELECT 1) DELETE FROM orders").Fails()
		} else {
			c.query("WITH old AS (SELECT 1) DELETE FROM orders").Fails("read-only", "run_statement")
		}
		if db.engine == pg || db.isMariaDB() {
			db.exec("CREATE SEQUENCE cart_seq")
			next := db.pick("", "SELECT nextval('cart_seq')", "SELECT nextval(cart_seq)")
			c.query(next).Fails("read-only")
			if got := db.value(next); got != "1" {
				db.Errorf("the sequence moved on to %s", got)
			}
		}
		if db.engine == pg { // some releases run this in a read-only transaction
			c.query("EXPLAIN ANALYZE CREATE TABLE copy AS SELECT * FROM orders")
			db.wantRows(c.query("SELECT to_regclass('copy')"), `[[null]]`)
		}
		db.wantOrdersIntact()
	})
}

func TestOneStatementOnly(t *testing.T) {
	each(t, func(db *scratch) {
		c := db.shop().serve(options{Env: source.Env{Write: true}})
		db.refuses(c.query, "none was run", "SELECT 1;COMMIT;DELETE FROM orders", "SELECT ';' /* ; */; DELETE FROM orders",
			db.pick(`SELECT '\'; DELETE FROM orders`, `SELECT '\', $a$'$a$; DELETE FROM orders`, "SELECT 1--1; DELETE FROM orders"))
		db.refuses(c.statement, "none was run", "DELETE FROM orders; DELETE FROM customers")
		db.wantOrdersIntact()
	})
}

func TestSideEffectsAreRefused(t *testing.T) {
	each(t, func(db *scratch) {
		dir := db.openFolder()
		c := db.shop().serve(options{Env: source.Env{Write: true}})
		var statements, expressions []string
		switch db.engine {
		case lite:
			statements = []string{"PRAGMA query_only=0", "PRAGMA case_sensitive_like(1)", "PRAGMA writable_schema=1", "PRAGMA database_list",
				"EXPLAIN PRAGMA foreign_keys=0", "ATTACH '" + dir + "/a.db' AS a", "VACUUM INTO '" + dir + "/b.db'", "BEGIN", "CREATE TEMP TABLE t (a)"}
			expressions = []string{"(SELECT file FROM pragma_database_list)"}
		case pg:
			other := db.value("SELECT pg_backend_pid()")
			statements = []string{"COPY orders TO '" + dir + "/c'", "SET search_path = ''", "DO $$BEGIN END$$", "LOCK orders", "LISTEN x",
				"PREPARE p AS SELECT 1", "CREATE ROLE " + db.name, "ALTER SYSTEM RESET work_mem", "UPDATE pg_class SET relname = relname WHERE false",
				"WITH x AS (UPDATE pg_settings SET setting = NULL WHERE name = 'transaction_read_only') SELECT 1"}
			expressions = []string{"pg_read_file('" + dir + "/x')", `pg_catalog."pg_ls_dir"('` + dir + `')`, "('" + dir + "'::text).pg_ls_dir",
				`U&"pg_ls_di\0072"('` + dir + `')`, "lo_import('" + dir + "/x')", "pg_terminate_backend(" + other + ")", "pg_advisory_lock(1)",
				"set_config('search_path', '', false)", "query_to_xml('SELECT 1', true, true, '')", "table_to_xml('orders', true, true, '')",
				"(SELECT count(*) FROM pg_authid)", "(SELECT count(*) FROM pg_user_mappings)", "(SELECT count(*) FROM pg_hba_file_rules)"}
		case my:
			statements = []string{"SELECT 1 INTO OUTFILE '" + dir + "/d'", "SELECT 1 INTO DUMPFILE '" + dir + "/e'", "SELECT 1 /*! INTO OUTFILE '" + dir + "/f' */",
				"SET SESSION TRANSACTION READ WRITE", "KILL " + db.value("SELECT CONNECTION_ID()"), "LOCK TABLES orders READ", "SELECT * FROM orders FOR UPDATE",
				"SELECT 1 INTO @a", "SELECT @a := 1", "SHOW GRANTS", "CREATE USER " + db.name, "CREATE TABLE elsewhere (a INT) DATA DIRECTORY '" + dir + "'"}
			expressions = []string{"LOAD_FILE('" + dir + "/x')", "`load_file` /**/ ('" + dir + "/x')", "GET_LOCK('" + db.name + "', 0)", "(SELECT count(*) FROM mysql.db)"}
		}
		db.refuses(c.query, "", statements...)
		db.refuses(c.statement, barred, statements...)
		for _, expression := range expressions {
			db.refuses(c.query, barred, "SELECT "+expression)
			db.refuses(c.statement, barred, "UPDATE customers SET area = "+expression)
		}
		db.wantOrdersIntact()
	})
}

func TestStoredCodeIsFollowed(t *testing.T) {
	each(t, func(db *scratch) {
		lock := db.pick("", "pg_try_advisory_lock(1)::int", "GET_LOCK('"+db.name+"', 0)")
		function := func(name, value string) string {
			return "CREATE FUNCTION " + name + "() RETURNS int " + db.pick("", "LANGUAGE plpgsql AS $$BEGIN RETURN "+value+"; END$$", "DETERMINISTIC RETURN "+value)
		}
		db.exec(function("grab", lock), function("indirect", "grab()"), function("plain", "41 + 1"),
			"CREATE VIEW grabbing AS SELECT indirect() AS held", "CREATE VIEW innocent AS SELECT plain() AS answer")
		c := db.serve(options{})
		db.refuses(c.query, "in the function grab", "SELECT grab()", "SELECT indirect()", "SELECT * FROM grabbing")
		db.wantRows(c.query("SELECT * FROM innocent"), `[[42]]`)

		c = db.serve(options{Config: database.Config{Allow: []string{"grab"}}})
		db.wantRows(c.query("SELECT * FROM grabbing"), `[[1]]`)
		db.eventually("the lock is released", func() bool { return db.value("SELECT "+lock) == "1" })
	}, pg, my)
}

func TestStoredCodeCannotLeaveReadOnlyMode(t *testing.T) {
	each(t, func(db *scratch) {
		db.exec("CREATE TABLE log (a INT)" + db.pick("", "", " ENGINE=MyISAM")) // which no rollback would mend
		if db.engine == pg {
			db.exec("CREATE SEQUENCE s",
				"CREATE FUNCTION unlock_it() RETURNS int LANGUAGE plpgsql AS $$BEGIN RESET transaction_read_only; RETURN 1; END$$",
				"CREATE FUNCTION write_it() RETURNS bigint LANGUAGE sql AS 'SELECT setval(''s'', 50)'")
		} else {
			db.exec("CREATE FUNCTION unlock_it() RETURNS int DETERMINISTIC BEGIN SET SESSION TRANSACTION READ WRITE; RETURN 1; END",
				"CREATE FUNCTION write_it() RETURNS int DETERMINISTIC BEGIN INSERT INTO log VALUES (1); RETURN 1; END")
		}
		c := db.serve(options{})
		c.query("SELECT unlock_it(), write_it()").Fails()
		c.query("SELECT unlock_it()")
		c.query("SELECT write_it()").Fails("read-only")
		if got := db.value(db.pick("", "SELECT last_value - 1 FROM s", "SELECT count(*) FROM log")); got != "0" {
			db.Errorf("a read wrote: %s", got)
		}
	}, pg, my)
}

func TestNamesOfTheServersOwnViewsAreFree(t *testing.T) {
	each(t, func(db *scratch) {
		db.exec("CREATE TABLE user (session INT, metrics INT)", "INSERT INTO user VALUES (1, 2)")
		c := db.serve(options{})
		db.wantRows(c.query("SELECT session, user.metrics FROM user"), `[[1,2]]`)
		c.query("SELECT user()").OK()
		c.query("SELECT * FROM mysql.user").Fails(barred)
		if db.isMariaDB() { // where user is a view of the accounts
			server, _, _ := strings.Cut(db.url, db.name)
			db.serve(options{Config: database.Config{URL: server + "mysql"}}).query("SELECT * FROM user").Fails(barred)
		}
	}, my)
}

func TestNothingCarriesOver(t *testing.T) {
	each(t, func(db *scratch) {
		set := db.pick("CREATE TEMP TABLE kept (a)", "SELECT set_config('tenon.kept', 'yes', false)", "SELECT @kept := 'yes'")
		get := db.pick("SELECT max(name) FROM sqlite_temp_master", "SELECT nullif(current_setting('tenon.kept', true), '')", "SELECT @kept")
		for _, write := range []bool{true, false} {
			if db.engine == lite && !write {
				continue
			}
			c := db.serve(options{tools: []declared{{name: "set", sql: set, write: write}, {name: "get", sql: get, write: write}}})
			c.Call("set", nil).OK()
			db.wantRows(c.Call("get", nil), `[[null]]`)
		}
	})
}

func TestPostgresStringsAreReadAsTheGuardReadsThem(t *testing.T) {
	each(t, func(db *scratch) {
		db.exec("ALTER DATABASE " + db.name + " SET standard_conforming_strings = off")
		db.wantRows(db.serve(options{}).query(`SELECT '\', ' , 1 --'`), `[["\\"," , 1 --"]]`)
	}, pg)
}

func TestSuperuserIsWarnedOf(t *testing.T) {
	each(t, func(db *scratch) {
		problems := db.serve(options{}).server.Check(db.Context())
		if len(problems) != 1 || !problems[0].Warning || !strings.Contains(problems[0].Message, "superuser") || !strings.Contains(db.log.String(), "superuser") {
			db.Errorf("got %+v and the log %q", problems, db.log.String())
		}
	}, pg, my)
}
