package mysql

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strings"
	"time"

	"github.com/tenon/tenon/source/database/internal/engine"
)

// killWait bounds the attempt to stop an abandoned statement.
const killWait = 2 * time.Second

// A session is the driver's connection. It is used without database/sql, whose
// pool would hide which connection a statement runs on.
type session interface {
	driver.Conn
	driver.QueryerContext
	driver.ExecerContext
	driver.ConnPrepareContext
	driver.SessionResetter
	driver.Validator
}

type conn struct {
	engine *Engine
	db     session
	write  bool

	id       int64  // with peer, names the session in the server's process list
	peer     string // this end's address, as the server sees it
	mariadb  bool
	sqlMode  string
	ownLimit bool          // the account has a time limit of its own
	limit    time.Duration // the session's limit on a statement

	spent     bool
	abandoned bool // a statement may still be running
}

func (c *conn) settle(ctx context.Context) error {
	rows, err := c.read(ctx, `SELECT CONNECTION_ID(), @@version, @@sql_mode,
		(SELECT host FROM information_schema.processlist WHERE id = CONNECTION_ID())`)
	if err != nil {
		return err
	}
	c.id, c.mariadb, c.sqlMode, c.peer = rows[0].Int(0), strings.Contains(rows[0].Text(1), "MariaDB"), rows[0].Text(2), rows[0].Text(3)
	if rows, err = c.read(ctx, "SELECT @@"+c.limitName()+" > 0"); err != nil {
		return err
	}
	c.ownLimit = rows[0].Bool(0)
	if err := c.command(ctx, "SET autocommit = 1"); err != nil || c.write {
		return err
	}
	return c.command(ctx, "SET SESSION TRANSACTION READ ONLY")
}

func (c *conn) limitName() string {
	if c.mariadb {
		return "max_statement_time"
	}
	return "max_execution_time"
}

func (c *conn) Reusable() bool { return !c.spent && !c.abandoned && c.db.IsValid() }

// Close kills an abandoned statement, which the server would otherwise run to
// its end. The address is compared since, after a restart or behind a load
// balancer, the same id may be another's.
func (c *conn) Close() {
	if c.db.Close(); !c.abandoned {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), killWait)
	defer cancel()
	other, err := c.engine.dial(ctx)
	if err != nil {
		return
	}
	defer other.db.Close()
	if rows, _ := other.read(ctx, "SELECT 1 FROM information_schema.processlist WHERE id = ? AND host = ?", c.id, c.peer); len(rows) == 1 {
		other.command(ctx, fmt.Sprintf("KILL %d", c.id)) // it may have ended meanwhile
	}
}

// begin readies the connection for a call.
func (c *conn) begin(ctx context.Context, statements ...engine.Statement) error {
	if err := c.db.ResetSession(ctx); err != nil {
		return engine.Stale(engine.Lost(err))
	}
	if limit := engine.Backstop(ctx); limit != c.limit && !c.ownLimit {
		amount := limit.Milliseconds()
		if c.mariadb {
			amount /= 1000
		}
		if err := c.command(ctx, fmt.Sprintf("SET %s = %d", c.limitName(), amount)); err != nil {
			return engine.Stale(err)
		}
		c.limit = limit
	}
	for _, s := range statements {
		if err := c.check(ctx, s); err != nil {
			return engine.Stale(err)
		}
	}
	return nil
}

func (c *conn) Query(ctx context.Context, s engine.Statement) (engine.Rows, error) {
	if err := c.begin(ctx, s); err != nil {
		return nil, err
	}
	return c.start(ctx, s)
}

func (c *conn) read(ctx context.Context, sql string, args ...any) ([]engine.Row, error) {
	rows, err := c.start(ctx, engine.Statement{SQL: sql, Args: args})
	if err != nil {
		return nil, err
	}
	return engine.ReadAll(rows)
}

func (c *conn) command(ctx context.Context, sql string) error {
	_, err := c.db.ExecContext(ctx, sql, nil)
	return c.explain(ctx, err)
}

func (c *conn) Prepare(ctx context.Context, s engine.Statement) error {
	if err := c.begin(ctx); err != nil {
		return err
	}
	stmt, err := c.db.PrepareContext(ctx, s.SQL)
	if err == nil {
		err = stmt.Close()
	}
	return c.explain(ctx, err)
}

// Exec uses up the connection: the driver cannot reset a session's variables,
// locks and temporary tables.
func (c *conn) Exec(ctx context.Context, statements []engine.Statement) (_ *engine.Result, err error) {
	if err := c.begin(ctx, statements...); err != nil {
		return nil, err
	}
	c.spent = true
	if err := c.command(ctx, "START TRANSACTION"); err != nil {
		return nil, engine.Stale(err)
	}
	result := &engine.Result{}
	for _, s := range statements {
		if err := c.run(ctx, s, result); err != nil {
			c.command(ctx, "ROLLBACK") // closing does the same, but later
			if s.Tokens.Verb().Is("create", "alter", "drop", "truncate", "rename", "call") {
				err = engine.Doubt(err) // these may commit by themselves
			}
			return nil, err
		}
	}
	if err := c.command(ctx, "COMMIT"); err != nil {
		return nil, engine.Doubt(err)
	}
	return result, nil
}

func (c *conn) run(ctx context.Context, s engine.Statement, result *engine.Result) error {
	rows, err := c.start(ctx, s)
	if err != nil {
		return err
	}
	returned, err := result.Collect(s, rows)
	if err != nil {
		return err
	}
	counts, err := c.read(ctx, "SELECT ROW_COUNT(), LAST_INSERT_ID()")
	if err != nil {
		return err
	}
	if s.Tokens.Has("returning") && len(rows.Columns()) > 0 {
		result.Affected += returned
	} else {
		result.Affected += max(0, counts[0].Int(0))
	}
	result.LastID = max(0, counts[0].Int(1))
	return nil
}
