package files_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/text/encoding/unicode"
)

func TestReadingSomeLines(t *testing.T) {
	s := writable(t, tree{"a.txt": "one\ntwo\n\nfour", "empty": ""})
	for with, want := range map[string]string{
		`{"path": "a.txt"}`:                          "a.txt (13 bytes, 4 lines)\none\ntwo\n\nfour",
		`{"path": "a.txt", "offset": 2, "limit": 1}`: "a.txt (13 bytes, 4 lines) from line 2\ntwo\n[more follows at offset=3]",
		`{"path": "a.txt", "offset": 4, "limit": 1}`: "a.txt (13 bytes, 4 lines) from line 4\nfour",
		`{"path": "empty"}`:                          "empty (0 bytes, 0 lines)",
	} {
		if got := s.Call("read_file", with).OK(); got.Text != want || got.JSON != nil {
			t.Errorf("%s gave %q and %s, want %q", with, got.Text, got.JSON, want)
		}
	}
	s.Call("read_file", args{"path": "a.txt", "offset": 5}).Fails("past the end", "4 lines")
	s.Call("read_file", args{"path": "a.txt", "offset": -2}).Fails("negative")
}

func TestFollowingTheNotesReadsEveryCharacterOnce(t *testing.T) {
	var text strings.Builder
	for i := range 3000 {
		fmt.Fprintln(&text, i, strings.Repeat("ü日🙂", i%7))
	}
	text.WriteString("x" + strings.Repeat("ü日🙂", 6000) + "\nlast\n")
	s := writable(t, tree{"long.txt": text.String()})
	note := regexp.MustCompile(`…?\[truncated: [^\]]*offset=(\d+)(?: column=(\d+))?\.?\](?s:.*)`)
	var got strings.Builder
	for offset, column := 1, 0; ; {
		_, page, _ := strings.Cut(s.Call("read_file", args{"path": "long.txt", "offset": offset, "column": column}).OK().Text, "\n")
		next := note.FindStringSubmatch(page)
		if next == nil {
			got.WriteString(page + "\n")
			break
		}
		got.WriteString(strings.TrimSuffix(page, next[0]))
		offset, _ = strconv.Atoi(next[1])
		column, _ = strconv.Atoi(next[2])
	}
	if got.String() != text.String() {
		t.Errorf("read %d bytes that differ from the file's %d", got.Len(), text.Len())
	}
}

func TestTextIsTheSameHoweverItWasSaved(t *testing.T) {
	const text = "# Zürich\nrestart the pump\n"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, strings.ReplaceAll(text, "\n", "\r\n"), "\xef\xbb\xbf" + text, little, big} {
		s := writable(t, tree{"a.md": saved})
		s.Call("read_file", args{"path": "a.md"}).OK("2 lines)\n" + strings.TrimSpace(text))
		s.Call("grep_files", args{"pattern": "^# Zürich$"}).OK("a.md:1:# Zürich")
		s.Call("search_docs", args{"query": "zurich"}).OK("a.md\tZürich\t1\t2\trestart the pump")
		s.Call("count_words", args{"path": "a.md"}).OK("words: 5", "lines: 2")
	}
	s := writable(t, tree{"a.md": "caf\xe9 menu"})
	s.Call("read_file", args{"path": "a.md"}).OK("not UTF-8", "caf\ufffd menu")
	s.lists("search_docs", args{"query": "menu"}, "a.md")
}

func TestEveryListedNameCanBeOpened(t *testing.T) {
	s := writable(t, tree{"cafe\u0301.md": "text", "9.41\u202fAM.md": "text", "a #1 100%.md": "text", "日本語.md": "text"})
	for _, name := range append(s.paths("list_directory", nil), "café.md", "9.41 AM.md") {
		s.Call("read_file", args{"path": name}).OK("\ntext")
	}
	s.lists("find_files", args{"pattern": "café*"}, "cafe\u0301.md")
}

func TestAnImageIsAnImageAndOtherDataIsRefused(t *testing.T) {
	var picture bytes.Buffer
	png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4)))
	s := writable(t, tree{"chart": picture.String(), "a.pdf": "%PDF-1.7 text"})
	got := s.Call("read_file", args{"path": "chart"}).OK()
	if block, ok := got.Content[0].(*mcp.ImageContent); !ok || block.MIMEType != "image/png" || !bytes.Equal(block.Data, picture.Bytes()) || got.JSON != nil {
		t.Errorf("got %#v", got)
	}
	s.Call("read_file", args{"path": "a.pdf"}).Fails("application/pdf")
	s.Call("count_words", args{"path": "chart"}).Fails("not text")
	s.lists("grep_files", args{"pattern": "PNG|PDF"})
}

func TestAWrongPathIsAnsweredWithTheNearest(t *testing.T) {
	s := writable(t, tree{"guides/deploy.md": "", "guides/setup.md": "", "ops/rollback.md": ""})
	for wrong, want := range map[string]string{
		"guides/deplyo.md": "guides/deploy.md", "guide/setup.md": "guides/setup.md", "rollback.md": "ops/rollback.md",
		"guides/setup": "guides/setup.md", "ops/Rollback.txt": "ops/rollback.md",
	} {
		s.Call("read_file", args{"path": wrong}).Fails("Nearest: " + strconv.Quote(want))
	}
	s.Call("list_directory", args{"path": "guide"}).Fails(`"guides"`)
	s.Call("grep_files", args{"pattern": "a", "path": "guide"}).Fails(`"guides"`)
	s.Call("read_file", args{"path": "zebra"}).Fails("does not exist", "list_directory")
}

