package database_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/database"
)

func TestHarmlessReadsRun(t *testing.T) {
	each(t, func(db *scratch) {
		c := db.shop().serve(options{})
		for sql, want := range map[string]string{
			"SELECT 'drop; it', updated_at FROM customers WHERE id = 1;":                                   `[["drop; it","today"]]`,
			"WITH north AS (SELECT id FROM customers WHERE area = 'north') SELECT count(*) FROM north":     `[[2]]`,
			"SELECT id, rank() OVER (ORDER BY quantity DESC) FROM orders ORDER BY id":                      `[[10,2],[11,3],[12,1]]`,
			"/* delete; */ -- update\n select replace(name, 'A', 'a') from customers where id = 1 -- note": `[["ada"]]`,
			"\ufeffSELECT 1\r\n;;\r\n":                               `[[1]]`,
			"SELECT 'load_file(x) pg_read_file(x) :name ? $1', 'é😀'": `[["load_file(x) pg_read_file(x) :name ? $1","é😀"]]`,
			"SELECT 1 AS get_lock, 2 AS set_config":                  `[[1,2]]`,
		} {
			db.wantRows(c.query(sql), want)
		}
		c.query("EXPLAIN SELECT * FROM orders").OK()
		c.query(db.pick("SELECT random()", "SELECT random(), gen_random_uuid(), pg_total_relation_size('orders')", "SELECT rand(), uuid()")).OK()
		c.query(db.pick("PRAGMA table_info(orders)", "SELECT column_name FROM information_schema.columns WHERE table_name = 'orders'", "DESCRIBE orders")).OK("quantity")
		c.query(db.pick("SELECT sql FROM sqlite_master", "SELECT * FROM pg_stats, pg_indexes LIMIT 1", "SHOW CREATE TABLE orders")).OK()
		c.query(db.pick("VALUES (1)", "(SELECT (ARRAY[1,2,3])[id:id] FROM customers) UNION (SELECT NULL)", "(SELECT 1) UNION (SELECT 2)")).OK()
	})
}

func TestSQLiteModules(t *testing.T) {
	each(t, func(db *scratch) {
		c := db.serve(options{Env: source.Env{Write: true}})
		c.statement("CREATE VIRTUAL TABLE docs USING fts5(body)").OK()
		c.statement("INSERT INTO docs VALUES ('the quick fox')").OK()
		db.wantRows(c.query("SELECT body FROM docs WHERE docs MATCH 'fox' AND body REGEXP '^the'"), `[["the quick fox"]]`)
		db.wantRows(c.query("SELECT value FROM json_each('[1,2]')"), `[[1],[2]]`)
		if text := c.Call("describe_schema", nil).OK("virtual table docs(body)").Text; strings.Contains(text, "docs_data") {
			db.Errorf("the module's own tables are listed:\n%s", text)
		}
	}, lite)
}

func TestRowCap(t *testing.T) {
	each(t, func(db *scratch) {
		c := db.numbers().serve(options{Config: database.Config{MaxRows: 50}})
		for _, sql := range []string{
			"/* first */ SELECT i FROM n",
			"WITH m AS (SELECT i FROM n) SELECT i FROM m",
			"SELECT i FROM n -- note",
			"SELECT i FROM (SELECT i FROM n LIMIT 500) m",
			"SELECT i FROM n WHERE i <= 51",
		} {
			if p := read(c.query(sql)); p.count() != 50 || !p.Truncated || p.NextOffset != 50 {
				db.Errorf("%s: %d rows, truncated %v, next offset %d", sql, p.count(), p.Truncated, p.NextOffset)
			}
		}
		if p := read(c.query("SELECT i FROM n WHERE i <= 50")); p.count() != 50 || p.Truncated {
			db.Errorf("exactly 50 rows: got %d, truncated %v", p.count(), p.Truncated)
		}
	})
}

