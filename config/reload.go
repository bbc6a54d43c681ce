package config

import (
	"context"
	"os"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/saved"
)

// Reload reads the file again, and serves what it now says without dropping a
// call. If the file has a mistake, nothing changes.
func (s *Server) Reload() error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	s.loaded = saved.StampOf(s.path)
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
	loaded := func() saved.Stamp {
		s.reloading.Lock()
		defer s.reloading.Unlock()
		return s.loaded
	}
	for saved.Await(ctx, s.path, loaded) {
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
