// Package dburl reads a database server's URL as people paste it.
package dburl

import (
	"errors"
	"net/url"
	"slices"
	"strings"
)

// An Address is a server's URL, taken apart.
type Address struct {
	User, Password string
	Host           string // with any port; PostgreSQL takes several, between commas
	Database       string
	Options        url.Values
	// Path resolves a path that an option gave.
	Path func(string) string
}

// Parse reads what follows "scheme://". The password may be written
// with or without percent escapes. No error repeats any of the text.
func Parse(rest string, path func(string) string) (Address, error) {
	a := Address{Path: path}
	if at := credentialsEnd(rest); at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		a.User, a.Password, rest = unescape(user), unescape(password), rest[at+1:]
	}
	rest, query, _ := strings.Cut(rest, "?")
	host, database, _ := strings.Cut(rest, "/")
	a.Host, a.Database, a.Options = host, unescape(database), url.Values{}
	var err error
	for option := range strings.SplitSeq(query, "&") {
		if key, value, ok := strings.Cut(option, "="); ok {
			a.Options.Set(unescape(key), unescape(value))
		} else if option != "" {
			err = errors.New("each option after ? needs the form name=value")
		}
	}
	if user := a.Take("user"); user != "" {
		a.User = user
	}
	if password := a.Take("password"); password != "" {
		a.Password = password
	}
	return a, err
}

// SplitPassword takes the password out of a URL, which otherwise stays as it was written.
func SplitPassword(url string) (without, password string) {
	scheme, rest, _ := strings.Cut(url, "://")
	address, _ := Parse(rest, nil) // a faulty option does not hide the password
	if address.Password == "" {
		return url, ""
	}
	user := ""
	if at := credentialsEnd(rest); at >= 0 {
		user, _, _ = strings.Cut(rest[:at], ":")
		user, rest = user+"@", rest[at+1:]
	}
	place, query, _ := strings.Cut(rest, "?")
	options := slices.DeleteFunc(strings.Split(query, "&"), func(option string) bool { return strings.HasPrefix(option, "password=") })
	return scheme + "://" + user + strings.TrimSuffix(place+"?"+strings.Join(options, "&"), "?"), address.Password
}

// credentialsEnd returns the position of the last @ that is not in the value
// of an option. A password may itself hold any of @/?&=, so only the options
// that could have an @ count.
func credentialsEnd(s string) int {
	at := strings.LastIndexByte(s, '@')
	for at >= 0 && strings.Contains(s[:at], "?") {
		option := s[strings.LastIndexAny(s[:at], "?&")+1 : at]
		name, _, _ := strings.Cut(option, "=")
		if !slices.Contains([]string{"user", "password", "application_name", "options", "host", "socket", "unix_socket", "passfile"}, name) &&
			!strings.HasPrefix(name, "ssl") {
			break
		}
		at = strings.LastIndexByte(s[:at], '@')
	}
	return at
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// Take removes the options with these names, and returns the value of one.
func (a Address) Take(names ...string) (value string) {
	for _, name := range names {
		if a.Options.Has(name) {
			value = a.Options.Get(name)
			a.Options.Del(name)
		}
	}
	return value
}
