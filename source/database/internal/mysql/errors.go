package mysql

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/tenon/tenon/source/database/internal/engine"
)

func unreachable(err error) error {
	reason := ""
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		switch e.Number {
		case 1045, 1698, 1130:
			reason = engine.BadLogin
		case 1044, 1049:
			reason = engine.NoDatabase
		case 1040, 1203, 1226:
			reason = engine.TooBusy
		}
	} else if errors.Is(err, mysql.ErrNoTLS) {
		reason = "the database does not offer TLS"
	}
	return engine.Unreachable(reason, err)
}

// explain sorts one of the driver's errors by its number. It returns nil for nil.
func (c *conn) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		c.abandoned = true
		return ctx.Err()
	}
	e, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok || e.Number == 1053 || e.Number == 1927 || e.Number == 4031 { // shut down, killed, idle too long
		c.spent = true
		return engine.Lost(err)
	}
	switch e.Number {
	case 1792:
		return &engine.Error{Fault: engine.ReadOnly}
	case 1054:
		return &engine.Error{Fault: engine.UnknownColumn, Message: e.Message, Name: firstQuoted(e.Message)}
	case 1146:
		return &engine.Error{Fault: engine.UnknownTable, Message: e.Message, Name: firstQuoted(e.Message)}
	case 1044, 1045, 1142, 1143, 1227, 1370, 1449:
		return denied(e)
	case 1064:
		if _, near, ok := strings.Cut(e.Message, " for the right syntax to use "); ok {
			return engine.Refuse("syntax error %s", near)
		}
	case 3, 6, 29, 1016, 1017, 1018, 1021, 1024, 1026, 1033, 1034, 1114, 1194, 1296, 1429, 1430:
		// These name the server's files, or the hosts behind a federated table.
		return fmt.Errorf("MySQL failed: %w", err)
	}
	return &engine.Error{Message: e.Message}
}

// denied leaves out the account, whose name holds a host.
func denied(e *mysql.MySQLError) error {
	denial := &engine.Error{Message: "the database user lacks the privilege for this statement"}
	if i := strings.LastIndex(e.Message, " for table "); e.Number == 1142 && i >= 0 {
		// A user who may read only some tables gets this for a misspelt one too.
		denial.Fault, denial.Name = engine.UnknownTable, strings.NewReplacer("`", "", "'", "").Replace(e.Message[i+len(" for table "):])
		denial.Message = "the table " + denial.Name + " does not exist, or " + denial.Message
	}
	return denial
}

func firstQuoted(message string) string {
	_, rest, _ := strings.Cut(message, "'")
	name, _, _ := strings.Cut(rest, "'")
	return name
}