func TestPagesHoldEachRowOnce(t *testing.T) {
	each(t, func(db *scratch) {
		c := db.numbers().serve(options{})
		sql := "SELECT i, '" + strings.Repeat("x", 60) + "' AS pad FROM n ORDER BY i"
		next := 1.0
		for offset, more := 0, true; more; {
			p := read(c.Call("run_query", map[string]any{"sql": sql, "offset": offset}))
			var rows [][]any
			db.must(json.Unmarshal(p.Rows, &rows))
			for _, row := range rows {
				if row[0] != next {
					db.Fatalf("got row %v, want %v", row[0], next)
				}
				next++
			}
			offset, more = p.NextOffset, p.Truncated
		}
		if next != 1001 {
			db.Errorf("the pages end before row %v", next)
		}
	})
}

// The product has 10^9 rows, so the test ends only if reading stops.
func TestHugeResultsAreCut(t *testing.T) {
	each(t, func(db *scratch) {
		c := db.numbers().serve(options{})
		for _, sql := range []string{
			"SELECT a.i AS endless FROM n a, n b, n c",
			db.pick("SELECT printf('%.*c', 5000000, 'x')", "SELECT repeat('x', 5000000)", "SELECT repeat('x', 5000000)"),
			db.pick("SELECT zeroblob(5000000)", "SELECT repeat('x', 5000000)::bytea", "SELECT CAST(repeat('x', 5000000) AS BINARY)"),
		} {
			r := c.query(sql).OK("truncated")
			if !read(r).Truncated || len(r.Text) > 20_010 || len(r.JSON) > 20_010 {
				db.Errorf("%s: %d and %d bytes", sql, len(r.Text), len(r.JSON))
			}
			db.wantRows(c.query("SELECT 1"), `[[1]]`)
		}
		db.eventually("the query has stopped", func() bool { return !db.running("endless") })
	})
}

func TestNothingReturned(t *testing.T) {
	each(t, func(db *scratch) {
		c := db.shop().serve(options{Env: source.Env{Write: true}})
		if got := string(c.query("SELECT id FROM orders WHERE 1=0").OK("id", "no rows").JSON); got != `{"columns":["id"],"rows":[]}` {
			db.Errorf("got %s", got)
		}
		c.statement("UPDATE orders SET quantity = 2 WHERE customer_id = 1").OK("rows_affected: 2")
		c.statement("UPDATE orders SET quantity = 2 WHERE 1=0").OK("rows_affected: 0")
	})
}

func TestColumnsKeepTheirOrderAndNames(t *testing.T) {
	each(t, func(db *scratch) {
		r := db.shop().serve(options{}).query("SELECT o.id, c.id, c.area FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.id = 10")
		db.wantRows(r, `[[10,1,"007"]]`)
		if got := read(r).Columns; !slices.Equal(got, []string{"id", "id", "area"}) {
			db.Errorf("got the columns %q", got)
		}
	})
}

