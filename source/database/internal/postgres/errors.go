package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tenon/tenon/source/database/internal/engine"
	"github.com/tenon/tenon/source/database/internal/sqltext"
)

func unreachable(err error) error {
	reason := ""
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch e.Code {
		case "28000", "28P01":
			reason = engine.BadLogin
		case "3D000", "42501":
			reason = engine.NoDatabase
		case "53300":
			reason = engine.TooBusy
		}
	}
	return engine.Unreachable(reason, err)
}

// explain sorts one of the driver's errors by its SQLSTATE. It returns nil for nil.
func (c *conn) explain(ctx context.Context, err error, sql string) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		c.spent = true
		return engine.TooLarge()
	}
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || c.pg.IsClosed() || len(e.Code) != 5 {
		c.spent = true
		return engine.Lost(err)
	}
	switch class := e.Code[:2]; {
	case e.Code == "25006":
		return &engine.Error{Fault: engine.ReadOnly}
	case e.Code == "42703":
		return &engine.Error{Fault: engine.UnknownColumn, Message: e.Message, Name: nameAt(sql, e.Position)}
	case e.Code == "42P01":
		return &engine.Error{Fault: engine.UnknownTable, Message: e.Message, Name: nameAt(sql, e.Position)}
	case class == "08" && e.Code != "08P01", class == "58", class == "F0", class == "HV", class == "XX", e.Code == "53100":
		// These name the server's files, or the hosts behind a foreign table.
		return fmt.Errorf("PostgreSQL failed: %w", err)
	}
	parts := []string{e.Message}
	// The detail of a failed check holds the whole row, with columns that a declared tool may hide.
	if e.Detail != "" && e.Code != "23502" && e.Code != "23514" && e.Code != "44000" {
		parts = append(parts, strings.TrimSuffix(e.Detail, "."))
	}
	if e.Hint != "" {
		parts = append(parts, e.Hint)
	}
	return &engine.Error{Message: strings.Join(parts, ". ")}
}

// nameAt returns the dotted name at a position, counted in characters from 1.
// The message holds it too, but in the server's language.
func nameAt(sql string, position int32) string {
	characters := []rune(sql)
	if position < 1 || int(position) > len(characters) {
		return ""
	}
	tokens, _ := sqltext.Lex(sqltext.Postgres, string(characters[position-1:]))
	name := tokens.At(0).Name()
	for i := 1; tokens.At(i).Is("."); i += 2 {
		name += "." + tokens.At(i+1).Name()
	}
	return name
}
