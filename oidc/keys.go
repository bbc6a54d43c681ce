package oidc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/tenon/tenon/internal/web"
)

const (
	// keyAge is how long keys are used before they are fetched again, so that a withdrawn one lapses.
	keyAge = 5 * time.Minute
	// fetchPause is the least time between fetches, since anyone can send a token that causes one.
	fetchPause   = time.Second
	fetchTimeout = 10 * time.Second
	maxDocument  = 1 << 20
)

// A keyring follows an issuer's keys. While the issuer is down it keeps the last ones.
type keyring struct {
	fetch func(context.Context) ([]jose.JSONWebKey, error)

	mu       sync.Mutex
	keys     []jose.JSONWebKey
	err      error         // of the last fetch
	tried    time.Time     // when that ended
	fetching chan struct{} // closed when the fetch under way ends; nil if there is none
}

func (k *keyring) verify(ctx context.Context, signed *jose.JSONWebSignature) error {
	k.mu.Lock()
	keys, stale, down := k.keys, time.Since(k.tried) >= keyAge, k.err != nil
	k.mu.Unlock()
	if stale && down {
		k.refresh() // nobody waits again for an issuer that was down
	}
	if (!stale || down) && signedBy(signed, keys) {
		return nil
	}
	select {
	case <-k.refresh():
	case <-ctx.Done():
		return ctx.Err()
	}
	k.mu.Lock()
	keys, err := k.keys, k.err
	k.mu.Unlock()
	switch {
	case signedBy(signed, keys):
		return nil
	case err != nil:
		return err
	}
	return invalid("no key of the issuer signed it")
}

func signedBy(signed *jose.JSONWebSignature, keys []jose.JSONWebKey) bool {
	header := signed.Signatures[0].Header
	return slices.ContainsFunc(keys, func(key jose.JSONWebKey) bool {
		if header.KeyID != "" && key.KeyID != "" && key.KeyID != header.KeyID || key.Algorithm != "" && key.Algorithm != header.Algorithm {
			return false
		}
		_, err := signed.Verify(key.Key)
		return err == nil
	})
}

// refresh starts a fetch, unless one is under way, and returns its end.
func (k *keyring) refresh() <-chan struct{} {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.fetching != nil {
		return k.fetching
	}
	k.fetching = make(chan struct{})
	time.AfterFunc(time.Until(k.tried.Add(fetchPause)), func() {
		ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
		defer cancel()
		keys, err := k.fetch(ctx)
		k.mu.Lock()
		defer k.mu.Unlock()
		if k.err, k.tried = err, time.Now(); err == nil {
			k.keys = keys
		}
		close(k.fetching)
		k.fetching = nil
	})
	return k.fetching
}

func isSecure(u *url.URL) bool {
	return u.Scheme == "https" || u.Scheme == "http" && web.IsLoopback(u.Host)
}

// fetchKeys finds an issuer's signing keys by OpenID discovery, or else by RFC 8414.
func fetchKeys(ctx context.Context, client *http.Client, issuer string) ([]jose.JSONWebKey, error) {
	var metadata struct {
		Issuer string `json:"issuer"`
		Keys   string `json:"jwks_uri"`
	}
	base := strings.TrimSuffix(issuer, "/")
	if err := getJSON(ctx, client, base+"/.well-known/openid-configuration", &metadata); err != nil {
		other, _ := url.Parse(base) // New has parsed it
		other.Path = "/.well-known/oauth-authorization-server" + other.Path
		if getJSON(ctx, client, other.String(), &metadata) != nil {
			return nil, err
		}
	}
	if metadata.Issuer != issuer {
		return nil, fmt.Errorf("the issuer calls itself %q, not %q; configure exactly that", metadata.Issuer, issuer)
	}
	var set struct{ Keys []json.RawMessage }
	if err := getJSON(ctx, client, metadata.Keys, &set); err != nil {
		return nil, err
	}
	var keys []jose.JSONWebKey
	for _, data := range set.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(data) == nil && key.IsPublic() && key.Use != "enc" { // a set may hold kinds that are not for us
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// secureOnly refuses each unencrypted hop, since whoever alters one redirect chooses the keys.
type secureOnly struct{ next http.RoundTripper }

func (s secureOnly) RoundTrip(req *http.Request) (*http.Response, error) {
	if !isSecure(req.URL) {
		return nil, errors.New("the issuer's keys must be served over https")
	}
	return s.next.RoundTrip(req)
}

func getJSON(ctx context.Context, client *http.Client, address string, into any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	reply, err := client.Do(req)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", address, reply.Status)
	}
	if err := json.NewDecoder(io.LimitReader(reply.Body, maxDocument)).Decode(into); err != nil {
		return fmt.Errorf("%s: %w", address, err)
	}
	return nil
}
