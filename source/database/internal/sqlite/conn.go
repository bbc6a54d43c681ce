package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon/source/database/internal/engine"
)

type conn struct {
	db     *sqlite3.Conn
	path   string
	file   fs.FileInfo // the file that path named when it was opened
	denied string      // what the authorizer last refused
	spent  bool
}

func (c *conn) Reusable() bool { return !c.spent && c.db.GetAutocommit() }

func (c *conn) Close() {
	defer c.db.Close()
	defer c.survive(new(error))
	for _, stmt := range slices.Collect(c.db.Stmts()) {
		stmt.Close()
	}
}

// survive turns the driver's panic at its memory limit into an error.
func (c *conn) survive(err *error) {
	if cause := recover(); cause != nil {
		if c.spent = true; !strings.Contains(fmt.Sprint(cause), "out of memory") {
			panic(cause)
		}
		*err = engine.Refuse("The statement needs more than %d MB of memory. Work on fewer or shorter values.", maxMemory>>20)
	}
}

// begin readies the connection for a call. A file that was replaced, as by a
// nightly export, needs a new connection.
func (c *conn) begin(ctx context.Context) error {
	if now, err := os.Stat(c.path); err != nil || !os.SameFile(c.file, now) {
		return engine.Stale(engine.Lost(err))
	}
	c.db.SetInterrupt(ctx)
	return nil
}

func (c *conn) Query(ctx context.Context, s engine.Statement) (_ engine.Rows, err error) {
	defer c.survive(&err)
	if err := c.begin(ctx); err != nil {
		return nil, err
	}
	return c.start(ctx, s, false)
}

func (c *conn) Prepare(ctx context.Context, s engine.Statement) (err error) {
	defer c.survive(&err)
	if err := c.begin(ctx); err != nil {
		return err
	}
	readOnly, _ := c.db.ReadOnly("main")
	stmt, err := c.compile(ctx, s, !readOnly)
	if err == nil {
		stmt.Close()
	}
	return err
}

func (c *conn) Exec(ctx context.Context, statements []engine.Statement) (_ *engine.Result, err error) {
	defer c.survive(&err)
	if err := c.begin(ctx); err != nil {
		return nil, err
	}
	if err := c.db.Exec("BEGIN IMMEDIATE"); err != nil {
		return nil, c.explain(ctx, err)
	}
	defer func() {
		if c.db.SetInterrupt(context.Background()); !c.db.GetAutocommit() {
			c.db.Exec("ROLLBACK") // if this fails, the connection is not reusable
		}
	}()
	c.db.SetLastInsertRowID(0)
	result := &engine.Result{}
	for _, s := range statements {
		before := c.db.TotalChanges()
		rows, err := c.start(ctx, s, true)
		if err != nil {
			return nil, err
		}
		if _, err := result.Collect(s, rows); err != nil {
			return nil, err
		}
		if c.db.TotalChanges() != before && !s.Tokens.Verb().Is("create", "alter", "drop") {
			result.Affected += c.db.Changes()
		}
	}
	result.LastID = c.db.LastInsertRowID()
	if err := c.db.Exec("COMMIT"); err != nil {
		return nil, c.explain(ctx, err)
	}
	return result, nil
}

func (c *conn) compile(ctx context.Context, s engine.Statement, write bool) (*sqlite3.Stmt, error) {
	c.denied = ""
	stmt, tail, err := c.db.Prepare(s.SQL)
	switch {
	case err != nil:
		return nil, c.explain(ctx, err)
	case stmt == nil || strings.TrimSpace(tail) != "":
		err = engine.Refuse("Send exactly one statement.")
	case !write && !stmt.ReadOnly() && !s.Tokens.Verb().Is("explain", "pragma"):
		err = &engine.Error{Fault: engine.ReadOnly}
	default:
		return stmt, nil
	}
	stmt.Close()
	return nil, err
}

// start runs a statement as far as its first row.
func (c *conn) start(ctx context.Context, s engine.Statement, write bool) (engine.Rows, error) {
	stmt, err := c.compile(ctx, s, write)
	if err != nil {
		return nil, err
	}
	r := &rows{conn: c, ctx: ctx, stmt: stmt, first: true}
	if err = bind(stmt, s.Args); err == nil {
		r.more = stmt.Step()
		err = stmt.Err()
	}
	if err != nil {
		stmt.Close()
		return nil, c.explain(ctx, err)
	}
	r.columns = make([]string, stmt.ColumnCount())
	r.row = make(engine.Row, len(r.columns))
	for i := range r.columns {
		r.columns[i] = stmt.ColumnName(i)
	}
	return r, nil
}

func bind(stmt *sqlite3.Stmt, args []any) error {
	for i, arg := range args {
		arg, err := engine.Scalar(arg)
		switch v := arg.(type) {
		case bool:
			err = stmt.BindBool(i+1, v)
		case int64:
			err = stmt.BindInt64(i+1, v)
		case float64:
			err = stmt.BindFloat(i+1, v)
		case string:
			err = errors.Join(err, stmt.BindText(i+1, v))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type rows struct {
	conn        *conn
	ctx         context.Context
	stmt        *sqlite3.Stmt
	columns     []string
	row         engine.Row
	first, more bool
}

func (r *rows) Columns() []string { return r.columns }

func (r *rows) Close() {
	defer r.conn.survive(new(error))
	r.stmt.Close()
}

func (r *rows) Next() (_ engine.Row, err error) {
	defer r.conn.survive(&err)
	if r.more && !r.first {
		r.more = r.stmt.Step()
	}
	if r.first = false; !r.more {
		return nil, r.conn.explain(r.ctx, r.stmt.Err())
	}
	clear(r.row) // or the driver would write over the last row's blobs
	if err := r.stmt.Columns(r.row...); err != nil {
		return nil, r.conn.explain(r.ctx, err)
	}
	size := 0
	for i, v := range r.row {
		switch v := v.(type) {
		case float64:
			if math.IsInf(v, 0) { // SQLite has no NaN
				r.row[i] = engine.Float(v)
			}
		case string:
			if size += len(v); !utf8.ValidString(v) {
				r.row[i] = []byte(v)
			}
		case []byte:
			size += len(v)
		}
	}
	r.conn.spent = r.conn.spent || size > largeRow
	return r.row, nil
}
