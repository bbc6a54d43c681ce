package database

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/database/internal/engine"
	"github.com/tenon/tenon/source/database/internal/sqltext"
)

// declare prepares a tool's SQL. With Write it may be several statements,
// which run in one transaction.
func (d *database) declare(declaration source.Declaration) (*source.Action, error) {
	sql, _ := declaration.Action.(string)
	statements, err := sqltext.Split(d.dialect, sql)
	if err != nil {
		return nil, source.Mistakef("", "%v", err)
	}
	action := &source.Action{Writes: declaration.Write, Additive: true}
	var mistakes []error
	for _, s := range statements {
		mistakes = append(mistakes, d.review(s, declaration, len(statements)))
		action.Additive = action.Additive && onlyInserts(s.Tokens)
		for _, t := range s.Tokens {
			if t.Kind == sqltext.Param && !slices.Contains(action.Uses, t.Text[1:]) {
				action.Uses = append(action.Uses, t.Text[1:])
			}
		}
	}
	if err := errors.Join(mistakes...); err != nil {
		return nil, err
	}
	givesRows := len(statements) == 1 && isQuery(statements[0].Tokens)

	action.Run = func(ctx context.Context, values source.Values) (any, error) {
		bound := bind(statements, func(path string) any {
			v, _ := values.Lookup(path)
			return argument(v)
		})
		if !action.Writes {
			return d.query(ctx, bound[0])
		}
		bound[len(bound)-1].One = declaration.One
		switch change, err := d.exec(ctx, bound...); {
		case err != nil:
			return nil, err
		case declaration.Empty && change.RowsAffected == 0 && len(change.Rows) == 0:
			return nil, nil
		case givesRows, declaration.One && change.Columns != nil:
			return tenon.Table{Columns: change.Columns, Rows: tenon.Each(change.Rows)}, nil
		default:
			return change, nil
		}
	}
	action.Check = func(ctx context.Context) error {
		pool := d.readers
		if action.Writes {
			pool = d.writers
		}
		for _, s := range bind(statements, func(path string) any { return sample(declaration.Params, path) }) {
			if err := pool.Prepare(ctx, s); err != nil {
				return d.explainToAuthor(ctx, err, s)
			}
			if s.Tokens.Verb().Is("create", "alter") {
				break // the rest may need what this would make
			}
		}
		return nil
	}
	return action, nil
}

// review finds the mistakes that show without a database.
func (d *database) review(s sqltext.Statement, declaration source.Declaration, of int) error {
	for i, t := range s.Tokens {
		if t.Kind == sqltext.Placeholder {
			return source.Mistakef("", "write a parameter as :name, not as %s", t.Text)
		}
		text := t.Text
		if t.Is("{") {
			text += s.Tokens.At(i+1).Text + s.Tokens.At(i+2).Text
		}
		for _, name := range source.ParseTemplate(text).Paths() {
			if property(declaration.Params, name) != nil {
				return source.Mistakef("", "{%s} is not filled in SQL; write :%[1]s, outside any quotes, and it is bound as a value", name)
			}
		}
		if name, ok := strings.CutPrefix(strings.Trim(t.Text, "'%"), ":"); ok && t.Kind == sqltext.String && property(declaration.Params, name) != nil {
			return source.Mistakef("", ":%s is inside quotes, where it is only text; write it outside them, and join strings with || or concat", name)
		}
	}
	switch verb := s.Tokens.Verb(); {
	case verb.Is("begin", "start", "commit", "end", "rollback", "abort"):
		return source.Mistakef("", "leave out %s: the tool's SQL already runs in one transaction", verb.Text)
	case declaration.Write:
	case of > 1:
		return source.Mistakef("", "a tool that only reads takes one statement; use steps for several")
	case changesData(s.Tokens) && !verb.Is("with"):
		return source.Mistakef("", "%s writes; add write: true to the tool to allow that", verb.Text)
	case !isRead(verb) && !verb.Is("call"):
		return source.Mistakef("", "a tool that only reads starts with SELECT, WITH or CALL, not with %.40q", verb.Text)
	}
	return nil
}

// onlyInserts reports whether a statement is an INSERT that overwrites no row.
func onlyInserts(tokens sqltext.Tokens) bool {
	return tokens.Verb().Is("insert") && !slices.ContainsFunc(tokens, func(t sqltext.Token) bool { return t.Is("update", "replace") })
}

// isQuery reports whether a statement's result is its rows, not a count.
func isQuery(tokens sqltext.Tokens) bool {
	if tokens.Verb().Is("with") {
		tokens = tokens.Outermost()
		return !slices.ContainsFunc(tokens, func(t sqltext.Token) bool { return t.Is("insert", "update", "delete", "merge") })
	}
	return isRead(tokens.Verb())
}

func bind(statements []sqltext.Statement, value func(path string) any) []engine.Statement {
	bound := make([]engine.Statement, len(statements))
	for i, s := range statements {
		bound[i].Tokens = s.Tokens
		bound[i].SQL, bound[i].Args = s.Bind(value)
	}
	return bound
}

// argument turns whole numbers into integers, which LIMIT and the like require.
func argument(v any) any {
	switch v := v.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = argument(item)
		}
		return list
	}
	return v
}

func property(schema *tenon.Schema, path string) *tenon.Schema {
	for name := range strings.SplitSeq(path, ".") {
		if schema == nil {
			return nil
		}
		schema = schema.Properties[name]
	}
	return schema
}

// sample returns a value of a parameter's type, so that a check prepares the
// statement as a call would.
func sample(params *tenon.Schema, path string) any {
	if schema := property(params, path); schema != nil {
		switch schema.Type {
		case "integer":
			return int64(1)
		case "number":
			return 1.5
		case "boolean":
			return true
		case "array":
			return []any{nil}
		}
	}
	return nil
}
