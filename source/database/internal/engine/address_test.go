package engine

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestParseAddress(t *testing.T) {
	for text, want := range map[string]string{
		"db":                             "||db||",
		"u@db:5432/shop":                 "u||db:5432|shop|",
		"u:p@ss/w#rd?@db/shop":           "u|p@ss/w#rd?|db|shop|",
		"u:!a%9z@/x@db/shop?a=b":         "u|!a%9z@/x|db|shop|a=b",
		"u:a@/x?b=c@db/shop":             "u|a@/x?b=c|db|shop|",
		"u:p%40ss@[::1]:1/my%20shop":     "u|p@ss|[::1]:1|my shop|",
		"db/shop?user=u@corp&password=p": "u@corp|p|db|shop|",
	} {
		a, err := ParseAddress(text, nil)
		if got := strings.Join([]string{a.User, a.Password, a.Host, a.Database, a.Options.Encode()}, "|"); err != nil || got != want {
			t.Errorf("%s: got %s (%v), want %s", text, got, err, want)
		}
	}
}

func FuzzEscapedPassword(f *testing.F) {
	f.Add("p@ss/?a=b%")
	f.Fuzz(func(t *testing.T, password string) {
		ParseAddress(password, nil)
		a, err := ParseAddress(url.UserPassword("u", password).String()+"@db/shop?a=b", nil)
		if utf8.ValidString(password) && (err != nil || a.Password != password || a.Host != "db") {
			t.Errorf("got %+v, %v", a, err)
		}
	})
}
