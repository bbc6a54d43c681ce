package docs

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// A watcher tells whether any of some directories has changed. It leaves
// inotify's events in the kernel until it is asked, so it needs no goroutine
// and never lags behind a write.
type watcher struct {
	open bool
	fd   int
	path string
	top  fs.FileInfo
	deaf bool // to some directory
}

// begin forgets the changes so far, before a scan of the folder at path.
func (w *watcher) begin(path string) {
	if !w.open {
		fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
		w.fd, w.open = fd, err == nil
	}
	var events [16 << 10]byte
	for more := w.open; more; {
		n, _ := unix.Read(w.fd, events[:])
		more = n > len(events)/2
	}
	w.path, w.deaf = path, !w.open
	w.top, _ = os.Stat(path)
}

// add watches a directory, before it is read.
func (w *watcher) add(dir string) {
	if w.deaf {
		return
	}
	const changes = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_MOVE
	_, err := unix.InotifyAddWatch(w.fd, dir, changes|unix.IN_ONLYDIR)
	if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) && (err != nil || !isLocal(dir)) {
		w.close() // and give the user's other programs their share of watches back
	}
}

// isLocal reports whether every change to a directory passes through this
// kernel, as those to a network or shared folder do not.
func isLocal(dir string) bool {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return false
	}
	switch uint32(stat.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	}
	return false
}

// changed reports whether anything changed since begin, if that can be known.
func (w *watcher) changed() (changed, known bool) {
	if w.deaf {
		return false, false
	}
	waiting, err := unix.IoctlGetInt(w.fd, unix.TIOCINQ)
	top, _ := os.Stat(w.path)
	return waiting > 0 || !os.SameFile(top, w.top), err == nil
}

func (w *watcher) close() {
	if w.open {
		unix.Close(w.fd)
	}
	w.open, w.deaf = false, true
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{info.Size(), info.ModTime().UnixNano(), info.Sys().(*syscall.Stat_t).Ctim.Nano()}
}
