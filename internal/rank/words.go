package rank

import (
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// maxWord is the length in bytes past which a word is data, such as base64,
// that nobody searches for. It leaves room for a SHA-512 digest in hex.
const maxWord = 128

// words yields each word of text with its offset: a run of letters, digits
// and underscores. Scripts written without spaces yield each character, and
// each pair of neighbours.
func words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start, previous := -1, -1 // of the open word, and of an unspaced character just before
		for i, r := range text {
			alone := r >= 0x0e00 && unspaced(r)
			if !alone && inWord(r) {
				if start < 0 {
					start = i
				}
				previous = -1
				continue
			}
			if start >= 0 && i-start <= maxWord && !yield(start, text[start:i]) {
				return
			}
			start = -1
			if !alone {
				previous = -1
				continue
			}
			end := i + utf8.RuneLen(r)
			if previous >= 0 && !yield(previous, text[previous:end]) || !yield(i, text[i:end]) {
				return
			}
			previous = i
		}
		if start >= 0 && len(text)-start <= maxWord {
			yield(start, text[start:])
		}
	}
}

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '_'
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// Parts splits an identifier at underscores and changes of case, so that
// parseHTTPHeader and parse_http_header have the same parts.
func Parts(word string) []string {
	var split []string
	for piece := range strings.SplitSeq(word, "_") {
		start, before := 0, rune(0)
		for i, r := range piece {
			if i > 0 && unicode.IsUpper(r) {
				rest := piece[i+utf8.RuneLen(r):]
				after, _ := utf8.DecodeRuneInString(strings.TrimPrefix(rest, "s")) // URLs is one word
				endsAcronym := unicode.IsLower(after)
				if unicode.IsLower(before) || endsAcronym {
					split, start = append(split, piece[start:i]), i
				}
			}
			before = r
		}
		if piece != "" {
			split = append(split, piece[start:])
		}
	}
	return split
}

// A token is one term that a word stands for.
type token struct {
	stem  string
	stop  bool // too common to tell documents apart
	whole bool // an identifier whose parts are tokens too
}

// tokens gives the terms of a word. An identifier stands for its parts and
// for itself, so that "github" and "hub" both find GitHub.
func tokens(word string) []token {
	split := Parts(word)
	all := make([]token, 0, len(split)+1)
	for _, part := range split {
		folded := fold(part)
		acronym := len(part) > 1 && len(part) <= 3 && len(split) == 1 && part == strings.ToUpper(part) // US, IT, WHO
		all = append(all, token{stem: stem(folded), stop: !acronym && stopWords()[folded]})
	}
	if len(split) > 1 {
		all = append(all, token{stem: stem(fold(strings.Join(split, ""))), whole: true})
	}
	return all
}

// fold removes differences of case, accents and character width.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if 0x300 <= r && r <= 0x36f {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(word))
}

func stem(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// stopWords are English function words, the pieces of their contractions, and
// the courtesies that frame a request.
var stopWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		a an the this that these those some any such each every both either another other
		i me my mine myself we us our ours you your yours he him his she her hers it its itself
		they them their theirs there here someone something anything
		who whom whose what which when where why how whether
		am is are was were be been being do does did doing have has had having
		can could may might must shall should will would
		and or but nor so if then than as because while also too very just really
		of to in on at by for from with within into onto about regarding through
		s ll re ve don doesn didn isn aren
		please kindly thanks thank hi hello hey want need like tell give know help`) {
		set[word] = true
	}
	return set
})
