package mysql

import (
	"context"
	"strings"

	"github.com/tenon/tenon/source/database/internal/engine"
	"github.com/tenon/tenon/source/database/internal/sqltext"
)

// keywords are the reserved words that people give to tables and columns.
const keywords = " add all as asc before both by call case change check column condition constraint create cross cube current_date" +
	" current_time current_user database default delete desc describe distinct div drop empty exists exit explain false fetch for" +
	" force from function generated grant group groups having if ignore in index insert int integer interval into is join key keys" +
	" kill lag lead leave left like limit lines load lock long loop match mod not null of offset on option or order out over" +
	" partition precision primary procedure range rank read real references release rename repeat replace require return right" +
	" row rows schema select separator set show signal sql ssl system table then to trigger true union unique update usage use" +
	" using values virtual when where window with write "

func quote(name string) string {
	return sqltext.Spell(name, "`", strings.Contains(keywords, " "+strings.ToLower(name)+" "))
}

// Tables lists the URL's database or, if it names none, all but the server's own.
func (*Engine) Tables(ctx context.Context, read engine.Reader) ([]*engine.Table, error) {
	rows, err := read(ctx, "SELECT DATABASE()")
	if err != nil {
		return nil, err
	}
	current := rows[0].Text(0)
	scope := "table_schema = DATABASE()"
	if current == "" {
		scope = "table_schema NOT IN ('mysql', 'information_schema', 'performance_schema', 'sys')"
	}
	name := func(schema, table string) string {
		if schema == current {
			return quote(table)
		}
		return quote(schema) + "." + quote(table)
	}

	if rows, err = read(ctx, `SELECT table_schema, table_name, table_type, table_comment, table_rows
		FROM information_schema.tables WHERE `+scope+` ORDER BY 1, 2`); err != nil {
		return nil, err
	}
	tables := make([]*engine.Table, len(rows))
	byName := make(map[[2]string]*engine.Table, len(rows))
	for i, row := range rows {
		t := &engine.Table{Name: name(row.Text(0), row.Text(1)), Schema: row.Text(0), Bare: row.Text(1), Kind: "table", Comment: row.Text(3), Rows: row.Int(4)}
		if kind := row.Text(2); kind == "VIEW" || kind == "SEQUENCE" {
			t.Kind, t.Comment, t.Rows = strings.ToLower(kind), "", -1
		}
		tables[i], byName[[2]string{t.Schema, t.Bare}] = t, t
	}

	if rows, err = read(ctx, `SELECT table_schema, table_name, column_name, column_type, is_nullable = 'NO', column_default, extra, column_comment
		FROM information_schema.columns WHERE `+scope+` ORDER BY ordinal_position`); err != nil {
		return nil, err
	}
	for _, row := range rows {
		if t := byName[[2]string{row.Text(0), row.Text(1)}]; t != nil {
			t.Columns = append(t.Columns, column(row))
		}
	}

	rows, err = read(ctx, `SELECT table_schema, table_name, column_name, ordinal_position, referenced_table_schema, referenced_table_name, referenced_column_name
		FROM information_schema.key_column_usage WHERE `+scope+` AND (constraint_name = 'PRIMARY' OR referenced_table_name IS NOT NULL)
		ORDER BY constraint_name, ordinal_position`)
	for _, row := range rows {
		switch t := byName[[2]string{row.Text(0), row.Text(1)}]; {
		case t == nil:
		case row[5] == nil:
			t.PrimaryKey = append(t.PrimaryKey, quote(row.Text(2)))
		default:
			if row.Int(3) == 1 || t.ForeignKeys == nil {
				t.ForeignKeys = append(t.ForeignKeys, engine.ForeignKey{Table: name(row.Text(4), row.Text(5))})
			}
			key := &t.ForeignKeys[len(t.ForeignKeys)-1]
			key.Columns, key.Targets = append(key.Columns, quote(row.Text(2))), append(key.Targets, quote(row.Text(6)))
		}
	}
	return tables, err
}

// column leaves an enum's values in its type, where the server spells them out.
func column(row engine.Row) engine.Column {
	c := engine.Column{Name: quote(row.Text(2)), Type: row.Text(3), NotNull: row.Bool(4), Default: row.Text(5), Comment: row.Text(7)}
	switch extra := strings.ToLower(row.Text(6)); {
	case strings.Contains(extra, "auto_increment"):
		c.Default = "auto_increment"
	case strings.Contains(extra, " generated"):
		c.Default = "generated"
	case c.Default == "NULL": // MariaDB's way to say none
		c.Default = ""
	}
	return c
}

// Detail adds the table's indexes and checks.
func (*Engine) Detail(ctx context.Context, read engine.Reader, t *engine.Table) error {
	rows, err := read(ctx, `SELECT index_name, non_unique = 0, column_name FROM information_schema.statistics
		WHERE table_schema = ? AND table_name = ? AND index_name <> 'PRIMARY' ORDER BY index_name, seq_in_index`, t.Schema, t.Bare)
	if err != nil {
		return err
	}
	for i, row := range rows {
		part := "an expression"
		if row[2] != nil {
			part = quote(row.Text(2))
		}
		if i > 0 && rows[i-1].Text(0) == row.Text(0) {
			last := &t.Indexes[len(t.Indexes)-1]
			last.On = strings.TrimSuffix(last.On, ")") + ", " + part + ")"
		} else {
			t.Indexes = append(t.Indexes, engine.Index{Name: row.Text(0), Unique: row.Bool(1), On: "(" + part + ")"})
		}
	}
	if t.Kind != "table" {
		return nil
	}
	// The two servers list checks differently, but write them alike here. A user
	// who may read only some columns is refused, and goes without.
	if rows, err = read(ctx, "SHOW CREATE TABLE "+t.Name); err == nil {
		t.Checks = sqltext.Checks(sqltext.MySQL, rows[0].Text(1))
	}
	return ctx.Err()
}
