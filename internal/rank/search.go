package rank

import (
	"cmp"
	"math"
	"slices"
)

// BM25's parameters: how soon repeats of a word stop adding to a score, and
// how far a long document's counts are discounted.
const (
	k1 = 1.2
	b  = 0.75
)

// A Hit is a document that holds some of a query's words.
type Hit[K comparable] struct {
	Key   K
	Score float64 // positive, and comparable only within one search
}

// Search returns up to limit documents, best first; a limit of zero means all.
// Of two that tie, the one added first comes first. Stop words count only in
// a query that has no other words.
func (x *Index[K]) Search(query string, limit int) []Hit[K] {
	sought := parseQuery(query)
	x.mu.RLock()
	defer x.mu.RUnlock()
	scores := make([]float64, len(x.docs))
	var matched []int
	n := float64(len(x.ids))
	average := max(float64(x.length)/n, 1)
	for _, s := range sought {
		t := x.terms[s.stem]
		if t == nil {
			continue
		}
		holders := 0.0
		for id := range t.all() {
			if !x.docs[id].deleted {
				holders++
			}
		}
		rarity := s.weight * math.Log(1+(n-holders+0.5)/(holders+0.5))
		for id, count := range t.all() {
			doc := &x.docs[id]
			if doc.deleted {
				continue
			}
			if scores[id] == 0 {
				matched = append(matched, id)
			}
			tf := float64(count) / unit
			scores[id] += rarity * tf / (tf + k1*(1-b+b*float64(doc.length)/average))
		}
	}
	matched = best(matched, limit, func(i, j int) int {
		return cmp.Or(cmp.Compare(scores[j], scores[i]), i-j)
	})
	hits := make([]Hit[K], len(matched))
	for i, id := range matched {
		hits[i] = Hit[K]{x.docs[id].key, scores[id]}
	}
	return hits
}

// best returns the first limit of ids in the given order, without sorting
// those that cannot be among them. It overwrites ids.
func best(ids []int, limit int, order func(i, j int) int) []int {
	if limit <= 0 || limit > len(ids) {
		limit = len(ids)
	}
	kept, worst := ids[:0], -1
	for _, id := range ids {
		if worst >= 0 && order(id, worst) > 0 {
			continue
		}
		if kept = append(kept, id); len(kept) == 2*limit {
			slices.SortFunc(kept, order)
			kept, worst = kept[:limit], kept[limit-1]
		}
	}
	slices.SortFunc(kept, order)
	return kept[:limit]
}
