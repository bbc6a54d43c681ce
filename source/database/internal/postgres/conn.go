package postgres

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/tenon/tenon/source/database/internal/engine"
)

// settle pins, for one transaction, what the lexer and the decoder rely on. It
// is not done once for the session, which a pooler such as PgBouncer may swap.
const settle = `SELECT pg_catalog.set_config('standard_conforming_strings', 'on', true),
	pg_catalog.set_config('DateStyle', 'ISO', true), pg_catalog.set_config('bytea_output', 'hex', true),
	pg_catalog.set_config('extra_float_digits', '3', true),
	CASE WHEN $1::int > 0 AND pg_catalog.current_setting('statement_timeout') = '0'
		THEN pg_catalog.set_config('statement_timeout', $1::text, true) END`

// closeWait bounds the wait for a cancellation to be delivered.
const closeWait = 2 * time.Second

type conn struct {
	pg     *pgconn.PgConn
	guard  *engine.Guard
	write  bool
	spent  bool
	arrays map[uint32]uint32 // the element type of each array type
	types  *pgtype.Map
}

func (c *conn) Reusable() bool {
	return !c.spent && !c.pg.IsClosed() && !c.pg.IsBusy() && c.pg.TxStatus() == 'I'
}

// Close waits for an interrupted statement to end. The driver asks once that it
// be cancelled, but the server drops a request that arrives between two messages.
func (c *conn) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeWait)
	defer cancel()
	c.pg.Close(ctx)
	for {
		select {
		case <-c.pg.CleanupDone():
			return
		case <-ctx.Done():
			return
		case <-time.After(closeWait / 20):
			c.pg.CancelRequest(ctx)
		}
	}
}

func backstop(ctx context.Context) [][]byte {
	return [][]byte{strconv.AppendInt(nil, min(engine.Backstop(ctx).Milliseconds(), 1<<31-1), 10)}
}

// Query sends the statement inside a read-only transaction that is always
// rolled back, all in one round trip. The extended protocol takes one statement only.
func (c *conn) Query(ctx context.Context, s engine.Statement) (engine.Rows, error) {
	dirty, err := c.check(ctx, s)
	if err != nil {
		return nil, err
	}
	values, oids, err := c.encode(ctx, s)
	if err != nil {
		return nil, engine.Stale(err)
	}
	inner, abort := context.WithCancel(ctx)
	p := c.pg.StartPipeline(inner)
	p.SendQueryParams("BEGIN READ ONLY", nil, nil, nil, nil)
	p.SendQueryParams(settle, backstop(ctx), nil, nil, nil)
	p.SendQueryParams(s.SQL, values, oids, nil, nil)
	p.SendQueryParams("ROLLBACK", nil, nil, nil, nil)
	err = p.Sync()
	finish := func() {
		p.Close() // a failure that matters shows in the connection's state
		abort()
		c.reset(ctx, dirty)
	}

	var reader *pgconn.ResultReader
	for step := 0; step < 3 && err == nil; step++ {
		var result any
		if result, err = p.GetResults(); err != nil {
			break
		}
		if reader = result.(*pgconn.ResultReader); step < 2 {
			_, err = reader.Close()
		}
	}
	if err != nil {
		// Replies wait in the server's buffer, so a lost connection may have
		// begun the statement. It only reads, and can be sent again.
		err = c.explain(ctx, err, s.SQL)
		finish()
		if reader == nil {
			err = engine.Stale(err)
		}
		return nil, err
	}
	return c.newRows(ctx, reader, s.SQL, abort, finish), nil
}

func (c *conn) read(ctx context.Context, sql string, args ...any) ([]engine.Row, error) {
	rows, err := c.Query(ctx, engine.Statement{SQL: sql, Args: args})
	if err != nil {
		return nil, err
	}
	return engine.ReadAll(rows)
}

