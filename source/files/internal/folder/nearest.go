package folder

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/suggest"
)

// maxCandidates bounds the names that a wrong path is compared with.
const maxCandidates = 50000

// Nearest returns up to n real paths that a wrong one may stand for: those
// with a like name, the ones in the most like directories first.
func (f *Folder) Nearest(ctx context.Context, wrong string, n int) []string {
	top, err := f.top()
	if err != nil {
		return nil
	}
	defer top.Close()
	dirs := map[string][]string{} // that hold each name
	var names []string
	count := 0
	Walker{Visit: func(d *Dir, entries []Entry) bool {
		for _, e := range entries {
			if dirs[e.Name] == nil {
				names = append(names, e.Name)
			}
			dirs[e.Name] = append(dirs[e.Name], d.Path)
		}
		count += len(entries)
		return count < maxCandidates
	}}.Walk(ctx, top)

	wrongDir, wrongName := path.Split(wrong)
	wrongDir = strings.TrimSuffix(wrongDir, "/")
	var siblings, candidates []string
	entries, _ := f.List(wrongDir)
	for _, e := range entries {
		siblings = append(siblings, e.Name)
	}
	for _, name := range slices.Concat(suggest.Nearest(wrongName, siblings, n), likeStems(wrongName, siblings, n)) {
		candidates = append(candidates, join(wrongDir, name))
	}
	// The same name elsewhere is likelier than all but the best sibling.
	at := min(1, len(candidates))
	for i, name := range slices.Concat(suggest.Nearest(wrongName, names, n), likeStems(wrongName, names, n)) {
		var paths []string
		for _, dir := range slices.Concat(suggest.Nearest(wrongDir, dirs[name], n), dirs[name][:min(n, len(dirs[name]))]) {
			paths = append(paths, join(dir, name))
		}
		if i > 0 || name != wrongName {
			at = len(candidates)
		}
		candidates = slices.Insert(candidates, at, paths...)
	}
	var near []string
	for _, candidate := range candidates {
		if len(near) < n && !slices.Contains(near, candidate) && f.Shows(candidate) {
			near = append(near, candidate)
		}
	}
	return near
}

// likeStems returns up to n names that are like wrong but for their extensions.
func likeStems(wrong string, names []string, n int) []string {
	stem := func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
	stems := make([]string, len(names))
	for i, name := range names {
		stems[i] = stem(name)
	}
	var like []string
	for _, near := range suggest.Nearest(stem(wrong), stems, n) {
		like = append(like, names[slices.Index(stems, near)])
	}
	return like
}

// Shows reports whether something within reach is at path.
func (f *Folder) Shows(path string) bool {
	return f.at(path, func(at *location) error {
		if at.info == nil || !at.dir.Shows(&Entry{Name: at.name, Dir: at.isDir()}) {
			return ErrExcluded
		}
		return nil
	}) == nil
}
