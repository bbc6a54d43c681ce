package postgres

import (
	"context"
	"strings"

	"github.com/tenon/tenon/source/database/internal/engine"
	"github.com/tenon/tenon/source/database/internal/sqltext"
)

// The uses of a name.
const (
	asFunction = "function"
	asOperator = "operator"
	asRelation = "relation"
	asTarget   = "target" // a relation in a statement that writes
)

// lookup finds what names mean. A compiled function is barred if it is marked
// volatile, which is how PostgreSQL marks side effects, so that one added by a
// later release or by an extension is barred without being listed here. So is
// whatever the catalog withholds from ordinary roles.
const lookup = `
SELECT 'function', p.proname::text,
	CASE WHEN n.nspname IN ('pg_catalog', 'information_schema') THEN ''
		WHEN p.prokind = 'a' THEN (SELECT format('%s() %s()', aggtransfn, aggfinalfn) FROM pg_aggregate WHERE aggfnoid = p.oid)
		WHEN l.lanname IN ('sql', 'plpgsql') THEN coalesce(nullif(p.prosrc, ''), pg_get_functiondef(p.oid))
		ELSE '' END,
	CASE WHEN n.nspname = 'pg_catalog' THEN p.provolatile = 'v' OR NOT has_function_privilege('public', p.oid, 'EXECUTE')
		WHEN l.lanname IN ('c', 'internal') THEN p.provolatile = 'v' AND p.prokind <> 'a'
		ELSE l.lanname NOT IN ('sql', 'plpgsql') END
FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace JOIN pg_language l ON l.oid = p.prolang
WHERE p.proname = ANY($1::name[])
UNION ALL
SELECT 'operator', oprname::text, oprcode::text || '()', false
FROM pg_operator WHERE oprname = ANY($2::name[]) AND oprnamespace <> 'pg_catalog'::regnamespace
UNION ALL
SELECT CASE c.relkind WHEN 'v' THEN 'view' ELSE 'table' END, c.relname::text,
	CASE WHEN c.relkind = 'v' AND n.nspname NOT IN ('pg_catalog', 'information_schema') THEN pg_get_viewdef(c.oid) ELSE '' END,
	n.nspname IN ('pg_catalog', 'pg_toast') AND (c.relname = ANY($4::name[]) OR NOT has_table_privilege('public', c.oid, 'SELECT'))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relname = ANY($3::name[] || $4::name[]) AND c.relkind IN ('r', 'v', 't')`

// harmless reports whether a function, though volatile, touches nothing but the
// data. Those that change a sequence are left to the read-only transaction.
func harmless(function string) bool {
	switch function {
	case "random", "random_normal", "array_sample", "array_shuffle", "clock_timestamp", "timeofday", "system", "bernoulli",
		"gen_random_uuid", "uuidv4", "uuidv7", "uuid_generate_v1", "uuid_generate_v1mc", "uuid_generate_v4",
		"gen_random_bytes", "gen_salt", "nextval", "currval", "lastval", "setval", "pg_sequence_last_value",
		"pg_sleep", "pg_sleep_for", "pg_sleep_until", "current_query", "pg_blocking_pids", "pg_is_in_recovery",
		"pg_database_size", "pg_tablespace_size", "pg_relation_size", "pg_total_relation_size", "pg_table_size",
		"pg_indexes_size", "pg_partition_tree", "pg_partition_ancestors", "pg_current_wal_lsn", "pg_last_wal_receive_lsn",
		"pg_last_wal_replay_lsn", "pg_last_xact_replay_timestamp", "pg_xact_commit_timestamp", "pg_stat_statements":
		return true
	}
	return false
}

// unmarked reports whether a name reaches beyond the data though the catalog
// does not say so: it runs SQL given as text, or shows stored passwords.
func unmarked(ref engine.Ref) bool {
	if ref.Use == asFunction {
		return strings.Contains(ref.Name, "_to_xml") || strings.HasPrefix(ref.Name, "crosstab") ||
			ref.Name == "connectby" || ref.Name == "xpath_table"
	}
	return ref.Name == "pg_user_mappings" || ref.Name == "_pg_user_mappings" || ref.Name == "user_mapping_options"
}

func (c *conn) check(ctx context.Context, s engine.Statement) (dirty bool, err error) {
	if c.write && !s.Guarded {
		return true, nil
	}
	return c.guard.Check(s, engine.Rules{Dialect: sqltext.Postgres, Scan: c.scan,
		Lookup: func(refs []engine.Ref) ([]engine.Definition, error) { return c.define(ctx, refs) }})
}

func (c *conn) scan(tokens sqltext.Tokens, stored bool) (refs []engine.Ref, barred string) {
	relation, updates := asRelation, tokens.Has("update")
	if c.write && !stored {
		relation = asTarget
	}
	for i, t := range tokens {
		before, name := tokens.At(i-1), t.Name()
		switch {
		case t.Kind == sqltext.Opaque:
			return nil, `A name written as U&"..."`
		// Before release 16, resetting this makes a read-only transaction writable,
		// and no rollback undoes what that does to a sequence.
		case stored && name == "transaction_read_only":
			return nil, "Setting transaction_read_only"
		case name == "pg_settings" && updates: // its rule calls set_config
			return nil, "An UPDATE with pg_settings"
		case stored && t.Is("execute") && !before.Is("."):
			return nil, "EXECUTE"
		case stored && t.Is("copy", "lock", "load", "listen", "notify", "do", "alter", "grant", "checkpoint") &&
			(i == 0 || before.Is(";", "begin", "then", "else", "loop", "atomic")):
			return nil, strings.ToUpper(t.Text)
		case t.Kind == sqltext.Operator && !t.Is("(", ")", ",", ".", ";", "::"):
			refs = append(refs, engine.Ref{Use: asOperator, Name: t.Text})
		case name != "":
			refs = append(refs, engine.Ref{Use: relation, Name: name})
			// (x).f is another way to write f(x).
			if (tokens.At(i+1).Is("(") || before.Is(".")) && !harmless(name) {
				refs = append(refs, engine.Ref{Use: asFunction, Name: name})
			}
		}
	}
	return refs, ""
}

func (c *conn) define(ctx context.Context, refs []engine.Ref) ([]engine.Definition, error) {
	names, listed := map[string][]any{}, map[string]bool{}
	for _, ref := range refs {
		names[ref.Use] = append(names[ref.Use], ref.Name)
		listed[ref.Name] = listed[ref.Name] || unmarked(ref)
	}
	var args []any
	for _, use := range []string{asFunction, asOperator, asRelation, asTarget} {
		text, err := arrayLiteral(names[use])
		if err != nil {
			return nil, err
		}
		args = append(args, text)
	}
	rows, err := c.read(ctx, lookup, args...)
	definitions := make([]engine.Definition, len(rows))
	for i, row := range rows {
		definitions[i] = engine.Definition{Kind: row.Text(0), Name: row.Text(1), Body: row.Text(2), Barred: row.Bool(3) || listed[row.Text(1)]}
	}
	return definitions, err
}
