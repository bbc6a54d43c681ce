package notes_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/notes"
	"github.com/tenon/tenon/tenontest"
)

func serve(t *testing.T, config notes.Config) *tenontest.Client {
	t.Helper()
	src, err := notes.New(source.Env{}, config)
	if err != nil {
		t.Fatal(err)
	}
	return tenontest.Serve(t, src)
}

func save(c *tenontest.Client, text string) *tenontest.Result {
	return c.Call("save_note", map[string]string{"text": text})
}

// texts reads every page of the notes that a query finds.
func texts(c *tenontest.Client, query string) (all []string) {
	for offset := 0; ; {
		var page struct {
			Notes []struct {
				Text string `json:"text"`
			} `json:"notes"`
			Next int `json:"next_offset"`
		}
		c.Call("read_notes", map[string]any{"query": query, "offset": offset, "limit": 100}).Decode(&page)
		for _, n := range page.Notes {
			all = append(all, n.Text)
		}
		if offset = page.Next; offset == 0 {
			return all
		}
	}
}

func TestNotesComeBackNewestFirstOrBestFirst(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "notes.jsonl")
	c := serve(t, notes.Config{Path: path})
	c.Call("read_notes", nil).OK("No note has been saved")
	saved := []string{"Deploys freeze on Fridays", "two\nlines, \"quoted\" <b> ü 🙂\u2028", "Ana deployed the search index on a Monday"}
	for _, text := range saved {
		save(c, text).OK()
	}
	for _, c := range []*tenontest.Client{c, serve(t, notes.Config{Path: path})} {
		if got, want := texts(c, ""), []string{saved[2], saved[1], saved[0]}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if got, want := texts(c, "when is the deploy freeze?"), []string{saved[0], saved[2]}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	c.Call("read_notes", `{"limit": 1}`).OK("total: 3", "next_offset: 1")
	c.Call("read_notes", `{"query": "zebra"}`).OK("No note has these words")

	file, _ := os.ReadFile(path)
	for line := range strings.Lines(string(file)) {
		var fields map[string]string
		if err := json.Unmarshal([]byte(line), &fields); err != nil || len(fields) != 2 || fields["time"] == "" || !slices.Contains(saved, fields["text"]) {
			t.Errorf("the stored line %q: %v", line, err)
		}
	}
}

func TestALongOrEmptyNoteIsRefused(t *testing.T) {
	for _, limit := range []struct{ configured, want int }{{0, 2000}, {280, 280}} {
		c := serve(t, notes.Config{Path: filepath.Join(t.TempDir(), "notes.jsonl"), MaxLength: limit.configured})
		save(c, strings.Repeat("🙂", limit.want)).OK()
		save(c, strings.Repeat("a", limit.want+1)).Fails(fmt.Sprint(limit.want+1, " characters"), fmt.Sprint("limit is ", limit.want), "Shorten")
		save(c, " \n").Fails("empty")
		c.Call("read_notes", nil).OK("total: 1")
	}
}

func TestADamagedLineIsSkippedAndKept(t *testing.T) {
	const before = `{"time":"2026-01-01T00:00:00Z","text":"first"}` + "\n" + `{"time":"2026-01-02T00:00:00Z","te`
	path := filepath.Join(t.TempDir(), "notes.jsonl")
	os.WriteFile(path, []byte(before), 0o600)
	c := serve(t, notes.Config{Path: path})
	c.Call("read_notes", nil).OK("first", "line 2")
	save(c, "second").OK()
	c.Call("read_notes", nil).OK("first", "second", "line 2")
	if after, _ := os.ReadFile(path); !strings.HasPrefix(string(after), before) {
		t.Errorf("the file became %q", after)
	}
	src, _ := notes.New(source.Env{}, notes.Config{Path: path})
	if found := src.Check(t.Context()); len(found) != 1 || !found[0].Warning || !strings.Contains(found[0].Message, "line 2") {
		t.Errorf("the check found %+v", found)
	}
}

func TestTheFileMayBeSavedByAnEditor(t *testing.T) {
	const line = `{"time": "2026-01-01T00:00:00Z", "text": "Zürich", "tag": 1}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(line + "\r\n")
	path := filepath.Join(t.TempDir(), "notes.jsonl")
	c := serve(t, notes.Config{Path: path})
	for _, content := range []string{line, "\n" + line + "\r\n\r\n", "\xef\xbb\xbf" + line + "\n", utf16} {
		os.WriteFile(path, []byte(content), 0o600)
		save(c, "Genève").OK()
		if got := c.Call("read_notes", nil).OK("total: 2", "Zürich", "Genève"); strings.Contains(got.Text, "warning") {
			t.Errorf("%q: %s", content, got.Text)
		}
	}
}

func TestAFailureToWriteNamesNoPath(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "private")
	c := serve(t, notes.Config{Path: filepath.Join(dir, "notes.jsonl")})
	os.WriteFile(dir, nil, 0o600)
	if got := save(c, "lost").Fails("Not saved"); strings.Contains(got.Text, "private") {
		t.Error(got.Text)
	}
}

// TestWriter is the child process of the tests below. It prints each note that
// the server has acknowledged.
func TestWriter(t *testing.T) {
	var name string
	var count int
	if _, err := fmt.Sscan(os.Getenv("WRITER"), &name, &count); err != nil {
		return
	}
	c := serve(t, notes.Config{Path: os.Getenv("WRITER_PATH")})
	for i := range count {
		text := fmt.Sprintf("note %s %d %s", name, i, strings.Repeat("x", i%7*200))
		save(c, text).OK()
		fmt.Println(text)
	}
}

func startWriter(t *testing.T, path string, name, count int) (*exec.Cmd, *bufio.Scanner) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestWriter$")
	cmd.Env = append(os.Environ(), fmt.Sprintf("WRITER=w%d %d", name, count), "WRITER_PATH="+path)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	return cmd, bufio.NewScanner(out)
}

func TestTwoProcessesShareAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.jsonl")
	first, firstOut := startWriter(t, path, 1, 30)
	second, secondOut := startWriter(t, path, 2, 30)
	for firstOut.Scan() || secondOut.Scan() {
	}
	second.Wait()
	first.Wait()
	if got := slices.Compact(slices.Sorted(slices.Values(texts(serve(t, notes.Config{Path: path}), "")))); len(got) != 60 {
		t.Errorf("%d notes survive, want 60", len(got))
	}
}

func TestNoAcknowledgedNoteIsLostWhenTheProcessIsKilled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.jsonl")
	var acknowledged []string
	const rounds = 10
	for round := range rounds {
		cmd, out := startWriter(t, path, round, 100000)
		for n := 0; out.Scan(); n++ {
			acknowledged = append(acknowledged, out.Text())
			if n == 3*round {
				cmd.Process.Kill()
			}
		}
		cmd.Wait()
	}
	kept := texts(serve(t, notes.Config{Path: path}), "")
	if len(acknowledged) < 100 {
		t.Fatalf("only %d notes were acknowledged", len(acknowledged))
	}
	for _, text := range acknowledged {
		if !slices.Contains(kept, text) {
			t.Errorf("lost %.20q", text)
		}
	}
}
