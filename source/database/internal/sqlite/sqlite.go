// Package sqlite is the database source's engine for SQLite files.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/ext/regexp"
	"github.com/ncruces/go-sqlite3/ext/rtree"

	"github.com/tenon/tenon/source/database/internal/engine"
)

const (
	maxMemory = 1 << 30 // for each connection
	largeRow  = 4 << 20 // a connection's memory never shrinks, so it is closed after such a row
	lockWait  = 10 * time.Second
)

// An Engine reaches one SQLite file.
type Engine struct {
	path      string
	immutable bool
}

// New reads what follows "sqlite:": a path, and any options after the last "?".
// The path is made absolute by resolve.
func New(rest string, resolve func(string) string) (*Engine, error) {
	path, query := strings.TrimPrefix(rest, "//"), ""
	if i := strings.LastIndexByte(path, '?'); i >= 0 {
		path, query = path[:i], path[i+1:]
	}
	if len(path) > 1 && path[0] == '/' && filepath.VolumeName(path[1:]) != "" {
		path = path[1:] // sqlite:///C:/data/shop.db
	}
	if path == "" || strings.HasSuffix(path, ":memory:") {
		return nil, errors.New("the URL needs the path of a database file, as in sqlite:shop.db")
	}
	e := &Engine{path: resolve(path)}
	for option := range strings.SplitSeq(query, "&") {
		switch option {
		case "", "mode=ro", "mode=rw":
		case "immutable=1":
			e.immutable = true
		default:
			return nil, errors.New("the only option of a sqlite: URL is immutable=1; if the ? is part of the path, end the URL with another")
		}
	}
	return e, nil
}

// Files returns the paths of the database and of its journals.
func (e *Engine) Files() []string {
	return []string{e.path, e.path + "-wal", e.path + "-shm", e.path + "-journal"}
}

// Connect opens the file, and never creates it.
func (e *Engine) Connect(ctx context.Context, write bool) (engine.Conn, error) {
	file, err := os.Stat(e.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, engine.Unreachable("the database file does not exist", err)
	}
	if err != nil {
		return nil, engine.Unreachable("the database file cannot be opened", err)
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(e.path), "/"), RawQuery: "mode=ro"}
	if write {
		uri.RawQuery = "mode=rw"
	} else if e.immutable {
		uri.RawQuery += "&immutable=1"
	}
	db, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, maxMemory), uri.String())
	if err != nil {
		return nil, engine.Unreachable("the database file cannot be opened", fmt.Errorf("%s: %w", e.path, err))
	}
	c := &conn{db: db, path: e.path, file: file}
	db.Limit(sqlite3.LIMIT_ATTACHED, 0)
	db.Limit(sqlite3.LIMIT_LENGTH, engine.MaxRowBytes)
	_, err = db.Config(sqlite3.DBCONFIG_DEFENSIVE, true)
	if write && err == nil {
		err = db.Exec("PRAGMA synchronous=FULL") // this build's default may lose a commit in WAL mode
	}
	err = errors.Join(err, db.BusyTimeout(lockWait), fts5.Register(db), rtree.Register(db), regexp.Register(db),
		db.SetAuthorizer(c.authorize))
	if err == nil {
		err = db.Exec("SELECT 1 FROM sqlite_schema LIMIT 1") // opening alone does not read the file
	}
	if err != nil {
		defer c.Close()
		return nil, c.explain(ctx, err)
	}
	return c, nil
}

// Excess is always empty: SQLite has no roles.
func (*Engine) Excess(context.Context, engine.Reader) ([]string, error) { return nil, nil }

// authorize keeps statements to the one file, and from changing the connection.
// Writes are stopped by the mode in which the file is open.
func (c *conn) authorize(action sqlite3.AuthorizerActionCode, name, argument, schema, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_ATTACH, sqlite3.AUTH_DETACH:
		c.denied = "Opening another file"
	case sqlite3.AUTH_PRAGMA:
		if onlyReports(strings.ToLower(name), argument != "") {
			return sqlite3.AUTH_OK
		}
		c.denied = "This PRAGMA"
	case sqlite3.AUTH_INSERT:
		c.spent = c.spent || schema == "temp" // a temporary table, view or trigger ends with its call
		return sqlite3.AUTH_OK
	default:
		return sqlite3.AUTH_OK
	}
	return sqlite3.AUTH_DENY
}

func onlyReports(pragma string, hasArgument bool) bool {
	switch pragma {
	case "table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo",
		"foreign_key_list", "foreign_key_check", "integrity_check", "quick_check":
		return true
	case "application_id", "auto_vacuum", "collation_list", "compile_options", "data_version", "encoding",
		"foreign_keys", "freelist_count", "function_list", "journal_mode", "module_list", "page_count",
		"page_size", "schema_version", "user_version":
		return !hasArgument
	}
	return false
}
