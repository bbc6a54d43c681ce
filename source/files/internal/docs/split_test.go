package docs

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestPassagesFollowHeadings(t *testing.T) {
	for _, c := range []struct {
		name, text, title string
		want              []string // line+lines and headings
	}{
		{"a.md", "intro\n\n# One\n## Two ##\ntext\n\n## C#\nmore\n# Empty\n# Last", "One",
			[]string{"1+1", "4+2 One Two", "7+2 One C#", "9+1 Empty", "10+1 Last"}},
		{"code.md", "# Run\n```sh\n# a comment\n```\n    # indented\n#hashtag\n", "Run", []string{"1+6 Run"}},
		{"setext.md", "One\r\n===\r\ntext\r\n\r\nTwo\r\n---\r\nmore\r\n\r\n---\r\n", "One", []string{"1+3 One", "5+5 One Two"}},
		{"front.md", "---\ntitle: \"Guide\"\ntags: a\n---\n# Guide\n## Start\ntext\n", "Guide", []string{"1+4 Guide", "6+2 Guide Start"}},
		{"a.rst", "One\n===\ntext\n\nTwo\n~~~\nmore\n", "One", []string{"1+3 One", "5+3 One Two"}},
		{"a.adoc", "= One\ntext\n== Two\nmore\n", "One", []string{"1+2 One", "3+2 One Two"}},
		{"a.py", "# a comment\nx = 1\n", "", []string{"1+2"}},
		{"long.md", "# One\n" + strings.Repeat(strings.Repeat("word ", 400)+"\n\n", 3), "One", []string{"1+4 One", "6+1 One"}},
	} {
		markup, _ := markupOf(c.name)
		sections, title := markup.split(c.text)
		var got []string
		for _, s := range sections {
			line := fmt.Sprintf("%d+%d", s.line, s.lines)
			for _, h := range s.trail {
				line += " " + h.text
			}
			got = append(got, line)
		}
		if title != c.title || !slices.Equal(got, c.want) {
			t.Errorf("%s: title %q and passages %q, want %q and %q", c.name, title, got, c.title, c.want)
		}
	}
}

func FuzzPassagesAreInOrderAndRightlyNumbered(f *testing.F) {
	f.Add("# a\n\nb\n===\n```\n# c\n", uint16(900))
	f.Add("---\ntitle: x\n---\n", uint16(2))
	f.Add("ü", uint16(9000))
	f.Add("long line ", uint16(9000))
	f.Fuzz(func(t *testing.T, piece string, times uint16) {
		text := strings.Repeat(piece, min(int(times), 1+50000/(1+len(piece))))
		sections, _ := markup{'#', "=-"}.split(text)
		end, line := 0, 1
		for _, s := range sections {
			if s.start < end || s.body < s.start || s.end < s.body || s.end-s.start > hardSize {
				t.Fatalf("section %+v after offset %d", s, end)
			}
			if line += strings.Count(text[end:s.start], "\n"); s.line != line {
				t.Fatalf("section %+v starts at line %d", s, line)
			}
			end, line = s.end, line+strings.Count(text[s.start:s.end], "\n")
		}
		if rest := strings.TrimSpace(text[end:]); rest != "" {
			t.Fatalf("%q is in no passage", rest)
		}
	})
}