func TestGlobs(t *testing.T) {
	s := writable(t, tree{"README.md": "", "a/x.md": "", "a/b/y.txt": "", "c/a/z.md": ""})
	for pattern, want := range map[string][]string{
		"*.md": {"README.md", "a/x.md", "c/a/z.md"}, "**/*.txt": {"a/b/y.txt"}, "a/*": {"a/b/", "a/x.md"}, "./*.md": {"README.md"},
		"a/**/*.{md,txt}": {"a/x.md", "a/b/y.txt"}, "readme*": {"README.md"}, "X.md": nil, "a/": {"a/", "c/a/"},
	} {
		s.lists("find_files", args{"pattern": pattern}, want...)
	}
	s.Call("find_files", args{"pattern": "[a"}).Fails("not a glob")
}

func TestGrep(t *testing.T) {
	s := writable(t, tree{"a.md": "one\nTimeout 5\nthree\n", "sub/b.txt": "timeout 30\n"})
	s.Call("grep_files", args{"pattern": `Timeout \d`, "context": 1}).OK("a.md-1-one\na.md:2:Timeout 5\na.md-3-three")
	s.lists("grep_files", args{"pattern": "timeout"}, "sub/b.txt")
	s.lists("grep_files", args{"pattern": "timeout", "ignore_case": true}, "a.md", "sub/b.txt")
	s.lists("grep_files", args{"pattern": "out", "glob": "*.md"}, "a.md")
	s.lists("grep_files", args{"pattern": "out", "path": "sub"}, "sub/b.txt")
	s.lists("grep_files", args{"pattern": "out", "path": "a.md"}, "a.md")
	s.Call("grep_files", args{"pattern": "f(x"}).Fails("missing closing )")
}

func TestAnEmptyResultNamesThePatternThatWasMeant(t *testing.T) {
	s := writable(t, tree{"hosts.md": "f(x) costs $5\n", "sub/hosts.md": "fx\nfx\n"})
	s.Call("grep_files", args{"pattern": "f(x) costs $5"}).OK(`pass f\(x\) costs \$5`)
	s.lists("grep_files", args{"pattern": `f\(x\) costs \$5`}, "hosts.md")
	s.lists("grep_files", args{"pattern": "f(x)"}, "sub/hosts.md", "sub/hosts.md")
	s.Call("find_files", args{"pattern": "hosts"}).OK("pass *hosts*")
	s.lists("find_files", args{"pattern": "hosts.md"}, "hosts.md", "sub/hosts.md")
}

func TestPagesOfGrepHoldEveryMatchOnce(t *testing.T) {
	content, want := tree{}, []string{}
	for i := range 100 {
		name := fmt.Sprintf("d%d/f%02d.txt", i/40, i)
		content[name] = strings.Repeat("a hit\nno\n", 20)
		for line := 1; line < 40; line += 2 {
			want = append(want, fmt.Sprint(name, ":", line))
		}
	}
	s := writable(t, content)
	var got []string
	for offset := 0; len(got) == 0 || offset > 0; {
		var page struct {
			Matches []struct {
				Path string `json:"path"`
				Line int    `json:"line"`
			} `json:"matches"`
			Next int `json:"next_offset"`
		}
		s.Call("grep_files", args{"pattern": "hit", "offset": offset}).OK("hit").Decode(&page)
		for _, m := range page.Matches {
			got = append(got, fmt.Sprint(m.Path, ":", m.Line))
		}
		if offset = page.Next; page.Matches == nil {
			break
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %d matches that differ from the %d wanted", len(got), len(want))
	}
}

func TestFilesAreResourcesWithCompletion(t *testing.T) {
	s := writable(t, tree{"guides/set up ü.md": "# Setup\r\n", "guides/style.md": "", "guides/.env": "", "data.bin": "\x00\x01"})
	if got := s.Read("files://files/guides/set%20up%20%C3%BC.md"); got.Text != "# Setup\r\n" || got.MIMEType != "text/markdown" {
		t.Errorf("got %+v", got)
	}
	if got := s.Read("files://files/data.bin"); string(got.Blob) != "\x00\x01" {
		t.Errorf("got %+v", got)
	}
	for typed, want := range map[string][]string{"G": {"guides/"}, "guides/": {"guides/set up ü.md", "guides/style.md"}, "../": nil} {
		got, err := s.Session.Complete(t.Context(), &mcp.CompleteParams{
			Ref:      &mcp.CompleteReference{Type: "ref/resource", URI: "files://files/{+path}"},
			Argument: mcp.CompleteParamsArgument{Name: "path", Value: typed},
		})
		if err != nil || !slices.Equal(got.Completion.Values, want) {
			t.Errorf("%q: got %+v, %v; want %q", typed, got, err, want)
		}
	}
}
