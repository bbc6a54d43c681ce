package folder

import (
	"errors"
	"fmt"
	"io/fs"
)

// A Refusal is an expected failure, in words for whoever made the call. It
// holds no path but those inside the folder and those that the caller gave.
type Refusal struct {
	Message string
	Missing string // the path that does not exist, if that is the failure
	kind    error
}

func (r *Refusal) Error() string { return r.Message }
func (r *Refusal) Unwrap() error { return r.kind }

// Refuse formats a [Refusal].
func Refuse(format string, args ...any) error { return refuse(nil, format, args...) }

func refuse(kind error, format string, args ...any) error {
	return &Refusal{Message: fmt.Sprintf(format, args...), kind: kind}
}

// The kinds of refusal that callers tell apart.
var (
	ErrExcluded  = errors.New("excluded")
	ErrDirectory = errors.New("is a directory")
	ErrFile      = errors.New("is a file")
	errChanged   = errors.New("replaced between being judged and being used")
)

func excluded(path string) error {
	return refuse(ErrExcluded, "%q is excluded, like all secrets, programs, configuration and ignored files. Do not retry; ask the user if you need it", path)
}

func changed(path string) error {
	return refuse(errChanged, "%q keeps changing; try again when it is at rest", path)
}

func missing(path string) error {
	return &Refusal{Message: fmt.Sprintf("%q does not exist", path), Missing: path, kind: fs.ErrNotExist}
}

func outside(path string) error {
	return Refuse("%q is outside the folder; give a path relative to it, as the listings do", path)
}

// explain turns the system's error about path into one that names no other path.
func explain(path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist) && path == ".":
		return Refuse("the folder is missing; ask the user to check the source's path")
	case errors.Is(err, fs.ErrNotExist):
		return missing(path)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return refuse(err, "%q: %v", path, err)
}
