package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/sync/singleflight"
)

const tokenTimeout = 20 * time.Second

// Tokens obtains access tokens with OAuth's client credentials grant, and keeps
// each until it is about to expire or the API refuses it.
type Tokens struct {
	Config    clientcredentials.Config
	Transport http.RoundTripper
	// Obtained is told each new token before it is used.
	Obtained func(token string)

	current atomic.Pointer[oauth2.Token]
	flight  singleflight.Group
}

// get waits for a token. Callers share one request, which none of them can cancel for the others.
func (t *Tokens) get(ctx context.Context) (string, error) {
	if token := t.current.Load(); token.Valid() {
		return token.AccessToken, nil
	}
	select {
	case result := <-t.flight.DoChan("", func() (any, error) { return t.obtain() }):
		return result.Val.(string), result.Err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (t *Tokens) obtain() (string, error) {
	if token := t.current.Load(); token.Valid() {
		return token.AccessToken, nil
	}
	client := &http.Client{
		Transport:     t.Transport,
		Timeout:       tokenTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	token, err := t.Config.Token(context.WithValue(context.Background(), oauth2.HTTPClient, client))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.Response.StatusCode < 500 {
		return "", &Error{Problem: fmt.Sprintf(
			"was not called, because its token service refused this server's credentials (%.40s). The server's operator must fix them",
			cmp.Or(refusal.ErrorCode, http.StatusText(refusal.Response.StatusCode)))}
	} else if err != nil {
		return "", &Error{Problem: "was not called, because its token service gave no token. Try again in a minute", Cause: err, passing: true}
	}
	t.Obtained(token.AccessToken)
	t.current.Store(token)
	return token.AccessToken, nil
}

func (t *Tokens) forget(refused string) {
	if token := t.current.Load(); token != nil && token.AccessToken == refused {
		t.current.CompareAndSwap(token, nil)
	}
}
