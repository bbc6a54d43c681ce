package files_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/files"
	"github.com/tenon/tenon/tenontest"
)

type (
	args = map[string]any
	// A tree gives files' contents by path. One that begins with "-> " is a link.
	tree map[string]string
)

// A served folder is named docs, and has a directory of its own above it.
type served struct {
	*tenontest.Client
	t   *testing.T
	dir string
}

func serve(t *testing.T, env source.Env, config files.Config, content tree) served {
	t.Helper()
	env.Dir = t.TempDir()
	s := served{t: t, dir: filepath.Join(env.Dir, "docs")}
	os.Mkdir(s.dir, 0o777)
	s.plant(content)
	if config.Path == "" {
		config.Path = "docs"
	}
	if env.File != "" {
		env.File = filepath.Join(s.dir, env.File)
	}
	src, err := files.New(env, config)
	if err != nil {
		t.Fatal(err)
	}
	s.Client = tenontest.Serve(t, src)
	return s
}

func writable(t *testing.T, content tree) served {
	t.Helper()
	return serve(t, source.Env{Write: true}, files.Config{}, content)
}

func (s served) plant(content tree) {
	s.t.Helper()
	for name, text := range content {
		path := filepath.Join(s.dir, name)
		os.MkdirAll(filepath.Dir(path), 0o777)
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			if err := os.Symlink(filepath.FromSlash(target), path); err != nil {
				s.t.Skip("links cannot be made here:", err)
			}
		} else if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			s.t.Fatal(err)
		}
	}
}

// holds checks a file's bytes.
func (s served) holds(name, want string) {
	s.t.Helper()
	if got, err := os.ReadFile(filepath.Join(s.dir, name)); err != nil || string(got) != want {
		s.t.Errorf("%s holds %.200q (%v), want %.200q", name, got, err, want)
	}
}

// paths returns the paths or names in a call's list.
func (s served) paths(tool string, arguments args) []string {
	s.t.Helper()
	type located struct {
		Path string `json:"path"`
	}
	var result struct {
		Entries []string  `json:"entries"`
		Paths   []string  `json:"paths"`
		Matches []located `json:"matches"`
		Results []located `json:"results"`
	}
	s.Call(tool, arguments).Decode(&result)
	paths := slices.Concat(result.Entries, result.Paths)
	for _, item := range slices.Concat(result.Matches, result.Results) {
		paths = append(paths, item.Path)
	}
	return paths
}

// lists checks the paths in a call's list, and their order.
func (s served) lists(tool string, arguments args, want ...string) {
	s.t.Helper()
	if got := s.paths(tool, arguments); !slices.Equal(got, want) {
		s.t.Errorf("%s %v gave %q, want %q", tool, arguments, got, want)
	}
}

func (s served) toolNames() (names []string) {
	for _, tool := range s.Tools() {
		names = append(names, tool.Name)
	}
	return names
}

func TestOnlyReadingToolsAreOfferedUnlessAsked(t *testing.T) {
	s := serve(t, source.Env{About: "Runbooks, wikis and design documents"}, files.Config{}, nil)
	if got, want := s.toolNames(), []string{"count_words", "find_files", "grep_files", "list_directory", "read_file", "search_docs"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	const most = 5200 // every conversation pays for these bytes
	listing, _ := json.Marshal(s.Tools())
	if t.Log(len(listing), "bytes"); len(listing) > most {
		t.Errorf("the definitions take %d bytes, above %d", len(listing), most)
	}
}

func TestDescriptionsUseTheUsersWordsAndNames(t *testing.T) {
	s := serve(t, source.Env{About: "On-call runbooks.", Prefix: "ops", Write: true}, files.Config{}, nil)
	for _, tool := range s.Tools() {
		if !strings.HasPrefix(tool.Name, "ops_") || !strings.Contains(tool.Description, "On-call runbooks") {
			t.Errorf("%s: %s", tool.Name, tool.Description)
		}
	}
	s.Call("ops_read_file", args{"path": "."}).Fails("directory", "ops_list_directory")
}

func TestMistakesAreReportedTogether(t *testing.T) {
	_, err := files.New(source.Env{}, files.Config{Path: "files.go", Exclude: []string{"*.log", "[a"}, URL: "wiki.example"})
	for _, want := range []string{"path: ", "exclude.1: ", "url: "} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v lacks %q", err, want)
		}
	}
}

func TestAMissingFolderIsServedOnceItAppears(t *testing.T) {
	s := serve(t, source.Env{}, files.Config{Path: "docs/later"}, nil)
	s.Call("list_directory", nil).Fails("folder is missing")
	s.plant(tree{"later/a.md": "text"})
	s.lists("list_directory", nil, "a.md")
}
