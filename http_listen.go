package tenon

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/tenon/tenon/internal/web"
)

// listenAndServe serves HTTP until ctx ends, and then drains.
func (s *Server) listenAndServe(ctx context.Context, flags Flags) error {
	listener, err := web.Listen(flags.HTTP)
	if err != nil {
		return fmt.Errorf("--http: %w", err)
	}
	defer listener.Close()
	g := s.http
	g.mu.Lock()
	g.flags = flags
	g.suits = func(c *httpSettings) error { return c.suits(listener.Addr(), g.settings.Load()) }
	g.mu.Unlock()
	handler, err := s.Handler()
	if err != nil {
		return err
	}
	served, scheme := listener, "http"
	if g.settings.Load().certificate != nil {
		served, scheme = tls.NewListener(listener, &tls.Config{
			NextProtos: []string{"h2", "http/1.1"},
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
				return g.settings.Load().certificate.Current(), nil
			},
		}), "https"
	}
	s.log.Info("serving", "url", fmt.Sprintf("%s://%s/mcp", scheme, listener.Addr()))
	if c := g.settings.Load(); c.open && (c.BehindProxy || c.site.Public != nil || len(c.Hosts) > 0) {
		s.log.Warn("no token is asked for, so whoever can reach the proxy can use every tool")
	}
	server := web.NewServer(served, handler, s.log)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve() }()
	select {
	case err = <-failed:
	case <-ctx.Done():
		g.leaving.Store(true)
		s.log.Info("stopping once the calls in flight have finished")
		time.Sleep(g.settings.Load().DrainDelay)
	}
	s.Drain()
	patience, cancel := context.WithTimeout(context.Background(), s.current().longestCall())
	defer cancel()
	if server.Stop(patience) != nil {
		s.log.Warn("some requests did not finish in time, and were cut off")
	}
	return err
}

// suits reports why c cannot serve on an address, in place of old if that is not nil.
func (c *httpSettings) suits(address net.Addr, old *httpSettings) error {
	switch {
	case old != nil && (old.certificate == nil) != (c.certificate == nil):
		return &OptionError{"tls", errors.New("switching TLS on or off needs a restart")}
	case web.IsLoopback(address.String()):
		return nil
	case c.NoAuth:
		return fmt.Errorf("--no-auth works on loopback only, and other machines can reach %s", address)
	case c.certificate == nil && !c.BehindProxy:
		return fmt.Errorf("other machines can reach %s, and tokens would cross the network unencrypted; set http.tls to a certificate and key or, if a proxy in front ends TLS, set an https http.public_url or pass --behind-proxy", address)
	}
	return nil
}

// longestCall is how long a call that has just begun can take.
func (o *offer) longestCall() time.Duration {
	longest := defaultTimeout
	for _, t := range o.tools {
		longest = max(longest, t.Timeout)
	}
	return startPatience + longest + time.Second
}
