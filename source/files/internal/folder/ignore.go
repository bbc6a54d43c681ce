package folder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tenon/tenon/internal/textfile"
)

// IgnoreFile is the name of the files that say what else is excluded.
const IgnoreFile = ".gitignore"

// rules are the patterns of one .gitignore file, on top of those above it.
// They judge one entry, whose directory has been judged already.
type rules struct {
	parent   *rules
	below    string // for a file inside the folder: its directory, with a slash
	above    string // for a file above the folder: the way down to it, with a slash
	patterns []pattern
}

type pattern struct {
	glob     string
	anchored bool // matches the path, not the name alone
	dirOnly  bool
	negated  bool
}

// CheckPattern reports what is wrong with a pattern of files to exclude.
func CheckPattern(pattern string) error {
	switch {
	case strings.TrimSpace(pattern) == "" || !doublestar.ValidatePattern(pattern):
		return fmt.Errorf(`%q is not a pattern; write one such as "drafts/" or "*.log"`, pattern)
	case strings.HasPrefix(pattern, "../"):
		return fmt.Errorf("%q can match nothing; patterns are relative to the folder", pattern)
	}
	return nil
}

func (r *rules) add(line string) {
	var p pattern
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.dirOnly = strings.CutSuffix(line, "/")
	p.anchored = strings.Contains(line, "/")
	p.glob = strings.TrimPrefix(line, "/")
	if strings.HasSuffix(p.glob, "/**") {
		p.glob += "/*" // what is inside, not the directory itself
	}
	if doublestar.ValidatePattern(p.glob) {
		r.patterns = append(r.patterns, p)
	}
}

// parse adds the lines of a .gitignore file.
func (r *rules) parse(file []byte) *rules {
	braces := strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, `{`, `\{`, `}`, `\}`) // plain text to git
	for line := range strings.Lines(string(textfile.Decode(file))) {
		line = strings.TrimRight(line, "\r\n")
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " ")
		}
		if line != "" && line[0] != '#' {
			r.add(braces.Replace(loose(line)))
		}
	}
	return r
}

// ignores reports whether the last pattern to match the entry excludes it.
func (r *rules) ignores(path string, dir bool) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	for ; r != nil; r = r.parent {
		for _, p := range slices.Backward(r.patterns) {
			subject := name
			if p.anchored {
				subject = r.above + strings.TrimPrefix(path, r.below)
			}
			if (dir || !p.dirOnly) && doublestar.MatchUnvalidated(p.glob, subject) {
				return !p.negated
			}
		}
	}
	return false
}

// outerRules reads the .gitignore files between a repository's top and the
// folder. One that ignores all of the folder is passed over, since whoever
// named the folder meant it to be read.
func outerRules(folder string) *rules {
	var found []*rules
	above := ""
	for dir := folder; ; {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			break
		}
		if dir == filepath.Dir(dir) {
			return nil
		}
		above, dir = loose(filepath.Base(dir))+"/"+above, filepath.Dir(dir)
		if file, err := os.ReadFile(filepath.Join(dir, IgnoreFile)); err == nil {
			if r := (&rules{above: above}).parse(file); !r.ignores("\x00", false) {
				found = append(found, r)
			}
		}
	}
	var chain *rules
	for _, r := range slices.Backward(found) {
		r.parent, chain = chain, r
	}
	return chain
}
