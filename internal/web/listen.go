package web

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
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
	var config net.ListenConfig
	config.SetMultipathTCP(false) // it takes no socket filter
	listener, err := config.Listen(context.Background(), "tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, err
	}
	return gentleListener{listener.(*net.TCPListener)}, nil
}

// A gentleListener closes once its queue is empty. The system resets a connection
// that is still queued, and a proxy that has sent a call on it cannot try elsewhere.
type gentleListener struct{ *net.TCPListener }

func (l gentleListener) Close() error {
	if socket, err := l.SyscallConn(); err == nil {
		_ = socket.Control(emptyQueue) // fails if it is closed already
	}
	return l.TCPListener.Close()
}

// linger waits for something that a stop should not cut short, but for a second at most.
func linger(done func() bool) {
	for range 100 {
		if time.Sleep(10 * time.Millisecond); done() {
			return
		}
	}
}

// A Server serves HTTP, and stops without losing a request that it has accepted.
type Server struct {
	http     http.Server
	listener net.Listener
	open     atomic.Int64 // connections, and the loop that accepts them
}

// NewServer returns a server that has not begun.
func NewServer(listener net.Listener, handler http.Handler, log *slog.Logger) *Server {
	s := &Server{listener: listener}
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

func (s *Server) track(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		s.open.Add(1)
	case http.StateClosed:
		s.open.Add(-1)
	}
}

// Serve returns once the listener has failed or been closed.
func (s *Server) Serve() error {
	s.open.Add(1)
	defer s.open.Add(-1)
	return s.http.Serve(s.listener)
}

// Stop waits for the requests in flight, until ctx ends. Shutdown alone would drop
// a request that is on its way over an open connection. So the handler should by now
// answer with "Connection: close", and busy connections get a moment to end that way.
func (s *Server) Stop(ctx context.Context) error {
	_ = s.listener.Close() // it may have failed already
	linger(func() bool { return s.open.Load() == 0 })
	_ = s.http.Shutdown(ctx) // fails on the closed listener, or with ctx
	_ = s.http.Close()
	return ctx.Err()
}
