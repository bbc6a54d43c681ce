package postgres

import (
	"context"
	"strings"

	"github.com/tenon/tenon/source/database/internal/engine"
)

// listed holds the tables that the role can read, without partitions, which
// are read through their parent, and the tables that belong to extensions.
const listed = `WITH listed AS (
	SELECT c.oid, c.relname, c.relkind, c.reltuples, n.nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
		AND n.nspname <> 'information_schema' AND n.nspname NOT LIKE 'pg\_%'
		AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
		AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'))
`

const tablesQuery = listed + `SELECT oid, oid::regclass::text, nspname::text, relname::text,
	CASE relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' WHEN 'f' THEN 'foreign table' ELSE 'table' END,
	d.description, CASE WHEN relkind <> 'v' THEN reltuples::int8 END
FROM listed LEFT JOIN pg_description d ON d.objoid = oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0
ORDER BY NOT pg_table_is_visible(oid), nspname, relname`

const columnsQuery = listed + `SELECT a.attrelid, quote_ident(a.attname), format_type(a.atttypid, a.atttypmod), a.attnotnull,
	CASE WHEN a.attidentity <> '' THEN 'identity' WHEN a.attgenerated <> '' THEN 'generated' ELSE pg_get_expr(f.adbin, f.adrelid) END,
	d.description, e.labels
FROM listed l JOIN pg_attribute a ON a.attrelid = l.oid JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_attrdef f ON f.adrelid = a.attrelid AND f.adnum = a.attnum
LEFT JOIN pg_description d ON d.objoid = a.attrelid AND d.classoid = 'pg_class'::regclass AND d.objsubid = a.attnum
LEFT JOIN (SELECT enumtypid, array_agg(enumlabel::text ORDER BY enumsortorder) AS labels FROM pg_enum GROUP BY 1) e
	ON e.enumtypid = coalesce(nullif(t.typelem, 0), nullif(t.typbasetype, 0), t.oid)
WHERE a.attnum > 0 AND NOT a.attisdropped AND has_column_privilege(a.attrelid, a.attnum, 'SELECT')
ORDER BY a.attrelid, a.attnum`

const keysQuery = `SELECT k.conrelid, k.confrelid,
	ARRAY(SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = k.conrelid AND attnum = ANY(k.conkey)
		ORDER BY array_position(k.conkey, attnum)),
	ARRAY(SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = k.confrelid AND attnum = ANY(k.confkey)
		ORDER BY array_position(k.confkey, attnum))
FROM pg_constraint k WHERE k.contype IN ('p', 'f') ORDER BY k.conrelid, k.conkey`

// Tables lists the tables of every schema, those on the search path first.
func (*Engine) Tables(ctx context.Context, read engine.Reader) ([]*engine.Table, error) {
	rows, err := read(ctx, tablesQuery)
	if err != nil {
		return nil, err
	}
	tables := make([]*engine.Table, len(rows))
	byOID := make(map[int64]*engine.Table, len(rows))
	for i, row := range rows {
		tables[i] = &engine.Table{Name: row.Text(1), Schema: row.Text(2), Bare: row.Text(3), Kind: row.Text(4), Comment: row.Text(5), Rows: row.Int(6)}
		byOID[row.Int(0)] = tables[i]
	}

	if rows, err = read(ctx, columnsQuery); err != nil {
		return nil, err
	}
	brief := strings.NewReplacer("character varying", "varchar", " without time zone", "", "timestamp with time zone", "timestamptz")
	for _, row := range rows {
		if t := byOID[row.Int(0)]; t != nil {
			t.Columns = append(t.Columns, engine.Column{Name: row.Text(1), Type: brief.Replace(row.Text(2)),
				NotNull: row.Bool(3), Default: row.Text(4), Comment: row.Text(5), Values: row.Texts(6)})
		}
	}

	rows, err = read(ctx, keysQuery)
	for _, row := range rows {
		t, target := byOID[row.Int(0)], byOID[row.Int(1)]
		if t != nil && row.Int(1) == 0 {
			t.PrimaryKey = row.Texts(2)
		} else if t != nil && target != nil {
			t.ForeignKeys = append(t.ForeignKeys, engine.ForeignKey{Columns: row.Texts(2), Table: target.Name, Targets: row.Texts(3)})
		}
	}
	return tables, err
}

// Detail adds the table's indexes and checks.
func (*Engine) Detail(ctx context.Context, read engine.Reader, t *engine.Table) error {
	rows, err := read(ctx, `SELECT c.relname::text, i.indisunique, pg_get_indexdef(i.indexrelid, 0, true)
		FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid WHERE i.indrelid = $1::regclass AND NOT i.indisprimary AND i.indisvalid
		UNION ALL SELECT NULL, NULL, pg_get_constraintdef(oid, true) FROM pg_constraint WHERE conrelid = $1::regclass AND contype = 'c'
		ORDER BY 1, 3`, t.Name)
	for _, row := range rows {
		if row[0] == nil {
			t.Checks = append(t.Checks, row.Text(2))
			continue
		}
		_, on, _ := strings.Cut(row.Text(2), " USING ")
		t.Indexes = append(t.Indexes, engine.Index{Name: row.Text(0), Unique: row.Bool(1), On: strings.TrimPrefix(on, "btree ")})
	}
	return err
}
