// Package suggest finds the valid names nearest to a wrong one.
package suggest

import (
	"cmp"
	"slices"
	"strings"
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
	want := fold(given)
	allowed := max(1, (utf8.RuneCountInString(want)+1)/3)
	var near []candidate
	for _, name := range names {
		have := fold(name)
		gap := max(len(have)-len(want), len(want)-len(have))
		switch {
		case have == want:
			near = append(near, candidate{name, 0})
		case gap == 0 && swapped(have, want):
			near = append(near, candidate{name, 1})
		case min(len(have), len(want)) >= 3 && (strings.Contains(have, want) || strings.Contains(want, have)):
			near = append(near, candidate{name, min(gap, allowed+1)})
		case gap <= allowed:
			if d := levenshtein.ComputeDistance(want, have); d <= allowed {
				near = append(near, candidate{name, d})
			}
		}
	}
	slices.SortStableFunc(near, func(a, b candidate) int {
		return cmp.Or(a.distance-b.distance, len(a.name)-len(b.name))
	})
	var best []string
	for _, c := range near[:min(n, len(near))] {
		best = append(best, c.name)
	}
	return best
}

// Hint returns `; did you mean "name"?`, or "" when no name is near.
func Hint(given string, names []string) string {
	if near := Nearest(given, names, 1); len(near) > 0 {
		return `; did you mean "` + near[0] + `"?`
	}
	return ""
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name[:min(len(name), maxCompared)]))
}

// swapped reports whether two strings of one length differ by one pair of neighbours.
func swapped(a, b string) bool {
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
