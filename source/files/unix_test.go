//go:build unix

package files_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAPipeIsRefusedAndStallsNothing(t *testing.T) {
	s := writable(t, tree{"a.md": "text"})
	for _, name := range []string{"pipe.md", ".gitignore"} {
		if err := syscall.Mkfifo(filepath.Join(s.dir, name), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	s.Call("read_file", args{"path": "pipe.md"}).Fails("pipe")
	s.Call("write_file", args{"path": "pipe.md", "content": "x", "overwrite": true}).Fails("pipe")
	s.lists("list_directory", nil, "a.md")
	s.lists("grep_files", args{"pattern": "."}, "a.md")
	s.lists("search_docs", args{"query": "text"}, "a.md")
}

func TestAChangeKeepsTheMode(t *testing.T) {
	s := writable(t, tree{"run.sh": "#!/bin/sh\r\necho one\r\n"})
	path := filepath.Join(s.dir, "run.sh")
	os.Chmod(path, 0o755)
	s.Call("edit_file", args{"path": "run.sh", "edits": []args{{"old": "sh\necho one", "new": "sh\necho two"}}}).OK()
	s.holds("run.sh", "#!/bin/sh\r\necho two\r\n")
	s.Call("write_file", args{"path": "run.sh", "content": "true\n", "overwrite": true}).OK()
	if info, _ := os.Stat(path); info.Mode() != 0o755 {
		t.Errorf("the mode became %v", info.Mode())
	}
	os.Chmod(path, 0o444)
	s.Call("write_file", args{"path": "run.sh", "content": "", "overwrite": true}).Fails("read-only")
}
