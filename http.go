package tenon

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tenon/tenon/internal/web"
)

// A gateway is a server's side of HTTP.
type gateway struct {
	server   *Server
	settings atomic.Pointer[httpSettings] // nil until it serves

	mu        sync.Mutex // guards changes of the settings, and these fields
	options   HTTPOptions
	flags     Flags
	suits     func(*httpSettings) error // what the listener needs, or nil
	generated string                    // the default token, once it was needed

	transports
	reader  web.Reader
	ledger  web.Ledger
	metrics web.Metrics

	leaving  atomic.Bool     // /readyz fails
	draining context.Context // ends when streams must
	drain    context.CancelFunc
}

// Handler returns the server's HTTP side, as [Options.HTTP] describes it, to
// mount in a server of your own. It serves /mcp, /healthz, /readyz, /metrics and
// /.well-known/oauth-protected-resource. Call [Server.Drain] before you shut down.
func (s *Server) Handler() (http.Handler, error) {
	if err := s.start(); err != nil {
		return nil, err
	}
	g := s.http
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.settings.Load() != nil {
		return g, nil
	}
	if (g.options.NoAuth || g.flags.NoAuth) && g.options.hasAuth() {
		return nil, errors.New("--no-auth would switch off the tokens under http.auth; remove one or the other")
	}
	settings, err := g.prepare(g.options)
	if err != nil {
		return nil, err
	}
	g.transports.open(s)
	g.settings.Store(settings)
	return g, nil
}

// SetHTTP replaces [Options.HTTP], or changes nothing if options are faulty. The
// next request meets the new options, and streams whose token is gone end.
func (s *Server) SetHTTP(options HTTPOptions) error {
	return s.SetHTTPWith(options, func() error { return nil })
}

// SetHTTPWith is [Server.SetHTTP] together with another change, such as
// [Server.Set]: change runs only if options are sound, and they apply only if it succeeds.
func (s *Server) SetHTTPWith(options HTTPOptions, change func() error) error {
	g := s.http
	g.mu.Lock()
	defer g.mu.Unlock()
	old, prepare := g.settings.Load(), g.prepare
	if old == nil {
		prepare = HTTPOptions.compile
	}
	next, err := prepare(options)
	if err == nil {
		err = change()
	}
	if err != nil {
		return err
	}
	if g.options = options; old != nil {
		g.settings.Store(next)
		close(old.replaced)
	}
	return nil
}

// Drain makes /readyz fail and ends the streams that clients hold open, for
// which [http.Server.Shutdown] would wait for ever. Calls are still served.
func (s *Server) Drain() {
	s.http.leaving.Store(true)
	s.http.drain()
}

func newGateway(s *Server) *gateway {
	g := &gateway{server: s, options: s.options.HTTP}
	g.draining, g.drain = context.WithCancel(s.life)
	return g
}

// prepare makes settings from options, the flags and the environment.
func (g *gateway) prepare(options HTTPOptions) (*httpSettings, error) {
	options.NoAuth, options.BehindProxy = options.NoAuth || g.flags.NoAuth, options.BehindProxy || g.flags.BehindProxy
	c, err := options.compile()
	if err != nil {
		return nil, err
	}
	if c.CertFile != "" {
		if c.certificate, err = web.LoadCertificate(c.CertFile, c.KeyFile); err != nil {
			return nil, &OptionError{"tls", err}
		}
	}
	if g.suits != nil {
		if err := g.suits(c); err != nil {
			return nil, err
		}
	}
	for _, token := range c.Tokens {
		g.server.secrets.Add(strings.TrimSpace(token.Secret))
	}
	if !c.open && !c.hasAuth() {
		if err := c.addToken(g.defaultToken(), &Caller{Name: "default", AllScopes: true}); err != nil {
			return nil, fmt.Errorf("TENON_TOKEN: %w", err)
		}
	}
	return c, nil
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{gateway: g, settings: g.settings.Load(), w: web.Pace(w, r), r: r}
	defer g.reader.Release(&x.message)
	defer x.w.Finish()
	if g.leaving.Load() {
		w.Header().Set("Connection", "close")
	}
	if refusal := x.route(); refusal != nil {
		g.metrics.Refusal(refusal.Status)
		refusal.Write(x.w, x.message.ID)
	}
}

// An exchange is one HTTP request.
type exchange struct {
	*gateway
	settings    *httpSettings
	w           *web.Writer
	r           *http.Request
	token       string
	caller      *Caller // nil without authentication
	message     web.Message
	sessionless bool
	wanted      context.Context // ends when the reply is no longer wanted; nil if that is not known
}

// route passes a request through the guards, in order, to what serves its path.
func (x *exchange) route() *web.Refusal {
	path := strings.TrimSuffix(x.r.URL.Path, "/")
	if path == "/healthz" || path == "/readyz" { // probes come by any name, and learn nothing
		return x.serveHealth(path == "/readyz")
	}
	if refusal := x.settings.site.Admit(x.w, x.r); refusal != nil {
		return refusal
	}
	var serve func(*exchange) *web.Refusal
	switch site := &x.settings.site; {
	case x.r.Method == http.MethodOptions:
		web.Preflight(x.w, x.r)
		return nil
	case path == "/mcp" || site.Public != nil && path == site.Public.Path:
		serve = (*exchange).serveMCP
	case x.settings.SSE && (path == "/sse" || path == site.Beside("sse")):
		serve = (*exchange).serveEvents
	case x.settings.SSE && (path == "/messages" || path == site.Beside("messages")):
		serve = (*exchange).serveMessage
	case path == "/metrics":
		serve = (*exchange).serveMetrics
	case strings.HasPrefix(path+"/", metadataPath+"/") && !x.settings.open:
		return x.serveMetadata()
	default:
		return web.Refuse(http.StatusNotFound, "Nothing is served at this path. The MCP endpoint is %s, over Streamable HTTP.", site.Endpoint(x.r))
	}
	if refusal := x.authenticate(); refusal != nil {
		return refusal
	}
	return serve(x)
}
