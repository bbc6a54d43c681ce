package folder

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/tenon/tenon/internal/textfile"
)

// tempPrefix begins the name of a file that is still being written.
const tempPrefix = ".tenon-tmp-"

// MaxEdit is the size in bytes of the largest file that can be edited.
const MaxEdit = 64 << 20

// lock makes the folder's writers take turns, in this process and in others.
func (f *Folder) lock(ctx context.Context) (unlock func(), err error) {
	select {
	case f.writing <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	target, flag := lockTarget(f.path)
	lock := flock.New(target, flock.SetFlag(flag))
	// Where the file system has no locks, Edit's last look at the file is the guard.
	lock.TryLockContext(ctx, 2*time.Millisecond)
	unlock = func() {
		lock.Close()
		<-f.writing
	}
	if ctx.Err() != nil {
		unlock()
		return nil, ctx.Err()
	}
	return unlock, nil
}

// change is [Folder.at] for a writer.
func (f *Folder) change(ctx context.Context, path string, use func(*location) error) error {
	unlock, err := f.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return f.at(path, func(at *location) error {
		if err := at.changeable(); err != nil {
			return err
		}
		return use(at)
	})
}

// changeable refuses a change that could lift an exclusion.
func (l *location) changeable() error {
	if strings.TrimRight(looseLower(l.name), ". ") == IgnoreFile {
		return Refuse("%q decides what is excluded, so only the user can change it", l.path())
	}
	return nil
}

// Write makes the file at path, and the directories that lead to it. It
// reports whether it replaced a file, which takes overwrite.
func (f *Folder) Write(ctx context.Context, path string, data []byte, overwrite bool) (replaced bool, err error) {
	err = f.change(ctx, path, func(at *location) error {
		if strings.HasSuffix(path, "/") && !at.isDir() {
			return Refuse("%q ends in a slash; give the path of a file, and its directories are made", path)
		}
		if replaced = at.name == "" || at.info != nil; !replaced {
			return at.create(func() error { return at.store(data, nil) })
		}
		old, err := at.open()
		if err != nil {
			return err
		}
		old.Close()
		if !overwrite {
			return exists(path)
		}
		return at.store(data, nil)
	})
	return replaced, err
}

func exists(path string) error { return refuse(fs.ErrExist, "%q already exists", path) }

// Edit replaces the bytes of the text file at path with what edit makes of
// them. If another program changes the file meanwhile, edit is called again.
func (f *Folder) Edit(ctx context.Context, path string, edit func([]byte) ([]byte, error)) error {
	return f.change(ctx, path, func(at *location) error {
		before, err := at.readText()
		if err != nil {
			return err
		}
		after, err := edit(before)
		if err != nil || bytes.Equal(after, before) {
			return err
		}
		return at.store(after, func() error {
			if now, err := at.readText(); err != nil || !bytes.Equal(now, before) {
				return changed(path)
			}
			return ctx.Err()
		})
	})
}

func (l *location) readText() ([]byte, error) {
	file, err := l.openText()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.ReadAll(MaxEdit)
}

// create makes the absent directories, then calls fill. If that fails, it
// removes them again.
func (l *location) create(fill func() error) (err error) {
	for i := range l.absent {
		dir := path.Join(l.absent[:i+1]...)
		if err := l.dir.root.Mkdir(dir, 0o777); errors.Is(err, fs.ErrExist) {
			return changed(l.path())
		} else if err != nil {
			return explain(l.dir.Join(dir), err)
		}
		defer func() {
			if err != nil {
				l.dir.root.Remove(dir)
			}
		}()
	}
	return fill()
}

// store puts data at the location in one step, once it is on disk and ready,
// unless nil, agrees. A file that it replaces passes on its mode and owner.
func (l *location) store(data []byte, ready func() error) error {
	if hiddenContent(textfile.Decode(data[:min(len(data), headSize)])) {
		return Refuse("%q was not written: the content is a private key or a program, which the folder excludes", l.path())
	}
	if l.info != nil && l.info.Mode()&0o222 == 0 {
		return Refuse("%q is marked read-only; ask the user whether it may change", l.path())
	}
	root, dir := l.dir.root, path.Join(l.absent...)
	temp, target := join(dir, tempPrefix+rand.Text()), join(dir, l.name)
	defer root.Remove(temp)
	if err := writeTemp(root, temp, data, l.info); err != nil {
		return refuse(err, "%v; nothing was changed. Tell the user", explain(l.path(), err))
	}
	if ready != nil {
		if err := ready(); err != nil {
			return err
		}
	}
	var err error
	if l.info != nil {
		err = root.Rename(temp, target)
	} else if err = renameNew(root, temp, target); errors.Is(err, fs.ErrExist) {
		return changed(l.path())
	}
	if err != nil {
		return explain(l.path(), err)
	}
	syncDir(root, dir)
	return nil
}

func writeTemp(root *os.Root, name string, data []byte, old fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = 0o600
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil && old != nil {
		keepOwner(file, old)
		file.Chmod(old.Mode()) // fails only where files have no modes
	}
	if err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

// renameNew renames from, and never replaces what is at to.
func renameNew(root *os.Root, from, to string) error {
	err := root.Link(from, to)
	if err == nil {
		if err = root.Remove(from); err != nil {
			root.Remove(to)
		}
		return err
	}
	// A directory, or a file system without hard links: look first.
	if _, err := root.Lstat(to); err == nil {
		return fs.ErrExist
	}
	return root.Rename(from, to)
}

// syncDir makes a rename survive a power cut, on systems that can.
func syncDir(root *os.Root, dir string) {
	if file, err := root.Open(path.Clean(dir)); err == nil {
		file.Sync()
		file.Close()
	}
}
