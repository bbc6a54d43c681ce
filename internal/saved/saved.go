// Package saved tells when a tenon.yaml, or the .env beside it, has been saved.
package saved

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/tenon/tenon/internal/variables"
)

// pollEvery is how often the files are looked at. Polling, unlike watching,
// follows editors that rename, links that are swapped, and network folders.
const pollEvery = 250 * time.Millisecond

// A Stamp is the state of a file and its .env; nil for one that is missing.
type Stamp [2]os.FileInfo

// StampOf returns the present state. The file "" never changes.
func StampOf(file string) (s Stamp) {
	if file == "" {
		return s
	}
	for i, name := range []string{file, filepath.Join(filepath.Dir(file), variables.DotEnv)} {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			s[i] = info
		}
	}
	return s
}

func (s Stamp) equal(other Stamp) bool {
	for i, a := range s {
		b := other[i]
		if (a == nil) != (b == nil) || a != nil && (!os.SameFile(a, b) || a.Size() != b.Size() || !a.ModTime().Equal(b.ModTime())) {
			return false
		}
	}
	return true
}

// Await returns true once the files differ from what known returns, and have been
// left alone for a moment: half a file may be valid, and lack its guards. It
// returns false when ctx ends.
func Await(ctx context.Context, file string, known func() Stamp) bool {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for last := known(); ; {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
		}
		now := StampOf(file)
		if now.equal(last) && !now.equal(known()) {
			return true
		}
		last = now
	}
}
