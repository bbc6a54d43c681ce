package openapi

import (
	"fmt"
	"hash/crc32"
	"html"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// markup matches HTML and Markdown that says nothing to a model. Its group is
// the text of a link. Tags are listed by name, because <id> may be prose.
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)<!--.*?-->|<(?:script|style)\b.*?</(?:script|style)>` +
		`|</?(?:a|b|i|u|em|strong|code|span|sup|sub|small|tt|font|kbd|abbr)(?:\s[^<>]*)?>` +
		`|!\[[^\]]*\]\([^)]*\)|\[([^\]]*)\]\([^)]*\)|\*\*|(?m:^[ \t]*(?:#{1,6}|>) )`)
})

var blockTags = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)</?(?:p|br|hr|div|[uod]l|li|d[dt]|h[1-6]|pre|img|table|t[rdh]|thead|tbody|blockquote|details|summary|aside|section|center)(?:\s[^<>]*)?/?>`)
})

// Plain returns prose as one line of plain text, of at most limit bytes.
func Plain(text string, limit int) string {
	text = text[:min(len(text), 8*limit+2000)]
	if strings.ContainsAny(text, "<>[*#") {
		text = markup().ReplaceAllString(text, "$1")
	}
	if strings.Contains(text, "<") {
		text = blockTags().ReplaceAllString(text, " ")
	}
	words := strings.FieldsFunc(html.UnescapeString(text), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	})
	return Shorten(strings.ToValidUTF8(strings.Join(words, " "), ""), limit)
}

// Shorten cuts text after a sentence if one ends late enough, or else after a word.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if end := strings.LastIndex(text[:limit+1], ". "); end >= limit/3 {
		return text[:end+1]
	}
	text = text[:max(0, limit-len("…"))]
	if end := strings.LastIndexByte(text, ' '); end >= limit/2 {
		text = text[:end]
	}
	return strings.ToValidUTF8(text, "") + "…"
}

// Sentence ends text with a full stop, unless it is empty or has an end already.
func Sentence(text string) string {
	if text == strings.TrimRight(text, ".!?:…。") && text != "" {
		return text + "."
	}
	return text
}

// Snake returns a name in snake case: getHTTPStatus and get-http.status both
// give get_http_status.
func Snake(name string) string {
	lower := func(i int) bool { return i < len(name) && name[i] >= 'a' && name[i] <= 'z' }
	upper := func(i int) bool { return name[i] >= 'A' && name[i] <= 'Z' }
	var out []byte
	for i := range len(name) {
		c := name[i]
		switch {
		case upper(i):
			plural := lower(i+1) && name[i+1] == 's' && !lower(i+2) // listIDs
			if i > 0 && (!upper(i-1) || lower(i+1) && !plural) {
				out = append(out, ' ')
			}
			c += 'a' - 'A'
		case !lower(i) && (c < '0' || c > '9'):
			c = ' '
		}
		out = append(out, c)
	}
	return strings.Join(strings.Fields(string(out)), "_")
}

// Fit shortens a name to limit bytes, the same way each time. Names that
// differ stay different.
func Fit(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	return fmt.Sprintf("%s_%06x", strings.TrimRight(name[:limit-7], "_"), crc32.ChecksumIEEE([]byte(name))>>8)
}

func nameOperations(operations []*Operation) {
	uses := map[string]int{}
	for _, o := range operations {
		method, name := strings.ToLower(o.Method), Snake(o.ID)
		if name == "" {
			name = Snake(method + " " + strings.ReplaceAll(o.Path, "{", " by "))
		} else if name[0] <= '9' {
			name = method + "_" + name
		}
		for o.Name = name; uses[o.Name] > 0; o.Name = fmt.Sprintf("%s_%d", name, uses[name]) {
			uses[name]++
		}
		uses[o.Name]++
	}
}
