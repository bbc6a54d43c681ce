package inspect

import (
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/bounds"
	"github.com/tenon/tenon/internal/render"
	"github.com/tenon/tenon/internal/wire"
)

// maxColumns is the widest table that is drawn as one.
const maxColumns = 200

// A table is the rows in a result. Each cell is JSON, or "" where a row has none.
type table struct {
	Columns []string      `json:"columns"`
	Rows    [][]string    `json:"rows"`
	Beside  []wire.Member `json:"beside,omitempty"` // the result's other fields
}

// tableOf returns the rows of JSON that is a list of objects, or an object with
// columns and rows, or an object that holds a list of objects. Otherwise it is nil.
func tableOf(data string) *table {
	if bounds.TooDeep([]byte(data)) || !gjson.Valid(data) {
		return nil
	}
	value := gjson.ParseBytes(wire.Compact([]byte(data)))
	if value.IsArray() {
		return objectRows(value)
	}
	t, list := namedRows(value.Get("columns"), value.Get("rows")), "rows"
	named, members := t != nil, wire.Members(value)
	if longest := 0; !named {
		for _, m := range members {
			if len(m.Value) <= longest {
				continue
			}
			if rows := objectRows(gjson.Parse(m.Value)); rows != nil {
				t, list, longest = rows, m.Key, len(m.Value)
			}
		}
	}
	for _, m := range members {
		if t != nil && m.Key != list && (!named || m.Key != "columns") {
			t.Beside = append(t.Beside, m)
		}
	}
	return t
}

func namedRows(columns, rows gjson.Result) *table {
	if !columns.IsArray() || !rows.IsArray() {
		return nil
	}
	t := &table{Rows: [][]string{}}
	for _, name := range columns.Array() {
		t.Columns = append(t.Columns, name.String())
	}
	if len(t.Columns) == 0 || len(t.Columns) > maxColumns {
		return nil
	}
	for _, row := range rows.ForEach {
		var cells []string
		for _, cell := range row.Array() {
			cells = append(cells, cell.Raw)
		}
		if !row.IsArray() || len(cells) != len(t.Columns) {
			return nil
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

func objectRows(list gjson.Result) *table {
	if !list.IsArray() {
		return nil
	}
	columns, place := render.TableColumns(list.Raw)
	if len(columns) == 0 || len(columns) > maxColumns {
		return nil
	}
	t := &table{Columns: columns}
	for _, object := range list.ForEach {
		cells := make([]string, len(columns))
		for key, value := range object.ForEach {
			cells[place[key.Str]] = value.Raw
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}
