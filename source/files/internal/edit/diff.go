package edit

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// spans are the runs of lines that have changed, in order. Only they are
// compared: on whole files with many changes, udiff gives up and reports all
// that lies between as changed too.
type spans []span

type span struct {
	start, end int // in the text as it is now
	growth     int // in bytes, since the original
}

// add records an edit that is about to be made to text.
func (s spans) add(text string, e udiff.Edit) spans {
	added := span{start: strings.LastIndexByte(text[:e.Start], '\n') + 1, end: len(text)}
	if i := strings.IndexByte(text[e.End:], '\n'); i >= 0 {
		added.end = e.End + i + 1
	}
	first := 0
	for first < len(s) && s[first].end < added.start {
		first++
	}
	next := first
	for ; next < len(s) && s[next].start <= added.end; next++ {
		added = span{min(added.start, s[next].start), max(added.end, s[next].end), added.growth + s[next].growth}
	}
	growth := len(e.New) - (e.End - e.Start)
	added.end, added.growth = added.end+growth, added.growth+growth
	for i := next; i < len(s); i++ {
		s[i].start, s[i].end = s[i].start+growth, s[i].end+growth
	}
	return slices.Replace(s, first, next, added)
}

// edits returns the changes of whole lines that make after from before.
func (s spans) edits(before, after string) (edits []udiff.Edit) {
	grown := 0
	for _, changed := range s {
		start := changed.start - grown
		grown += changed.growth
		for _, e := range udiff.Lines(before[start:changed.end-grown], after[changed.start:changed.end]) {
			edits = append(edits, udiff.Edit{Start: start + e.Start, End: start + e.End, New: e.New})
		}
	}
	return edits
}
