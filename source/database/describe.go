package database

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/rank"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/source/database/internal/engine"
)

const (
	mapSize      = 14_000 // characters up to which the map gives columns
	namesOnPage  = 300
	searchOnPage = 15
	widestShown  = 40 // columns of one table, in the map or in a search
)

type describeInput struct {
	Table  string `json:"table,omitzero" desc:"A table to describe in full, with keys, indexes and size"`
	Search string `json:"search,omitzero" desc:"Words in names or comments, e.g. \"invoice date\"" maxLength:"200"`
}

// A summary is a table in one line.
type summary struct {
	Name    string `json:"name"`
	Kind    string `json:"kind,omitzero"` // unless it is a table
	Columns string `json:"columns,omitzero"`
	Comment string `json:"comment,omitzero"`
}

func (s summary) Text() string {
	line := s.Name
	if s.Kind != "" {
		line = s.Kind + " " + line
	}
	if s.Columns != "" {
		line += "(" + s.Columns + ")"
	}
	if s.Comment != "" {
		line += " -- " + s.Comment
	}
	return line
}

// An overview stands beside a list of summaries.
type overview struct {
	Total   int          `json:"total"`
	Schemas tenon.Object `json:"tables_by_schema,omitzero"`
	Note    string       `json:"note,omitzero"`
}

// describeSchema reads the catalog afresh each time, so it is never out of date.
func (d *database) describeSchema(ctx context.Context, in describeInput) (any, error) {
	name, words := strings.TrimSpace(in.Table), strings.TrimSpace(in.Search)
	if name != "" && words != "" {
		return nil, tenon.Errorf("Give table or search, not both.")
	}
	tables, err := d.engine.Tables(ctx, d.readers.Read)
	switch {
	case err != nil:
		return nil, d.explain(ctx, err, engine.Statement{})
	case name != "":
		return d.describeTable(ctx, name, tables)
	case words != "":
		return search(words, tables), nil
	}
	return schemaMap(tables), nil
}

// schemaMap says as much of each table as leaves room for them all.
func schemaMap(tables []*engine.Table) tenon.List[summary] {
	head := overview{Total: len(tables), Schemas: countBySchema(tables)}
	if len(tables) == 0 {
		head.Note = "The database has no tables that this user may read."
	}
	summaries := make([]summary, len(tables))
	for _, types := range []bool{true, false} {
		size := 0
		for i := 0; i < len(tables) && size <= mapSize; i++ {
			summaries[i] = summarize(tables[i], tables[i].Columns, types)
			size += len(summaries[i].Text()) + len(`{"name":"","columns":""},`)
		}
		if size <= mapSize {
			return tenon.List[summary]{Fields: head, Items: tenon.Each(summaries)}
		}
	}
	for i, t := range tables {
		summaries[i] = summary{Name: t.Name, Kind: unusualKind(t)}
	}
	head.Note = "There are too many tables to show their columns. Pass search to find some by topic, column or schema, or table to describe one."
	return tenon.List[summary]{Fields: head, Items: tenon.Each(summaries), Limit: namesOnPage}
}

// countBySchema returns nil if all the tables are in one schema.
func countBySchema(tables []*engine.Table) tenon.Object {
	const most = 50
	counts := map[string]int{}
	var schemas []string
	for _, t := range tables {
		if counts[t.Schema]++; counts[t.Schema] == 1 {
			schemas = append(schemas, t.Schema)
		}
	}
	if len(schemas) < 2 {
		return nil
	}
	var object tenon.Object
	rest := len(tables)
	for _, schema := range schemas[:min(len(schemas), most)] {
		object, rest = append(object, tenon.Field{Name: schema, Value: counts[schema]}), rest-counts[schema]
	}
	if rest > 0 {
		object = append(object, tenon.Field{Name: fmt.Sprintf("(%d other schemas)", len(schemas)-most), Value: rest})
	}
	return object
}

func unusualKind(t *engine.Table) string {
	if t.Kind == "table" {
		return ""
	}
	return t.Kind
}

// summarize writes some of a table's columns as "id integer PK, owner integer -> users.id".
func summarize(t *engine.Table, columns []engine.Column, types bool) summary {
	parts := make([]string, min(len(columns), widestShown))
	for i, c := range columns[:len(parts)] {
		parts[i] = c.Name
		if types && c.Type != "" {
			parts[i] += " " + c.Type
		}
		if types && len(c.Values) > 0 {
			parts[i] += "(" + schema.List(c.Values, 12) + ")"
		}
		if slices.Contains(t.PrimaryKey, c.Name) {
			parts[i] += " PK"
		}
		for _, key := range t.ForeignKeys {
			if n := slices.Index(key.Columns, c.Name); n >= 0 && n < len(key.Targets) {
				parts[i] += " -> " + key.Table + "." + key.Targets[n]
			}
		}
	}
	if rest := len(t.Columns) - len(parts); rest > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", rest))
	}
	return summary{t.Name, unusualKind(t), strings.Join(parts, ", "), prose.Clip(prose.Line(t.Comment), 120)}
}

// search ranks tables by their words, and then adds those that only hold the
// text as a fragment, as "cust" is of customers.
func search(query string, tables []*engine.Table) tenon.List[summary] {
	var index rank.Index[*engine.Table]
	var fragments []*engine.Table
	fragment := strings.ToLower(strings.Trim(query, "%*"))
	for _, t := range tables {
		var columns strings.Builder
		for _, c := range t.Columns {
			columns.WriteString(c.Name + " " + c.Comment + "\n")
		}
		index.Add(t, rank.Field{Text: t.Bare, Weight: 4}, rank.Field{Text: t.Schema + "\n" + t.Comment, Weight: 2}, rank.Field{Text: columns.String()})
		if strings.Contains(strings.ToLower(t.Schema+"."+t.Bare+"\n"+columns.String()), fragment) {
			fragments = append(fragments, t)
		}
	}
	var found []*engine.Table
	seen := map[*engine.Table]bool{}
	for _, hit := range index.Search(query, 0) {
		found, seen[hit.Key] = append(found, hit.Key), true
	}
	found = append(found, slices.DeleteFunc(fragments, func(t *engine.Table) bool { return seen[t] })...)

	head := overview{Total: len(found)}
	if len(found) == 0 {
		head.Note = "Nothing matches." + proposeTable(query, tables, " Try other words, or leave out search for the list of tables.")
	}
	words := len(rank.Missing(query))
	return tenon.List[summary]{Fields: head, Limit: searchOnPage, Items: func(yield func(summary, error) bool) {
		for _, t := range found {
			columns := t.Columns
			if len(columns) > widestShown {
				var matching, others []engine.Column
				for _, c := range columns {
					if strings.Contains(strings.ToLower(c.Name), fragment) || len(rank.Missing(query, c.Name, c.Comment)) < words {
						matching = append(matching, c)
					} else {
						others = append(others, c)
					}
				}
				columns = append(matching, others...)
			}
			if !yield(summarize(t, columns, true), nil) {
				return
			}
		}
	}}
}
