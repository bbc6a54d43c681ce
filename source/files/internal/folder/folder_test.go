package folder

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// plant makes files under dir. A content that begins with "-> " makes a link.
func plant(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			if err := os.Symlink(filepath.FromSlash(target), path); err != nil {
				t.Skip("links cannot be made here:", err)
			}
		} else if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// offLimits returns every entry under base that the folder at base/docs must leave alone.
func offLimits(base string) map[string]string {
	found := map[string]string{}
	filepath.WalkDir(base, func(path string, e fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		if _, inside := within(filepath.Join(base, "docs"), path); !inside || e.Type().IsRegular() && string(data) == "secret" {
			found[path] = string(data)
		}
		return nil
	})
	return found
}

func FuzzNoPathLeavesTheFolder(f *testing.F) {
	for _, seed := range []string{
		"a.md", "../docs-old/a.md", "BASE/docs-old/a.md", "BASE/docs/../docs-old/new.md", "out", "up/docs-old/a.md", "up/new.md",
		"abs/a.md", "dangling", "loop", "alias", "sub/back/.env", "sub/../.ENV", ".env.", "repo/config", "sub", "sub/hidden.log",
		"server.yml", `..\docs-old\a.md`, "a.md\x00", "new/../../new.md", "/", ".gitignore",
	} {
		f.Add(seed, "moved/here")
		f.Add("a.md", seed)
	}
	f.Fuzz(func(t *testing.T, path, other string) {
		base := t.TempDir()
		plant(t, base, map[string]string{
			"docs-old/a.md": "secret", "docs/.env": "secret", "docs/.git/config": "secret", "docs/sub/hidden.log": "secret",
			"docs/server.yml": "secret", "docs/a.md": "open", "docs/sub/b.md": "open", "docs/.gitignore": "sub/*.log",
			"docs/out": "-> ../docs-old/a.md", "docs/up": "-> ..", "docs/abs": "-> " + filepath.Join(base, "docs-old"),
			"docs/dangling": "-> ../new.md", "docs/loop": "-> loop", "docs/alias": "-> .env", "docs/repo": "-> .git", "docs/sub/back": "-> ..",
		})
		before := offLimits(base)
		folder, err := New(filepath.Join(base, "docs"), nil, func() []string { return []string{filepath.Join(base, "docs", "server.yml")} })
		if err != nil {
			t.Fatal(err)
		}
		path, other = strings.ReplaceAll(path, "BASE", base), strings.ReplaceAll(other, "BASE", base)
		check := func(err error) {
			if _, expected := errors.AsType[*Refusal](err); err != nil && (!expected || strings.Contains(err.Error(), base) && !strings.Contains(path+other, base)) {
				t.Errorf("unfit error: %v", err)
			}
		}
		check(folder.Move(t.Context(), path, other))
		for _, path := range []string{path, other} {
			file, err := folder.Open(path)
			if check(err); err == nil {
				if string(file.Head) == "secret" {
					t.Errorf("%q was read", path)
				}
				file.Close()
			}
			entries, err := folder.List(path)
			check(err)
			for _, e := range entries {
				if slices.Contains([]string{"docs-old", ".env", "config", "hidden.log", "server.yml"}, e.Name) && !strings.Contains(path+other, e.Name) {
					t.Errorf("%q lists %q", path, e.Name)
				}
			}
			check(folder.Edit(t.Context(), path, func([]byte) ([]byte, error) { return []byte("edited"), nil }))
			_, err = folder.Write(t.Context(), path, []byte("written"), true)
			check(err)
		}
		if after := offLimits(base); !maps.Equal(before, after) {
			t.Errorf("what is off limits changed from %v to %v", before, after)
		}
	})
}

func TestIgnoreFilesMeanWhatTheyDoToGit(t *testing.T) {
	base := t.TempDir()
	files := map[string]string{
		".git/HEAD":           "",
		".gitignore":          "*.tmp\n/docs/private/\n/docs\n",
		"docs/.gitignore":     "\xef\xbb\xbf*.log \r\n!keep.log\r\n# note\r\nbuild/\r\n/top.md\r\ncache/**\r\n!cache/kept\r\n{a,b}\r\n\\#hash\r\n",
		"docs/sub/.gitignore": "!*.tmp\ndeep/x.md\n",
	}
	shown := []string{"a", "keep.log", "cache/kept", "sub/a.tmp", "sub/build", "sub/top.md", "sub/x.md"}
	hidden := []string{"a.tmp", "private/a.md", "a.log", "sub/a.log", "build/keep.log", "top.md", "cache/a", "{a,b}", "#hash", "sub/deep/x.md"}
	for _, name := range slices.Concat(shown, hidden) {
		files["docs/"+name] = "text"
	}
	plant(t, base, files)
	folder, _ := New(filepath.Join(base, "docs"), nil, nil)
	for _, name := range slices.Concat(shown, hidden) {
		if got, want := folder.Shows(name), slices.Contains(shown, name); got != want {
			t.Errorf("%s: shown = %v, want %v", name, got, want)
		}
	}
}

func TestAnIgnoreFileAboveTheFolderIsFollowed(t *testing.T) {
	base := t.TempDir()
	plant(t, base, map[string]string{".git/HEAD": "", "docs/salaries.md": "text"})
	folder, _ := New(filepath.Join(base, "docs"), nil, nil)
	before := folder.Shows("salaries.md")
	plant(t, base, map[string]string{".gitignore": "salaries.md"})
	folder.placed.made = folder.placed.made.Add(-placementLife)
	if after := folder.Shows("salaries.md"); !before || after {
		t.Errorf("shown before it was ignored: %v; after: %v", before, after)
	}
}

func TestAnEditStartsAgainWhenAnotherProgramSavesMeanwhile(t *testing.T) {
	dir := t.TempDir()
	plant(t, dir, map[string]string{"a.md": "one"})
	folder, _ := New(dir, nil, nil)
	err := folder.Edit(t.Context(), "a.md", func(before []byte) ([]byte, error) {
		if string(before) == "one" {
			plant(t, dir, map[string]string{"a.md": "two"})
		}
		return []byte(string(before) + " edited"), nil
	})
	if got, _ := os.ReadFile(filepath.Join(dir, "a.md")); err != nil || string(got) != "two edited" {
		t.Errorf("got %q, %v", got, err)
	}
}
