package folder

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
)

// Move renames the file or directory at from, making the directories that
// lead to to. It never replaces anything.
func (f *Folder) Move(ctx context.Context, from, to string) error {
	return f.change(ctx, from, func(source *location) error {
		if err := source.movable(ctx, from); err != nil {
			return err
		}
		top, err := f.top()
		if err != nil {
			return err
		}
		defer top.Close()
		if info, err := top.root.Lstat(path.Clean(from)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return Refuse("%q is a link to %q, and links are not moved", from, source.path())
		}
		return f.at(to, func(target *location) error {
			switch {
			case target.isDir() || strings.HasSuffix(to, "/") && !source.isDir():
				return Refuse("%q is a directory; give the whole new path, such as %q", to, join(target.path(), source.name))
			case target.info != nil:
				return exists(to)
			case strings.HasPrefix(target.path(), source.path()+"/"):
				return Refuse("%q cannot move into itself", from)
			case target.dir.hidesNew(append(target.absent[:len(target.absent):len(target.absent)], target.name), source.isDir()):
				return excluded(to)
			}
			if err := target.changeable(); err != nil {
				return err
			}
			return target.create(func() error {
				err := renameNew(top.root, source.path(), target.path())
				if errors.Is(err, fs.ErrExist) {
					return exists(to)
				} else if err != nil {
					return explain(to, err)
				}
				syncDir(top.root, path.Dir(target.path()))
				return nil
			})
		})
	})
}

// movable refuses to move a directory that holds anything excluded, which
// might come within reach under its new path.
func (l *location) movable(ctx context.Context, given string) error {
	if l.name == "" {
		return Refuse("the folder itself cannot be moved")
	}
	if !l.isDir() {
		file, err := l.open()
		if err == nil {
			file.Close()
		}
		return err
	}
	d, err := l.dir.enter(l.name, l.info)
	if err != nil {
		return err
	}
	defer d.Close()
	open := true
	err = Walker{
		Visit: func(d *Dir, entries []Entry) bool {
			all, err := d.all()
			open = open && err == nil && len(all) == len(entries)
			for _, e := range entries {
				open = open && d.Shows(&e)
			}
			return open
		},
		Skipped: func(string) { open = false },
	}.Walk(ctx, d)
	if err == nil && !open {
		return Refuse("%q holds excluded files, so it cannot move as a whole; move its files one by one", given)
	}
	return err
}
