// Package folder is the boundary of a files source. Every path is taken one
// name at a time through [os.Root], and each name is held against the
// exclusions, so that no link and no spelling reaches what they hide.
//
// Paths are relative to the folder and separated by slashes; "" is the folder.
package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// A Folder is a directory tree less what is excluded from it. It holds nothing
// open between calls, so the directory may appear late or be replaced. Its
// methods are safe for concurrent use.
type Folder struct {
	path    string // absolute
	exclude *rules
	protect func() []string
	writing chan struct{}

	mu     sync.Mutex
	placed *placement
}

// placementLife is how long a change outside the folder may go unnoticed.
const placementLife = time.Second

// A placement is what follows from where the folder really is.
type placement struct {
	made      time.Time
	info      fs.FileInfo
	real      string          // the path, without links
	outer     *rules          // from .gitignore files above the folder
	protected map[string]bool // paths inside it, in lower case
}

// New returns the folder at path, without opening it. The patterns in exclude
// have .gitignore's syntax, and ignore letter case. Protect, unless nil, gives
// more files to hide, by their paths on this machine; it is called from first use on.
func New(path string, exclude []string, protect func() []string) (*Folder, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	f := &Folder{path: path, exclude: new(rules), protect: protect, writing: make(chan struct{}, 1)}
	for _, pattern := range exclude {
		if err := CheckPattern(pattern); err != nil {
			return nil, err
		}
		if rest, ok := strings.CutPrefix(pattern, "./"); ok {
			pattern = "/" + rest
		}
		f.exclude.add(looseLower(strings.TrimSpace(pattern)))
	}
	return f, nil
}

// Path returns the folder's absolute path on this machine.
func (f *Folder) Path() string { return f.path }

// top opens the folder's own directory.
func (f *Folder) top() (*Dir, error) {
	root, err := os.OpenRoot(f.path)
	if err != nil {
		return nil, explain(".", err)
	}
	placed, err := f.place(root)
	if err != nil {
		root.Close()
		return nil, explain(".", err)
	}
	return newDir(f, placed, root, "", placed.outer)
}

func (f *Folder) place(root *os.Root) (*placement, error) {
	info, err := root.Stat(".")
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.placed != nil && os.SameFile(f.placed.info, info) && time.Since(f.placed.made) < placementLife {
		return f.placed, nil
	}
	real, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return nil, err
	}
	p := &placement{made: time.Now(), info: info, real: real, outer: outerRules(real), protected: map[string]bool{}}
	if f.protect != nil {
		for _, file := range f.protect() {
			file, _ = filepath.Abs(file)
			// Its own name, which may be a link, and the file that it leads to.
			for _, path := range []string{filepath.Join(resolve(filepath.Dir(file)), filepath.Base(file)), resolve(file)} {
				if rel, ok := within(looseLower(real), looseLower(path)); ok {
					p.protected[rel] = true
				}
			}
		}
	}
	f.placed = p
	return p, nil
}

// resolve follows the links in as much of an absolute path as exists.
func resolve(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	} else if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolve(dir), filepath.Base(path))
	}
	return path
}

// within returns the absolute path as a path inside dir, if it is one.
func within(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}
