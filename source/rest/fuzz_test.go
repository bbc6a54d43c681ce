package rest

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest/internal/upstream"
)

// Whatever an API answers, a page is valid JSON and a failure is short and holds no credential.
func FuzzReply(f *testing.F) {
	const secret = "s3cr3t-value"
	f.Add("application/json", `</a?p=2>; rel="next last"`, `{ "a": [{"stack": 1, "b": "`+secret+`"}] }`)
	f.Add("text/html; charset=utf-16le", "<>;rel=next,<", "<title>x</title>")
	f.Add("", "", "[ ]")
	var secrets tenon.Secrets
	secrets.Add(secret)
	f.Fuzz(func(t *testing.T, mediaType, link, body string) {
		r := newReply(&upstream.Reply{
			Status: 400, Header: http.Header{"Content-Type": {mediaType}, "Link": {link}}, Body: []byte(body),
			URL: &url.URL{Scheme: "https", Host: "api.test", Path: "/a"},
		}, &secrets)
		if message := r.failure(true).Error(); len(message) > 2*maxRefusal || strings.Contains(message, secret) {
			t.Errorf("bad message %q", message)
		}
		more := r.nextPage(strings.ToUpper)
		if r.form == formJSON {
			outline(r.Body, 100)
			if data, err := (source.Page{Value: r.Body, More: more}).MarshalJSON(); err != nil || !json.Valid(data) {
				t.Errorf("bad page %q: %v", data, err)
			}
		}
	})
}
