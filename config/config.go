// Package config makes a server from a tenon.yaml. A Go program can then add
// its own tools:
//
//	srv, err := config.Load("tenon.yaml", database.Kind(), files.Kind())
//	...
//	srv.Add(myTool)
//	srv.Main()
package config

import (
	"cmp"
	"errors"
	"path/filepath"
	"sync"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/saved"
	"github.com/tenon/tenon/source"
)

// partsKey is the key under which the file's parts are set on the server.
const partsKey = "tenon.yaml"

// A Server is a server that came from a file.
type Server struct {
	*tenon.Server
	path    string
	kinds   []source.Kind
	secrets *tenon.Secrets

	instructions string            // for when the file has none
	defaultHTTP  tenon.HTTPOptions // likewise

	reloading sync.Mutex
	loaded    saved.Stamp
	http      httpState
}

// Load reads a configuration whose sources are of the given kinds. It opens no
// source. Its error lists every mistake, a line each, as file:line:column.
func Load(path string, kinds ...source.Kind) (*Server, error) {
	return LoadWith(path, tenon.Options{}, kinds...)
}

// LoadWith is [Load] with options, for what the file does not set.
func LoadWith(path string, options tenon.Options, kinds ...source.Kind) (*Server, error) {
	options.Secrets = cmp.Or(options.Secrets, &tenon.Secrets{})
	s := &Server{path: path, kinds: kinds, secrets: options.Secrets, instructions: options.Instructions, defaultHTTP: options.HTTP, loaded: saved.StampOf(path)}
	l, err := s.read()
	if err != nil {
		return nil, err
	}
	options.Name = cmp.Or(l.top.Name, options.Name, filepath.Base(l.dir))
	options.Version = cmp.Or(l.top.Version, options.Version)
	s.Server = tenon.New(options)
	if err := s.apply(l); err != nil {
		return nil, err
	}
	return s, nil
}

// apply offers what l describes in place of the file's earlier parts, or else changes nothing.
func (s *Server) apply(l *loader) error {
	parts := l.parts(s.Server)
	http := httpState{options: s.defaultHTTP}
	if l.Has(path{"http"}) {
		http = l.buildHTTP(s.http)
	}
	target := s.Server
	if l.Err() != nil {
		target = tenon.New(tenon.Options{}) // only to find the remaining mistakes
	}
	offer := func() error {
		l.place(target.Set(partsKey, parts...))
		return l.Err()
	}
	if l.Err() != nil {
		_ = offer() // l has its errors
	} else if err := s.SetHTTPWith(http.options, offer); l.Err() == nil {
		l.placeHTTP(err)
	}
	if err := l.Err(); err != nil {
		for _, built := range l.sources {
			if built.Instance != nil && built.Close != nil {
				_ = built.Close() // it was never opened
			}
		}
		return errors.New(s.secrets.Redact(err.Error()))
	}
	s.http = http
	s.SetInstructions(cmp.Or(l.top.Instructions, s.instructions))
	return nil
}
