package docs

import (
	"cmp"
	"context"
	"io"
	"iter"
	"path"
	"slices"

	"github.com/tenon/tenon/internal/rank"
)

const (
	snippetSize = 280 // about two sentences
	maxHits     = 200
)

// A Hit is a passage that a query found.
type Hit struct {
	Path    string
	Heading string // "" for a passage under none
	Line    int    // where it starts, from 1
	Lines   int    // how many it has
	Snippet string
}

// Passages returns the best passages for a query, best first, and the paths
// that were not searched because they are too large or cannot be read. A
// passage's file is read only when the passage is asked for.
func (x *Index) Passages(ctx context.Context, query string) (hits iter.Seq[Hit], skipped []string, err error) {
	var ranked []rank.Hit[*passage]
	skipped, err = x.current(ctx, func() { ranked = x.ranks.Search(query, maxHits) })
	return func(yield func(Hit) bool) {
		for _, r := range ranked {
			// The index keeps no text. A file that has gone since, or is now excluded, is left out.
			p := r.Key
			file, err := x.folder.Open(p.doc.path)
			if err != nil {
				continue
			}
			text := make([]byte, p.end-p.body)
			n, _ := io.ReadFull(file.Text(int64(p.body)), text)
			file.Close()
			if !yield(Hit{p.doc.path, p.heading, int(p.line), int(p.lines), x.ranks.Snippet(query, string(text[:n]), snippetSize)}) {
				return
			}
		}
	}, skipped, err
}

// A File is a file that a query found.
type File struct {
	Path, Title string
	Line        int // where its best passage starts, from 1
	End         int // the offset at which that passage ends
}

// Files is like [Index.Passages], but returns each file once, at the rank of its best passage.
func (x *Index) Files(ctx context.Context, query string, limit int) (files []File, skipped []string, err error) {
	skipped, err = x.current(ctx, func() {
		for passages := 8 * limit; ; passages *= 8 {
			ranked := x.ranks.Search(query, passages)
			files = files[:0]
			listed := map[*document]bool{}
			for _, r := range ranked {
				if doc := r.Key.doc; !listed[doc] && len(files) < limit {
					listed[doc] = true
					files = append(files, File{doc.path, cmp.Or(doc.title, path.Base(doc.path)), int(r.Key.line), int(r.Key.end)})
				}
			}
			if len(files) == limit || len(ranked) < passages {
				return
			}
		}
	})
	return slices.DeleteFunc(files, func(f File) bool { return !x.folder.Shows(f.Path) }), skipped, err
}
