package mysql

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon/tenon/source/database/internal/engine"
	"github.com/tenon/tenon/source/database/internal/sqltext"
)

// The uses of a name.
const (
	asRoutine     = "routine"
	asRelation    = "relation"
	asSysRelation = "sys" // a relation that is qualified with the schema sys
)

// check applies the guard. A session that may be left dirty is not used again.
func (c *conn) check(ctx context.Context, s engine.Statement) error {
	if c.write && !s.Guarded {
		return nil
	}
	dirty, err := c.engine.guard.Check(s, engine.Rules{Dialect: sqltext.MySQL, Scan: c.scan,
		Lookup: func(refs []engine.Ref) ([]engine.Definition, error) { return c.define(ctx, refs) }})
	c.spent = c.spent || dirty
	return err
}

func (c *conn) scan(tokens sqltext.Tokens, stored bool) (refs []engine.Ref, barred string) {
	if !stored && tokens.At(0).Is("show") && !showsSchema(tokens) {
		return nil, "This SHOW statement"
	}
	for i, t := range tokens {
		if what := c.barredAt(tokens, i, stored); what != "" {
			return nil, what
		}
		name := strings.ToLower(t.Name())
		if name == "" {
			continue
		}
		use := asRelation
		if tokens.At(i-1).Is(".") && strings.EqualFold(tokens.At(i-2).Name(), "sys") {
			use = asSysRelation
		}
		refs = append(refs, engine.Ref{Use: use, Name: name})
		if !tokens.At(i+1).Is("(") && !tokens.At(i-1).Is("call") && !tokens.At(i-3).Is("call") {
			continue
		}
		if reachesOut(name) && !(c.write && name == "last_insert_id") {
			if !c.engine.guard.Allows(name) {
				return nil, "The function " + name
			}
			c.spent = true
		}
		refs = append(refs, engine.Ref{Use: asRoutine, Name: name})
	}
	return refs, ""
}

// barredAt names the barred construct that starts at token i, if there is one.
func (c *conn) barredAt(tokens sqltext.Tokens, i int, stored bool) string {
	t, before, next := tokens[i], tokens.At(i-1), tokens.At(i+1)
	schema := ""
	if next.Is(".") {
		schema = strings.ToLower(t.Name())
	}
	switch {
	case t.Kind == sqltext.Opaque:
		return "A comment that the server runs"
	case c.quotesDiffer(t):
		return "Under this server's sql_mode, a backslash before a quote, or a name in brackets,"
	case schema == "mysql", c.write && (schema == "performance_schema" || schema == "sys"):
		return "The schema " + schema
	case t.Is("outfile"), t.Is("dumpfile") && before.Is("into"):
		return "INTO " + strings.ToUpper(t.Text)
	case stored && (t.Is("kill", "shutdown") || t.Is("global", "persist", "persist_only") && before.Is("set", "@", ",")):
		return strings.ToUpper(t.Text)
	case stored && t.Is("execute") && (i == 0 || before.Is(";", "begin", "then", "else", "do", "loop", "repeat")):
		return "EXECUTE"
	case stored:
		return ""
	case c.write && t.Is("directory") && before.Is("data", "index"):
		return "DATA DIRECTORY"
	case c.write && t.Is("engine") && tokens.At(0).Is("create", "alter") && namesRemoteEngine(next, tokens.At(i+2)):
		return "A storage engine that reads other files or servers"
	case c.write:
		return ""
	case t.Is(":="), t.Is("into") && next.Is("@"):
		return "Setting a variable"
	case t.Is("for") && next.Is("update", "share"), t.Is("lock") && next.Is("in"):
		return "Locking rows"
	}
	return ""
}

