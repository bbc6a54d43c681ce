package database

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/source/database/internal/engine"
)

// A table that has no estimate, or a small one, is counted if that is quick.
const (
	countBelow = 100_000
	countTime  = time.Second
)

// mostReferences bounds the incoming foreign keys that are listed.
const mostReferences = 50

type tableDetail struct {
	Name         string         `json:"name"`
	Kind         string         `json:"kind"`
	Comment      string         `json:"comment,omitzero"`
	Rows         *int64         `json:"approximate_rows,omitzero"`
	Columns      []columnDetail `json:"columns"`
	PrimaryKey   []string       `json:"primary_key,omitzero"`
	ForeignKeys  []string       `json:"foreign_keys,omitzero"`
	ReferencedBy []string       `json:"referenced_by,omitzero"`
	Indexes      []string       `json:"indexes,omitzero"`
	Checks       []string       `json:"checks,omitzero"`
}

type columnDetail struct {
	Name    string   `json:"name"`
	Type    string   `json:"type"`
	NotNull bool     `json:"not_null,omitzero"`
	Default string   `json:"default,omitzero"`
	Comment string   `json:"comment,omitzero"`
	Values  []string `json:"values,omitzero"`
}

func (d *database) describeTable(ctx context.Context, name string, tables []*engine.Table) (any, error) {
	t, err := findTable(name, tables)
	if err != nil {
		return nil, err
	}
	if err := d.engine.Detail(ctx, d.readers.Read, t); err != nil {
		return nil, d.explain(ctx, err, engine.Statement{})
	}
	detail := tableDetail{Name: t.Name, Kind: t.Kind, Comment: t.Comment, Rows: d.count(ctx, t), PrimaryKey: t.PrimaryKey, Checks: t.Checks}
	for _, c := range t.Columns {
		detail.Columns = append(detail.Columns, columnDetail(c))
	}
	for _, key := range t.ForeignKeys {
		detail.ForeignKeys = append(detail.ForeignKeys, reference(t, key))
	}
	for _, other := range tables {
		for _, key := range other.ForeignKeys {
			if key.Table == t.Name {
				detail.ReferencedBy = append(detail.ReferencedBy, reference(other, key))
			}
		}
	}
	if rest := len(detail.ReferencedBy) - mostReferences; rest > 0 {
		detail.ReferencedBy = append(detail.ReferencedBy[:mostReferences], fmt.Sprintf("and %d more", rest))
	}
	for _, index := range t.Indexes {
		if index.Unique {
			index.Name += " UNIQUE"
		}
		detail.Indexes = append(detail.Indexes, strings.TrimSpace(index.Name+" "+index.On))
	}
	return detail, nil
}

// findTable takes a name as a query would spell it or, where that leaves no
// doubt, in any case and without its quotes or schema.
func findTable(name string, tables []*engine.Table) (*engine.Table, error) {
	plain := unquote(name)
	for _, matches := range []func(*engine.Table) bool{
		func(t *engine.Table) bool { return t.Name == name },
		func(t *engine.Table) bool {
			return strings.EqualFold(unquote(t.Name), plain) || strings.EqualFold(t.Schema+"."+t.Bare, plain)
		},
		func(t *engine.Table) bool { return strings.EqualFold(t.Bare, plain) },
	} {
		var found *engine.Table
		var names []string
		for _, t := range tables {
			if matches(t) {
				found, names = t, append(names, t.Name)
			}
		}
		if len(names) == 1 {
			return found, nil
		}
		if len(names) > 1 {
			return nil, tenon.Errorf("Several tables have that name: %s. Give one of these.", schema.List(names, 20))
		}
	}
	return nil, tenon.Errorf("No table matches %.100q.%s", name,
		proposeTable(plain[strings.LastIndexByte(plain, '.')+1:], tables, " Pass search to find it by topic or column."))
}

func (d *database) count(ctx context.Context, t *engine.Table) *int64 {
	if t.Kind == "table" && t.Rows < countBelow {
		ctx, cancel := context.WithTimeout(ctx, countTime)
		defer cancel()
		if rows, err := d.readers.Read(ctx, "SELECT count(*) FROM "+t.Name); err == nil {
			t.Rows = rows[0].Int(0)
		}
	}
	if t.Rows < 0 {
		return nil
	}
	return &t.Rows
}

func reference(from *engine.Table, key engine.ForeignKey) string {
	return fmt.Sprintf("%s(%s) -> %s(%s)", from.Name, strings.Join(key.Columns, ", "), key.Table, strings.Join(key.Targets, ", "))
}

func columnNames(t *engine.Table) []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}
