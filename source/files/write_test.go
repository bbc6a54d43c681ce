package files_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/files"
)

func edit(path string, pairs ...string) args {
	var edits []args
	for i := 0; i < len(pairs); i += 2 {
		edits = append(edits, args{"old": pairs[i], "new": pairs[i+1]})
	}
	return args{"path": path, "edits": edits}
}

func TestAReplacementIsNotAPattern(t *testing.T) {
	s := writable(t, tree{"a.md": "one\nprice (.*)\nthree\n"})
	s.Call("edit_file", edit("a.md", "price (.*)", `cost $$5 ${1} $& \1`)).OK("@@ -1,3 +1,3 @@\n one\n-price (.*)\n+cost $$5 ${1} $& \\1\n three")
	s.holds("a.md", "one\ncost $$5 ${1} $& \\1\nthree\n")
}

func TestEditsAreAllOrNothing(t *testing.T) {
	s := writable(t, tree{"a.md": "same\nsame\nother\n"})
	s.Call("edit_file", edit("a.md", "same", "x")).Fails("matches 2 times", "left as it is")
	s.Call("edit_file", edit("a.md", "other", "x", "absent", "y")).Fails("edits[1]", "matches 0 times")
	s.holds("a.md", "same\nsame\nother\n")
	s.Call("edit_file", edit("a.md", "other", "x", "same\nx", "y")).OK()
	s.holds("a.md", "same\ny\n")
	if left, _ := os.ReadDir(s.dir); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestAnEditKeepsTheMarkTheLineEndsAndLinks(t *testing.T) {
	s := writable(t, tree{"a.md": "\xef\xbb\xbfone\r\ntwo\r\nthree", "link.md": "-> a.md"})
	s.Call("edit_file", edit("link.md", "one\ntwo", "one\n1.5\ntwo")).OK("+1.5")
	s.holds("a.md", "\xef\xbb\xbfone\r\n1.5\r\ntwo\r\nthree")
}

func TestNothingIsReplacedUnasked(t *testing.T) {
	s := writable(t, tree{"plan.md": "plan", "draft.md": "draft"})
	s.Call("write_file", args{"path": "plan.md", "content": "new"}).Fails("already exists", "overwrite: true")
	s.Call("move_file", args{"from": "draft.md", "to": "plan.md"}).Fails("already exists")
	s.holds("plan.md", "plan")
	s.holds("draft.md", "draft")
	s.Call("write_file", args{"path": "plan.md", "content": "new", "overwrite": true}).OK("Replaced")
	s.holds("plan.md", "new")
}

func TestWritesAndMovesMakeTheirDirectories(t *testing.T) {
	s := writable(t, nil)
	s.Call("write_file", args{"path": "a/b/c.md", "content": "ü\r\n"}).OK("Created a/b/c.md")
	s.Call("write_file", args{"path": "a/empty", "content": ""}).OK()
	s.Call("move_file", args{"from": "a/b/c.md", "to": "a/d/e.md"}).OK()
	s.Call("move_file", args{"from": "a", "to": "a/inside"}).Fails("into itself")
	s.Call("move_file", args{"from": "a/empty", "to": "a/d"}).Fails(`"a/d/empty"`)
	s.Call("move_file", args{"from": "a", "to": "x/y"}).OK()
	s.Call("write_file", args{"path": "k/key", "content": "-----BEGIN PRIVATE KEY-----"}).Fails("not written")
	s.holds("x/y/d/e.md", "ü\r\n")
	s.lists("find_files", args{"pattern": "*"}, "x/", "x/y/", "x/y/b/", "x/y/d/", "x/y/empty", "x/y/d/e.md")
}

func TestConcurrentEditsThroughTwoServersAllLand(t *testing.T) {
	var text strings.Builder
	for i := range 40 {
		fmt.Fprintf(&text, "todo %d;\n", i)
	}
	first := writable(t, tree{"list.md": text.String()})
	servers := []served{first, serve(t, source.Env{Write: true}, files.Config{Path: first.dir}, nil)}
	var editing sync.WaitGroup
	for i := range 40 {
		editing.Go(func() {
			if got := servers[i%2].Call("edit_file", edit("list.md", fmt.Sprintf("todo %d;", i), fmt.Sprintf("done %d;", i))); got.IsError {
				t.Error(got.Text)
			}
		})
	}
	editing.Wait()
	first.holds("list.md", strings.ReplaceAll(text.String(), "todo", "done"))
}
