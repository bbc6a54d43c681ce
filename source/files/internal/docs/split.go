package docs

import (
	"cmp"
	"path"
	"strings"
	"unicode/utf8"
)

// A passage that has no heading to end it ends at the first blank line past
// softSize bytes, and in any case at hardSize.
const (
	softSize   = 3000
	hardSize   = 8000
	maxHeading = 200
)

// A section is a passage of a text, with the headings that it stands under.
type section struct {
	start, body, end int // offsets: its own heading runs from start to body
	line, lines      int
	trail            []heading // outermost first
}

type heading struct {
	level int
	text  string
}

// A markup says how a kind of file marks headings. The zero value has none.
type markup struct {
	mark       byte // repeated at the start of a line, once for each level
	underlines string
}

// markupOf returns the markup of the file with that name, and whether it is prose.
func markupOf(name string) (markup, bool) {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown", ".mdx", ".txt", ".text":
		return markup{'#', "=-"}, true
	case ".rst":
		return markup{0, `=-~^"*+#`}, true
	case ".adoc", ".asciidoc":
		return markup{'=', ""}, true
	case ".org":
		return markup{'*', ""}, true
	}
	return markup{}, false
}

// A splitter cuts a text into sections, a line at a time.
type splitter struct {
	text     string
	sections []section
	open     section
	line     int // the number of the line being read
}

// split returns a text's passages in order, and its title if it has one.
func (m markup) split(text string) (sections []section, title string) {
	s := &splitter{text: text, line: 1, open: section{line: 1}}
	at, fence, afterBlank := 0, "", true
	if m.mark == '#' {
		if title, at = frontMatter(text); title != "" {
			s.open.trail = []heading{{0, title}}
		}
		s.line += strings.Count(text[:at], "\n")
	}
	for at < len(text) {
		line, next := lineAt(text, at)
		trimmed := strings.TrimSpace(line)
		var h heading
		switch {
		case fence != "":
			if strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "" {
				fence = ""
			}
		case m.mark == '#' && fenceOf(trimmed) != "":
			fence = fenceOf(trimmed)
		default:
			if h = m.marked(line); h.text == "" && (afterBlank || m.mark == 0) {
				under, after := lineAt(text, next)
				if h = m.underlined(line, under); h.text != "" {
					next = after
				}
			}
		}
		switch size := at - s.open.start; {
		case h.text != "":
			s.enter(h, at, next)
			title = cmp.Or(title, h.text)
		case afterBlank && trimmed != "" && size > softSize, size > softSize && next-s.open.start > hardSize:
			s.cut(at)
		}
		for next-s.open.start > hardSize {
			s.cut(breakBefore(text, max(at, s.open.start), s.open.start+hardSize))
		}
		s.line += strings.Count(text[at:next], "\n")
		at, afterBlank = next, trimmed == "" || h.text != ""
	}
	s.cut(len(text))
	return s.sections, title
}

// enter starts a section at a heading. One with nothing under it but this
// deeper heading is no passage of its own.
func (s *splitter) enter(h heading, at, body int) {
	trail := s.open.trail
	if strings.TrimSpace(s.text[s.open.body:at]) != "" || len(trail) == 0 || trail[len(trail)-1].level >= h.level {
		s.cut(at)
	}
	for len(trail) > 0 && (trail[len(trail)-1].level >= h.level || trail[len(trail)-1].text == h.text) {
		trail = trail[:len(trail)-1]
	}
	s.open = section{start: at, body: body, line: s.line, trail: append(trail[:len(trail):len(trail)], h)}
}

// cut ends the open section, and goes on under the same headings.
func (s *splitter) cut(at int) {
	if text := strings.TrimRight(s.text[s.open.start:at], " \t\r\n"); text != "" {
		s.open.end, s.open.lines = at, 1+strings.Count(text, "\n")
		s.sections = append(s.sections, s.open)
	}
	s.open = section{start: at, body: at, line: s.line, trail: s.open.trail}
}

// breakBefore returns where to cut a long line, after from and at most at limit.
func breakBefore(text string, from, limit int) int {
	if i := strings.LastIndexByte(text[from:limit], ' '); i > 0 {
		return from + i + 1
	}
	for back := 0; back < utf8.UTFMax-1 && !utf8.RuneStart(text[limit]); back++ {
		limit--
	}
	return limit
}

func lineAt(text string, at int) (line string, next int) {
	line, _, found := strings.Cut(text[at:], "\n")
	if next = at + len(line); found {
		next++
	}
	return strings.TrimSuffix(line, "\r"), next
}
