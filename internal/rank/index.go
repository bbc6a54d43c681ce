// Package rank is the project's ranked search: BM25 over weighted fields, in
// memory, with English stemming and stop words. Identifiers are found whole
// and by their parts, and any text is a valid query.
package rank

import (
	"encoding/binary"
	"iter"
	"math"
	"strings"
	"sync"
)

// A Field is one piece of a document's text.
type Field struct {
	Text string
	// Weight is how many times each word of Text counts, to the nearest
	// eighth. Zero means 1; 2 or 3 suits a name or a title.
	Weight float64
}

// unit is the stored count of one word of weight 1.
const unit = 8

// An Index ranks documents, each known by a key. The zero value is empty and
// ready, and its methods are safe for concurrent use. It keeps no text.
type Index[K comparable] struct {
	mu     sync.RWMutex
	docs   []document[K] // in order of addition, deleted ones included
	ids    map[K]int     // position in docs of each live document
	length int           // sum over live documents
	terms  map[string]*term
	seen   map[string][]use // spares stemming a word twice
}

type document[K comparable] struct {
	key     K
	length  int // in units, without stop words
	deleted bool
}

// A term lists the documents that hold one stem.
type term struct {
	postings []byte // pairs of varints: distance from the previous document, count
	last     int32  // document of the last pair
	pending  int32  // count in the document being added
}

// A use is a term that a word stands for.
type use struct {
	term    *term
	counted bool // towards the document's length
}

// maxSeen bounds the memory spent on remembering words.
const maxSeen = 1 << 16

// Add indexes a document, replacing any other with that key.
func (x *Index[K]) Add(key K, fields ...Field) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.ids == nil {
		x.ids, x.terms, x.seen = map[K]int{}, map[string]*term{}, map[string][]use{}
	}
	x.delete(key)
	doc := document[K]{key: key}
	held := make([]*term, 0, 256)
	for _, f := range fields {
		weight := unit
		if f.Weight != 0 {
			weight = max(1, int(math.Round(f.Weight*unit)))
		}
		for _, word := range words(f.Text) {
			for _, u := range x.uses(word) {
				if u.term.pending == 0 {
					held = append(held, u.term)
				}
				u.term.pending += int32(weight)
				if u.counted {
					doc.length += weight
				}
			}
		}
	}
	for _, t := range held {
		t.add(len(x.docs), int(t.pending))
		t.pending = 0
	}
	x.ids[key] = len(x.docs)
	x.docs = append(x.docs, doc)
	x.length += doc.length
}

// Delete removes the document with that key, if there is one.
func (x *Index[K]) Delete(key K) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.delete(key)
}

// Len returns the number of documents.
func (x *Index[K]) Len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.ids)
}

func (x *Index[K]) uses(word string) []use {
	uses, ok := x.seen[word]
	if ok {
		return uses
	}
	word = strings.Clone(word) // or the index would keep the whole text alive
	for _, tok := range tokens(word) {
		t := x.terms[tok.stem]
		if t == nil {
			t = new(term)
			x.terms[tok.stem] = t
		}
		uses = append(uses, use{t, !tok.stop && !tok.whole})
	}
	if len(x.seen) >= maxSeen {
		clear(x.seen)
	}
	x.seen[word] = uses
	return uses
}

func (x *Index[K]) delete(key K) {
	id, ok := x.ids[key]
	if !ok {
		return
	}
	delete(x.ids, key)
	x.length -= x.docs[id].length
	x.docs[id] = document[K]{deleted: true}
	if len(x.docs) > 2*len(x.ids)+64 {
		x.compact()
	}
}

// compact drops deleted documents, and the terms that only they held.
func (x *Index[K]) compact() {
	moved := make([]int, len(x.docs))
	live := make([]document[K], 0, len(x.ids))
	for id, doc := range x.docs {
		if !doc.deleted {
			moved[id], x.ids[doc.key] = len(live), len(live)
			live = append(live, doc)
		}
	}
	for stem, t := range x.terms {
		var kept term
		for id, count := range t.all() {
			if !x.docs[id].deleted {
				kept.add(moved[id], count)
			}
		}
		if *t = kept; kept.postings == nil {
			delete(x.terms, stem)
		}
	}
	x.docs = live
	clear(x.seen)
}

func (t *term) add(doc, count int) {
	t.postings = binary.AppendUvarint(t.postings, uint64(doc-int(t.last)))
	t.postings = binary.AppendUvarint(t.postings, uint64(count))
	t.last = int32(doc)
}

// all yields each document that holds the term, with its count there.
func (t *term) all() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		doc := 0
		for rest := t.postings; len(rest) > 0; {
			gap, n := binary.Uvarint(rest)
			count, m := binary.Uvarint(rest[n:])
			rest, doc = rest[n+m:], doc+int(gap)
			if !yield(doc, int(count)) {
				return
			}
		}
	}
}
