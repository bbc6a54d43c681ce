//go:build unix

package folder

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// nonblock keeps a pipe that was put in a file's place from stalling the open.
const nonblock = syscall.O_NONBLOCK

// readDir reads names and types. It goes through a second descriptor, because
// a file opened by an os.Root also stats every entry, at several times the cost.
func readDir(dir *os.File) ([]fs.DirEntry, error) {
	fd, err := unix.FcntlInt(dir.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	plain := os.NewFile(uintptr(fd), dir.Name())
	defer plain.Close()
	return plain.ReadDir(-1)
}

// keepOwner gives a new file the owner of the one that it replaces, if allowed.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		file.Chown(-1, int(stat.Gid))
	}
}

// lockTarget returns what processes that write to the folder lock: the
// directory itself, so that nothing is left behind in it.
func lockTarget(folder string) (path string, flag int) { return folder, os.O_RDONLY }
