package notes

import (
	"bytes"
	"encoding/json"
	"errors"
	"hash/maphash"
	"io/fs"
	"os"
	"sync"

	"github.com/tenon/tenon/internal/rank"
	"github.com/tenon/tenon/internal/textfile"
)

// A view is the file's notes in memory. It follows the file, whoever writes
// to it, and parses only what was added since it last looked.
type view struct {
	path string
	seed maphash.Seed

	mu      sync.Mutex
	info    fs.FileInfo // of the file as last read
	parsed  int         // bytes of its text
	ended   bool        // whether those end with a line break
	sum     uint64      // of those bytes
	lines   int
	notes   []note // oldest first; only ever appended to or replaced
	damaged []int  // the numbers of lines that are not notes
	index   *rank.Index[int]
}

// read returns all notes, oldest first, and the numbers of the damaged lines.
// With a query, it also returns the positions of the notes that match, best first.
func (v *view) read(query string) (notes []note, matches, damaged []int, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := v.refresh(); err != nil || query == "" {
		return v.notes, nil, v.damaged, err
	}
	if v.index == nil {
		v.index = new(rank.Index[int])
	}
	for i := v.index.Len(); i < len(v.notes); i++ {
		v.index.Add(i, rank.Field{Text: v.notes[i].Text})
	}
	return v.notes, newestFirst(v.index.Search(query, 0)), v.damaged, nil
}

// newestFirst returns the keys of hits, with each run of equal scores reversed.
func newestFirst(hits []rank.Hit[int]) []int {
	keys := make([]int, 0, len(hits))
	for start, end := 0, 0; start < len(hits); start = end {
		for end < len(hits) && hits[end].Score == hits[start].Score {
			end++
		}
		for i := end - 1; i >= start; i-- {
			keys = append(keys, hits[i].Key)
		}
	}
	return keys
}

func (v *view) refresh() error {
	info, err := os.Stat(v.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		v.forget()
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("not a regular file")
	case os.SameFile(info, v.info) && info.Size() == v.info.Size() && info.ModTime().Equal(v.info.ModTime()):
		return nil
	}
	data, err := os.ReadFile(v.path)
	if err != nil {
		return err
	}
	text := textfile.Decode(data)
	if !v.ended || len(text) < v.parsed || maphash.Bytes(v.seed, text[:v.parsed]) != v.sum {
		v.forget()
	}
	for line := range bytes.Lines(text[v.parsed:]) {
		v.lines++
		var n note
		if line = bytes.Trim(line, " \t\r\n\ufeff"); json.Unmarshal(line, &n) == nil && n.Text != "" {
			v.notes = append(v.notes, n)
		} else if len(line) > 0 {
			v.damaged = append(v.damaged, v.lines)
		}
	}
	v.info, v.parsed, v.ended, v.sum = info, len(text), bytes.HasSuffix(text, []byte("\n")), maphash.Bytes(v.seed, text)
	return nil
}

func (v *view) forget() {
	v.info, v.parsed, v.lines, v.notes, v.damaged, v.index = nil, 0, 0, nil, nil, nil
	v.ended = false
}
