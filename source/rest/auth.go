package rest

import (
	"encoding/base64"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2/clientcredentials"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest/internal/encode"
	"github.com/tenon/tenon/source/rest/internal/upstream"
)

// authenticate gives the client what goes with every request.
func (a *api) authenticate(config Config) error {
	var mistakes []error
	header, query := http.Header{}, map[string]string{}
	a.client.Header, a.client.Query = header, query
	for _, name := range slices.Sorted(maps.Keys(config.Headers)) {
		value := strings.TrimSpace(config.Headers[name])
		if !encode.ValidHeaderName(name) || !encode.ValidHeaderValue(value) {
			mistakes = append(mistakes, badHeader(name))
		} else if !blank(name, value) {
			header.Set(name, value)
			a.guard(name, value)
		}
	}
	maps.Copy(query, config.Query)
	if a.base != nil {
		for name, values := range a.base.Query() {
			query[name] = values[0]
		}
		if password, _ := a.base.User.Password(); a.base.User != nil && config.Username == "" {
			config.Username, config.Password = a.base.User.Username(), config.Password+password
		}
		a.base.RawQuery, a.base.User = "", nil
	}
	maps.DeleteFunc(query, func(_, value string) bool { return value == "" })
	for name, value := range query {
		a.guard(name, value)
	}
	if config.Username != "" || config.Password != "" {
		mistakes = append(mistakes, a.useBasic(config.Username, config.Password))
	}
	if config.OAuth != nil {
		mistakes = append(mistakes, a.useOAuth(config.OAuth))
	}
	return errors.Join(mistakes...)
}

func badHeader(name string) error {
	return source.Mistakef("headers."+name, "a header's name cannot hold spaces or punctuation such as \":\", nor its value a line break")
}

// blank reports whether a header says nothing, as "Bearer ${TOKEN:-}" does when
// the variable is unset.
func blank(name, value string) bool {
	return value == "" || strings.EqualFold(name, "Authorization") && slices.Contains([]string{"bearer", "token", "basic"}, strings.ToLower(value))
}

func (a *api) useBasic(username, password string) error {
	if a.client.Header.Get("Authorization") != "" {
		return source.Mistakef("username", "basic authentication sets the Authorization header, which headers sets too; keep one")
	}
	token := base64.StdEncoding.EncodeToString([]byte(username + ":" + password))
	a.client.Header.Set("Authorization", "Basic "+token)
	if a.keep(token, password); len(password) <= 1 { // the key is the user name
		a.keep(username)
	}
	return nil
}

func (a *api) useOAuth(o *OAuth) error {
	if a.client.Header.Get("Authorization") != "" {
		return source.Mistakef("oauth", "this sets the Authorization header, which headers or username sets too; keep one")
	}
	address, err := parseAddress("oauth.token_url", o.TokenURL)
	if err != nil {
		return err
	}
	params := url.Values{}
	for name, value := range o.Params {
		params.Set(name, value)
	}
	a.keep(o.ClientSecret)
	a.client.Tokens = &upstream.Tokens{
		Config:    clientcredentials.Config{TokenURL: address.String(), ClientID: o.ClientID, ClientSecret: o.ClientSecret, Scopes: o.Scopes, EndpointParams: params},
		Transport: a.client.Transport,
		Obtained:  a.redact,
	}
	return nil
}

// keep records configured credentials.
func (a *api) keep(credentials ...string) {
	a.authenticates = true
	for _, credential := range credentials {
		a.redact(credential)
	}
}

func (a *api) redact(secret string) {
	a.secrets.Add(secret)
	a.serverSecrets.Add(secret)
}

// guard keeps a header's or a parameter's value out of replies if it is a
// credential. Redacting every value would spoil data that holds a version or a
// tenant's name.
func (a *api) guard(name, value string) {
	if !isCredential(name, value) && a.serverSecrets.Redact(value) == value {
		return
	}
	a.keep(value)
	switch scheme, token, spaced := strings.Cut(value, " "); {
	case strings.EqualFold(name, "Cookie"):
		cookies, _ := http.ParseCookie(value)
		for _, cookie := range cookies {
			if isCredential(cookie.Name, cookie.Value) {
				a.keep(cookie.Value)
			}
		}
	case spaced:
		a.keep(token, strings.Trim(strings.TrimPrefix(token, "token="), `"`))
		if pair, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "Basic") {
			_, password, _ := strings.Cut(string(pair), ":")
			a.keep(password)
		}
	}
}

// isCredential judges by the name, and then by whether the value looks generated.
func isCredential(name, value string) bool {
	name = strings.ToLower(name)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	switch {
	case has("version", "keyword", "keyspace", "author") && !has("authoriz"):
		return false
	case has("auth", "key", "token", "secret", "passw", "cookie", "signature", "credential", "session", "appid"):
		return true
	case has("agent", "accept", "type", "host", "origin", "referer") || strings.HasSuffix(name, "id"):
		return false
	}
	return len(value) >= 16 && strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, " ,@")
}
