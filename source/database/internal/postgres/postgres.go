// Package postgres is the database source's engine for PostgreSQL.
package postgres

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tenon/tenon/internal/dburl"
	"github.com/tenon/tenon/source/database/internal/engine"
)

// An Engine reaches one PostgreSQL database.
type Engine struct {
	url      string // without the password
	password string
	guard    *engine.Guard
}

// New checks an address without connecting.
func New(a dburl.Address, guard *engine.Guard) (*Engine, error) {
	for _, name := range []string{"sslrootcert", "sslcert", "sslkey", "passfile"} {
		if path := a.Options.Get(name); path != "" && path != "system" {
			a.Options.Set(name, a.Path(path))
		}
	}
	// Prisma, JDBC and Node's drivers spell these in ways that the server would refuse.
	if schema := a.Take("schema", "currentSchema"); schema != "" {
		a.Options.Set("search_path", schema)
	}
	if ssl := a.Take("ssl"); (ssl == "true" || ssl == "1") && !a.Options.Has("sslmode") {
		a.Options.Set("sslmode", "verify-full")
	}
	a.Take("pgbouncer", "connection_limit", "pool_timeout", "supa")
	if a.User != "" {
		a.Options.Set("user", a.User)
	}
	query := strings.ReplaceAll(a.Options.Encode(), "+", "%20")
	e := &Engine{"postgres://" + a.Host + "/" + url.PathEscape(a.Database) + "?" + query, a.Password, guard}
	_, err := e.config()
	return e, err
}

// config is read for each connection, so that renewed certificates are found.
func (e *Engine) config() (*pgconn.Config, error) {
	config, err := pgconn.ParseConfig(e.url)
	if err != nil {
		_, reason, _ := strings.Cut(err.Error(), "`: ") // what comes before repeats the URL
		return nil, errors.New("the URL is not valid: " + reason)
	}
	if e.password != "" {
		config.Password = e.password
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = engine.ConnectTimeout
	}
	config.MaxProtocolMessageBodyLen = engine.MaxRowBytes
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "tenon"
	}
	return config, nil
}

// Connect opens a connection and learns the database's array types.
func (e *Engine) Connect(ctx context.Context, write bool) (engine.Conn, error) {
	config, err := e.config()
	if err != nil {
		return nil, engine.Unreachable("", err)
	}
	pg, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, unreachable(err)
	}
	c := &conn{pg: pg, guard: e.guard, write: write}
	ctx, cancel := context.WithTimeout(ctx, config.ConnectTimeout)
	defer cancel()
	if err := c.learnArrays(ctx); err != nil {
		c.Close()
		return nil, engine.Unreachable("", err)
	}
	return c, nil
}

// Excess names the role's powers over the server.
func (*Engine) Excess(ctx context.Context, read engine.Reader) ([]string, error) {
	rows, err := read(ctx, `SELECT CASE WHEN rolsuper THEN 'is a superuser' ELSE 'has ' || rolname END FROM pg_roles
		WHERE CASE WHEN current_setting('is_superuser')::bool THEN rolname = current_user
		ELSE pg_has_role(oid, 'USAGE') AND rolname IN
			('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend') END`)
	var powers []string
	for _, row := range rows {
		powers = append(powers, row.Text(0))
	}
	return powers, err
}
