package edit

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tenon/tenon/internal/textfile"
)

func TestOnlyTheReplacedBytesChange(t *testing.T) {
	for _, c := range []struct{ name, file, old, new, want string }{
		{"mixed line ends", "a\r\nb\nc\r\n", "a\nb\nc", "a\nB\nc", "a\r\nB\nc\r\n"},
		{"a new line takes its neighbour's end", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"CRLF in the edit of an LF file", "a\nb\n", "a\r\nb", "a\r\nx\r\nb", "a\nx\nb\n"},
		{"a stray Latin-1 byte", "caf\xe9 open\n", "open", "shut", "caf\xe9 shut\n"},
		{"UTF-8 with a mark", "\xef\xbb\xbfone\n", "one", "two", "\xef\xbb\xbftwo\n"},
		{"UTF-16LE", "\xff\xfea\x00\r\x00\n\x00", "a", "ü\nb", "\xff\xfe\xfc\x00\r\x00\n\x00b\x00\r\x00\n\x00"},
		{"UTF-16BE", "\xfe\xff\x00a", "a", "b", "\xfe\xff\x00b"},
		{"an empty file", "", "", "first", "first"},
	} {
		got, _, err := Apply("f", []byte(c.file), []Replacement{{c.old, c.new}})
		if err != nil || string(got) != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ file, old, want string }{
		{"aaa", "aa", "matches 2 times"},
		{"x\ny\nx\n", "x", "lines 1, 3"},
		{"first\nreplicas:  three\n", "replicas: three", `line 2, which has "replicas:  three"`},
		{"text", "", "old is empty"},
		{"\xff\xfea\x00\x00\xd8", "a", "damaged UTF-16"},
	} {
		if _, _, err := Apply("f", []byte(c.file), []Replacement{{c.old, "new"}}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q in %q: got %v, want %q", c.old, c.file, err, c.want)
		}
	}
}

func TestAnEditIsAPlainReplacementInTheFilesOwnLineEnds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	random := func(n int) (s string) {
		for range n {
			s += []string{"a", "b", "ü", "é", "$1", " ", "\n"}[r.IntN(7)]
		}
		return s
	}
	for range 5000 {
		before, old, with, after := "\n"+random(r.IntN(8)), random(1+r.IntN(5)), random(r.IntN(5)), random(r.IntN(8))
		file := before + old + after
		unique := strings.Index(file, old) == strings.LastIndex(file, old)
		for _, end := range []string{"\n", "\r\n"} {
			saved := strings.NewReplacer("\n", end).Replace
			got, _, err := Apply("f", []byte(saved(file)), []Replacement{{old, with}})
			if want := saved(before + with + after); (err == nil) != unique || unique && string(got) != want {
				t.Fatalf("%q to %q in %q: got %q, %v; want %q", old, with, saved(file), got, err, want)
			}
		}
	}
}

func FuzzAnEditChangesNothingElse(f *testing.F) {
	f.Add("a\r\nb\nc\r\n", "a\nb", "a\nx\nb")
	f.Add("\xef\xbb\xbfcaf\xe9 $1", "$1", "ü\r\n")
	f.Add("\xff\xfea\x00\r\x00\n\x00", "a", "ü\nb")
	f.Fuzz(func(t *testing.T, file, old, with string) {
		if !utf8.ValidString(old) || !utf8.ValidString(with) { // they arrive as JSON
			return
		}
		edited, _, err := Apply("f", []byte(file), []Replacement{{old, with}})
		if err != nil {
			return
		}
		mark := textfile.Marked([]byte(file))
		if mark != nil && textfile.Marked(edited) != mark {
			t.Fatalf("%q lost its mark: %q", file, edited)
		}
		text := func(data string) string {
			if mark == nil {
				return data
			}
			text, _, _ := decode([]byte(data))
			return text
		}
		before, after := text(file), text(string(edited))
		start := strings.Index(unix(before), unix(old))
		from := advance(before, 0, start)
		head, tail := before[:from], before[advance(before, from, len(unix(old))):]
		noCR := strings.NewReplacer("\r", "").Replace
		if !strings.HasPrefix(after, head) || !strings.HasSuffix(after, tail) || noCR(after) != noCR(head+with+tail) {
			t.Fatalf("%q to %q in %q gave %q", old, with, before, after)
		}
	})
}

func TestTheDiffOfManyEditsHoldsJustTheirLines(t *testing.T) {
	var file strings.Builder
	var replacements []Replacement
	for i := range 2000 {
		fmt.Fprintf(&file, "row %d;\r\n", i)
		if i%10 == 5 {
			replacements = append(replacements, Replacement{fmt.Sprintf("row %d;", i), "changed"})
		}
	}
	_, diff, err := Apply("f", []byte(file.String()), replacements)
	if removed := strings.Count(diff, "\n-row"); err != nil || removed != 200 || strings.Contains(diff, "\r") {
		t.Errorf("%d lines are removed, want 200: %v", removed, err)
	}
}

func TestTheDiffLeadsFromTheOldTextToTheNew(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	random := func() (s string) {
		for range r.IntN(12) {
			s += []string{"a", "b", "\n"}[r.IntN(3)]
		}
		return s
	}
	for range 5000 {
		before := random() + random() + random()
		after, changed := before, spans(nil)
		for range r.IntN(6) {
			start := r.IntN(len(after) + 1)
			e := udiff.Edit{Start: start, End: min(len(after), start+r.IntN(5)), New: random()}
			changed, after = changed.add(after, e), after[:e.Start]+e.New+after[e.End:]
		}
		if got, err := udiff.Apply(before, changed.edits(before, after)); err != nil || got != after {
			t.Fatalf("%q became %q, but the diff makes %q: %v", before, after, got, err)
		}
	}
}
