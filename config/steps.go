package config

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/jq"
	"github.com/tenon/tenon/internal/render"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/source"
)

// maxWhole bounds, as JSON, the rows that select or a later step must see whole.
const maxWhole = 32 << 20

// A step is an action, and what is done with its result.
type step struct {
	*source.Action
	name      string
	variables []string // of its jq programs
	whenPath  string
	when      *jq.Query
	one       bool
	selection *jq.Query
	empty     source.Template
}

// due reports whether the step's when lets it run.
func (s *step) due(ctx context.Context, values source.Values) (bool, error) {
	var due any = true
	var err error
	if s.whenPath != "" {
		due, _ = values.Lookup(s.whenPath)
	} else if s.when != nil {
		due, err = s.runJQ(ctx, "when", s.when, map[string]any(values), values)
	}
	return due != nil && due != false, err
}

// run runs the action alone, and records a change that it made.
func (s *step) run(ctx context.Context, values source.Values) (any, error) {
	v, err := s.Run(ctx, values)
	if err != nil && s.name != "" {
		return nil, reword(err, "Step "+s.name+": ", "")
	}
	if err == nil && s.Writes && v != nil {
		tenon.Finished(ctx, cmp.Or(s.name, "the change itself"))
	}
	return v, err
}

// reword puts words around the message of an expected failure.
func reword(err error, before, after string) error {
	failure, ok := errors.AsType[*tenon.Error](err)
	if !ok {
		return err
	}
	worded := *failure
	worded.Message = before + worded.Message + after
	return &worded
}

// value runs the action, then applies one, select and empty. If whole is set,
// it returns a plain value; otherwise rows stay a stream where they can. The
// page is zero unless the source has more.
func (s *step) value(ctx context.Context, values source.Values, whole bool) (any, source.Page, error) {
	v, err := s.run(ctx, values)
	table, isTable := v.(tenon.Table)
	page, isPage := v.(source.Page)
	// A change that was made has found something, however little its reply says.
	changed := s.Writes && v != nil && !isTable && s.selection == nil
	switch {
	case err != nil:
		return nil, page, err
	case isPage:
		v = page.Value
	case isTable && s.one:
		v, err = oneRow(table)
	case isTable && !whole && s.selection == nil:
		return s.unlessEmpty(table, values), page, nil
	}
	if err == nil && v != nil && (whole || s.selection != nil || s.one && !isTable) {
		v, err = plain(v)
	}
	if err == nil && s.selection != nil && (v != nil || s.empty == nil) {
		v, err = s.runJQ(ctx, "select", s.selection, v, values)
	}
	if list, ok := v.([]any); err == nil && ok && s.one && !isTable {
		v, err = oneOf(list)
	}
	if err == nil && s.empty != nil && isEmpty(v) && !changed {
		err = tenon.Errorf("%s", strings.TrimSpace(s.empty.Fill(values)+" "+page.More))
	}
	return v, page, err
}

// result returns a tool's final value with its fields in select's order, and
// says so if it stands for one page of several.
func (s *step) result(ctx context.Context, values source.Values) (any, error) {
	v, page, err := s.value(ctx, values, false)
	if err != nil {
		return nil, err
	} else if v == nil && s.one {
		return nil, tenon.Errorf("Nothing matches these arguments. Check them; do not guess another value.")
	}
	_, object := v.(map[string]any)
	more := page.More != "" && !s.one && (!object || hasList(v)) // more pages would not lengthen a record
	if _, text := v.(string); s.selection != nil && (more || !text) {
		v = s.selection.Marshal(v)
	}
	if data, ok := v.(json.RawMessage); ok && more {
		return source.Page{Value: data, More: page.More}, nil
	}
	return v, nil
}

// hasList reports whether v is a list, or an object with a list among its members.
func hasList(v any) bool {
	object, _ := v.(map[string]any)
	for _, member := range object {
		if _, list := member.([]any); list {
			return true
		}
	}
	_, list := v.([]any)
	return list
}

func (s *step) runJQ(ctx context.Context, key string, query *jq.Query, input any, values source.Values) (any, error) {
	variables := make([]any, len(s.variables))
	for i, name := range s.variables {
		variables[i] = values[name]
	}
	v, err := query.Run(ctx, input, variables...)
	if err != nil && ctx.Err() == nil {
		return nil, tenon.Errorf("The tool's %s failed: %v", key, err)
	}
	return v, err
}

// unlessEmpty makes a table with no rows end in the tool's own error.
func (s *step) unlessEmpty(table tenon.Table, values source.Values) tenon.Table {
	if rows := table.Rows; s.empty != nil {
		table.Rows = func(yield func([]any, error) bool) {
			found := false
			for row, err := range rows {
				if found = true; !yield(row, err) {
					return
				}
			}
			if !found {
				yield(nil, tenon.Errorf("%s", s.empty.Fill(values)))
			}
		}
	}
	return table
}

var errSeveral = tenon.Errorf("More than one item matches, but this tool returns exactly one. Give arguments that single one out.")

func oneRow(table tenon.Table) (any, error) {
	var found any
	names := distinct(table.Columns)
	for row, err := range table.Rows {
		if err != nil {
			return nil, err
		} else if found != nil {
			return nil, errSeveral
		}
		data, err := objectOf(names, row).MarshalJSON() // the row does not outlive its turn
		if err != nil {
			return nil, err
		}
		found = json.RawMessage(data)
	}
	return found, nil
}

func oneOf(list []any) (any, error) {
	if len(list) > 1 {
		return nil, errSeveral
	} else if len(list) == 0 {
		return nil, nil
	}
	return list[0], nil
}

func objectOf(names []string, row []any) tenon.Object {
	object := make(tenon.Object, len(names))
	for i, name := range names {
		object[i] = tenon.Field{Name: name, Value: row[i]}
	}
	return object
}

// distinct numbers the repeats among columns: id, id_2.
func distinct(columns []string) []string {
	names := slices.Clone(columns)
	for i, name := range columns {
		for n := 2; slices.Contains(names[:i], names[i]) || n > 2 && slices.Contains(columns, names[i]); n++ {
			names[i] = name + "_" + strconv.Itoa(n)
		}
	}
	return names
}

// plain returns a result as jq and placeholders see it. A table is a list of objects.
func plain(v any) (any, error) {
	switch v := v.(type) {
	case tenon.Result:
		return plain(v.Value)
	case tenon.Table:
		return plainRows(v)
	case tenon.Content, mcp.Content, tenon.Document:
		return nil, tenon.Errorf("The source answered with an image or a document, where this tool needs data.")
	case json.RawMessage:
		return jq.Parse(v), nil
	}
	data, err := render.Marshal(v)
	if err != nil {
		return nil, err
	}
	return jq.Parse(data), nil
}

func plainRows(table tenon.Table) (any, error) {
	rows, size, names := []any{}, 0, distinct(table.Columns)
	for row, err := range table.Rows {
		if err != nil {
			return nil, err
		}
		data, err := objectOf(names, row).MarshalJSON()
		if err != nil {
			return nil, err
		}
		if size += len(data); size > maxWhole {
			return nil, tenon.Errorf("The query returns more than the %d MiB that this tool can work on. Narrow the request.", maxWhole>>20)
		}
		rows = append(rows, jq.Parse(data))
	}
	return rows, nil
}

func isEmpty(v any) bool {
	switch v := v.(type) {
	case tenon.Result:
		return isEmpty(v.Value)
	case json.RawMessage:
		parsed, err := schema.Parse(v[:min(len(v), 64)])
		return err == nil && isEmpty(parsed)
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return v == nil || v == ""
}
