package tenon

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/web"
)

const (
	sessionHeader = "Mcp-Session-Id"
	// keepAlive is the longest silence on a stream. Proxies often cut one after a minute.
	keepAlive = 25 * time.Second
	// exchangeField carries an exchange in the SDK's TokenInfo, which alone
	// travels from each request of a session to its handler.
	exchangeField = "tenon"
)

// transports are the SDK's handlers. A stateless one serves both eras on any
// replica; only a stateful one can ask or notify an older client.
type transports struct {
	plain    http.Handler // stateless, and answers with JSON, which drops notifications
	streamed http.Handler // stateless, and answers with events
	stateful http.Handler
	sessions web.Sessions
	sse      web.SSE
}

type exchangeKey struct{}

func (t *transports) open(s *Server) {
	handler := func(options mcp.StreamableHTTPOptions) http.Handler {
		options.DisableLocalhostProtection = true // web.Site has an allow-list
		options.MaxRequestBodyBytes = -1          // web.Reader has read the body
		options.StreamKeepAlive = keepAlive
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.sdk }, &options)
	}
	t.plain = handler(mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
	t.streamed = handler(mcp.StreamableHTTPOptions{Stateless: true})
	carry := func(ctx context.Context, _ string, _ *http.Request) (*auth.TokenInfo, error) {
		return ctx.Value(exchangeKey{}).(*exchange).tokenInfo(), nil
	}
	t.stateful = auth.RequireBearerToken(carry, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})(handler(mcp.StreamableHTTPOptions{}))
	s.sdk.AddReceivingMiddleware(perExchange)
	context.AfterFunc(s.life, t.sessions.EndAll)
}

func (x *exchange) tokenInfo() *auth.TokenInfo {
	return &auth.TokenInfo{Extra: map[string]any{exchangeField: x}}
}

// perExchange gives a handler the caller and the lifetime of the HTTP request
// that brought its message. The SDK's context is that of the session.
func perExchange(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		x, _ := ctx.Value(exchangeKey{}).(*exchange)
		if extra := req.GetExtra(); extra != nil && extra.TokenInfo != nil {
			if own, ok := extra.TokenInfo.Extra[exchangeField].(*exchange); ok {
				x = own
			}
		}
		if x == nil {
			return next(ctx, method, req)
		}
		ctx, cancel := context.WithCancel(WithCaller(ctx, x.caller))
		defer cancel()
		if x.wanted != nil && x.message.ID != "" {
			defer context.AfterFunc(x.wanted, cancel)()
		}
		result, err := next(ctx, method, req)
		if method == "initialize" && err == nil && req.GetSession().ID() != "" {
			session := req.GetSession().(*mcp.ServerSession)
			x.sessions.Add(x.caller.identity(), session.ID(), func() { _ = session.Close() }) // nobody is left to tell
		}
		return result, err
	}
}

// serveMCP serves Streamable HTTP.
func (x *exchange) serveMCP() *web.Refusal {
	x.wanted = x.r.Context()
	id := x.r.Header.Get(sessionHeader)
	older := x.r.Header.Get("Mcp-Protocol-Version") < firstModern
	if x.r.Method != http.MethodPost {
		if id == "" || !older || x.r.Method != http.MethodGet && x.r.Method != http.MethodDelete {
			return web.WrongMethod(x.w, "POST")
		}
		return x.serveSession(id)
	}
	done, refusal := x.admit()
	if refusal != nil {
		return refusal
	}
	defer done()
	if accept := x.r.Header.Get("Accept"); accept == "" || accept == "application/json" && x.isBrief() {
		x.r.Header.Set("Accept", "*/*") // the SDK insists on both types, even where it will send JSON
	}
	switch {
	case x.message.Method == "subscriptions/listen":
		return x.stream(func(closing context.Context) {
			x.wanted = closing // the handler then ends the stream as the protocol says
			x.pass(x.streamed, x.r.Context())
		})
	case older && x.message.Method == "initialize" && x.offersSessions():
		if refusal := x.sessions.MakeRoom(x.caller.identity()); refusal != nil {
			return refusal
		}
		x.r.Header.Del(sessionHeader)
		x.passStateful(x.r.Context())
	case older && x.message.Method != "initialize" && id != "":
		return x.serveSession(id)
	default:
		handler := x.streamed
		if x.sessionless = true; x.isBrief() {
			handler = x.plain
		}
		x.pass(handler, x.r.Context())
	}
	return nil
}

