package install

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/tenon/tenon/internal/install/edit"
)

// A receipt records what had to be created for the first server in a File, so
// that removing the last one gives the earlier bytes back. Without it an empty
// object stays behind, which no host minds; so no failure here is an error.
type receipt struct {
	Version int         `json:"version"`
	File    string      `json:"file"`
	Origin  edit.Origin `json:"origin"`
	Created int         `json:"created"` // the file, and then the folders above it

	at string
}

const receiptVersion = 1

func receiptPath(m Machine, f File) string {
	sum := sha256.Sum256([]byte(strings.Join(append([]string{f.Path}, f.Key...), "\x00")))
	return filepath.Join(m.stateDir(), fmt.Sprintf("install-%x.json", sum[:12]))
}

func saveReceipt(m Machine, f File, origin edit.Origin, created int) {
	data, _ := json.Marshal(receipt{Version: receiptVersion, File: f.Path, Origin: origin, Created: created})
	if os.MkdirAll(m.stateDir(), 0o700) == nil {
		_ = writeFile(receiptPath(m, f), data, 0o600)
	}
}

func readReceipt(m Machine, f File) *receipt {
	r := &receipt{at: receiptPath(m, f)}
	data, _ := os.ReadFile(r.at)
	if json.Unmarshal(data, r) != nil || r.Version != receiptVersion || r.File != f.Path {
		return nil
	}
	return r
}

// removeCreated deletes the file, and the folders made for it if they are empty.
func (r *receipt) removeCreated() error {
	if err := os.Remove(r.File); err != nil {
		return err
	}
	os.Remove(r.at)
	for n, dir := 1, filepath.Dir(r.File); n < r.Created && os.Remove(dir) == nil; n++ {
		dir = filepath.Dir(dir)
	}
	return nil
}

// lock makes other runs of tenon wait until unlock is called, so that two
// changes to one file cannot lose each other.
func lock(m Machine) (unlock func()) {
	file := flock.New(filepath.Join(m.stateDir(), "install.lock"))
	if os.MkdirAll(m.stateDir(), 0o700) == nil {
		_ = file.Lock() // unlocked, write still notices most clashes
	}
	return func() { file.Close() }
}
