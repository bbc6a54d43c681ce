package openapi

import (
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
