// Package engine is what the database source asks of SQLite, PostgreSQL and
// MySQL, and the parts that they share.
package engine

import (
	"context"
	"slices"
	"time"

	"github.com/tenon/tenon/source/database/internal/sqltext"
)

// ConnectTimeout bounds the opening of a connection, unless the URL sets a bound.
const ConnectTimeout = 10 * time.Second

// An Engine reaches one database. It is safe for concurrent use.
type Engine interface {
	// Connect opens a connection, for reading unless write is set.
	Connect(ctx context.Context, write bool) (Conn, error)
	// Tables lists the tables and views, with their columns and foreign keys.
	Tables(ctx context.Context, read Reader) ([]*Table, error)
	// Detail adds what Tables leaves out: indexes and checks.
	Detail(ctx context.Context, read Reader, t *Table) error
	// Excess names what the role may do beyond using the data.
	Excess(ctx context.Context, read Reader) ([]string, error)
}

// A Reader runs a trusted query and returns all of its rows.
type Reader func(ctx context.Context, sql string, args ...any) ([]Row, error)

// A Conn is one connection, used by one goroutine at a time. No method leaves
// anything behind that a later call could see, unless Reusable then says no.
type Conn interface {
	// Query starts a statement in the engine's read-only mode.
	Query(ctx context.Context, s Statement) (Rows, error)
	// Exec runs statements in one transaction.
	Exec(ctx context.Context, statements []Statement) (*Result, error)
	// Prepare has the engine compile a statement without running it.
	Prepare(ctx context.Context, s Statement) error
	Reusable() bool
	// Close also stops whatever the connection was still running.
	Close()
}

// A Statement is SQL with the engine's own placeholders.
type Statement struct {
	SQL string
	// Args holds nil, bool, int64, float64, json.Number, string, and lists
	// and maps of these.
	Args []any
	// Tokens are those of the text as it was written; the engines' own
	// queries have none.
	Tokens sqltext.Tokens
	// Guarded marks SQL that a model wrote, which may not reach beyond the data.
	Guarded bool
	// One has a transaction rolled back if the statement returns several rows.
	One bool
}

// Rows is a result being read.
type Rows interface {
	Columns() []string
	// Next returns the next row, or nil at the end. The next call reuses the
	// slice, but not the values in it.
	Next() (Row, error)
	// Close may be called before the end, and stops the statement.
	Close()
}

// A reader that stops early reads on for at most this long and this much,
// since finishing a short result is cheaper than a new connection.
const (
	drainTime  = 25 * time.Millisecond
	drainBytes = 1 << 20
)

// Drain calls skip, which passes over a row and returns its size, until it
// returns a size below 0. If that takes too long it calls abort, which must
// make skip end.
func Drain(skip func() int, abort func()) {
	defer time.AfterFunc(drainTime, abort).Stop()
	for total := 0; total < drainBytes; {
		size := skip()
		if size < 0 {
			return
		}
		total += size + 16
	}
	abort()
}

// Backstop returns how long the server should let a statement run, should this
// process die before it can cancel. It is 0 if ctx has no deadline.
func Backstop(ctx context.Context) time.Duration {
	deadline, ok := ctx.Deadline()
	if !ok {
		return 0
	}
	return max(time.Until(deadline), 0).Round(time.Second) + 2*time.Second
}

// A Result is the outcome of a committed transaction.
type Result struct {
	Affected int64
	// LastID is the key that SQLite or MySQL generated, or 0.
	LastID int64
	// Columns and Rows are those of the last statement that returned any.
	Columns []string
	Rows    []Row
}

// The most that a statement which writes may return. Its rows wait in memory
// until the commit.
const (
	maxReturnedRows  = 100_000
	maxReturnedBytes = 32 << 20
)

// Collect reads a statement's rows to their end and closes them. It returns their number.
func (r *Result) Collect(s Statement, rows Rows) (int64, error) {
	defer rows.Close()
	var kept []Row
	for size := 0; ; {
		row, err := rows.Next()
		if err != nil {
			return 0, err
		}
		if row == nil {
			break
		}
		if s.One && len(kept) == 1 {
			return 0, Refuse("More than one row matches, but this tool works on exactly one. Nothing was changed.")
		}
		if size += row.Size(); size > maxReturnedBytes || len(kept) == maxReturnedRows {
			return 0, Refuse("The statement returns more than %d rows or %d MB, so it was rolled back. Return less.",
				maxReturnedRows, maxReturnedBytes>>20)
		}
		kept = append(kept, slices.Clone(row))
	}
	if len(rows.Columns()) > 0 {
		r.Columns, r.Rows = rows.Columns(), kept
	}
	return int64(len(kept)), nil
}
