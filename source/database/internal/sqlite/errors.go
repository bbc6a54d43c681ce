package sqlite

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/tenon/tenon/source/database/internal/engine"
)

// explain sorts one of the driver's errors. It returns nil for nil.
func (c *conn) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var code sqlite3.ErrorCode
	if !errors.As(err, &code) {
		return err
	}
	message := strings.TrimPrefix(err.Error(), code.Error()+": ")
	switch code {
	case sqlite3.AUTH:
		return engine.Barred(c.denied)
	case sqlite3.TOOBIG:
		return engine.TooLarge()
	case sqlite3.BUSY, sqlite3.LOCKED:
		return engine.Refuse("Another program has the database locked. Nothing was changed; try again shortly.")
	case sqlite3.ERROR, sqlite3.CONSTRAINT, sqlite3.MISMATCH, sqlite3.RANGE:
		return rejected(message)
	}
	c.spent = true
	reason := "the database file cannot be read or written"
	switch code {
	case sqlite3.NOTADB:
		reason = "the file is not a SQLite database, or is encrypted"
	case sqlite3.CORRUPT:
		reason = "the database file is damaged"
	case sqlite3.FULL:
		reason = "the database's disk is full"
	case sqlite3.READONLY, sqlite3.CANTOPEN:
		reason = "the database file or its folder lacks a permission that SQLite needs"
	}
	return engine.Unreachable(reason, fmt.Errorf("%s: %w", c.path, err))
}

func rejected(message string) error {
	e := &engine.Error{Message: message}
	if name, ok := strings.CutPrefix(message, "no such table: "); ok {
		e.Fault, e.Name = engine.UnknownTable, strings.TrimPrefix(name, "main.")
	} else if name, ok := strings.CutPrefix(message, "no such column: "); ok {
		name, _, _ = strings.Cut(name, " - should this be")
		e.Fault, e.Name = engine.UnknownColumn, strings.Trim(name, `"`)
	} else if _, name, ok := strings.Cut(message, " has no column named "); ok {
		e.Fault, e.Name = engine.UnknownColumn, name
	}
	return e
}
