//go:build !unix

package folder

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const nonblock = 0

func readDir(dir *os.File) ([]fs.DirEntry, error) { return dir.ReadDir(-1) }

func keepOwner(*os.File, fs.FileInfo) {}

// lockTarget returns what processes that write to the folder lock. A directory
// cannot be locked here, so it is a temporary file named after the folder.
func lockTarget(folder string) (path string, flag int) {
	name := fmt.Sprintf("tenon-%.8x.lock", sha256.Sum256([]byte(strings.ToLower(folder))))
	return filepath.Join(os.TempDir(), name), os.O_CREATE | os.O_RDONLY
}
