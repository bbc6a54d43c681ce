package render

import (
	"bytes"
	"fmt"
	"iter"
	"strings"
	"sync"
)

// NoteRoom is kept free in a cut document for the note on how to go on.
const NoteRoom = 240

// pages holds the buffers in which documents are put together, since growing
// a new one makes several times the document's size in garbage.
var pages = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Lines renders a document that is read only as far as the budget needs, and
// cuts it between lines. more says how to go on after a number of lines.
func Lines(header string, lines iter.Seq2[string, error], more func(shown int) string, o Options) (string, error) {
	b := pages.Get().(*bytes.Buffer)
	defer pages.Put(b)
	b.Reset()
	if header != "" {
		b.WriteString(Shorten(header, o.Budget/4) + "\n")
	}
	size := Length(b.Bytes())
	shown, safeShown, safeEnd := 0, 0, b.Len() // "safe" leaves room for the note
	cut := false
	for line, err := range lines {
		if err != nil {
			return "", err
		}
		if shown == 0 {
			line = Shorten(line, o.Budget-NoteRoom-size-50)
		}
		line = prefix(line, o.Budget)
		length := len(line)
		if !isASCII(line) {
			line = strings.ToValidUTF8(line, "\uFFFD")
			length = Length(line)
		}
		if size += length + 1; size > o.Budget {
			cut = true
			break
		}
		b.WriteString(line)
		b.WriteByte('\n')
		if shown++; size <= o.Budget-NoteRoom {
			safeShown, safeEnd = shown, b.Len()
		}
	}
	if !cut {
		return strings.TrimSuffix(b.String(), "\n"), nil
	}
	next := fmt.Sprintf("Only the first %d lines are shown; ask for a smaller part.", safeShown)
	if more != nil {
		next = more(safeShown)
	}
	return string(b.Bytes()[:safeEnd]) + cutNote(next), nil
}

func isASCII[T string | []byte](s T) bool {
	var all byte
	for ; len(s) >= 8; s = s[8:] {
		all |= s[0] | s[1] | s[2] | s[3] | s[4] | s[5] | s[6] | s[7]
	}
	for i := range len(s) {
		all |= s[i]
	}
	return all < 0x80
}

// Text cuts a text to the budget, at the end of a line if one is near.
func Text(s string, o Options) string {
	if len(prefix(s, o.Budget)) == len(s) {
		return s
	}
	head := prefix(s, max(0, o.Budget-NoteRoom))
	if i := strings.LastIndexByte(head, '\n'); i > len(head)*3/4 {
		head = head[:i]
	}
	advice := "Ask for a smaller part to see the rest."
	if o.Wrote {
		advice = "The call succeeded; do not repeat it to see the rest."
	}
	return head + "\n" + cutNote(join(fmt.Sprintf("%d of %d characters are shown.", Length(head), Length(s)), advice, o.Hint))
}

func cutNote(advice string) string {
	return "[truncated: " + prefix(advice, NoteRoom-20) + "]"
}
