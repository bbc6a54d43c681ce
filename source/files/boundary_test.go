package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/config"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/files"
	"github.com/tenon/tenon/source/notes"
	"github.com/tenon/tenon/tenontest"
)

// refuses checks that nothing reads or changes the file at path, which holds "secret".
func (s served) refuses(path, why string) {
	s.t.Helper()
	for _, call := range []struct {
		tool string
		with args
	}{
		{"read_file", args{"path": path}},
		{"count_words", args{"path": path}},
		{"list_directory", args{"path": path}},
		{"grep_files", args{"pattern": ".", "path": path}},
		{"fetch", args{"id": path}},
		{"write_file", args{"path": path, "content": "x", "overwrite": true}},
		{"edit_file", args{"path": path, "edits": []args{{"old": "secret", "new": "x"}}}},
		{"move_file", args{"from": path, "to": "taken.md"}},
		{"move_file", args{"from": "open.md", "to": path}},
	} {
		if call.with["to"] == path && why == "" {
			continue // a file that its content hides has a name like any other
		}
		got := s.Call(call.tool, call.with).Fails(why)
		if !filepath.IsAbs(path) && strings.Contains(got.Text, filepath.Dir(s.dir)) {
			s.t.Errorf("%s names a path outside: %s", call.tool, got.Text)
		}
	}
	if _, err := s.Session.ReadResource(s.t.Context(), &mcp.ReadResourceParams{URI: "files://files/" + path}); err == nil {
		s.t.Errorf("%s is a resource", path)
	}
}

func everything() source.Env {
	return source.Env{Write: true, Picked: []string{"read_file", "search", "fetch"}}
}

func TestNoPathLeadsOutside(t *testing.T) {
	s := serve(t, everything(), files.Config{}, tree{
		"open.md": "open", "../docs-old/a.md": "secret", "link.md": "-> ../docs-old/a.md", "old": "-> ../docs-old", "dangling": "-> ../new.md",
	})
	outside := filepath.Join(s.dir, "../docs-old/a.md")
	for _, path := range []string{"../docs-old/a.md", "x/../../docs-old/a.md", outside, "link.md", "old/a.md", "old/new.md", "dangling"} {
		s.refuses(path, "outside the folder")
	}
	s.lists("list_directory", nil, "open.md")
	s.lists("find_files", args{"pattern": "**"}, "open.md")
	s.lists("grep_files", args{"pattern": "secret"})
	s.lists("search_docs", args{"query": "secret"})
	s.Call("find_files", args{"pattern": "../docs-old/*"}).Fails("outside the folder")
	s.holds("../docs-old/a.md", "secret")
}

func TestALinkSwappedInDuringACallLeadsNowhere(t *testing.T) {
	s := writable(t, tree{"real/a.md": "open", "../docs-old/a.md": "secret", "out": "-> ../docs-old", ".git/a.md": "secret", "hidden": "-> .git"})
	var swapping sync.WaitGroup
	done := make(chan struct{})
	defer swapping.Wait()
	defer close(done)
	swapping.Go(func() {
		for i := 0; ; i++ {
			select {
			case <-done:
				return
			default:
			}
			from, to := filepath.Join(s.dir, []string{"real", "out", "real", "hidden"}[i%4]), filepath.Join(s.dir, "x")
			if os.Rename(from, to) == nil {
				os.Rename(to, from)
			}
		}
	})
	for range 300 {
		if got := s.Call("read_file", args{"path": "x/a.md"}); strings.Contains(got.Text, "\nsecret") {
			t.Fatal("read through the link")
		}
		s.Call("edit_file", args{"path": "x/a.md", "edits": []args{{"old": "secret", "new": "changed"}}})
	}
	s.holds("../docs-old/a.md", "secret")
	s.holds(".git/a.md", "secret")
}

