package dburl

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"db":                             "||db||",
		"u@db:5432/shop":                 "u||db:5432|shop|",
		"u:p@ss/w#rd?@db/shop":           "u|p@ss/w#rd?|db|shop|",
		"u:!a%9z@/x@db/shop?a=b":         "u|!a%9z@/x|db|shop|a=b",
		"u:a@/x?b=c@db/shop":             "u|a@/x?b=c|db|shop|",
		"u:p%40ss@[::1]:1/my%20shop":     "u|p@ss|[::1]:1|my shop|",
		"db/shop?user=u@corp&password=p": "u@corp|p|db|shop|",
	} {
		a, err := Parse(text, nil)
		if got := strings.Join([]string{a.User, a.Password, a.Host, a.Database, a.Options.Encode()}, "|"); err != nil || got != want {
			t.Errorf("%s: got %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestSplitPassword(t *testing.T) {
	for url, want := range map[string][2]string{
		"sqlite:shop.db":                       {"sqlite:shop.db", ""},
		"postgres://u:p%40ss@db/x?sslmode=a":   {"postgres://u@db/x?sslmode=a", "p@ss"},
		"mysql://u:a@/b@db/x":                  {"mysql://u@db/x", "a@/b"},
		"postgres://db/x?password=p@ss&user=u": {"postgres://db/x?user=u", "p@ss"},
	} {
		if without, password := SplitPassword(url); [2]string{without, password} != want {
			t.Errorf("%s: got %q and %q", url, without, password)
		}
	}
}

func FuzzEscapedPassword(f *testing.F) {
	f.Add("p@ss/?a=b%")
	f.Fuzz(func(t *testing.T, password string) {
		Parse(password, nil)
		a, err := Parse(url.UserPassword("u", password).String()+"@db/shop?a=b", nil)
		if utf8.ValidString(password) && (err != nil || a.Password != password || a.Host != "db") {
			t.Errorf("got %+v, %v", a, err)
		}
	})
}
