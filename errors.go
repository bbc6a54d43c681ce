package tenon

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/render"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/suggest"
)

// An Error is an expected failure. The model reads its Message, which should
// hold the valid values or the next action.
type Error struct {
	Message string
	// Cause, if set, is logged and never shown.
	Cause error
	// Uncertain says that a write may have happened all the same, as after a
	// broken connection. The model is then told not to repeat the call blindly.
	Uncertain bool
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Cause }

// Errorf returns an [Error] with a formatted message. The model reads all of it,
// the text of a %w or %v operand included.
func Errorf(format string, args ...any) error {
	return &Error{Message: fmt.Errorf(format, args...).Error()}
}

// NotFound returns an [Error] for a name that is not among the valid ones. It
// lists them all if they are few, or else the nearest.
func NotFound(kind, given string, names []string) error {
	return &Error{Message: fmt.Sprintf("No %s matches %q.%s", kind, render.Shorten(given, 100), alternatives(given, names))}
}

func alternatives(given string, names []string) string {
	const few, most = 20, 5
	near := suggest.Nearest(given, names, most)
	switch {
	case len(names) == 0:
		return " There are none."
	case len(names) <= few && len(near) > 0:
		return fmt.Sprintf(" Did you mean %s? Valid names: %s.", near[0], strings.Join(names, ", "))
	case len(names) <= few:
		return fmt.Sprintf(" Valid names: %s.", strings.Join(names, ", "))
	case len(near) > 0:
		return fmt.Sprintf(" Nearest of %d: %s.", len(names), strings.Join(near, ", "))
	}
	return fmt.Sprintf(" None is close; the names include %s.", schema.List(names, most))
}

// A DefinitionError is a fault in a tool, resource or prompt.
type DefinitionError struct {
	Kind  string // "tool", "resource" or "prompt"
	Name  string // a resource's URI
	Param string // the parameter at fault, or ""
	Err   error
}

func definitionError(kind, name string, err error) error {
	if property, ok := err.(*schema.PropertyError); ok {
		return &DefinitionError{kind, name, property.Name, property.Err}
	}
	return &DefinitionError{kind, name, "", err}
}

func (e *DefinitionError) Error() string {
	if e.Param != "" {
		return fmt.Sprintf("%s %q: parameter %s: %v", e.Kind, e.Name, e.Param, e.Err)
	}
	return fmt.Sprintf("%s %q: %v", e.Kind, e.Name, e.Err)
}

func (e *DefinitionError) Unwrap() error { return e.Err }

// maxErrorLength keeps a message under the size at which hosts cut errors.
const maxErrorLength = 8000

// explain words a failure for the model, and logs what the model may not see.
func (r *request) explain(err error) (message string, outcome Outcome) {
	uncertain := r.writes && r.started.Load()
	expected, isExpected := errors.AsType[*Error](err)
	refusal, isRefusal := errors.AsType[render.Refusal](err)
	switch {
	case isExpected:
		message, outcome, uncertain = expected.Message, OutcomeError, uncertain && expected.Uncertain
		if expected.Cause != nil {
			r.server.log.Warn("call failed", "name", r.name, "error", expected.Cause)
		}
		if !r.started.Load() {
			outcome = OutcomeRefused
		}
	case isRefusal && uncertain:
		message, outcome, uncertain = "The call succeeded, but its result is too large to show. Do not repeat it.", OutcomeError, false
	case isRefusal:
		message, outcome = string(refusal), OutcomeError
	case r.parent.Err() != nil:
		message, outcome = "The call was cancelled.", OutcomeCancelled
	case errors.Is(err, context.DeadlineExceeded):
		message, outcome = fmt.Sprintf("%s did not finish in time (the limit is %s) and was stopped.", r.name, r.timeout), OutcomeTimeout
		if !uncertain {
			message += " Ask for less, or try again later."
		}
	default:
		reference := strings.ToLower(rand.Text()[:8])
		r.server.log.Error("unexpected failure", "name", r.name, "reference", reference, "error", err)
		message, outcome = fmt.Sprintf("%s failed unexpectedly. Tell the user; the server's log has the cause under reference %s.", r.name, reference), OutcomeFailed
	}
	message = render.Shorten(r.server.secrets.Redact(message), min(maxErrorLength, max(r.budget, minBudget)))
	if steps := r.finishedSteps(); r.writes && len(steps) > 0 {
		message = schema.Sentences(message, "These steps finished and were not undone: "+strings.Join(steps, ", ")+".")
	}
	if uncertain {
		message = schema.Sentences(message, "The outcome is unknown: the change may have been made. Check with a read before you call again.")
	}
	return message, outcome
}
