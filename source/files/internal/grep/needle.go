package grep

import (
	"bytes"
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxNeedles is where a pass over the text for each costs more than the automaton's one.
const maxNeedles = 6

// A needle is text to look for before trying the expression.
type needle struct {
	text    []byte
	anyCase bool // text is in lower case, and is sought in the lowered haystack
	rare    int  // the offset of its least common byte
}

// needles returns texts of which every match of re holds one, or nil.
func needles(re *syntax.Regexp) []needle {
	var best []needle
	switch re.Op {
	case syntax.OpLiteral:
		return literalNeedle(re)
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, sub := range re.Sub {
			if found := needles(sub); strength(found) > strength(best) {
				best = found
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			found := needles(sub)
			if best = append(best, found...); found == nil || len(best) > maxNeedles {
				return nil
			}
		}
	}
	return best
}

// strength is the length of the shortest needle.
func strength(needles []needle) int {
	if needles == nil {
		return 0
	}
	return len(slices.MinFunc(needles, func(a, b needle) int { return len(a.text) - len(b.text) }).text)
}

// literalNeedle returns the longest run of a literal that a search for bytes is sure to find.
func literalNeedle(re *syntax.Regexp) []needle {
	n := needle{anyCase: re.Flags&syntax.FoldCase != 0}
	runs := strings.FieldsFunc(string(re.Rune), func(r rune) bool {
		// U+FFFD matches any invalid byte. Outside ASCII, appendLower folds nothing,
		// and K and S have forms there: the kelvin sign and the long s.
		return r == utf8.RuneError || n.anyCase && (r >= utf8.RuneSelf && unicode.SimpleFold(r) != r || r == 'K' || r == 'S')
	})
	for _, run := range runs {
		if len(run) > len(n.text) {
			n.text = []byte(run)
		}
	}
	if n.anyCase {
		n.text = appendLower(nil, n.text)
	}
	for i, c := range n.text {
		if commonness(c) <= commonness(n.text[n.rare]) {
			n.rare = i
		}
	}
	if len(n.text) == 0 || len(n.text) == 1 && commonness(n.text[0]) > 20 {
		return nil
	}
	return []needle{n}
}

// commonness ranks a byte by how often prose and code use it.
func commonness(c byte) int {
	const rising = "LNOCPRIETASjq{}[]:=z\"-_21kwyvxb/().,0ghmfpudc\n\tlsoianrte "
	if c >= 0xc0 {
		return len(rising) // begins every character of its script
	}
	return strings.IndexByte(rising, c)
}

// index returns where the needle first is in text, or len(text).
func (n needle) index(text []byte) int {
	misses := 0
	for at := n.rare; at < len(text); at++ {
		i := bytes.IndexByte(text[at:], n.text[n.rare])
		if i < 0 {
			break
		}
		at += i
		start := at - n.rare
		if bytes.HasPrefix(text[start:], n.text) {
			return start
		}
		if misses++; misses > 16+at/16 { // the byte is not rare here
			if i = bytes.Index(text[start:], n.text); i < 0 {
				break
			}
			return start + i
		}
	}
	return len(text)
}

// appendLower appends text with its ASCII letters in lower case, eight bytes at a step.
func appendLower(lower, text []byte) []byte {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	lower = append(lower, text...)
	rest := lower[len(lower)-len(text):]
	for ; len(rest) >= 8; rest = rest[8:] {
		w := binary.LittleEndian.Uint64(rest)
		low := w &^ highs
		upper := (low + (0x80-'A')*ones) &^ (low + (0x7f-'Z')*ones) &^ w & highs
		binary.LittleEndian.PutUint64(rest, w|upper>>2)
	}
	for i, c := range rest {
		if 'A' <= c && c <= 'Z' {
			rest[i] = c | 0x20
		}
	}
	return lower
}
