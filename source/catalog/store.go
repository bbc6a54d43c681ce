package catalog

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tenon/tenon"
)

const (
	maxFileSize = 32 << 20
	// A folder is looked over again once this many times the last look's duration
	// has passed: on nearly every call if it is small, and at a bounded cost if it is not.
	restFactor = 10
	maxRest    = 2 * time.Second
)

// A store keeps the index in step with the files.
type store struct {
	path string
	log  *slog.Logger

	mu      sync.Mutex
	files   map[string]*file
	index   *index
	nextDue time.Time
}

type file struct {
	info fs.FileInfo
	parsed
}

func (s *store) current(ctx context.Context) (*index, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index == nil || !time.Now().Before(s.nextDue) {
		if err := s.refresh(ctx); err != nil {
			return nil, &tenon.Error{Message: "The catalog cannot be read; the server's log says why.", Cause: err}
		}
	}
	return s.index, nil
}

func (s *store) refresh(ctx context.Context) error {
	start := time.Now()
	names, infos, inFolder, err := s.list(ctx)
	if err != nil && (s.index == nil || ctx.Err() != nil) {
		return err
	} else if err != nil { // as while an editor replaces the file
		s.log.Warn("the catalog is missing; serving what it last held", "error", err)
		return nil
	}
	if inFolder {
		s.nextDue = time.Now().Add(min(maxRest, restFactor*time.Since(start)))
	}
	files, changed := make(map[string]*file, len(names)), s.index == nil || len(names) != len(s.files)
	for i, name := range names {
		old := s.files[name]
		if files[name] = old; old == nil || !sameVersion(old.info, infos[i]) {
			files[name], changed = s.read(name, infos[i], old, inFolder), true
		}
	}
	if s.files = files; !changed {
		return nil
	}
	x := &index{}
	for _, name := range names {
		x.services, x.faults = append(x.services, files[name].services...), append(x.faults, files[name].faults...)
	}
	if len(x.services) == 0 && len(x.faults) > 0 && s.index == nil {
		return fmt.Errorf("%s", x.faults[0])
	}
	x.build()
	var known []string
	if s.index != nil {
		known = s.index.faults
	}
	for _, fault := range x.faults[:min(len(x.faults), 20)] {
		if !slices.Contains(known, fault) {
			s.log.Warn(fault)
		}
	}
	s.index = x
	return nil
}

func sameVersion(a, b fs.FileInfo) bool {
	return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && os.SameFile(a, b)
}

// read parses a file. One that is broken keeps the services that it last had.
func (s *store) read(name string, info fs.FileInfo, old *file, inFolder bool) *file {
	f := &file{info: info}
	var data []byte
	err := fmt.Errorf("%s: the file is larger than the limit of %d MiB", name, maxFileSize>>20)
	if info.Size() <= maxFileSize {
		data, err = os.ReadFile(name)
	}
	if err != nil {
		f.parsed = parsed{faults: []string{err.Error()}, broken: true}
	} else {
		f.parsed = parse(name, data, inFolder)
	}
	if f.broken && old != nil && len(old.services) > 0 {
		f.services = old.services
	}
	return f
}

// list finds the catalog's files, in order.
func (s *store) list(ctx context.Context) (names []string, infos []fs.FileInfo, inFolder bool, err error) {
	info, err := os.Stat(s.path)
	if err != nil || !info.IsDir() {
		return []string{s.path}, []fs.FileInfo{info}, false, err
	}
	root := s.path + string(filepath.Separator) // so that a link to a folder is followed
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch extension := strings.ToLower(filepath.Ext(name)); {
		case err != nil && name == root:
			return err
		case err != nil || name == root:
		case entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".git" || strings.HasPrefix(entry.Name(), "..")):
			return fs.SkipDir // Kubernetes keeps a mounted file's versions in folders named ..*
		case !strings.HasPrefix(entry.Name(), "._") && (extension == ".yaml" || extension == ".yml" || extension == ".json"):
			if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
				names, infos = append(names, name), append(infos, info)
			}
		}
		return ctx.Err()
	})
	return names, infos, true, err
}
