// Package suggest finds the valid names nearest to a wrong one.
package suggest

import (
	"bytes"
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// maxCompared bounds the work on an absurdly long name.
const maxCompared = 128

// Nearest returns up to n of the names that given could be a slip for, best
// first. Letter case and separators do not count as differences.
func Nearest(given string, names []string, n int) []string {
	type candidate struct {
		name     string
		distance int
	}
	want := appendFolded(nil, given)
	allowed := max(1, (utf8.RuneCount(want)+1)/3)
	var near []candidate // the best so far, in order
	var have []byte
	for _, name := range names {
		have = appendFolded(have[:0], name)
		most := allowed + 1
		if len(near) == n && n > 0 {
			most = near[n-1].distance
		}
		if d := distance(want, have, allowed, most); d <= most {
			near = append(near, candidate{name, d})
			slices.SortStableFunc(near, func(a, b candidate) int { return cmp.Or(a.distance-b.distance, len(a.name)-len(b.name)) })
			near = near[:min(n, len(near))]
		}
	}
	var best []string
	for _, c := range near {
		best = append(best, c.name)
	}
	return best
}

// distance counts the slips between two names. A name that holds the other is
// at most one past allowed. Anything too far to matter is far.
func distance(want, have []byte, allowed, most int) int {
	const far = 2 * maxCompared
	gap := max(len(have)-len(want), len(want)-len(have))
	switch {
	case bytes.Equal(have, want):
		return 0
	case gap == 0 && swapped(have, want):
		return 1
	case min(len(have), len(want)) >= 3 && (bytes.Contains(have, want) || bytes.Contains(want, have)):
		return min(gap, allowed+1)
	case gap > min(allowed, most) || unmatched(want, have) > min(allowed, most):
		return far
	}
	if d := levenshtein.ComputeDistance(string(want), string(have)); d <= allowed {
		return d
	}
	return far
}

// unmatched is a quick lower bound on the edit distance: each edit mends at most
// one of the ASCII characters that either name has in surplus.
func unmatched(a, b []byte) int {
	var stock [utf8.RuneSelf]uint8
	surplusA, surplusB := 0, 0
	for _, c := range a {
		if c < utf8.RuneSelf {
			stock[c]++
			surplusA++
		}
	}
	for _, c := range b {
		if c < utf8.RuneSelf && stock[c] > 0 {
			stock[c]--
			surplusA--
		} else if c < utf8.RuneSelf {
			surplusB++
		}
	}
	return max(surplusA, surplusB)
}

// Hint returns `; did you mean "name"?`, or "" when no name is near.
func Hint(given string, names []string) string {
	if near := Nearest(given, names, 1); len(near) > 0 {
		return `; did you mean "` + near[0] + `"?`
	}
	return ""
}

func appendFolded(folded []byte, name string) []byte {
	for _, r := range name[:min(len(name), maxCompared)] {
		switch {
		case r >= 'a' && r <= 'z' || r >= '0' && r <= '9':
			folded = append(folded, byte(r))
		case r != '_' && r != '-' && r != ' ':
			folded = utf8.AppendRune(folded, unicode.ToLower(r))
		}
	}
	return folded
}

// swapped reports whether two strings of one length differ by one pair of neighbours.
func swapped(a, b []byte) bool {
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && bytes.Equal(a[i+2:], b[i+2:])
		}
	}
	return false
}
