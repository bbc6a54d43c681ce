package docs

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tenon/tenon/source/files/internal/folder"
)

// contents returns all that a search of the index sees, and what it leaves out.
func contents(t *testing.T, x *Index) (seen []string) {
	x.Touch() // where the system reports no changes
	hits, skipped, err := x.Passages(t.Context(), "red green blue")
	if err != nil {
		t.Fatal(err)
	}
	for hit := range hits {
		seen = append(seen, hit.Path+": "+hit.Snippet)
	}
	slices.Sort(seen)
	return append(seen, fmt.Sprint(x.ranks.Len(), " passages, without ", skipped))
}

func TestAnIndexThatFollowedChangesIsLikeANewOne(t *testing.T) {
	top, r := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	dir := func() string { return filepath.Join(top, pick("a", "b", "a/c")) }
	file := func() string { return filepath.Join(pick(top, dir(), dir()), pick("x.md", "y.txt", "z.pdf", ".env")) }
	f, _ := folder.New(top, nil, nil)
	followed := New(f)
	defer followed.Close()
	for step := range 200 {
		for range 1 + r.IntN(3) { // many of these fail, which is a change like any other
			switch r.IntN(16) {
			case 0, 1:
				os.MkdirAll(dir(), 0o777)
			case 2:
				os.Rename(dir(), dir())
			case 3:
				os.RemoveAll(dir())
			case 4:
				os.WriteFile(filepath.Join(pick(top, dir()), ".gitignore"), []byte(pick("", "x.md", "c/")), 0o666)
			case 5, 6:
				os.Remove(file())
			case 7, 8:
				os.Rename(file(), file())
			default:
				os.WriteFile(file(), []byte(fmt.Sprint(pick("red ", "green ", "blue ", "\x00"), step)), 0o666)
			}
		}
		fresh := New(f)
		got, want := contents(t, followed), contents(t, fresh)
		if fresh.Close(); !slices.Equal(got, want) {
			t.Fatalf("step %d: got %q, want %q", step, got, want)
		}
	}
}
