//go:build unix

package notes_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tenon/tenon/source/notes"
)

func TestANoteThatDoesNotFitLeavesNoPartOfItself(t *testing.T) {
	const room = 1 << 20 // for every file of this process
	path := filepath.Join(t.TempDir(), "notes.jsonl")
	os.WriteFile(path, []byte(strings.Repeat(" ", room-200)+"\n"), 0o600)
	var usual syscall.Rlimit
	syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual)
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: usual.Max}); err != nil {
		t.Skip(err)
	}
	defer syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)

	c := serve(t, notes.Config{Path: path})
	save(c, "first").OK()
	save(c, strings.Repeat("long ", 100)).Fails("Not saved")
	save(c, "second").OK()
	if got := c.Call("read_notes", nil).OK("total: 2"); strings.Contains(got.Text, "warning") {
		t.Error(got.Text)
	}
}
