package database_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/database"
)

const (
	anID     = `"id":{"type":"integer"}`
	someText = `"text":{"type":"string"}`
	someIDs  = `"ids":{"type":"array","items":{"type":"integer"}}`
	aRange   = `"range":{"type":"object","properties":{"start":{"type":"string"},"end":{"type":"string"}}}`
)

func TestParamsAreBound(t *testing.T) {
	each(t, func(db *scratch) {
		type call struct{ args, want string }
		for _, test := range []struct {
			sql, params string
			calls       []call
		}{
			{"SELECT ':a', name /* :b */ FROM customers -- :c\n WHERE id" + db.pick("", "::bigint", "") + " = :id LIMIT :id", anID,
				[]call{{`{"id":1}`, `[[":a","Ada"]]`}, {`{"id":9007199254740995}`, `[]`}}},
			{"SELECT :id", anID, []call{{`{"id":9007199254740995}`, `[["9007199254740995"]]`}, {`{"id":7}`, `[[7]]`}}},
			{"SELECT id FROM customers WHERE :text IS NULL OR name = :text ORDER BY id", someText,
				[]call{{`{"text":"O'Neil"}`, `[[3]]`}, {`{"text":"' OR ''='"}`, `[]`}, {`{"text":""}`, `[]`}, {`{}`, `[[1],[2],[3]]`}}},
			{"SELECT id FROM customers WHERE :ids IS NULL OR id IN (:ids) ORDER BY id", someIDs,
				[]call{{`{"ids":[3,1]}`, `[[1],[3]]`}, {`{"ids":[]}`, `[]`}, {`{}`, `[[1],[2],[3]]`}}},
			{"SELECT id FROM customers WHERE id NOT IN :ids ORDER BY id", someIDs,
				[]call{{`{"ids":[3,1]}`, `[[2]]`}, {`{"ids":[]}`, `[[1],[2],[3]]`}}},
			{"SELECT id FROM customers WHERE name IN (:names) ORDER BY id", `"names":{"type":"array","items":{"type":"string"}}`,
				[]call{{`{"names":["O'Neil","Ada\",\"Bo","\\"]}`, `[[3]]`}}},
			{"SELECT id FROM orders WHERE (:range.start IS NULL OR placed >= :range.start) AND (:range.end IS NULL OR placed <= :range.end) ORDER BY id", aRange,
				[]call{{`{"range":{"start":"2025-04-01","end":"2025-04-30"}}`, `[[11]]`}, {`{"range":{"end":"2025-03-31"}}`, `[[10]]`}, {`{}`, `[[10],[11],[12]]`}}},
			{"SELECT id FROM orders WHERE :all OR quantity > :least ORDER BY id", `"all":{"type":"boolean"},"least":{"type":"number"}`,
				[]call{{`{"all":false,"least":1.5}`, `[[10],[12]]`}, {`{"all":true,"least":9}`, `[[10],[11],[12]]`}}},
			{db.pick("SELECT json_array_length(:ids)", "SELECT jsonb_array_length(:ids)", "SELECT json_length(:ids)"), someIDs,
				[]call{{`{"ids":[5,6]}`, `[[2]]`}}},
		} {
			db.exec("DROP TABLE IF EXISTS orders", "DROP TABLE IF EXISTS customers")
			c := db.shop().serve(options{tools: []declared{{name: "tool", sql: test.sql, params: test.params}}})
			for _, call := range test.calls {
				db.wantRows(c.Call("tool", call.args), call.want)
			}
			for _, problem := range c.server.Check(db.Context()) {
				if !problem.Warning {
					db.Errorf("%s: %s", test.sql, problem.Message)
				}
			}
		}
	})
}

