// Package docs keeps a ranked index of the passages in a folder's text files.
//
// Nothing runs while nobody searches. Each search first asks whether the
// folder has changed, and waits for the index to catch up if so.
package docs

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tenon/tenon/internal/rank"
	"github.com/tenon/tenon/source/files/internal/folder"
)

const (
	// patience is how long a search waits for the index.
	patience = 10 * time.Second
	// trusted is how long a scan is taken to hold where the system reports no changes.
	trusted = time.Second
)

// An Index is safe for concurrent use.
type Index struct {
	folder  *folder.Folder
	ranks   rank.Index[*passage]
	indexed atomic.Int64 // files read, for reporting progress
	life    context.Context
	end     context.CancelFunc

	// These belong to the running scan or, when there is none, to mu's holder.
	files   map[string]*document
	size    int64           // of the files that are indexed
	skipped map[string]bool // paths that should be in the index and are not
	watcher watcher

	mu       sync.Mutex
	scanning chan struct{} // closed when the running scan ends; nil if there is none
	last     outcome
	touched  time.Time
}

// An outcome is what a scan found.
type outcome struct {
	began   time.Time
	whole   bool     // it took in all text files, not prose alone
	skipped []string // in order
	err     error
}

// New returns an index of f that is still empty. The caller closes it.
func New(f *folder.Folder) *Index {
	x := &Index{folder: f, files: map[string]*document{}, skipped: map[string]bool{}}
	x.life, x.end = context.WithCancel(context.Background())
	return x
}

// Warm starts to index the folder's prose. Code and data wait for the first
// search, so that a tree of source costs little until someone searches it.
func (x *Index) Warm() {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.scanning == nil && x.last.began.IsZero() {
		x.start(false)
	}
}

// Touch tells the index that the folder has just changed.
func (x *Index) Touch() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.touched = time.Now()
}

// Close stops any scan, and waits for it.
func (x *Index) Close() {
	x.end()
	x.mu.Lock()
	defer x.mu.Unlock()
	for x.scanning != nil {
		done := x.scanning
		x.mu.Unlock()
		<-done
		x.mu.Lock()
	}
	x.watcher.close()
}

// start begins a scan. The caller holds mu.
func (x *Index) start(whole bool) {
	done, result := make(chan struct{}), outcome{began: time.Now(), whole: whole}
	x.scanning = done
	complete := x.last.whole && x.last.err == nil
	go func() {
		if changed, known := x.watcher.take(); !complete || !known || !x.revisit(changed) {
			result.err = x.scan(whole)
		}
		result.skipped = slices.Sorted(maps.Keys(x.skipped))
		x.mu.Lock()
		defer x.mu.Unlock()
		x.last, x.scanning = result, nil
		close(done)
	}()
}

// current calls read once the index is up to date, and keeps it from changing
// meanwhile. It returns the paths that could not be indexed.
func (x *Index) current(ctx context.Context, read func()) (skipped []string, err error) {
	asked := time.Now()
	for {
		x.mu.Lock()
		if x.scanning == nil && x.holds(asked) {
			defer x.mu.Unlock()
			read()
			return x.last.skipped, x.last.err
		}
		if x.scanning == nil {
			x.start(true)
		}
		done := x.scanning
		x.mu.Unlock()
		select {
		case <-done:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(patience - time.Since(asked)):
			return nil, folder.Refuse("the index is still being built (%d files so far); search again in a few seconds", x.indexed.Load())
		}
	}
}

// holds reports whether the last scan serves a search asked at that time.
func (x *Index) holds(asked time.Time) bool {
	switch {
	case !x.last.whole:
		return false
	case !x.last.began.Before(asked):
		return true
	case x.last.err != nil || !x.touched.Before(x.last.began):
		return false
	}
	if changed, known := x.watcher.changed(); known {
		return !changed
	}
	return asked.Sub(x.last.began) < trusted
}
