package docs

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// A watcher tells what has changed in some directories. It leaves inotify's
// events in the kernel until it is asked, so it needs no goroutine and never
// lags behind a write.
type watcher struct {
	fd   int
	dirs map[int32]string // by watch; nil unless it hears every directory
	path string
	top  fs.FileInfo
}

// begin forgets all directories and changes, before a scan of the folder at path.
func (w *watcher) begin(path string) {
	if w.dirs == nil {
		var err error
		if w.fd, err = unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC); err != nil {
			return
		}
	}
	w.dirs, w.path = map[int32]string{}, path
	w.top, _ = os.Stat(path)
	w.take()
}

// add watches a directory of the folder, before it is read.
func (w *watcher) add(dir string) {
	if w.dirs == nil {
		return
	}
	const changes = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_MOVE
	path := filepath.Join(w.path, dir)
	watch, err := unix.InotifyAddWatch(w.fd, path, changes|unix.IN_ONLYDIR)
	switch {
	case errors.Is(err, fs.ErrPermission), errors.Is(err, fs.ErrNotExist):
	case err != nil || !isLocal(path):
		w.close() // and give the user's other programs their share of watches back
	default:
		w.dirs[int32(watch)] = dir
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

// changed reports whether there is anything to take, if that can be known.
func (w *watcher) changed() (changed, known bool) {
	if w.dirs == nil {
		return false, false
	}
	waiting, err := unix.IoctlGetInt(w.fd, unix.TIOCINQ)
	return waiting > 0 || w.replaced(), err == nil
}

func (w *watcher) replaced() bool {
	top, _ := os.Stat(w.path)
	return !os.SameFile(top, w.top)
}

// take returns the files that changed since begin or the last take. They are
// not known if a directory changed, or if the kernel dropped events.
func (w *watcher) take() (changed changes, known bool) {
	if w.dirs == nil {
		return nil, false
	}
	waiting, err := unix.IoctlGetInt(w.fd, unix.TIOCINQ)
	events := make([]byte, waiting)
	n, _ := unix.Read(w.fd, events)
	if err != nil || max(n, 0) != waiting || w.replaced() {
		return nil, false
	}
	changed = changes{}
	for len(events) > 0 {
		var e unix.InotifyEvent
		size, err := binary.Decode(events, binary.NativeEndian, &e)
		if err != nil || e.Len == 0 || e.Mask&unix.IN_ISDIR != 0 {
			return nil, false
		}
		name := unix.ByteSliceToString(events[size : size+int(e.Len)])
		events = events[size+int(e.Len):]
		if dir, watched := w.dirs[e.Wd]; watched {
			if changed[dir] == nil {
				changed[dir] = map[string]bool{}
			}
			changed[dir][name] = true
		}
	}
	return changed, true
}

func (w *watcher) close() {
	if w.dirs != nil {
		unix.Close(w.fd)
	}
	w.dirs = nil
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{info.Size(), info.ModTime().UnixNano(), info.Sys().(*syscall.Stat_t).Ctim.Nano()}
}