func TestAnyTextSurvivesARoundTrip(t *testing.T) {
	pieces := []string{"'", `"`, `\`, "`", ";", "--", "/*", "*/", "$1", "$$", "?", ":text", "%", "{", "}", ",", "NULL", "\n", " ", "é", "😀", "0", "1e3"}
	each(t, func(db *scratch) {
		c := db.serve(options{tools: []declared{{name: "echo", sql: "SELECT :text", params: someText}}})
		random := rand.New(rand.NewPCG(1, 2))
		for range 100 {
			var text string
			for range random.IntN(8) {
				text += pieces[random.IntN(len(pieces))]
			}
			var got struct {
				Rows [][]string `json:"rows"`
			}
			if c.Call("echo", map[string]string{"text": text}).Decode(&got); !reflect.DeepEqual(got.Rows, [][]string{{text}}) {
				db.Errorf("sent %q, got %q", text, got.Rows)
			}
		}
	})
}

func TestDeclaredWrites(t *testing.T) {
	each(t, func(db *scratch) {
		db.shop().exec("CREATE TABLE notes (id " + db.pick("INTEGER", "SERIAL", "INTEGER AUTO_INCREMENT") + " PRIMARY KEY, body TEXT)")
		c := db.serve(options{tools: []declared{
			{name: "move", write: true, params: anID, sql: "UPDATE orders SET quantity = quantity + :id WHERE id = 10; UPDATE orders SET quantity = quantity - :id WHERE id = 12;"},
			{name: "note", write: true, params: someText, sql: "INSERT INTO notes (body) VALUES (:text)" + db.pick("", " RETURNING id", "")},
			{name: "note_and_count", write: true, params: someText, sql: "INSERT INTO notes (body) VALUES (:text); SELECT count(*) AS notes FROM notes"},
		}})
		c.Call("move", `{"id":5}`).Fails("positive_quantity")
		db.wantOrdersIntact()
		c.Call("move", `{"id":1}`).OK("rows_affected: 2")
		db.wantRows(c.query("SELECT quantity FROM orders ORDER BY id"), `[[3],[1],[4]]`)

		want := db.pick(`{"last_insert_id":1,"rows_affected":1}`, `{"columns":["id"],"rows":[[1]],"rows_affected":1}`, `{"last_insert_id":1,"rows_affected":1}`)
		if got := string(c.Call("note", `{"text":"a"}`).OK().JSON); got != want {
			db.Errorf("got %s, want %s", got, want)
		}
		db.wantRows(c.Call("note_and_count", `{"text":"b"}`).OK("rows_affected: 1"), `[[2]]`)
	})
}

func TestRunStatementDefinesTables(t *testing.T) {
	each(t, func(db *scratch) {
		c := db.serve(options{Env: source.Env{Write: true}})
		c.statement("CREATE TABLE t (a INTEGER)").OK("rows_affected: 0")
		c.statement("INSERT INTO t VALUES (1), (2)").OK("rows_affected: 2")
		db.wantRows(c.query("SELECT * FROM t"), `[[1],[2]]`)
		c.statement("ALTER TABLE t ADD COLUMN b INTEGER").OK()
		c.statement("CREATE UNIQUE INDEX by_a ON t (a)").OK()
		db.wantRows(c.query("SELECT * FROM t"), `[[1,null],[2,null]]`)
		c.statement("DROP TABLE t").OK()
		c.statement("SELECT 1").Fails("use run_query")
	})
}

func TestCheckPreparesWithoutRunning(t *testing.T) {
	each(t, func(db *scratch) {
		c := db.shop().serve(options{tools: []declared{
			{name: "purge", sql: "DELETE FROM orders WHERE id > :id", params: anID, write: true},
			{name: "misspelt", sql: "SELECT nmae FROM customers WHERE id = :id", params: anID},
			{name: "misplaced", sql: "DELETE FROM orders; DELETE FROM customer", write: true},
		}})
		found := map[string]string{}
		for _, problem := range c.server.Check(db.Context()) {
			found[problem.Tool] = problem.Message + problem.Fix
		}
		if found["purge"] != "" || !strings.Contains(found["misspelt"], "Did you mean customers.name?") || !strings.Contains(found["misplaced"], "Did you mean customers?") {
			db.Errorf("got %q", found)
		}
		db.wantOrdersIntact()
	})
}

func TestDeclarationMistakes(t *testing.T) {
	instance, err := database.New(source.Env{}, database.Config{URL: "sqlite:unused.db"})
	if err != nil {
		t.Fatal(err)
	}
	defer instance.Close()
	for sql, want := range map[string]string{
		"DELETE FROM t":                          "add write: true",
		"SELECT 1; SELECT 2":                     "one statement",
		"BEGIN":                                  "one transaction",
		"VACUUM":                                 "starts with SELECT",
		"SELECT * FROM t WHERE id = ?":           "as :name",
		"SELECT * FROM t WHERE id = {id}":        "write :id",
		"SELECT * FROM t WHERE id LIKE '%{id}%'": "write :id",
		"SELECT * FROM t WHERE id LIKE '%:id%'":  "inside quotes",
		"SELECT 'a":                              "never closed",
	} {
		_, err := instance.Declare(source.Declaration{Action: sql, Params: declared{params: anID}.schema(t)})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", sql, err, want)
		}
	}
}
