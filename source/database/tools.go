package database

import (
	"context"
	"fmt"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source/database/internal/engine"
	"github.com/tenon/tenon/source/database/internal/sqltext"
)

type queryInput struct {
	SQL string `json:"sql" desc:"One SELECT, WITH or EXPLAIN statement"`
}

type statementInput struct {
	SQL string `json:"sql" desc:"One INSERT, UPDATE or DELETE, or a statement that defines a table, index or view"`
}

func (d *database) tools() []tenon.Tool {
	subject := "the " + d.product + " database"
	if about := strings.TrimRight(strings.TrimSpace(d.env.About), "."); about != "" {
		subject += " (" + about + ")"
	}
	tools := []tenon.Tool{
		tenon.Func(tenon.Tool{
			Name: d.env.ToolName("run_query"), Title: "Run a SQL query", ReadOnly: true,
			Description: "Run a read-only SQL query on " + subject + " and return its rows." +
				d.pointTo("describe_schema", " Call %s first for names.") + " Filter and aggregate in SQL; ORDER BY keeps pages stable.",
		}, d.runQuery),
		tenon.Func(tenon.Tool{
			Name: d.env.ToolName("describe_schema"), Title: "Describe the database", ReadOnly: true, Paged: true, ListName: "tables",
			Description: "List the tables, views and columns of " + subject + ". Returns a map of them all, or one table, or the matches of a search." +
				d.pointTo("run_query", " Use it before writing SQL for %s."),
		}, d.describeSchema),
	}
	if d.env.Write {
		tools = append(tools, tenon.Func(tenon.Tool{
			Name: d.env.ToolName("run_statement"), Title: "Change the database",
			Description: "Change " + subject + " with one SQL statement, which is committed at once. Returns the number of rows affected." +
				d.pointTo("run_query", " To read, or to see first which rows a WHERE clause matches, use %s."),
		}, d.runStatement))
	}
	return tools
}

// pointTo formats a sentence about one of the source's tools, if that is offered.
func (d *database) pointTo(tool, format string) string {
	if !d.env.Offers(tool) {
		return ""
	}
	return fmt.Sprintf(format, d.env.ToolName(tool))
}

func (d *database) runQuery(ctx context.Context, in queryInput) (tenon.Table, error) {
	s, err := d.admit(in.SQL, false)
	if err != nil {
		return tenon.Table{}, d.explain(ctx, err, s)
	}
	return d.query(ctx, s)
}

func (d *database) runStatement(ctx context.Context, in statementInput) (change, error) {
	s, err := d.admit(in.SQL, true)
	if err != nil {
		return change{}, d.explain(ctx, err, s)
	}
	return d.exec(ctx, s)
}

// admit reads a model's SQL. It keeps out the statements that act on the
// session or the server; whether one writes is for the engine to find.
func (d *database) admit(sql string, write bool) (engine.Statement, error) {
	s := engine.Statement{Guarded: true}
	statements, err := sqltext.Split(d.dialect, sql)
	if err != nil {
		return s, engine.Refuse("%v", err)
	}
	if len(statements) > 1 {
		return s, engine.Refuse("The SQL holds %d statements, and none was run. Send one in each call.", len(statements))
	}
	s.SQL, s.Tokens = statements[0].Text, statements[0].Tokens
	for _, t := range s.Tokens {
		if t.Kind == sqltext.Placeholder || t.Kind == sqltext.Param && d.dialect != sqltext.Postgres {
			return s, engine.Refuse("Nothing fills the placeholder %.40s. Write the value in the SQL.", t.Text)
		}
	}
	switch verb := s.Tokens.Verb(); {
	case write && changesData(s.Tokens), !write && isRead(verb):
		return s, nil
	case write:
		return s, engine.Refuse("This statement is not allowed, and was not run. Send INSERT, UPDATE, DELETE, MERGE, REPLACE or TRUNCATE; "+
			"or CREATE, ALTER or DROP of a table, index, view, sequence or type.%s", d.pointTo("run_query", " To read, use %s."))
	case changesData(s.Tokens):
		return s, &engine.Error{Fault: engine.ReadOnly}
	default:
		return s, engine.Refuse("This tool is read-only, and does not run a statement that starts with %.40q. Start with SELECT, WITH or EXPLAIN.", verb.Text)
	}
}

func isRead(verb sqltext.Token) bool {
	return verb.Is("select", "with", "values", "table", "explain", "show", "describe", "desc", "pragma")
}

func changesData(tokens sqltext.Tokens) bool {
	verb := tokens.Verb()
	if !verb.Is("create", "alter", "drop", "rename", "comment") {
		return verb.Is("insert", "update", "delete", "merge", "replace", "truncate", "with")
	}
	i := 1
	for tokens.At(i).Is("or", "replace", "unique", "materialized", "unlogged", "virtual", "fulltext", "spatial", "on") {
		i++
	}
	return tokens.At(i).Is("table", "index", "view", "sequence", "type", "column")
}