// admit reads the message, and holds it to the caller's limits and scopes.
func (x *exchange) admit() (done func(), refusal *web.Refusal) {
	if refusal := x.reader.Read(x.r, &x.message); refusal != nil {
		return nil, refusal
	}
	if !x.message.RunsHandler() {
		return func() {}, nil
	}
	if done, refusal = x.ledger.Call(x.caller.identity(), web.Quota{Rate: x.settings.RateLimit, InFlight: x.settings.MaxInFlight}); refusal != nil {
		return nil, refusal
	}
	if refusal = x.checkScopes(); refusal != nil {
		done()
	}
	return done, refusal
}

// isBrief reports whether the reply needs neither notifications before it nor a keep-alive.
func (x *exchange) isBrief() bool {
	if x.message.Method != "tools/call" || x.message.Watched {
		return !x.message.Watched
	}
	t := x.server.current().tools[x.message.Tool]
	return t != nil && t.Timeout <= defaultTimeout
}

func (x *exchange) offersSessions() bool {
	if choice := x.settings.Sessions; choice == "always" || choice == "never" {
		return choice == "always"
	}
	x.server.awaitDiscovery(x.r.Context())
	for _, t := range x.server.current().tools {
		if t.Asks || t.Confirm != "" {
			return true
		}
	}
	return false
}

func (x *exchange) pass(handler http.Handler, ctx context.Context) {
	handler.ServeHTTP(web.AnswerUnknownMethod(x.w, &x.message), x.r.WithContext(context.WithValue(ctx, exchangeKey{}, x)))
}

func (x *exchange) passStateful(ctx context.Context) {
	x.r.Header.Set("Authorization", "Bearer "+redacted) // the SDK carries a TokenInfo only with this header
	x.pass(x.stateful, ctx)
}

func (x *exchange) serveSession(id string) *web.Refusal {
	done, refusal := x.sessions.Use(x.caller.identity(), id)
	if refusal != nil {
		return refusal
	}
	defer done()
	switch x.r.Method {
	case http.MethodGet:
		return x.stream(x.passStateful)
	case http.MethodDelete:
		x.sessions.End(x.caller.identity(), id)
		x.w.WriteHeader(http.StatusNoContent)
	default:
		x.passStateful(x.r.Context())
	}
	return nil
}

// stream serves a reply that has no end of its own. The context ends when the
// client leaves, the server drains, or the token is no longer good.
func (x *exchange) stream(serve func(closing context.Context)) *web.Refusal {
	done, refusal := x.ledger.Stream(x.caller.identity())
	if refusal != nil {
		return refusal
	}
	defer done()
	x.w.Header().Set("X-Accel-Buffering", "no")
	closing, end := context.WithCancel(x.r.Context())
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer end()
	watcher.Go(func() {
		defer end()
		x.watch(closing)
	})
	serve(closing)
	return nil
}

// watch keeps a stream alive, and returns when it must end.
func (x *exchange) watch(ctx context.Context) {
	ticker := time.NewTicker(keepAlive)
	defer ticker.Stop()
	for settings := x.settings; ; {
		select {
		case <-ctx.Done():
			return
		case <-x.draining.Done():
			return
		case <-ticker.C:
			x.w.KeepAlive()
		case <-settings.replaced:
			settings = x.gateway.settings.Load()
		}
		if !settings.open {
			if _, err := settings.identify(ctx, x.token); errors.Is(err, ErrInvalidToken) {
				return
			}
		}
	}
}

// serveEvents opens a session of the deprecated transport.
func (x *exchange) serveEvents() *web.Refusal {
	if x.r.Method != http.MethodGet {
		return web.WrongMethod(x.w, "GET")
	}
	return x.stream(func(closing context.Context) {
		x.sse.Serve(x.w, x.r, x.server.sdk, x.caller.identity(), x.settings.site.Beside("messages"), closing.Done())
	})
}

// serveMessage takes a message of the deprecated transport.
func (x *exchange) serveMessage() *web.Refusal {
	if x.r.Method != http.MethodPost {
		return web.WrongMethod(x.w, "POST")
	}
	done, refusal := x.admit()
	if refusal != nil {
		return refusal
	}
	extra := &mcp.RequestExtra{TokenInfo: x.tokenInfo(), Header: x.r.Header.Clone()}
	if refusal = x.sse.Post(x.w, x.r, &x.message, x.caller.identity(), extra, done); refusal != nil {
		done()
	}
	return refusal
}