func TestGoodPathsWork(t *testing.T) {
	t.Chdir(string(filepath.Separator))
	s := serve(t, source.Env{}, files.Config{Path: "linked"}, tree{"guide/a.md": "text", "../linked": "-> docs", "latest": "-> guide"})
	for _, path := range []string{"guide/a.md", "./guide//a.md", "guide/../guide/a.md", "latest/a.md",
		filepath.Join(s.dir, "guide/a.md"), filepath.Join(s.dir, "../linked/guide/a.md")} {
		if real, _ := filepath.EvalSymlinks(s.dir); real == s.dir || !strings.HasPrefix(path, s.dir) {
			s.Call("read_file", args{"path": path}).OK("\ntext")
		}
	}
	for _, top := range []string{"", ".", "/"} {
		s.lists("list_directory", args{"path": top}, "guide/", "latest/")
	}
}

func TestSecretsAndNoiseAreOutOfReach(t *testing.T) {
	byName := []string{".env", "app/.env.local", ".git/config", "node_modules/a/readme.md", "tls/server.key", "id_ed25519",
		"tenon.yaml", "tenon.schema.json", "my-server.yml", ".mcp.json", ".claude/settings.json", "build/out.md", "drafts/plan.md", "app/debug.LOG"}
	byContent := tree{"tool": "\x7fELF\x00\x00 secret", "deploy": "-----BEGIN OPENSSH PRIVATE KEY-----\nsecret"}
	content := tree{"open.md": "open secret", ".gitignore": "build/\n", "alias.md": "-> .env"}
	for _, path := range byName {
		content[path] = "secret"
	}
	env := everything()
	env.File = "my-server.yml"
	s := serve(t, env, files.Config{Exclude: []string{"drafts/", "*.log"}}, content)
	s.plant(byContent)
	for _, path := range append(byName, "alias.md") {
		s.refuses(path, "excluded")
		s.holds(path, "secret")
	}
	for path, text := range byContent {
		s.refuses(path, "")
		s.holds(path, text)
	}
	s.lists("list_directory", nil, ".gitignore", "app/", "open.md", "tls/")
	s.lists("find_files", args{"pattern": "*"}, ".gitignore", "app/", "open.md", "tls/")
	s.lists("grep_files", args{"pattern": "secret"}, "open.md")
	s.lists("search_docs", args{"query": "secret"}, "open.md")
	if got := s.Call("read_file", args{"path": "my-servr.yml"}).Fails(); strings.Contains(got.Text, "my-server") {
		t.Errorf("a hidden name is suggested: %s", got.Text)
	}

	// Nor can a write lift an exclusion.
	s.Call("write_file", args{"path": ".gitignore", "content": "", "overwrite": true}).Fails("only the user")
	s.Call("write_file", args{"path": "app/.gitignore", "content": "!*"}).Fails("only the user")
	s.Call("move_file", args{"from": ".gitignore", "to": "was.txt"}).Fails("only the user")
	s.Call("move_file", args{"from": "app", "to": "elsewhere"}).Fails("holds excluded files")
}

func TestThereAreNoResourcesWithoutReadFile(t *testing.T) {
	for _, env := range []source.Env{{Picked: []string{"count_words"}}, {Prefix: "hr", Renamed: map[string]string{"hr_read_file": "read_policy"}}} {
		if src, err := files.New(env, files.Config{Path: "."}); err != nil || src.Resources != nil {
			t.Errorf("%+v: got %v, %v", env, src.Resources, err)
		}
	}
}

func TestAConfiguredServerKeepsItsOwnFilesOutOfReach(t *testing.T) {
	s := served{t: t, dir: t.TempDir()}
	s.plant(tree{"open.md": "open", "server.yml": `
sources:
  docs: {type: files, path: ., write: true}
  memory: {type: notes, path: data/new/notes.jsonl}
`})
	srv, err := config.Load(filepath.Join(s.dir, "server.yml"), files.Kind(), notes.Kind())
	if err != nil {
		t.Fatal(err)
	}
	s.Client = tenontest.Connect(t, srv.Server, nil)
	s.Call("write_file", args{"path": "data/new/notes.jsonl", "content": ""}).Fails("excluded")
	s.Call("save_note", args{"text": "kept"}).OK()
	s.Call("move_file", args{"from": "data", "to": "old"}).Fails("excluded")
	s.Call("read_file", args{"path": "server.yml"}).Fails("excluded")
	s.lists("grep_files", args{"pattern": "."}, "open.md")
}
