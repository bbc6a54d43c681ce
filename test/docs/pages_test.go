// Package docs_test holds the manual to the product: its links lead somewhere, and its examples work.
package docs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const root = "../.."

// A page is a Markdown file, by its path from the repository's root.
type page struct{ name, text string }

// A block is fenced code.
type block struct {
	code string
	line int
}

var (
	fenced  = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	inline  = regexp.MustCompile("`[^`\n]*`")
	link    = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notSlug = regexp.MustCompile(`[^\w -]`)
)

func pages(t *testing.T) (all []page) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*/*.md"} {
		names, _ := fs.Glob(os.DirFS(root), pattern) // the patterns are valid
		for _, name := range names {
			all = append(all, page{name, read(t, filepath.Join(root, name))})
		}
	}
	return all
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func (p page) blocks(language string) (all []block) {
	for _, at := range fenced.FindAllStringSubmatchIndex(p.text, -1) {
		if p.text[at[2]:at[3]] == language {
			all = append(all, block{p.text[at[4]:at[5]], 1 + strings.Count(p.text[:at[4]], "\n")})
		}
	}
	return all
}

func hasAnchor(text, anchor string) bool {
	for _, title := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
		if strings.ReplaceAll(notSlug.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, p := range pages(t) {
		prose := inline.ReplaceAllString(fenced.ReplaceAllString(p.text, ""), "")
		for _, found := range link.FindAllStringSubmatch(prose, -1) {
			if strings.Contains(found[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(found[1], "#")
			target := filepath.Join(root, p.name)
			if file != "" {
				target = filepath.Join(filepath.Dir(target), file)
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !hasAnchor(read(t, target), anchor) {
				t.Errorf("%s: the link %s leads nowhere", p.name, found[1])
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	readme := read(t, filepath.Join(root, "README.md"))
	for _, p := range pages(t) {
		if strings.HasPrefix(p.name, "docs/") && !strings.Contains(readme, "("+p.name+")") {
			t.Errorf("README.md has no link to %s", p.name)
		}
	}
}
