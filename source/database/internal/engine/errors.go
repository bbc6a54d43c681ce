package engine

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
)

// A Fault is a class of failure that the caller can act on.
type Fault int

const (
	Rejected      Fault = iota // the statement is at fault, or a guard refused it
	UnknownColumn              // Name is the column as written
	UnknownTable               // Name is the table as written
	ReadOnly                   // the read-only mode refused a write
	Unavailable                // there is no connection, or it broke before any commit
	InDoubt                    // the connection broke when a write may have been committed
)

// An Error is a failure whose Message a model may read: it holds no host
// name, path or password. Cause, if any, is for the operator.
type Error struct {
	Fault   Fault
	Message string
	Name    string
	Cause   error
}

func (e *Error) Unwrap() error { return e.Cause }

func (e *Error) Error() string {
	if e.Cause != nil {
		return e.Message + ": " + e.Cause.Error()
	}
	return e.Message
}

// Refuse returns the error for a statement that may not run.
func Refuse(format string, args ...any) error {
	return &Error{Message: fmt.Sprintf(format, args...)}
}

// Lost returns the error for a connection that broke.
func Lost(cause error) error {
	return &Error{Fault: Unavailable, Message: "the connection to the database was lost", Cause: cause}
}

// Unreachable returns the error for a connection that could not be opened. If
// the server gave no reason, reason is "".
func Unreachable(reason string, cause error) error {
	if reason == "" {
		reason = "the database does not accept connections"
		if _, ok := errors.AsType[*tls.CertificateVerificationError](cause); ok {
			reason = "the database's TLS certificate is not trusted"
		} else if _, ok := errors.AsType[*net.DNSError](cause); ok {
			reason = "the database's host name was not found"
		}
	}
	return &Error{Fault: Unavailable, Message: reason, Cause: cause}
}

// The reasons that both servers give for turning a connection away.
const (
	BadLogin   = "the database refused the user name or password"
	NoDatabase = "the server has no database of that name, or the user may not open it"
	TooBusy    = "the database has too many connections"
)

// ErrStale says that a connection was found dead before the statement was
// sent, so that another may be tried.
var ErrStale = errors.New("the connection was closed")

// Stale marks a lost connection with [ErrStale]. Other errors are unchanged.
func Stale(err error) error {
	if e, ok := errors.AsType[*Error](err); ok && e.Fault == Unavailable {
		return Lost(errors.Join(ErrStale, e.Cause))
	}
	return err
}

// Doubt marks a lost connection as [InDoubt]. Other errors are unchanged.
func Doubt(err error) error {
	if e, ok := errors.AsType[*Error](err); ok && e.Fault == Unavailable {
		return &Error{Fault: InDoubt, Message: e.Message, Cause: e.Cause}
	}
	return err
}
