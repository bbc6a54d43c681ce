package mysql

import (
	"context"
	"database/sql/driver"
	"io"
	"math"
	"strconv"

	"github.com/tenon/tenon/source/database/internal/engine"
)

type rows struct {
	conn   *conn
	ctx    context.Context
	inner  context.Context // ends when the rows are given up
	abort  func()
	stmt   driver.Stmt // nil if there are no arguments
	rows   driver.Rows
	types  []string
	values []driver.Value
	row    engine.Row
	ended  bool
}

// start sends a statement. Arguments are bound by the server, never written into the text.
func (c *conn) start(ctx context.Context, s engine.Statement) (_ engine.Rows, err error) {
	args := make([]driver.NamedValue, len(s.Args))
	for i, arg := range s.Args {
		if args[i].Value, err = engine.Scalar(arg); err != nil {
			return nil, err
		}
		args[i].Ordinal = i + 1
	}
	r := &rows{conn: c, ctx: ctx}
	r.inner, r.abort = context.WithCancel(ctx)
	if len(args) == 0 {
		r.rows, err = c.db.QueryContext(r.inner, s.SQL, nil)
	} else if r.stmt, err = c.db.PrepareContext(r.inner, s.SQL); err == nil {
		r.rows, err = r.stmt.(driver.StmtQueryContext).QueryContext(r.inner, args)
	}
	if err != nil {
		r.release()
		return nil, c.explain(ctx, err)
	}
	r.types = make([]string, len(r.rows.Columns()))
	for i := range r.types {
		r.types[i] = r.rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i)
	}
	r.values, r.row, r.ended = make([]driver.Value, len(r.types)), make(engine.Row, len(r.types)), len(r.types) == 0
	return r, nil
}

func (r *rows) Columns() []string { return r.rows.Columns() }

func (r *rows) Next() (engine.Row, error) {
	if r.ended {
		return nil, nil
	}
	if err := r.rows.Next(r.values); err != nil {
		if r.ended = true; err == io.EOF {
			return nil, nil
		}
		return nil, r.conn.explain(r.ctx, err)
	}
	for i, v := range r.values {
		r.row[i] = decode(r.types[i], v)
	}
	return r.row, nil
}

func (r *rows) Close() {
	if !r.ended {
		engine.Drain(r.skip, r.abort)
	}
	if r.inner.Err() == nil {
		r.rows.Close() // which would read on to the end
	} else {
		r.conn.abandoned = true
	}
	r.release()
}

func (r *rows) release() {
	if r.stmt != nil && r.inner.Err() == nil {
		r.stmt.Close()
	}
	r.abort()
}

func (r *rows) skip() (size int) {
	if r.rows.Next(r.values) != nil {
		return -1
	}
	for _, v := range r.values {
		text, _ := v.([]byte)
		size += len(text) + 8
	}
	return size
}

func decode(typeName string, v driver.Value) any {
	switch v := v.(type) {
	case float32:
		f, _ := strconv.ParseFloat(strconv.FormatFloat(float64(v), 'g', -1, 32), 64) // 0.1, not 0.10000000149
		return engine.Float(f)
	case float64:
		return engine.Float(v)
	case []byte:
		return decodeBytes(typeName, v)
	}
	return v
}

func decodeBytes(typeName string, data []byte) any {
	switch typeName {
	case "JSON":
		return engine.JSON(data)
	case "BINARY", "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB", "GEOMETRY", "VECTOR":
		return append([]byte{}, data...)
	case "UNSIGNED BIGINT":
		if n, err := strconv.ParseUint(string(data), 10, 64); err == nil {
			return n
		}
	case "BIT":
		var n uint64
		for _, b := range data {
			n = n<<8 | uint64(b)
		}
		if n > math.MaxInt64 {
			return n
		}
		return int64(n)
	}
	return engine.Text(data)
}