func (c *conn) Prepare(ctx context.Context, s engine.Statement) error {
	_, err := c.describe(ctx, s)
	return engine.Stale(err)
}

func (c *conn) describe(ctx context.Context, s engine.Statement) (*pgconn.StatementDescription, error) {
	description, err := c.pg.Prepare(ctx, "", s.SQL, literalTypes(s.Args))
	return description, c.explain(ctx, err, s.SQL)
}

func (c *conn) Exec(ctx context.Context, statements []engine.Statement) (*engine.Result, error) {
	for _, s := range statements {
		if _, err := c.check(ctx, s); err != nil {
			return nil, err
		}
	}
	defer c.reset(ctx, true)
	if err := c.command(ctx, "BEGIN", nil); err != nil {
		return nil, engine.Stale(err)
	}
	if err := c.command(ctx, settle, backstop(ctx)); err != nil {
		return nil, err
	}
	result := &engine.Result{}
	for _, s := range statements {
		if err := c.run(ctx, s, result); err != nil {
			return nil, err
		}
	}
	if err := c.command(ctx, "COMMIT", nil); err != nil {
		return nil, engine.Doubt(err)
	}
	return result, nil
}

func (c *conn) run(ctx context.Context, s engine.Statement, result *engine.Result) error {
	values, oids, err := c.encode(ctx, s)
	if err != nil {
		return err
	}
	inner, abort := context.WithCancel(ctx)
	reader := c.pg.ExecParams(inner, s.SQL, values, oids, nil, nil)
	if _, err := result.Collect(s, c.newRows(ctx, reader, s.SQL, abort, abort)); err != nil {
		return err
	}
	if tag, _ := reader.Close(); !tag.Select() {
		result.Affected += tag.RowsAffected()
	}
	return nil
}

func (c *conn) command(ctx context.Context, sql string, values [][]byte) error {
	_, err := c.pg.ExecParams(ctx, sql, values, nil, nil, nil).Close()
	return c.explain(ctx, err, "")
}

// reset ends a transaction that failed, and drops what a rollback does not,
// such as advisory locks, from a session that may be dirty.
func (c *conn) reset(ctx context.Context, dirty bool) {
	if c.pg.TxStatus() != 'I' {
		c.command(ctx, "ROLLBACK", nil) // if this fails, the connection is not reusable
	}
	c.spent = c.spent || dirty && c.command(ctx, "DISCARD ALL", nil) != nil
}

type rows struct {
	conn          *conn
	ctx           context.Context
	reader        *pgconn.ResultReader
	sql           string
	columns       []string
	oids          []uint32
	row           engine.Row
	ended         bool
	abort, finish func()
}

func (c *conn) newRows(ctx context.Context, reader *pgconn.ResultReader, sql string, abort, finish func()) *rows {
	fields := reader.FieldDescriptions()
	r := &rows{conn: c, ctx: ctx, reader: reader, sql: sql, abort: abort, finish: finish,
		columns: make([]string, len(fields)), oids: make([]uint32, len(fields)), row: make(engine.Row, len(fields))}
	for i, field := range fields {
		r.columns[i], r.oids[i] = field.Name, field.DataTypeOID
	}
	return r
}

func (r *rows) Columns() []string { return r.columns }

func (r *rows) Next() (engine.Row, error) {
	if r.ended = r.ended || !r.reader.NextRow(); r.ended {
		_, err := r.reader.Close()
		return nil, r.conn.explain(r.ctx, err, r.sql)
	}
	for i, text := range r.reader.Values() {
		r.row[i] = r.conn.decode(r.oids[i], text)
	}
	return r.row, nil
}

func (r *rows) Close() {
	if !r.ended {
		engine.Drain(r.skip, r.abort)
	}
	r.reader.Close()
	r.finish()
}

func (r *rows) skip() (size int) {
	if !r.reader.NextRow() {
		return -1
	}
	for _, text := range r.reader.Values() {
		size += len(text)
	}
	return size
}
