package folder

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
)

// A Dir is an open directory of a folder.
type Dir struct {
	Path string

	folder *Folder
	placed *placement
	root   *os.Root
	ignore *rules
	others atomic.Int32 // holders besides the first
}

// An Entry is a name in a directory.
type Entry struct {
	Name string
	Dir  bool
	Link bool // to something else in the folder, which Dir describes
}

// maxIgnoreFile is far above any real .gitignore.
const maxIgnoreFile = 4 << 20

// newDir takes over root. A directory whose .gitignore cannot be read stays
// shut, since there is no telling what it hides.
func newDir(f *Folder, placed *placement, root *os.Root, path string, ignore *rules) (*Dir, error) {
	d := &Dir{Path: path, folder: f, placed: placed, root: root, ignore: ignore}
	file, err := root.OpenFile(IgnoreFile, os.O_RDONLY|nonblock, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return d, nil
	}
	var data []byte
	if err == nil {
		defer file.Close()
		if info, statErr := file.Stat(); statErr != nil || info.Mode().IsRegular() {
			data, err = io.ReadAll(io.LimitReader(file, maxIgnoreFile))
		}
	} else if info, statErr := root.Lstat(IgnoreFile); statErr == nil && !info.Mode().IsRegular() {
		return d, nil // a link that leads elsewhere, which git does not follow either
	}
	if err != nil {
		root.Close()
		return nil, explain(join(path, IgnoreFile), err)
	}
	d.ignore = (&rules{parent: ignore, below: loose(join(path, ""))}).parse(data)
	return d, nil
}

// Retain keeps d open until one more call of Close.
func (d *Dir) Retain() { d.others.Add(1) }

// Close releases the directory.
func (d *Dir) Close() {
	if d.others.Add(-1) < 0 {
		d.root.Close()
	}
}

// Stat describes the entry with that name, without following a link.
func (d *Dir) Stat(name string) (fs.FileInfo, error) { return d.root.Lstat(name) }

// Join returns the path of the entry with that name.
func (d *Dir) Join(name string) string { return join(d.Path, name) }

// enter opens the subdirectory that info describes.
func (d *Dir) enter(name string, info fs.FileInfo) (*Dir, error) {
	path := d.Join(name)
	root, err := d.root.OpenRoot(name)
	if err != nil {
		return nil, explain(path, err)
	}
	if opened, err := root.Stat("."); err != nil || !os.SameFile(info, opened) {
		root.Close()
		return nil, changed(path)
	}
	return newDir(d.folder, d.placed, root, path, d.ignore)
}

// all returns every entry, hidden or not, in no order.
func (d *Dir) all() ([]fs.DirEntry, error) {
	file, err := d.root.OpenFile(".", os.O_RDONLY|nonblock, 0) // or package os sets that flag and clears it again
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readDir(file)
}

// Entries returns the entries that their names and types do not hide, in
// order of name. Links are not yet followed.
func (d *Dir) Entries() ([]Entry, error) {
	all, err := d.all()
	if err != nil {
		return nil, explain(d.Join("."), err)
	}
	entries := make([]Entry, 0, len(all))
	for _, e := range all {
		if e.Type()&^(fs.ModeDir|fs.ModeSymlink) == 0 && !d.hides(e.Name(), e.IsDir()) {
			entries = append(entries, Entry{e.Name(), e.IsDir(), e.Type() == fs.ModeSymlink})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// Shows finishes judging an entry before its name is shown: a link must lead
// to something within reach, and a file must not be a program or a key.
func (d *Dir) Shows(e *Entry) bool {
	switch {
	case e.Link:
		at, err := d.folder.locate(d.Join(e.Name))
		if err != nil {
			return false
		}
		defer at.dir.Close()
		e.Dir = at.isDir()
		return e.Dir || at.info != nil && at.dir.Shows(&Entry{Name: at.name})
	case e.Dir || plainName(e.Name):
		return true
	}
	file, err := d.Open(e.Name)
	if err == nil {
		file.Close()
	}
	return !errors.Is(err, ErrExcluded)
}

// lookup finds the entry that name stands for, under the name that the
// directory has for it: the exclusions must never judge an alias, such as
// another letter case or a Windows short name. The info is nil if there is none.
func (d *Dir) lookup(name string) (string, fs.FileInfo, error) {
	info, err := d.root.Lstat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", nil, explain(d.Join(name), err)
	}
	if info != nil && !d.mayBeAlias(name) {
		return name, info, nil
	}
	all, err := d.all()
	if err != nil {
		return "", nil, explain(d.Join("."), err)
	}
	if info != nil && slices.ContainsFunc(all, func(e fs.DirEntry) bool { return e.Name() == name }) {
		return name, info, nil
	}
	want := loose(name)
	for _, e := range all {
		if have := loose(e.Name()); have == want || info != nil && strings.EqualFold(have, want) {
			if info, err = d.root.Lstat(e.Name()); err != nil {
				return "", nil, explain(d.Join(name), err)
			}
			return e.Name(), info, nil
		}
	}
	if info != nil {
		return "", nil, Refuse("%q is another name for an entry; use the name that the directory lists", d.Join(name))
	}
	return name, nil, nil
}

func (d *Dir) mayBeAlias(name string) bool {
	if runtime.GOOS != "linux" || strings.ContainsFunc(name, func(r rune) bool { return r > '}' }) {
		return true
	}
	// Linux mounts file systems that ignore case, too.
	other := strings.Map(func(r rune) rune {
		if unicode.IsLower(r) {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, name)
	_, err := d.root.Lstat(other)
	return err == nil
}
