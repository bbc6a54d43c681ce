package database

import (
	"context"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source/database/internal/engine"
)

// A change is the result of SQL that wrote, and was committed.
type change struct {
	RowsAffected int64 `json:"rows_affected"`
	LastInsertID int64 `json:"last_insert_id,omitzero"` // in SQLite and MySQL

	// Columns and Rows are what the SQL returned, as with RETURNING.
	Columns []string `json:"columns,omitzero"`
	Rows    [][]any  `json:"rows,omitzero"`
}

// query starts a read, whose rows are fetched as the result is rendered.
func (d *database) query(ctx context.Context, s engine.Statement) (tenon.Table, error) {
	rows, err := d.readers.Query(ctx, s)
	if err != nil {
		return tenon.Table{}, d.explain(ctx, err, s)
	}
	tenon.Defer(ctx, rows.Close)
	return tenon.Table{Columns: rows.Columns(), Limit: d.maxRows, Rows: func(yield func([]any, error) bool) {
		defer rows.Close() // now, since a later step may need the connection
		for {
			row, err := rows.Next()
			if err != nil {
				rows.Close()
				yield(nil, d.explain(ctx, err, s))
				return
			}
			if row == nil || !yield(labelBinary(row), nil) {
				return
			}
		}
	}}, nil
}

// exec runs statements in one transaction.
func (d *database) exec(ctx context.Context, statements ...engine.Statement) (change, error) {
	result, err := d.writers.Exec(ctx, statements)
	if err != nil {
		return change{}, d.explain(ctx, err, statements[0])
	}
	c := change{RowsAffected: result.Affected, LastInsertID: result.LastID, Columns: result.Columns}
	if result.Columns != nil {
		c.Rows = make([][]any, len(result.Rows))
	}
	for i, row := range result.Rows {
		c.Rows[i] = labelBinary(row)
	}
	return c, nil
}

// maxBinary is the most of a binary value that is encoded, which is far more
// than a model can be shown.
const maxBinary = 1 << 20

type binary struct {
	Base64 []byte `json:"base64"`
}

type longBinary struct {
	Bytes int    `json:"bytes"`
	Head  []byte `json:"base64_head"`
}

// labelBinary wraps binary values in place, so that none passes for text.
func labelBinary(values []any) []any {
	for i, v := range values {
		switch v := v.(type) {
		case []byte:
			if values[i] = (binary{v}); len(v) > maxBinary {
				values[i] = longBinary{len(v), v[:maxBinary]}
			}
		case []any:
			labelBinary(v)
		}
	}
	return values
}
