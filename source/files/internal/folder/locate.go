package folder

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

const (
	maxPath     = 4096
	maxLinks    = 32
	maxAttempts = 8 // at an entry that others keep replacing
)

// A location is where a path leads once its links are followed.
type location struct {
	dir    *Dir        // the deepest directory on the way that exists
	absent []string    // the directories below dir that do not exist
	name   string      // "" for the folder itself
	info   fs.FileInfo // nil if the entry does not exist
}

func (l *location) path() string { return l.dir.Join(path.Join(path.Join(l.absent...), l.name)) }
func (l *location) isDir() bool  { return l.name == "" || l.info != nil && l.info.IsDir() }

// clean turns a caller's path, or an absolute one inside the folder, into names.
func (p *placement) clean(f *Folder, given string) ([]string, bool) {
	rel := given
	if filepath.IsAbs(given) {
		var ok bool
		if rel, ok = within(f.path, given); !ok {
			rel, ok = within(p.real, given)
		}
		if !ok {
			return nil, false
		}
	}
	rel = path.Clean(filepath.ToSlash(rel))
	if rel == "." {
		return nil, true
	}
	return strings.Split(rel, "/"), filepath.IsLocal(rel)
}

// locate follows a caller's path. The caller closes the location's directory.
func (f *Folder) locate(given string) (*location, error) {
	if len(given) > maxPath || strings.ContainsRune(given, 0) {
		return nil, Refuse("the path holds a NUL character or is over %d bytes long", maxPath)
	}
	next := given
	if next == "/" {
		next = ""
	}
	for range maxLinks {
		at, link, err := f.descend(next, given)
		if link == "" {
			return at, err
		}
		next = link
	}
	return nil, Refuse("%q leads through too many links", given)
}

// descend follows a path as far as its first link. It returns either where
// the path leads or, to start again from the top, the path with that link replaced.
func (f *Folder) descend(current, given string) (at *location, link string, err error) {
	d, err := f.top()
	if err != nil {
		return nil, "", err
	}
	defer func() {
		if at == nil {
			d.Close()
		}
	}()
	names, ok := d.placed.clean(f, current)
	if !ok {
		return nil, "", outside(given)
	}
	for i, name := range names {
		name, info, err := d.lookup(name)
		last := i == len(names)-1
		switch {
		case err != nil:
			return nil, "", err
		case info == nil:
			if d.hidesNew(names[i:], false) {
				return nil, "", excluded(given)
			}
			return &location{dir: d, absent: names[i : len(names)-1], name: names[len(names)-1]}, "", nil
		case d.hides(name, info.IsDir() || !last):
			return nil, "", excluded(given)
		case info.Mode()&fs.ModeSymlink != 0:
			target, err := d.root.Readlink(name)
			if err != nil {
				return nil, current, nil // no longer a link
			}
			if !filepath.IsAbs(target) {
				target = filepath.Join(d.placed.real, d.Path, target)
			}
			return nil, filepath.Join(target, filepath.Join(names[i+1:]...)), nil
		case !info.IsDir() && !info.Mode().IsRegular():
			return nil, "", refuse(ErrExcluded, "%q is a pipe, socket or device, not a file", given)
		case last:
			return &location{dir: d, name: name, info: info}, "", nil
		case !info.IsDir():
			return nil, "", Refuse("%q is a file, so %q cannot exist", d.Join(name), given)
		}
		below, err := d.enter(name, info)
		if errors.Is(err, errChanged) {
			return nil, current, nil
		} else if err != nil {
			return nil, "", err
		}
		d.Close()
		d = below
	}
	return &location{dir: d}, "", nil
}

// hidesNew reports whether an entry made at these names below d would be hidden.
func (d *Dir) hidesNew(names []string, dir bool) bool {
	for i, name := range names {
		if d.hides(name, dir || i < len(names)-1) {
			return true
		}
		d = &Dir{Path: d.Join(name), folder: d.folder, placed: d.placed, ignore: d.ignore}
	}
	return false
}

// at calls use with where a path leads, and again if the entry is replaced meanwhile.
func (f *Folder) at(path string, use func(*location) error) error {
	for attempt := 1; ; attempt++ {
		at, err := f.locate(path)
		if err != nil {
			return err
		}
		err = use(at)
		at.dir.Close()
		if !errors.Is(err, errChanged) || attempt == maxAttempts {
			return err
		}
	}
}

// OpenDir opens the directory at path. The caller closes it.
func (f *Folder) OpenDir(path string) (d *Dir, err error) {
	err = f.at(path, func(at *location) (err error) {
		switch {
		case at.name == "":
			d = at.dir
			d.Retain()
		case at.info == nil:
			return missing(at.path())
		case !at.isDir():
			return refuse(ErrFile, "%q is a file, not a directory", path)
		default:
			d, err = at.dir.enter(at.name, at.info)
		}
		return err
	})
	return d, err
}

// Open opens the file at path. The caller closes it.
func (f *Folder) Open(path string) (file *File, err error) {
	err = f.at(path, func(at *location) (err error) {
		file, err = at.open()
		return err
	})
	return file, err
}

// OpenText is like [Folder.Open], but refuses a file that is not text.
func (f *Folder) OpenText(path string) (file *File, err error) {
	err = f.at(path, func(at *location) (err error) {
		file, err = at.openText()
		return err
	})
	return file, err
}

func (l *location) openText() (*File, error) {
	file, err := l.open()
	if err == nil && file.Binary() {
		file.Close()
		return nil, Refuse("%q is not text", file.Path)
	}
	return file, err
}

func (l *location) open() (*File, error) {
	switch {
	case l.isDir():
		return nil, refuse(ErrDirectory, "%q is a directory, not a file", path.Clean(l.path()))
	case l.info == nil:
		return nil, missing(l.path())
	}
	return l.dir.open(l.name, l.info)
}
