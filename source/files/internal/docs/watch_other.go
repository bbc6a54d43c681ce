//go:build !linux

package docs

import "io/fs"

// A watcher never knows of changes here, so a search looks at the folder
// itself. Watching a tree on macOS takes cgo or a descriptor for every file,
// and on Windows it keeps the user from renaming directories.
type watcher struct{}

func (*watcher) begin(string)                        {}
func (*watcher) add(string)                          {}
func (*watcher) changed() (changed, known bool)      { return false, false }
func (*watcher) take() (changed changes, known bool) { return nil, false }
func (*watcher) close()                              {}

func stampOf(info fs.FileInfo) stamp {
	return stamp{size: info.Size(), modified: info.ModTime().UnixNano()}
}
