package postgres

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/tenon/tenon/source/database/internal/engine"
)

// Values travel as the server's own text, which is exact for every type.

func (c *conn) learnArrays(ctx context.Context) error {
	rows, err := c.read(ctx, `SELECT a.oid, CASE WHEN e.typtype = 'd' THEN e.typbasetype ELSE e.oid END
		FROM pg_type e JOIN pg_type a ON a.oid = e.typarray WHERE e.typdelim = ',' AND e.typtype <> 'c'`)
	c.arrays = make(map[uint32]uint32, len(rows))
	for _, row := range rows {
		c.arrays[uint32(row.Int(0))] = uint32(row.Int(1))
	}
	return err
}

func (c *conn) decode(oid uint32, text []byte) any {
	if text == nil {
		return nil
	}
	switch oid {
	case pgtype.BoolOID:
		return string(text) == "t"
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID:
		if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			return n
		}
	case pgtype.Float4OID, pgtype.Float8OID:
		if f, err := strconv.ParseFloat(string(text), 64); err == nil {
			return engine.Float(f)
		}
	case pgtype.JSONOID, pgtype.JSONBOID:
		return engine.JSON(text)
	case pgtype.ByteaOID:
		if data, err := hex.AppendDecode([]byte{}, text[min(2, len(text)):]); err == nil {
			return data
		}
	default:
		if element, ok := c.arrays[oid]; ok {
			return c.decodeArray(element, text)
		}
	}
	return engine.Text(text)
}

func (c *conn) decodeArray(element uint32, text []byte) any {
	if c.types == nil {
		c.types = pgtype.NewMap()
	}
	var array pgtype.Array[pgtype.Text]
	if c.types.Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, text, &array) != nil {
		return engine.Text(text)
	}
	items := make([]any, len(array.Elements))
	for i, item := range array.Elements {
		if item.Valid {
			items[i] = c.decode(element, append([]byte{}, item.String...))
		}
	}
	for i := len(array.Dims) - 1; i > 0; i-- {
		var groups []any
		for group := range slices.Chunk(items, max(1, int(array.Dims[i].Length))) {
			groups = append(groups, group)
		}
		items = groups
	}
	return items
}

// literalTypes gives each argument the type that it would have if it were
// written in the SQL. The server infers the rest from their place.
func literalTypes(args []any) []uint32 {
	oids := make([]uint32, len(args))
	for i, arg := range args {
		switch v := arg.(type) {
		case bool:
			oids[i] = pgtype.BoolOID
		case int64:
			if oids[i] = pgtype.Int4OID; v < math.MinInt32 || v > math.MaxInt32 {
				oids[i] = pgtype.Int8OID
			}
		case float64, json.Number:
			oids[i] = pgtype.NumericOID
		}
	}
	return oids
}

// encode returns the arguments as text. A list is an array or JSON, whichever
// its place in the statement calls for.
func (c *conn) encode(ctx context.Context, s engine.Statement) (values [][]byte, oids []uint32, err error) {
	oids = literalTypes(s.Args)
	if slices.ContainsFunc(s.Args, func(arg any) bool { _, is := arg.([]any); return is }) {
		description, err := c.describe(ctx, s)
		if err != nil {
			return nil, nil, err
		}
		oids = description.ParamOIDs
	}
	values = make([][]byte, len(s.Args))
	for i, arg := range s.Args {
		if arg == nil {
			continue
		}
		text, err := literal(arg, oids[i] != pgtype.JSONOID && oids[i] != pgtype.JSONBOID)
		if err != nil {
			return nil, nil, err
		}
		values[i] = append([]byte{}, text...)
	}
	return values, oids, nil
}

func literal(arg any, array bool) (string, error) {
	switch v := arg.(type) {
	case bool, int64, float64, json.Number, string:
		return fmt.Sprint(v), nil
	case []any:
		if array {
			return arrayLiteral(v)
		}
	}
	return engine.JSONText(arg)
}

func arrayLiteral(list []any) (string, error) {
	items := make([]string, len(list))
	for i, item := range list {
		text, err := literal(item, true)
		if err != nil {
			return "", err
		}
		switch item.(type) {
		case nil:
			items[i] = "NULL"
		case []any:
			items[i] = text
		default:
			items[i] = `"` + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`) + `"`
		}
	}
	return "{" + strings.Join(items, ",") + "}", nil
}
