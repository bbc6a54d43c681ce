package folder

import (
	"context"
	"errors"
	"io/fs"
	"slices"
)

// maxDepth bounds the directories that a walk holds open.
const maxDepth = 256

// List returns what the directory at path shows, in order of name.
func (f *Folder) List(path string) ([]Entry, error) {
	d, err := f.OpenDir(path)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	entries, err := d.Entries()
	shown := entries[:0]
	for _, e := range entries {
		if d.Shows(&e) {
			shown = append(shown, e)
		}
	}
	return shown, err
}

// A Walker visits a tree: each directory's entries, then each of its
// subdirectories in order of name. It does not follow links, since whatever
// they may lead to has a path of its own.
type Walker struct {
	// Enter reports whether to visit the subdirectory at path. Nil means all.
	Enter func(path string) bool
	// Visit gets a directory and its entries, and returns whether to go on. An
	// entry's name may be shown only if [Dir.Shows] agrees.
	Visit func(*Dir, []Entry) bool
	// Skipped, unless nil, hears of a subdirectory that could not be read.
	Skipped func(path string)
}

// Walk visits d and what is below it. It fails only if d cannot be read or ctx ends.
func (w Walker) Walk(ctx context.Context, d *Dir) error {
	if _, err := w.walk(ctx, d, 0); err != nil {
		return err
	}
	return ctx.Err()
}

func (w Walker) walk(ctx context.Context, d *Dir, depth int) (more bool, err error) {
	entries, err := d.Entries()
	if err != nil {
		return true, err
	}
	if ctx.Err() != nil || !w.Visit(d, slices.Clip(entries)) {
		return false, nil
	}
	for _, e := range entries {
		if !e.Dir || e.Link || w.Enter != nil && !w.Enter(d.Join(e.Name)) {
			continue
		}
		more, err := w.walkBelow(ctx, d, e.Name, depth+1)
		if !more {
			return false, nil
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) && w.Skipped != nil {
			w.Skipped(d.Join(e.Name))
		}
	}
	return true, nil
}

func (w Walker) walkBelow(ctx context.Context, d *Dir, name string, depth int) (more bool, err error) {
	info, err := d.root.Lstat(name)
	if err != nil || !info.IsDir() {
		return true, err
	}
	if depth > maxDepth {
		return true, errors.New("too deep")
	}
	below, err := d.enter(name, info)
	if err != nil {
		return true, err
	}
	defer below.Close()
	return w.walk(ctx, below, depth)
}
