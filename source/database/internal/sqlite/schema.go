package sqlite

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tenon/tenon/source/database/internal/engine"
	"github.com/tenon/tenon/source/database/internal/sqltext"
)

// keywords are the words that SQLite does not take as a bare name.
const keywords = " add all alter and as autoincrement between case check collate commit constraint create current_date" +
	" current_time current_timestamp default deferrable delete distinct drop else escape except exists foreign from group" +
	" having in index insert intersect into is isnull join limit not nothing notnull null on or order primary references" +
	" returning select set table then to transaction union unique update using values when where cast raise "

func quote(name string) string {
	return sqltext.Spell(name, `"`, strings.Contains(keywords, " "+strings.ToLower(name)+" "))
}

// Tables leaves out SQLite's own tables, and those behind a virtual table.
func (*Engine) Tables(ctx context.Context, read engine.Reader) ([]*engine.Table, error) {
	list, err := read(ctx, `SELECT name, type, sql FROM sqlite_schema
		WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`)
	if err != nil {
		return nil, err
	}
	var virtual []string
	for _, row := range list {
		if strings.HasPrefix(row.Text(2), "CREATE VIRTUAL") {
			virtual = append(virtual, row.Text(0))
		}
	}
	var tables []*engine.Table
	byName := map[string]*engine.Table{}
	for _, row := range list {
		if isShadow(row.Text(0), virtual) {
			continue
		}
		t := &engine.Table{Name: quote(row.Text(0)), Bare: row.Text(0), Kind: row.Text(1), Rows: -1}
		if slices.Contains(virtual, t.Bare) {
			t.Kind = "virtual table"
		}
		// One broken view, or a module that is not built in, must not hide the rest.
		if err := addColumns(ctx, read, t); err != nil {
			e, ok := errors.AsType[*engine.Error](err)
			if !ok || e.Fault == engine.Unavailable {
				return nil, err
			}
			t.Comment = "Cannot be read: " + e.Message
		} else if t.Kind == "table" {
			addComments(t, row.Text(2))
		}
		tables, byName[strings.ToLower(t.Bare)] = append(tables, t), t
	}
	return tables, addForeignKeys(ctx, read, byName)
}

// isShadow knows the tables that the full-text and R-tree modules keep.
func isShadow(name string, virtual []string) bool {
	i := strings.LastIndexByte(name, '_')
	return i > 0 && slices.Contains(virtual, name[:i]) &&
		strings.Contains(" data idx content docsize config segments segdir stat node parent rowid ", " "+name[i+1:]+" ")
}

func addColumns(ctx context.Context, read engine.Reader, t *engine.Table) error {
	columns, err := read(ctx, `SELECT name, type, "notnull", dflt_value, pk, hidden FROM pragma_table_xinfo(?) WHERE hidden <> 1`, t.Bare)
	for _, row := range columns {
		c := engine.Column{Name: quote(row.Text(0)), Type: row.Text(1), NotNull: row.Bool(2), Default: row.Text(3)}
		if row.Bool(5) {
			c.Default = "generated"
		}
		t.Columns = append(t.Columns, c)
	}
	slices.SortFunc(columns, func(a, b engine.Row) int { return int(a.Int(4) - b.Int(4)) })
	for _, row := range columns {
		if row.Bool(4) {
			t.PrimaryKey = append(t.PrimaryKey, quote(row.Text(0)))
		}
	}
	return err
}

func addForeignKeys(ctx context.Context, read engine.Reader, tables map[string]*engine.Table) error {
	rows, err := read(ctx, `SELECT s.name, k.seq, k."from", k."table", k."to"
		FROM sqlite_schema s, pragma_foreign_key_list(s.name) k WHERE s.type = 'table' ORDER BY s.name, k.id DESC, k.seq`)
	for _, row := range rows {
		t, target := tables[strings.ToLower(row.Text(0))], tables[strings.ToLower(row.Text(3))]
		if t == nil || target == nil {
			continue
		}
		n := int(row.Int(1))
		if n == 0 {
			t.ForeignKeys = append(t.ForeignKeys, engine.ForeignKey{Table: target.Name})
		}
		key := &t.ForeignKeys[len(t.ForeignKeys)-1]
		key.Columns = append(key.Columns, quote(row.Text(2)))
		if row[4] != nil {
			key.Targets = append(key.Targets, quote(row.Text(4)))
		} else {
			key.Targets = target.PrimaryKey
		}
	}
	return err
}

// Detail reads checks and the text of indexes from the statements that made them.
func (*Engine) Detail(ctx context.Context, read engine.Reader, t *engine.Table) error {
	if t.Kind != "table" {
		return nil
	}
	rows, err := read(ctx, `SELECT l.name, l."unique", s.sql, (SELECT json_group_array(name) FROM pragma_index_info(l.name))
		FROM pragma_index_list(?1) l LEFT JOIN sqlite_schema s ON s.name = l.name AND s.type = 'index' WHERE l.origin <> 'pk'
		UNION ALL SELECT NULL, NULL, sql, NULL FROM sqlite_schema WHERE name = ?1 AND type = 'table' ORDER BY 1`, t.Bare)
	for _, row := range rows {
		if row[0] == nil {
			t.Checks = sqltext.Checks(sqltext.SQLite, row.Text(2))
		} else {
			t.Indexes = append(t.Indexes, index(row))
		}
	}
	return err
}
