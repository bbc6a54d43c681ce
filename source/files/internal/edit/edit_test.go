package edit

import (
	"math/rand/v2"
	"strings"
	"testing"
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
