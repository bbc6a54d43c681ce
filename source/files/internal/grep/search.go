package grep

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"path"
	"runtime"
	"slices"
	"sync"

	"github.com/tenon/tenon/source/files/internal/folder"
)

// workers is read once, since a server may be on one core when a search begins.
var workers = runtime.GOMAXPROCS(0)

// A Search says what to look for, and where.
type Search struct {
	Pattern *Pattern
	Path    string       // a file or a directory
	Glob    *folder.Glob // picks among the directory's files; nil for all
	Context int          // lines on each side of a match
}

// filesPerJob keeps the cores evenly busy, with little talk between them.
const filesPerJob = 32

// A job is some files of one directory. Its worker closes the directory and the channel.
type job struct {
	dir   *folder.Dir
	names []string
	found chan Match
}

// In yields the matches in a folder's text files, always in the same order.
// One without a line stands for a file or directory that could not be read.
// It searches on all cores, a little ahead of the caller, and stops with it.
func (s Search) In(ctx context.Context, f *folder.Folder) iter.Seq2[Match, error] {
	return func(yield func(Match, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()

		jobs, ordered := make(chan job, 8*workers), make(chan chan Match, 16*workers)
		var failure error
		running.Go(func() {
			defer close(ordered)
			defer close(jobs)
			failure = s.plan(ctx, f, func(j job) bool {
				j.found = make(chan Match, 16)
				if !send(ctx, ordered, j.found) {
					return false
				}
				if j.dir != nil {
					j.dir.Retain()
				}
				jobs <- j
				return true
			})
		})
		for range workers {
			running.Go(func() {
				scanner := &scanner{matcher: s.Pattern.matcher(), around: s.Context}
				for j := range jobs {
					scanner.run(ctx, j)
				}
			})
		}
		for found := range ordered {
			for m := range found {
				// Once ctx has ended, a file before this one may have been left unfinished.
				if ctx.Err() == nil && !yield(m, nil) {
					return
				}
			}
		}
		if failure == nil {
			failure = ctx.Err()
		}
		if failure != nil {
			yield(Match{}, failure)
		}
	}
}

// plan divides the search into jobs. One without a directory only reports
// that the paths in it could not be read.
func (s Search) plan(ctx context.Context, f *folder.Folder, start func(job) bool) error {
	top, err := f.OpenDir(s.Path)
	if errors.Is(err, folder.ErrFile) {
		return s.planFile(f, start)
	} else if err != nil {
		return err
	}
	defer top.Close()
	return folder.Walker{
		Skipped: func(path string) { start(job{names: []string{path}}) },
		Visit: func(d *folder.Dir, entries []folder.Entry) bool {
			below := d.Path[min(len(d.Path), len(top.Join(""))):]
			var names []string
			for _, e := range entries {
				if !e.Dir && !e.Link && (s.Glob == nil || s.Glob.Match(d.Path, e) || s.Glob.Match(below, e)) {
					names = append(names, e.Name)
				}
			}
			for some := range slices.Chunk(names, filesPerJob) {
				if !start(job{dir: d, names: some}) {
					return false
				}
			}
			return true
		},
	}.Walk(ctx, top)
}

func (s Search) planFile(f *folder.Folder, start func(job) bool) error {
	file, err := f.OpenText(s.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	dir, name := path.Split(file.Path)
	d, err := f.OpenDir(dir)
	if err == nil {
		start(job{dir: d, names: []string{name}})
		d.Close()
	}
	return err
}

func (s *scanner) run(ctx context.Context, j job) {
	defer close(j.found)
	if j.dir == nil {
		send(ctx, j.found, Match{Path: j.names[0]})
		return
	}
	defer j.dir.Close()
	for _, name := range j.names {
		if ctx.Err() != nil {
			return
		}
		file, err := j.dir.Open(name)
		if err == nil {
			if !file.Binary() {
				err = s.scan(ctx, file.Text(0), func(m Match) bool {
					m.Path = file.Path
					return send(ctx, j.found, m)
				})
			}
			file.Close()
		}
		if err != nil && !errors.Is(err, folder.ErrExcluded) && !errors.Is(err, fs.ErrNotExist) {
			send(ctx, j.found, Match{Path: j.dir.Join(name)})
		}
	}
}

func send[T any](ctx context.Context, to chan<- T, v T) bool {
	select {
	case to <- v:
		return true
	case <-ctx.Done():
		return false
	}
}
