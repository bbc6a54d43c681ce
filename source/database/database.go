// Package database is a source for SQLite, PostgreSQL, MySQL and MariaDB. It
// offers run_query and describe_schema, and run_statement if it may write.
//
//	shop, err := database.New(source.Env{About: "Customers and orders"}, database.Config{URL: "sqlite:shop.db"})
//	if err != nil {
//		log.Fatal(err)
//	}
//	srv.Add(shop)
package database

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/dburl"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/database/internal/engine"
	"github.com/tenon/tenon/source/database/internal/mysql"
	"github.com/tenon/tenon/source/database/internal/postgres"
	"github.com/tenon/tenon/source/database/internal/sqlite"
	"github.com/tenon/tenon/source/database/internal/sqltext"
)

const defaultConnections = 8

// Config holds the keys of a database source.
type Config struct {
	URL      string `json:"url" desc:"sqlite:FILE, postgres://USER@HOST/DATABASE or mysql://USER@HOST/DATABASE"`
	Password string `json:"password,omitzero" desc:"Used as it is written, in place of one in the URL"`

	MaxRows     int `json:"max_rows,omitzero" desc:"The most rows on a page; by default, as many as fit the budget" minimum:"1"`
	Connections int `json:"connections,omitzero" desc:"The most connections for reading, and for writing; 8 by default" minimum:"1" maximum:"1000"`

	Allow []string `json:"allow,omitzero" desc:"Functions and views that a model may use though they could reach beyond the data"`
}

// Kind returns the kind "database", on which tools are declared with the key sql.
func Kind() source.Kind {
	kind := source.NewKind("database", New)
	kind.CanWrite, kind.ActionKey, kind.Action = true, "sql", reflect.TypeFor[string]()
	return kind
}

type database struct {
	env     source.Env
	maxRows int

	engine  engine.Engine
	dialect sqltext.Dialect
	product string   // the engine's name, for the model
	files   []string // where SQLite keeps the data

	// A connection for writing is opened only by a tool that may write.
	readers, writers *engine.Pool
}

// New returns a database source, without connecting to it. The Action of a
// [source.Declaration] on it is the SQL, as a string.
func New(env source.Env, config Config) (*source.Instance, error) {
	d := &database{env: env, maxRows: max(0, config.MaxRows)}
	if err := d.chooseEngine(config); err != nil {
		return nil, source.Mistakef("url", "%v", err)
	}
	size := cmp.Or(max(0, config.Connections), defaultConnections)
	d.readers = engine.NewPool(d.engine, false, size)
	if d.dialect == sqltext.SQLite {
		size = 1 // it has one writer at a time
	}
	d.writers = engine.NewPool(d.engine, true, size)

	s := env.NewSource("database")
	s.Tools, s.Open, s.Ping, s.Check, s.Close = d.tools(), d.open, d.ping, d.audit, d.close
	return &source.Instance{Source: s, Declare: d.declare, Stores: d.files}, nil
}

func (d *database) chooseEngine(config Config) error {
	d.env.Secrets.Add(config.Password)
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(config.URL), "jdbc:"), ":")
	scheme, _, _ = strings.Cut(strings.ToLower(scheme), "+") // SQLAlchemy names a driver there
	switch scheme {
	case "sqlite", "sqlite3", "file":
		if config.Password != "" {
			return errors.New("a SQLite file takes no password")
		}
		e, err := sqlite.New(rest, d.env.Path)
		if err == nil {
			d.engine, d.dialect, d.product, d.files = e, sqltext.SQLite, "SQLite", e.Files()
		}
		return err
	case "postgres", "postgresql":
		d.dialect, d.product = sqltext.Postgres, "PostgreSQL"
	case "mysql", "mysql2":
		d.dialect, d.product = sqltext.MySQL, "MySQL"
	case "mariadb":
		d.dialect, d.product = sqltext.MySQL, "MariaDB"
	}
	rest, ok := strings.CutPrefix(rest, "//")
	if d.product == "" || !ok {
		return errors.New("must start with sqlite:, postgres:// or mysql://, as in sqlite:shop.db")
	}
	address, err := dburl.Parse(rest, d.env.Path)
	if err != nil {
		return err
	}
	d.env.Secrets.Add(address.Password, address.Options.Get("sslpassword"))
	address.Password = cmp.Or(config.Password, address.Password)
	guard := &engine.Guard{Allow: config.Allow}
	if d.dialect == sqltext.Postgres {
		d.engine, err = postgres.New(address, guard)
	} else {
		d.engine, err = mysql.New(address, guard)
	}
	return err
}

func (d *database) open(ctx context.Context) error {
	if err := d.ping(ctx); err != nil {
		return err
	}
	for _, p := range d.audit(ctx) {
		d.env.Log().Warn(p.Message + " " + p.Fix)
	}
	return nil
}

func (d *database) ping(ctx context.Context) error {
	err := d.readers.Ping(ctx)
	if e, ok := errors.AsType[*engine.Error](err); ok {
		return &tenon.Error{Message: sentence(e.Message), Cause: e.Cause}
	}
	return err
}

// audit warns of a role that may do more than use the data.
func (d *database) audit(ctx context.Context) []tenon.Problem {
	powers, _ := d.engine.Excess(ctx, d.readers.Read) // a role that may not even ask has none
	if len(powers) == 0 {
		return nil
	}
	return []tenon.Problem{{
		Rule: "database-privileges", Warning: true,
		Message: "The database user " + strings.Join(powers, " and ") + ".",
		Fix:     "Connect as a user that is granted only the tables that the agent needs.",
	}}
}

func (d *database) close() error {
	d.readers.Close()
	d.writers.Close()
	return nil
}
