package sqlite

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tenon/tenon/source/database/internal/engine"
	"github.com/tenon/tenon/source/database/internal/sqltext"
)

// SQLite keeps comments and the expressions of indexes only in the text of a
// CREATE statement. Text that cannot be read yields none.

// index reads a row of name, uniqueness, CREATE statement and column names.
func index(row engine.Row) engine.Index {
	create := row.Text(2)
	tokens, _ := sqltext.Lex(sqltext.SQLite, create)
	if i := slices.IndexFunc(tokens, func(t sqltext.Token) bool { return t.Is("(") }); i >= 0 {
		return engine.Index{Name: row.Text(0), Unique: row.Bool(1), On: create[tokens[i].Start:]}
	}
	var columns []string // of a UNIQUE constraint, whose index has no name worth showing
	json.Unmarshal([]byte(row.Text(3)), &columns)
	for i := range columns {
		columns[i] = quote(columns[i])
	}
	return engine.Index{Unique: row.Bool(1), On: "(" + strings.Join(columns, ", ") + ")"}
}

// addComments takes a -- comment that ends a column's line as that column's,
// and one that ends the line of the opening parenthesis as the table's.
func addComments(t *engine.Table, create string) {
	if !strings.Contains(create, "--") {
		return
	}
	tokens, _ := sqltext.Lex(sqltext.SQLite, create)
	depth, column := 0, -1
	for i, token := range tokens[:max(0, len(tokens)-1)] {
		if before := tokens.At(i - 1); depth == 1 && before.Is("(", ",") {
			column++
		}
		if token.Is("(") {
			depth++
		} else if token.Is(")") {
			depth--
		}
		line, _, _ := strings.Cut(create[token.End():tokens[i+1].Start], "\n")
		_, comment, ok := strings.Cut(line, "--")
		if ok && column < 0 {
			t.Comment = strings.TrimSpace(comment)
		} else if ok && column < len(t.Columns) {
			t.Columns[column].Comment = strings.TrimSpace(comment)
		}
	}
}