// quotesDiffer reports whether the server might end a token elsewhere than the lexer does.
func (c *conn) quotesDiffer(t sqltext.Token) bool {
	switch t.Text[0] {
	case '\'':
		return strings.Contains(t.Text, `\'`) && strings.Contains(c.sqlMode, "NO_BACKSLASH_ESCAPES")
	case '"':
		return strings.Contains(t.Text, `\"`) && (strings.Contains(c.sqlMode, "NO_BACKSLASH_ESCAPES") || strings.Contains(c.sqlMode, "ANSI_QUOTES"))
	}
	return t.Text == "[" && strings.Contains(c.sqlMode, "MSSQL")
}

func namesRemoteEngine(tokens ...sqltext.Token) bool {
	return slices.ContainsFunc(tokens, func(t sqltext.Token) bool {
		return slices.Contains([]string{"connect", "federated", "spider", "sphinx", "s3"}, strings.ToLower(strings.Trim(t.Text, "'\"`")))
	})
}

// showsSchema reports whether a SHOW statement is about the data, not about
// accounts, logs or replication.
func showsSchema(tokens sqltext.Tokens) bool {
	i := 1
	for tokens.At(i).Is("full", "extended", "global", "session") {
		i++
	}
	return tokens.At(i).Is("tables", "table", "columns", "fields", "index", "indexes", "keys", "databases", "schemas",
		"triggers", "events", "function", "procedure", "collation", "character", "charset", "engines", "status", "variables") ||
		tokens.At(i).Is("create") && tokens.At(i+1).Is("table", "view", "database", "schema", "function", "procedure", "trigger", "sequence")
}

// reachesOut knows the built-in functions, and those of the servers' own
// components, that touch files, locks, keys, replication or an earlier call's state.
func reachesOut(function string) bool {
	switch function {
	case "load_file", "get_lock", "release_lock", "release_all_locks", "last_insert_id", "found_rows",
		"master_pos_wait", "source_pos_wait", "master_gtid_wait", "wait_for_executed_gtid_set", "binlog_gtid_pos":
		return true
	}
	return slices.ContainsFunc([]string{"service_get_", "service_release_", "keyring_", "group_replication_", "version_tokens_",
		"asynchronous_connection_failover_", "audit_log_filter_", "audit_log_read", "audit_log_rotate", "audit_api_", "innodb_redo_log_",
		"innodb_set_open_files_", "mysqlx_"}, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
}

// define finds views, routines and loadable functions. The server hides a body
// from a user who was only granted its use; such a grant is taken at its word.
func (c *conn) define(ctx context.Context, refs []engine.Ref) (definitions []engine.Definition, err error) {
	const views = "SELECT 'view', table_name, view_definition, 0 FROM information_schema.views WHERE "
	for _, q := range []struct {
		use, sql string
		optional bool // only a privileged user may ask
	}{
		// The server's own views have everyday names, such as user and session,
		// which mean them only in the current schema or after their schema's name.
		{asRelation, views + "(table_schema NOT IN ('information_schema', 'mysql', 'sys') OR table_schema = DATABASE()) AND LOWER(table_name)", false},
		{asSysRelation, views + "LOWER(table_name)", false},
		{asRoutine, "SELECT 'function', routine_name, COALESCE(routine_definition, ' '), routine_body <> 'SQL' FROM information_schema.routines WHERE routine_name", false},
		{asRoutine, "SELECT 'function', name, '', 1 FROM mysql.func WHERE LOWER(name)", true},
	} {
		var names []any
		for _, ref := range refs {
			// The catalog's character set cannot hold, or be compared with, other names.
			if ref.Use == q.use && !strings.ContainsFunc(ref.Name, func(r rune) bool { return r > 0xFFFF }) {
				names = append(names, ref.Name)
			}
		}
		if len(names) == 0 {
			continue
		}
		rows, err := c.read(ctx, q.sql+" IN (?"+strings.Repeat(",?", len(names)-1)+")", names...)
		if err != nil && !(q.optional && c.db.IsValid()) {
			return nil, err
		}
		for _, row := range rows {
			definitions = append(definitions, engine.Definition{Kind: row.Text(0), Name: row.Text(1), Body: row.Text(2), Barred: row.Bool(3)})
		}
	}
	return definitions, nil
}
