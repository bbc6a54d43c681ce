package files_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/files"
)

func TestAHitLeadsToItsPassage(t *testing.T) {
	s := writable(t, tree{
		"db.md":   "# Database\n\n## Backups\nTaken nightly.\n\n## Failing over\nPromote the replica.\nRestart the clients.\n\n## Restoring\nUse a new instance.\n",
		"main.go": "func promoteCoupon() {}\n",
	})
	s.Call("search_docs", args{"query": "how do I fail over by promoting replicas?"}).OK("db.md\tFailing over\t6\t3\tPromote the replica. Restart the clients.\nmain.go")
	s.Call("read_file", args{"path": "db.md", "offset": 6, "limit": 3}).OK("\n## Failing over\nPromote the replica.\nRestart the clients.\n[more")
	s.lists("search_docs", args{"query": "promote replica", "limit": 1}, "db.md")
	for _, query := range []string{"", `"`, "NEAR(a OR -*", "\x00", strings.Repeat("zebra ", 10000)} {
		s.Call("search_docs", args{"query": query}).OK("No passage")
	}
}

func TestSearchGoesOnPastItsLimit(t *testing.T) {
	s := writable(t, tree{"a.md": "pump pump pump", "b.md": "pump pump oil", "c.md": "pump oil oil"})
	s.Call("search_docs", args{"query": "pump", "limit": 2}).OK("next_offset: 2")
	s.lists("search_docs", args{"query": "pump", "limit": 1, "offset": 1}, "b.md")
	s.lists("search_docs", args{"query": "pump", "limit": 2, "offset": 2}, "c.md")
}

func TestSearchFollowsChanges(t *testing.T) {
	s := writable(t, tree{"a.md": "alpha", "b.md": "alpha", "c.md": "alpha"})
	s.lists("search_docs", args{"query": "alpha"}, "a.md", "b.md", "c.md")

	s.plant(tree{"a.md": "gamma", "new/d.md": "alpha", ".gitignore": "c.md"})
	os.Remove(filepath.Join(s.dir, "b.md"))
	time.Sleep(time.Second) // where the system reports no changes
	s.lists("search_docs", args{"query": "alpha"}, "new/d.md")
	s.lists("search_docs", args{"query": "gamma"}, "a.md")

	s.Call("edit_file", args{"path": "a.md", "edits": []args{{"old": "gamma", "new": "delta"}}}).OK()
	s.lists("search_docs", args{"query": "delta"}, "a.md")
}

func TestTheFirstSearchSeesEveryFileOrSaysWhichItLeftOut(t *testing.T) {
	content := tree{"zz/last.md": "needle", "a.pdf": "%PDF-1.7", "huge.txt": "needle " + strings.Repeat("x\n", 9<<20)}
	for i := range 300 {
		content[fmt.Sprintf("%d.md", i)] = strings.Repeat("hay ", 500)
	}
	writable(t, content).Call("search_docs", args{"query": "needle"}).OK("zz/last.md", "Incomplete: 2", "huge.txt", "a.pdf")
}

type document struct {
	ID, Title, Text, URL string
	Metadata             struct {
		NextID string `json:"next_id"`
	}
}

// research calls search or fetch, and reads the text half as ChatGPT does.
func (s served) research(tool string, with args, into any) {
	s.t.Helper()
	got := s.Call(tool, with).OK()
	if err := json.Unmarshal([]byte(got.Text), into); err != nil || got.JSON == nil || len(got.Content) != 1 {
		s.t.Fatalf("%s gave %.200s: %v", tool, got.Text, err)
	}
}

func TestSearchAndFetchSuitDeepResearch(t *testing.T) {
	long := "# Manual\n" + strings.Repeat("A \"quoted\" line of filler.\n\n", 2000) + "## Appendix\nzebra\n"
	picked := source.Env{Picked: []string{"search", "fetch"}}
	s := serve(t, picked, files.Config{URL: "https://wiki.example/ops?raw=1"}, tree{"a b/#1 100%.md": "# Pumps\n## One\npump\n## Two\npump\n", "long.md": long})
	for _, tool := range s.Tools() {
		input := tool.InputSchema.(map[string]any)
		if slices.Contains(picked.Picked, tool.Name) && (len(input["properties"].(map[string]any)) != 1 || tool.OutputSchema == nil) {
			t.Errorf("%s takes %v and gives %v", tool.Name, input, tool.OutputSchema)
		}
	}
	want := `{"results":[{"id":"a b/#1 100%.md","title":"Pumps","url":"https://wiki.example/ops/a%20b/%231%20100%25.md?raw=1"}]}`
	if got := s.Call("search", args{"query": "pump"}).OK(); got.Text != want || string(got.JSON) != want {
		t.Errorf("got %s and %s, want %s", got.Text, got.JSON, want)
	}

	var found struct{ Results []document }
	var doc document
	s.research("search", args{"query": "zebra"}, &found)
	if s.research("fetch", args{"id": found.Results[0].ID}, &doc); !strings.Contains(doc.Text, "zebra") || doc.Title != "Manual" || doc.URL != found.Results[0].URL {
		t.Errorf("%+v led to %+v", found, doc)
	}
	whole := ""
	for id := "long.md"; id != ""; id = doc.Metadata.NextID {
		doc = document{}
		s.research("fetch", args{"id": id}, &doc)
		whole += doc.Text
	}
	if whole != long {
		t.Errorf("the parts have %d bytes that differ from the file's %d", len(whole), len(long))
	}
	serve(t, picked, files.Config{}, tree{"a.md": "pump"}).Call("search", args{"query": "pump"}).OK(`"title":"a.md","url":"files://files/a.md"`)
}
