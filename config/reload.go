package config

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/variables"
)

// pollEvery is how often the files are looked at. Polling, unlike watching,
// follows editors that rename, links that are swapped, and network folders.
const pollEvery = 250 * time.Millisecond

// Reload reads the file again, and serves what it now says without dropping a
// call. If the file has a mistake, nothing changes.
func (s *Server) Reload() error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	s.loaded = stampOf(s.path)
	l, err := s.read()
	if err != nil {
		return err
	}
	return s.apply(l)
}

// Watch reloads whenever the file or the .env beside it is saved, and logs the
// outcome, until ctx ends. [Server.Run] and [Server.Main] do so by themselves.
func (s *Server) Watch(ctx context.Context) {
	if info, err := os.Stat(s.path); err == nil && !info.Mode().IsRegular() {
		return // a pipe can be read only once
	}
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	var last stamp
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s.reloading.Lock()
		loaded, now := s.loaded, stampOf(s.path)
		s.reloading.Unlock()
		settled := now.equal(last) // half a file may be valid, and lack its guards
		if last = now; !settled || now.equal(loaded) {
			continue
		}
		if err := s.Reload(); err != nil {
			s.Logger().Error("the saved configuration has mistakes, so the old one stays", "error", err)
		} else {
			s.Logger().Info("reloaded", "file", s.path)
		}
	}
}

// Run is [tenon.Server.Run], with [Server.Watch].
func (s *Server) Run(ctx context.Context, flags tenon.Flags) error {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	go s.Watch(watching)
	return s.Server.Run(ctx, flags)
}

// Main is [tenon.Server.Main], with [Server.Watch].
func (s *Server) Main() {
	go s.Watch(context.Background())
	s.Server.Main()
}

// A stamp is the state of the file and its .env; nil for one that is missing.
type stamp [2]os.FileInfo

func stampOf(file string) (s stamp) {
	for i, name := range []string{file, filepath.Join(filepath.Dir(file), variables.DotEnv)} {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			s[i] = info
		}
	}
	return s
}

func (s stamp) equal(other stamp) bool {
	for i, a := range s {
		b := other[i]
		if (a == nil) != (b == nil) || a != nil && (!os.SameFile(a, b) || a.Size() != b.Size() || !a.ModTime().Equal(b.ModTime())) {
			return false
		}
	}
	return true
}
