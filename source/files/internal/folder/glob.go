package folder

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// maxAlternatives bounds a glob's braces, whose cost multiplies.
const maxAlternatives = 1024

// A Glob picks paths. One without a slash picks by name, at any depth. One
// without capital letters ignores case.
type Glob struct {
	pattern  string
	byName   bool
	anyCase  bool
	dirOnly  bool
	segments []string // the leading segments that each match one directory
	deep     bool     // whether paths longer than segments can match
}

// Glob parses a pattern with *, ?, [a-z], {a,b} and **.
func (f *Folder) Glob(given string) (*Glob, error) {
	pattern := given
	if rel, ok := within(f.path, pattern); ok && filepath.IsAbs(pattern) {
		pattern = "/" + rel
	}
	g := &Glob{}
	pattern, g.dirOnly = strings.CutSuffix(loose(pattern), "/")
	g.byName = !strings.Contains(pattern, "/")
	g.anyCase = pattern == strings.ToLower(pattern)
	g.pattern = strings.TrimPrefix(path.Clean(pattern), "/")
	choices := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		choices = min(choices*(1+strings.Count(group, ",")), maxAlternatives+1)
	}
	switch {
	case g.pattern == ".." || strings.HasPrefix(g.pattern, "../"):
		return nil, outside(given)
	case len(pattern) > maxPath || choices > maxAlternatives:
		return nil, Refuse("the glob is over %d bytes long or has over %d alternatives; use a simpler one", maxPath, maxAlternatives)
	case !doublestar.ValidatePattern(g.pattern):
		return nil, Refuse(`%q is not a glob: a [ or { is left open; write one such as "docs/**/*.md"`, given)
	}
	if name, ok := strings.CutPrefix(g.pattern, "**/"); ok && !strings.Contains(name, "/") {
		g.pattern, g.byName = name, true
	}
	for segment := range strings.SplitSeq(g.pattern, "/") {
		if g.deep = g.byName || strings.Contains(segment, "**") || strings.ContainsAny(segment, `{[\`); g.deep {
			break
		}
		g.segments = append(g.segments, segment)
	}
	return g, nil
}

func (g *Glob) fold(s string) string {
	if g.anyCase {
		return looseLower(s)
	}
	return loose(s)
}

// Match reports whether the glob picks the entry of the directory at dir.
func (g *Glob) Match(dir string, e Entry) bool {
	subject := e.Name
	if !g.byName {
		subject = join(dir, e.Name)
	}
	return (e.Dir || !g.dirOnly) && doublestar.MatchUnvalidated(g.pattern, g.fold(subject))
}

// Enters reports whether the glob can pick anything below the directory at
// dir, given that it can below dir's parent.
func (g *Glob) Enters(dir string) bool {
	depth := strings.Count(dir, "/")
	if depth >= len(g.segments) {
		return g.deep
	}
	return (g.deep || depth < len(g.segments)-1) && doublestar.MatchUnvalidated(g.segments[depth], g.fold(path.Base(dir)))
}
