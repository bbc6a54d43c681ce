package docs

import (
	"strings"
	"unicode"
)

// marked returns the heading that a line such as "## Rollback" is, if any.
func (m markup) marked(line string) heading {
	if m.mark == 0 || len(line) > hardSize/4 || strings.HasPrefix(line, "    ") {
		return heading{}
	}
	line = strings.TrimLeft(line, " ")
	text := strings.TrimLeft(line, string(m.mark))
	level := len(line) - len(text)
	if level == 0 || level > 6 || text == strings.TrimLeftFunc(text, unicode.IsSpace) {
		return heading{}
	}
	text = strings.TrimSpace(text)
	if bare := strings.TrimRight(text, string(m.mark)); strings.HasSuffix(bare, " ") {
		text = strings.TrimSpace(bare)
	}
	return heading{level, text}
}

// underlined returns the heading that a line is, if the next one underlines it.
func (m markup) underlined(line, under string) heading {
	line, under = strings.TrimSpace(line), strings.TrimRight(under, " \t")
	if len(under) < 3 || len(line) > maxHeading || !strings.ContainsFunc(line, unicode.IsLetter) || strings.HasPrefix(line, "- ") {
		return heading{}
	}
	level := 1 + strings.IndexByte(m.underlines, under[0])
	if level == 0 || strings.Trim(under, under[:1]) != "" {
		return heading{}
	}
	return heading{level, line}
}

// fenceOf returns the backticks or tildes with which a line opens a block of code.
func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

// frontMatter returns the title in a leading YAML block, and where the block ends.
func frontMatter(text string) (title string, end int) {
	line, at := lineAt(text, 0)
	for opened := strings.TrimSpace(line) == "---"; opened && at < len(text); {
		if line, at = lineAt(text, at); at > softSize {
			break
		} else if strings.TrimSpace(line) == "---" {
			return title, at
		} else if value, ok := strings.CutPrefix(line, "title:"); ok {
			title = strings.Trim(value, " \t\"'")
		}
	}
	return "", 0
}

// label returns a heading for showing: short, valid, and apart from the text that it came from.
func label(text string) string {
	if len(text) > maxHeading {
		text = text[:breakBefore(text, 0, maxHeading)] + "…"
	}
	return strings.Clone(strings.ToValidUTF8(text, "\ufffd"))
}
