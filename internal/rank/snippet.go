package rank

import (
	"strings"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/prose"
)

// Snippet returns the stretch of text, of about size bytes, that holds the
// most of the query's words. It is on one line, and an ellipsis marks each cut.
func (x *Index[K]) Snippet(query, text string, size int) string {
	text = prose.Line(strings.ToValidUTF8(text, "\ufffd"))
	if len(text) <= size {
		return text
	}
	x.mu.RLock()
	first, last := densest(x.mentions(parseQuery(query), text), size*3/4)
	x.mu.RUnlock()

	// Begin with the sentence of the first mention, if it is in reach.
	from := max(0, min(first-size/4, len(text)-size))
	if i := strings.LastIndex(text[from:max(from, first)], ". "); i >= 0 && from > 0 && from+size < len(text) {
		from += i + 2
	} else if i := strings.IndexByte(text[from:max(from, first)], ' '); i >= 0 && from > 0 {
		from += i + 1
	}
	to := min(len(text), from+size)
	if i := strings.LastIndexByte(text[from:to], ' '); to < len(text) && from+i >= last && i > size/2 {
		to = from + i
	}
	for from < to && !utf8.RuneStart(text[from]) {
		from++
	}
	for to > from && to < len(text) && !utf8.RuneStart(text[to]) {
		to--
	}
	snippet := text[from:to]
	if from > 0 {
		snippet = "…" + snippet
	}
	if to < len(text) {
		snippet += "…"
	}
	return snippet
}

// A mention is a word of a text that stands for a term of the query.
type mention struct {
	start, end int
	term       *term
}

func (x *Index[K]) mentions(terms []queryTerm, text string) []mention {
	sought := map[*term]bool{}
	for _, q := range terms {
		if t := x.terms[q.stem]; t != nil {
			sought[t] = true
		}
	}
	var found []mention
	for at, word := range words(text) {
		uses, ok := x.seen[word]
		if !ok {
			for _, tok := range tokens(word) {
				uses = append(uses, use{term: x.terms[tok.stem]})
			}
		}
		for _, u := range uses {
			if sought[u.term] {
				found = append(found, mention{at, at + len(word), u.term})
			}
		}
	}
	return found
}

// densest returns the span, within width, that has the most different terms.
// A rare term counts for a little more than a common one.
func densest(mentions []mention, width int) (start, end int) {
	worth := func(t *term) int { return 1000 + 4000/(2+len(t.postings)) }
	held := map[*term]int{}
	left, score, top := 0, 0, 0
	for right, m := range mentions {
		if held[m.term]++; held[m.term] == 1 {
			score += worth(m.term)
		}
		for ; left < right && m.end-mentions[left].start > width; left++ {
			t := mentions[left].term
			if held[t]--; held[t] == 0 {
				score -= worth(t)
			}
		}
		if score > top {
			top, start, end = score, mentions[left].start, m.end
		}
	}
	return start, end
}