func TestValuesAreExact(t *testing.T) {
	local := time.Local
	time.Local = time.FixedZone("Tokyo", 9*60*60)
	defer func() { time.Local = local }()

	type value struct{ typ, literal, want string }
	common := []value{
		{"BIGINT", "9223372036854775807", `"9223372036854775807"`},
		{"BIGINT", "-9007199254740991", `-9007199254740991`},
		{"DOUBLE PRECISION", "0.30000000000000004", `0.30000000000000004`},
		{"TEXT", "'12.50'", `"12.50"`},
		{"TEXT", `'{"a": 1}'`, `"{\"a\": 1}"`},
		{"TEXT", "''", `""`},
		{"TEXT", "NULL", `null`},
		{"DATE", "'2025-03-09'", `"2025-03-09"`},
		{"TIME", "'08:15:00'", `"08:15:00"`},
	}
	own := map[string][]value{
		lite: {
			{"DATETIME", "'2025-03-09 08:15'", `"2025-03-09 08:15"`},
			{"TEXT", "'12345678901234567.80'", `"12345678901234567.80"`},
			{"REAL", "-9e999", `"-Infinity"`},
			{"BLOB", "x'00ff10'", `{"base64":"AP8Q"}`},
			{"BLOB", "x''", `{"base64":""}`},
			{"TEXT", "CAST(x'e9' AS TEXT)", `{"base64":"6Q=="}`},
		},
		pg: {
			{"TIMESTAMP", "'2025-03-09 08:15'", `"2025-03-09 08:15:00"`},
			{"TIMESTAMP", "'infinity'", `"infinity"`},
			{"TIMESTAMPTZ", "'2025-03-09 08:15:00.123456+01'", `"2025-03-09 07:15:00.123456+00"`},
			{"INTERVAL", "'1 month 2 days 3 hours'", `"1 mon 2 days 03:00:00"`},
			{"DECIMAL(20,2)", "12345678901234567.80", `"12345678901234567.80"`},
			{"NUMERIC", "'NaN'", `"NaN"`},
			{"FLOAT8", "'NaN'", `"NaN"`},
			{"REAL", "0.1", `0.1`},
			{"BOOLEAN", "true", `true`},
			{"UUID", "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", `"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`},
			{"JSONB", `'{"id": 9007199254740993, "tags": [1.5]}'`, `{"id":"9007199254740993","tags":[1.5]}`},
			{"BYTEA", `'\x00ff10'`, `{"base64":"AP8Q"}`},
			{"BYTEA[]", `ARRAY['\x00ff10'::bytea]`, `[{"base64":"AP8Q"}]`},
			{"INT[]", "'{{1,2},{3,NULL}}'", `[[1,2],[3,null]]`},
			{"INT[]", "'{}'", `[]`},
			{"TEXT[]", `ARRAY['a,b', '', 'NULL', '"\', NULL]`, `["a,b","","NULL","\"\\",null]`},
			{"mood[]", "'{glad}'", `["glad"]`},
			{"INT4RANGE", "'[1,5)'", `"[1,5)"`},
		},
		my: {
			{"DATETIME", "'2025-03-09 08:15'", `"2025-03-09 08:15:00"`},
			{"DATETIME(6)", "'2025-03-09 08:15:00.123456'", `"2025-03-09 08:15:00.123456"`},
			{"TIME", "'-100:00:01'", `"-100:00:01"`},
			{"DECIMAL(20,2)", "12345678901234567.80", `"12345678901234567.80"`},
			{"BIGINT UNSIGNED", "18446744073709551615", `"18446744073709551615"`},
			{"FLOAT", "0.1", `0.1`},
			{"BIT(10)", "b'1000000001'", `513`},
			{"ENUM('glad')", "'glad'", `"glad"`},
			{"VARCHAR(9) COLLATE utf8mb4_bin", "'é😀'", `"é😀"`},
			{"BLOB", "x'00ff10'", `{"base64":"AP8Q"}`},
			{"BLOB", "'text'", `{"base64":"dGV4dA=="}`},
		},
	}
	each(t, func(db *scratch) {
		values := slices.Concat(common, own[db.engine])
		if db.engine == my && !db.isMariaDB() {
			values = append(values, value{"JSON", `'{"id": 9007199254740993}'`, `{"id":"9007199254740993"}`})
		}
		if db.engine == pg {
			db.exec("CREATE TYPE mood AS ENUM ('glad')")
			for _, setting := range []string{"TimeZone = 'UTC'", "DateStyle = 'German'", "bytea_output = 'escape'", "extra_float_digits = -3"} {
				db.exec("ALTER DATABASE " + db.name + " SET " + setting)
			}
		}
		var columns, literals []string
		var tools []declared
		for i, v := range values {
			columns, literals = append(columns, fmt.Sprintf("c%d %s", i, v.typ)), append(literals, v.literal)
			tools = append(tools, declared{name: fmt.Sprint("c", i), sql: fmt.Sprintf("SELECT c%d FROM t WHERE 1 = :one", i), params: `"one":{"type":"integer"}`})
		}
		db.exec("CREATE TABLE t ("+strings.Join(columns, ",")+")", "INSERT INTO t VALUES ("+strings.Join(literals, ",")+")")
		c := db.serve(options{tools: tools})
		for i, v := range values {
			db.wantRows(c.query(fmt.Sprintf("SELECT c%d FROM t", i)), "[["+v.want+"]]")
			db.wantRows(c.Call(tools[i].name, `{"one":1}`), "[["+v.want+"]]") // MySQL answers a bound statement in another protocol
		}
	})
}

