package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/suggest"
	"github.com/tenon/tenon/source/database/internal/engine"
)

// explain words an engine's error for the model. Others are returned as they are.
// Names are proposed only for the model's own SQL: a declared tool may be all
// that it is meant to know of the database.
func (d *database) explain(ctx context.Context, err error, s engine.Statement) error {
	e, ok := errors.AsType[*engine.Error](err)
	if !ok {
		return err
	}
	out := &tenon.Error{Message: sentence(e.Message), Cause: e.Cause}
	switch {
	case e.Fault == engine.Unavailable:
		out.Message += " Nothing was changed. It reconnects by itself: try again shortly, and tell the user if this goes on."
	case e.Fault == engine.InDoubt:
		out.Uncertain = true
	case e.Fault == engine.ReadOnly:
		out.Message = "This tool is read-only, and the statement would write. Nothing was changed."
		if s.Guarded && d.env.Write {
			out.Message += d.pointTo("run_statement", " To change data, use %s.")
		}
	case s.Guarded:
		out.Message += d.propose(ctx, e, s)
	}
	return out
}

// explainToAuthor words the failure of a declared statement's check.
func (d *database) explainToAuthor(ctx context.Context, err error, s engine.Statement) error {
	e, ok := errors.AsType[*engine.Error](err)
	switch {
	case !ok || e.Cause != nil:
		return err
	case e.Fault == engine.ReadOnly:
		return tenon.Errorf("The SQL writes; add write: true to the tool to allow that.")
	}
	return tenon.Errorf("%s%s", sentence(e.Message), d.propose(ctx, e, s))
}

// propose returns what might have been meant by an unknown name, or "".
func (d *database) propose(ctx context.Context, e *engine.Error, s engine.Statement) string {
	if e.Name == "" {
		return ""
	}
	tables, err := d.engine.Tables(ctx, d.readers.Read)
	if err != nil {
		return ""
	}
	name := e.Name[strings.LastIndexByte(e.Name, '.')+1:]
	if e.Fault == engine.UnknownTable {
		if qualifiesOnly(s, e.Name) {
			return ""
		}
		return proposeTable(name, tables, d.pointTo("describe_schema", " Call %s with search to find it."))
	}
	words := map[string]bool{}
	for _, t := range s.Tokens {
		words[strings.ToLower(t.Name())] = true
	}
	var used []*engine.Table
	for _, t := range tables {
		if words[strings.ToLower(t.Bare)] {
			used = append(used, t)
		}
	}
	if near := nearestColumns(name, used); len(near) > 0 {
		return " Did you mean " + strings.Join(near, " or ") + "?"
	}
	var advice string
	for _, t := range used[:min(len(used), 4)] {
		advice += fmt.Sprintf(" The columns of %s are %s.", t.Name, schema.List(columnNames(t), 40))
	}
	if near := nearestColumns(name, tables); len(near) > 0 {
		advice += " Other tables have " + strings.Join(near, ", ") + "."
	}
	return advice
}

// qualifiesOnly reports whether an unknown table is really the alias in alias.column.
func qualifiesOnly(s engine.Statement, name string) bool {
	first, _, dotted := strings.Cut(name, ".")
	return dotted && !s.Tokens.Has("from", first) && !s.Tokens.Has("join", first) && s.Tokens.Has(first, ".") &&
		s.Tokens.Verb().Is("select", "with")
}

// proposeTable names the nearest tables, or all if they are few, or else returns otherwise.
func proposeTable(name string, tables []*engine.Table, otherwise string) string {
	bare := make([]string, len(tables))
	spelt := make([]string, len(tables))
	for i, t := range tables {
		bare[i], spelt[i] = t.Bare, t.Name
	}
	if near := nearest(name, bare, spelt); len(near) > 0 {
		return " Did you mean " + strings.Join(near, " or ") + "?"
	}
	if len(tables) == 0 {
		return " The database has no tables that this user may read."
	}
	if len(tables) <= 30 {
		return " The tables are " + strings.Join(spelt, ", ") + "."
	}
	return otherwise
}

func nearestColumns(name string, tables []*engine.Table) []string {
	var bare, spelt []string
	for _, t := range tables {
		for _, c := range t.Columns {
			bare, spelt = append(bare, unquote(c.Name)), append(spelt, t.Name+"."+c.Name)
		}
	}
	return nearest(name, bare, spelt)
}

// nearest returns the spellings of the few names that are nearest to a wrong one.
func nearest(wrong string, names, spellings []string) (near []string) {
	const most = 3
	for _, name := range suggest.Nearest(wrong, slices.Compact(slices.Sorted(slices.Values(names))), most) {
		for i := range names {
			if names[i] == name && len(near) < most {
				near = append(near, spellings[i])
			}
		}
	}
	return near
}

func unquote(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '"' || r == '`' {
			return -1
		}
		return r
	}, name)
}

// sentence gives a message a capital and a full stop.
func sentence(message string) string {
	if message == "" {
		return ""
	}
	if c := message[0]; 'a' <= c && c <= 'z' {
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	if !strings.ContainsAny(message[len(message)-1:], ".?!") {
		message += "."
	}
	return message
}
