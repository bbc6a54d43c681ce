package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"

	"github.com/tenon/tenon/internal/install/edit"
)

// backupSuffix follows the name of the file that a backup is of.
const backupSuffix = ".tenon-backup"

// A Change is an edit of one entry that has not been written yet.
type Change struct {
	*Contents
	Name     string
	Replaces bool // another entry of that name

	machine  Machine
	after    []byte
	origin   *edit.Origin // of an addition
	undoes   *receipt     // of a removal that leaves no server
	vanishes bool         // the file is deleted
}

// Add plans to register an entry. Without force it refuses to replace a different one.
func Add(m Machine, f File, name string, e Entry, force bool) (*Change, error) {
	contents, err := f.Read()
	if err != nil {
		return nil, err
	}
	c := &Change{Contents: contents, Name: name, machine: m, after: contents.data}
	if present := c.Servers[name]; present != nil {
		var have, want any
		wanted, _ := json.Marshal(e) // strings only
		if errors.Join(Decode(present, &have), Decode(wanted, &want)) == nil && reflect.DeepEqual(have, want) {
			return c, nil
		}
		if c.Replaces = true; !force {
			return nil, fmt.Errorf("%s: a different server is already named %q; replace it with --force, or choose another --name", c.Place(name), name)
		}
	}
	if c.after, c.origin, err = c.Doc.Set(f.path(name), e); err != nil {
		return nil, fmt.Errorf("%s:%w", f.Path, err)
	}
	return c, nil
}

// Remove plans to take an entry out. With the last entry goes whatever Add
// created for the first, the file included.
func Remove(m Machine, f File, name string) (*Change, error) {
	contents, err := f.Read()
	if err != nil {
		return nil, err
	}
	c := &Change{Contents: contents, Name: name, machine: m, after: contents.data}
	if c.Servers[name] == nil {
		return c, nil
	}
	var origin *edit.Origin
	if len(c.Servers) == 1 {
		if c.undoes = readReceipt(m, f); c.undoes != nil {
			origin = &c.undoes.Origin
		}
	}
	if c.after, err = c.Doc.Remove(f.path(name), origin); err != nil {
		return nil, fmt.Errorf("%s:%w", f.Path, err)
	}
	c.vanishes = len(c.after) == 0 && c.undoes != nil && c.undoes.Created > 0
	return c, nil
}

// Empty reports whether the file is already as it should be.
func (c *Change) Empty() bool { return bytes.Equal(c.data, c.after) }

// Diff returns the change in unified form, with other servers' secrets hidden.
func (c *Change) Diff() string {
	diff := udiff.Unified(c.Path, c.Path, string(c.data), string(c.after))
	return maskFile(strings.ReplaceAll(diff, "\r\n", "\n"))
}

// Apply plans a change and makes it in one step, while other runs of tenon wait.
// It returns the path of the backup, if there was something to back up.
func Apply(m Machine, plan func() (*Change, error)) (c *Change, backup string, err error) {
	defer lock(m)()
	if c, err = plan(); err == nil {
		backup, err = c.write()
	}
	return c, backup, err
}

// write fails if the file changed since it was read.
func (c *Change) write() (backup string, err error) {
	if c.Empty() {
		return "", nil
	}
	if now, _ := os.ReadFile(c.Path); !bytes.Equal(now, c.data) {
		return "", fmt.Errorf("%s was changed by another program just now; nothing was written, so try again", c.Path)
	}
	if c.vanishes {
		return "", c.undoes.removeCreated()
	}
	mode, created := fs.FileMode(0o600), 0
	if c.Scope == Project {
		mode = 0o644
	}
	if info, err := os.Stat(c.Path); err == nil {
		mode, backup = info.Mode().Perm(), c.Path+backupSuffix
		if err := writeFile(backup, c.data, mode); err != nil {
			return "", err
		}
		ignoreBackups(c.machine, c.File)
	} else if _, err := os.Lstat(c.Path); err == nil {
		return "", fmt.Errorf("%s is a link to a file that does not exist", c.Path)
	}
	for path := c.Path; !Exists(path); path = filepath.Dir(path) {
		created++
	}
	if err := os.MkdirAll(filepath.Dir(c.Path), 0o755); err != nil {
		return "", err
	}
	// A link stays a link: people keep these files in a repository of dotfiles.
	if err := writeFile(RealPath(c.Path), c.after, mode); err != nil {
		return "", err
	}
	switch {
	case c.origin != nil:
		saveReceipt(c.machine, c.File, *c.origin, created)
	case c.undoes != nil:
		os.Remove(c.undoes.at)
	}
	return backup, nil
}

func writeFile(path string, data []byte, mode fs.FileMode) error {
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.Chmod(path, mode)
}

// ignoreBackups keeps a backup out of this clone's commits: a host's file that
// git ignores may hold secrets, and the backup has another name.
func ignoreBackups(m Machine, f File) {
	m.Dir = filepath.Dir(f.Path)
	gitDir := filepath.Join(m.Repository(), ".git")
	if !Exists(filepath.Join(gitDir, "HEAD")) {
		return
	}
	path, rule := filepath.Join(gitDir, "info", "exclude"), "\n*"+backupSuffix+"\n"
	if rules, _ := os.ReadFile(path); !bytes.Contains(rules, []byte(rule)) && os.MkdirAll(filepath.Dir(path), 0o755) == nil {
		_ = writeFile(path, append(rules, rule...), 0o644) // the backup itself is what matters
	}
}
