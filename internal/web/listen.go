package web

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

// Listen listens on HOST:PORT. Without a host it listens on 127.0.0.1.
func Listen(address string) (net.Listener, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil || port == "" || strings.Trim(port, "0123456789") != "" {
		return nil, fmt.Errorf("%q is not an address; give a port, as in 8080, or HOST:PORT, as in 0.0.0.0:8080", strings.TrimPrefix(address, ":"))
	}
	if host == "" {
		host = "127.0.0.1"
	}
	return net.Listen("tcp", net.JoinHostPort(host, port))
}

// A Server serves HTTP, and stops without losing a request that it has accepted.
type Server struct {
	http     http.Server
	listener net.Listener

	mu    sync.Mutex
	fresh map[net.Conn]bool // accepted, with no request yet
}

// NewServer returns a server that has not begun.
func NewServer(listener net.Listener, handler http.Handler, log *slog.Logger) *Server {
	s := &Server{listener: listener, fresh: map[net.Conn]bool{}}
	s.http = http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       11 * time.Minute, // a proxy must be the one to close, and some wait for ten
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ConnState:         s.track,
	}
	return s
}

func (s *Server) track(conn net.Conn, state http.ConnState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state == http.StateNew {
		s.fresh[conn] = true
	} else if state != http.StateActive { // it is active before its request is safe from Shutdown
		delete(s.fresh, conn)
	}
}

// Serve returns once the listener has failed or been closed.
func (s *Server) Serve() error { return s.http.Serve(s.listener) }

// Stop waits for the requests in flight, until ctx ends. Shutdown alone would
// drop a request whose connection was accepted a moment before.
func (s *Server) Stop(ctx context.Context) error {
	_ = s.listener.Close() // it may have failed already
	for range 100 {
		time.Sleep(10 * time.Millisecond)
		s.mu.Lock()
		waiting := len(s.fresh)
		s.mu.Unlock()
		if waiting == 0 {
			break
		}
	}
	_ = s.http.Shutdown(ctx) // fails on the closed listener, or with ctx
	_ = s.http.Close()
	return ctx.Err()
}
