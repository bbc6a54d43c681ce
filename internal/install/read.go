package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon/tenon/internal/install/edit"
)

// maxFile is the size of the largest file that is read. Claude Code's own
// grows to tens of megabytes.
const maxFile = 256 << 20

// Contents is what a File holds.
type Contents struct {
	File
	Exists  bool
	Doc     *edit.Document
	Servers map[string]jsontext.Value

	data []byte
}

// Read parses the file. A missing one has no servers. The error for a file
// that the host could not read wraps an [*edit.SyntaxError].
func (f File) Read() (*Contents, error) {
	c := &Contents{File: f}
	info, err := os.Stat(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not a regular file", f.Path)
	case info.Size() > maxFile:
		return nil, fmt.Errorf("%s: larger than %d MiB", f.Path, maxFile>>20)
	default:
		if c.data, err = os.ReadFile(f.Path); err != nil {
			return nil, err
		}
		c.Exists = true
	}
	if c.Doc, err = edit.Parse(c.data, f.Host.Syntax); err != nil {
		return nil, fmt.Errorf("%s:%w", f.Path, err)
	}
	return c.As(f)
}

// As returns the same text as the contents of f, which may differ in its Key.
// A File without a Key has no servers.
func (c Contents) As(f File) (_ *Contents, err error) {
	if c.File, c.Servers = f, nil; len(f.Key) > 0 {
		if c.Servers, err = c.Object(f.Key...); err != nil {
			return nil, err
		}
	}
	return &c, nil
}

// Object returns the members of the object at path; none if it is not there.
func (c *Contents) Object(path ...string) (map[string]jsontext.Value, error) {
	raw := c.Doc.JSON()
	for depth := 0; raw != nil; depth++ {
		var members map[string]jsontext.Value
		if err := Decode(raw, &members); err != nil {
			return nil, fmt.Errorf("%s:%w", c.Path, &edit.SyntaxError{
				Line: c.Doc.Line(path[:depth]...), Column: 1,
				Problem: fmt.Sprintf("%q must be an object, with a member for each name", path[max(depth-1, 0)]),
			})
		}
		if depth == len(path) {
			return members, nil
		}
		raw = members[path[depth]]
	}
	return nil, nil
}

// Place returns the file and the line of a server in it.
func (c *Contents) Place(name string) string {
	return fmt.Sprintf("%s:%d", c.Path, max(1, c.Doc.Line(c.path(name)...)))
}

func (f File) path(name string) []string { return append(slices.Clone(f.Key), name) }

// Registered returns the host's files of a scope, or of every scope if it is "",
// as [Host.Files] orders them.
func (h *Host) Registered(m Machine, scope Scope) ([]*Contents, error) {
	if _, err := h.File(m, scope); err != nil {
		return nil, err
	}
	var all []*Contents
	for _, f := range h.Files(m) {
		if scope == "" || f.Scope == scope {
			c, err := f.Read()
			if err != nil {
				return nil, err
			}
			all = append(all, c)
		}
	}
	return all, nil
}