func TestErrorsMendTheQuery(t *testing.T) {
	each(t, func(db *scratch) {
		db.shop().exec("CREATE TABLE album (id INTEGER, title TEXT)", db.pick(`CREATE TABLE "Play List" ("Name" TEXT)`, `CREATE TABLE "Play List" ("Name" TEXT)`, "CREATE TABLE `Play List` (Name TEXT)"))
		c := db.serve(options{Env: source.Env{Write: true}})
		db.refuses(c.query, "Did you mean album.title?", "SELECT titel FROM album", "SELECT 'é', a.titel FROM album a")
		db.refuses(c.query, "Did you mean album?", "SELECT * FROM albums", "SELECT albums.id FROM albums")
		db.refuses(c.query, "Did you mean "+db.pick(`"Play List"`, `"Play List"`, "`Play List`"), "SELECT * FROM playlist")
		db.refuses(c.query, "The columns of album are id, title. Other tables have orders.quantity", "SELECT quantity FROM album")
		db.refuses(c.query, "The tables are ", "SELECT * FROM zzz")
		db.refuses(c.query, "yntax error", "SELECT FROM WHERE")
		db.refuses(c.query, "never closed", "SELECT 'a", "SELECT 1 /* a")
		db.refuses(c.query, "type a plain space or quote", "SELECT\u00a01", "SELECT ‘a’")
		db.refuses(c.query, "no statement", " -- nothing", ";")
		db.refuses(c.query, "Nothing fills the placeholder", db.pick("SELECT :a", "SELECT $1", "SELECT ?"))
		db.refuses(c.query, "the limit is", "SELECT '"+strings.Repeat("x", 1<<20)+"'")
		c.query("SELECT " + strings.Repeat("(", 100_000) + "1" + strings.Repeat(")", 100_000)).Fails()
		db.refuses(c.statement, "Did you mean album.title?", "INSERT INTO album (titel) VALUES ('x')")
		db.refuses(c.statement, "positive_quantity", "UPDATE orders SET quantity = 0")
		db.refuses(c.statement, "name", "INSERT INTO customers (id, name) VALUES (4, 'Ada')", "INSERT INTO customers (id, name) VALUES (4, NULL)")
		db.refuses(c.statement, db.pick("FOREIGN KEY", "order_customer", "order_customer"), "DELETE FROM customers WHERE id = 1")
	})
}

func TestErrorAfterSomeRows(t *testing.T) {
	each(t, func(db *scratch) {
		c := db.numbers().serve(options{})
		c.query(db.pick("SELECT abs(-9223372036854775803 - i) FROM n", "SELECT 10 / (i - 5) FROM n", "SELECT 9223372036854775803 + i FROM n")).
			Fails(db.pick("overflow", "ivision by zero", "out of range"))
		db.wantRows(c.query("SELECT 1"), `[[1]]`)
	})
}

func TestToolsOffered(t *testing.T) {
	each(t, func(db *scratch) {
		names := func(o options) (names []string) {
			for _, tool := range db.serve(o).Tools() {
				if !strings.Contains(tool.Description, o.About) || tool.Annotations.ReadOnlyHint == strings.HasSuffix(tool.Name, "run_statement") {
					db.Errorf("%s: %s %+v", tool.Name, tool.Description, tool.Annotations)
				}
				names = append(names, tool.Name)
			}
			slices.Sort(names)
			return names
		}
		if got := names(options{Env: source.Env{About: "Customers and orders"}}); !slices.Equal(got, []string{"describe_schema", "run_query"}) {
			db.Errorf("got %q", got)
		}
		if got := names(options{Env: source.Env{Write: true, Prefix: "shop"}}); !slices.Equal(got, []string{"shop_describe_schema", "shop_run_query", "shop_run_statement"}) {
			db.Errorf("got %q", got)
		}
	}, lite)
}

func BenchmarkQuery(b *testing.B) {
	for _, engine := range []string{lite, pg, my} {
		for _, rows := range []int{1, 500} {
			b.Run(fmt.Sprint(engine, "/", rows), func(b *testing.B) {
				c := newScratch(b, engine).numbers().serve(options{})
				for b.Loop() {
					c.query(fmt.Sprint("SELECT i, 'some text', i * 0.5 FROM n WHERE i <= ", rows)).OK()
				}
			})
		}
	}
}
