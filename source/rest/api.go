package rest

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest/internal/encode"
	"github.com/tenon/tenon/source/rest/internal/upstream"
)

const (
	defaultMaxReplyMB = 64
	// downFor is how long a failure to reach the API counts as its state.
	downFor = time.Minute
)

// An api sends a source's requests, and hands back replies that hold no credential.
type api struct {
	base   *url.URL // nil if only the document gives addresses
	client *upstream.Client

	secrets       tenon.Secrets  // those sent to this API, which are all that it can echo
	serverSecrets *tenon.Secrets // may be nil
	authenticates bool

	outage atomic.Pointer[outage]
	owned  *http.Transport
}

type outage struct {
	at  time.Time
	err error
}

func newAPI(env source.Env, config Config) (*api, error) {
	a := &api{serverSecrets: env.Secrets, client: &upstream.Client{
		Transport: config.Transport,
		MaxReply:  int64(cmp.Or(config.MaxReplyMB, defaultMaxReplyMB)) << 20,
		UserAgent: "tenon",
		Held:      new(atomic.Int64),
	}}
	if config.Transport == nil {
		a.owned = upstream.NewTransport()
		a.client.Transport = a.owned
	}
	var err error
	if config.URL != "" {
		a.base, err = parseAddress("url", config.URL)
	}
	return a, errors.Join(err, a.authenticate(config))
}

func isURL(text string) bool { return strings.Contains(text, "://") }

// parseAddress never quotes text, which may hold a password.
func parseAddress(key, text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, source.Mistakef(key, "this must be a whole http or https address, such as https://api.example.com/v1")
	}
	if strings.ContainsAny(u.Path, "{}") {
		return nil, source.Mistakef(key, "an address cannot hold a placeholder; put that part in a request's path")
	}
	return u, nil
}

// send makes a request, and returns any reply, with an error unless that is a
// success. Only a read is ever repeated.
func (a *api) send(ctx context.Context, base *url.URL, r *encode.Request, read bool) (*reply, error) {
	if parent := tenon.TraceParent(ctx); parent != "" {
		r.SetHeader("Traceparent", parent)
	}
	raw, err := a.client.Do(ctx, base, r, read)
	if failure, ok := errors.AsType[*upstream.Error](err); ok {
		err = unanswered(failure, read)
		if failure.Status == 0 {
			a.outage.Store(&outage{time.Now(), err})
		}
	}
	if err != nil {
		return nil, err
	}
	a.outage.Store(nil)
	answer := newReply(raw, &a.secrets)
	return answer, answer.failure(read)
}

// ping gives what the latest call found. No request is safe to send to any API
// just to see whether it is there.
func (a *api) ping(context.Context) error {
	if last := a.outage.Load(); last != nil && time.Since(last.at) < downFor {
		return last.err
	}
	return nil
}

func (a *api) close() error {
	if a.owned != nil {
		a.owned.CloseIdleConnections()
	}
	return nil
}
