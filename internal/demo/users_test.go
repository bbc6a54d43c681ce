package demo_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	_ "github.com/ncruces/go-sqlite3/driver"
)

func TestUsersDatabaseIsBuiltFromItsScript(t *testing.T) {
	script, err := os.ReadFile("users.sql")
	if err != nil {
		t.Fatal(err)
	}
	dump := func(name, setup string) (text string) {
		db, err := sql.Open("sqlite3", name)
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		if _, err = db.Exec(setup); err == nil {
			err = db.QueryRow(`SELECT (SELECT group_concat(sql) FROM sqlite_schema) ||
				json_group_array(json_array(id, name, email, role, status, created_at)) FROM users`).Scan(&text)
		}
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	if dump("file:files/users.db?mode=ro", "SELECT 1") != dump(filepath.Join(t.TempDir(), "users.db"), string(script)) {
		t.Error("files/users.db differs from users.sql; the script's first lines say how to build it")
	}
}
