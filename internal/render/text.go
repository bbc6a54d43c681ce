package render

import (
	"strings"

	"github.com/tidwall/gjson"
)

// textOf writes the text half from the JSON half, so that the two agree. A
// field is a line, and a list of objects is a table with tabs between cells.
// Text that could be read as anything else is quoted.
//
// With columns, the object's rows are a table. With lines, those stand for the
// items of its list.
func textOf(object string, columns, lines []string, o Options) string {
	if o.JSONText {
		return object
	}
	t := texter{columns: columns, lines: lines}
	t.Grow(len(object))
	t.fields(object, "")
	if t.Len() == 0 {
		return "{}"
	}
	return t.String()[:t.Len()-1]
}

type texter struct {
	strings.Builder
	columns []string
	lines   []string
}

func each(container string, visit func(key, value string)) {
	gjson.Result{Type: gjson.JSON, Raw: container}.ForEachRaw(func(key, value string) bool {
		visit(key, value)
		return true
	})
}

func (t *texter) fields(object, path string) {
	lastList := ""
	if t.lines != nil { // a stream's list follows its other fields
		each(object, func(key, value string) {
			if value[0] == '[' {
				lastList = key
			}
		})
	}
	each(object, func(key, value string) {
		name := path + label(key)
		switch {
		case t.columns != nil && name == "columns":
		case t.columns != nil && name == "rows":
			t.rows(value)
		case t.lines != nil && path == "" && key == lastList:
			t.line(name, ":")
			t.line(strings.Join(t.lines, "\n"))
		case value[0] == '[' && len(value) > 2:
			t.list(name, value)
		case value[0] == '{' && strings.Contains(value, "},{") && len(name) < 40:
			t.fields(value, name+".")
		case value[0] == '"' && strings.Contains(value, `\n`) && isBlock(gjson.Parse(value).Str):
			t.line(name, ": |\n  ", strings.ReplaceAll(gjson.Parse(value).Str, "\n", "\n  "))
		default:
			t.line(name, ": ", cell(value))
		}
	})
}

func (t *texter) line(parts ...string) {
	for _, part := range parts {
		t.WriteString(part)
	}
	t.WriteByte('\n')
}

func (t *texter) header(columns []string) {
	for i, column := range columns {
		if i > 0 {
			t.WriteByte('\t')
		}
		t.WriteString(label(column))
	}
	t.WriteByte('\n')
}

// rows writes a compact list of lists in one pass, since tables are most of what is rendered.
func (t *texter) rows(rows string) {
	t.header(t.columns)
	for i, depth, start := 0, 0, 0; i < len(rows); i++ {
		switch c := rows[i]; c {
		case '"':
			for i++; rows[i] != '"'; i++ {
				if rows[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			if depth++; depth == 2 {
				start = i + 1
			}
		case ',', ']', '}':
			if depth == 2 && i > start {
				t.WriteString(cell(rows[start:i]))
			}
			if depth == 2 && c == ',' {
				start = i + 1
				t.WriteByte('\t')
			} else if depth == 2 {
				t.WriteByte('\n')
			}
			if c != ',' {
				depth--
			}
		}
	}
	if rows == "[]" {
		t.line("(no rows)")
	}
}

func (t *texter) list(name, list string) {
	const shortList = 80
	if list[1] != '{' && (len(list) <= shortList || list[1] != '"' && list[1] != '[') {
		t.line(name, ": ", list)
		return
	}
	t.line(name, ":")
	columns, place := TableColumns(list)
	if columns == nil {
		each(list, func(_, item string) { t.line(cell(item)) })
		return
	}
	t.header(columns)
	cells := make([]string, len(columns))
	each(list, func(_, item string) {
		clear(cells)
		each(item, func(key, value string) { cells[place[key]] = cell(value) })
		t.line(strings.Join(cells, "\t"))
	})
}

// TableColumns returns the keys of a list of objects, or nil if a table would
// be mostly gaps or would lose something.
func TableColumns(list string) (columns []string, place map[string]int) {
	place = map[string]int{}
	var lastRow []int // for each column
	rows, filled, tabular := 0, 0, true
	each(list, func(_, item string) {
		if rows++; item[0] != '{' || item == "{}" {
			tabular = false
			return
		}
		each(item, func(key, _ string) {
			i, known := place[key]
			if !known {
				i = len(columns)
				place[key], columns, lastRow = i, append(columns, key), append(lastRow, 0)
			}
			tabular = tabular && lastRow[i] != rows
			lastRow[i] = rows
			filled++
		})
	})
	if !tabular || 3*filled < rows*len(columns) {
		return nil, nil
	}
	return columns, place
}

// cell writes a JSON value, and a string without its quotes where that is unambiguous.
func cell(raw string) string {
	if raw[0] != '"' {
		return raw
	}
	s := raw[1 : len(raw)-1]
	if strings.IndexByte(s, '\\') >= 0 {
		if s = gjson.Parse(raw).Str; hasControl(s) {
			return raw
		}
	}
	if s == "" || s[0] == ' ' || s[len(s)-1] == ' ' || strings.IndexByte(`"[{|`, s[0]) >= 0 {
		return raw
	}
	if s == "null" || s == "true" || s == "false" || (s[0] == '-' || s[0] >= '0' && s[0] <= '9') && gjson.Valid(s) {
		return raw
	}
	return s
}

func label(key string) string {
	if key != "" && !hasControl(key) {
		return key
	}
	var e encoder
	e.quote(key)
	return string(e.out)
}

func hasControl(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return r < ' ' })
}

// isBlock reports whether s reads well as indented lines.
func isBlock(s string) bool {
	return strings.Contains(s, "\n") && !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' })
}
