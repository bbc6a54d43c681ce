package rest

import (
	"encoding/base64"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/oauth2/clientcredentials"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest/internal/encode"
	"github.com/tenon/tenon/source/rest/internal/openapi"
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
	for name, value := range config.Fixed {
		a.guardLiteral(name, value)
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

// guardLiteral is guard for a value that stands where data usually does, so it
// takes stronger evidence.
func (a *api) guardLiteral(name string, value any) {
	if text, ok := value.(string); ok && paths(text) == nil &&
		(a.serverSecrets.Redact(text) != text || len(text) >= 12 && isCredential(name, "")) {
		a.guard(name, text)
	}
}

// isCredential judges by the name, and where that leaves doubt by whether the
// value looks generated.
func isCredential(name, value string) bool {
	name = strings.TrimPrefix(openapi.Snake(name), "x_")
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ReplaceAll(name, "_", ""), part) })
	}
	switch {
	case hasWord(name, "auth authorization authentication pass") || name == "key" || name == "session" ||
		has("token", "secret", "passw", "cookie", "signature", "credential", "apikey", "accesskey", "appkey", "appid"):
		return true
	case has("key", "session"): // but a project's key is only its name
		return len(value) >= 12 && strings.ContainsAny(value, "0123456789")
	case strings.HasSuffix(name, "id") || hasWord(name, "sha ref commit"):
		return false
	}
	return slices.ContainsFunc(strings.FieldsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }),
		func(run string) bool { return len(run) >= 16 && strings.ContainsAny(run, "0123456789") })
}
