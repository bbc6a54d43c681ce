package rest_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest"
	"github.com/tenon/tenon/tenontest"
)

const things = `
/things:
  get:
    operationId: list
    parameters: [{name: page, in: query, schema: {type: integer}}]
    responses: {200: {content: {application/json: {schema: {properties: {name: {type: string}}, additionalProperties: false}}}}}
  post: {operationId: create}`

func TestReplyMayStrayFromItsDocument(t *testing.T) {
	c, api := serve(t, things)
	api.answer(200, `{"name":null,"extra":7312045598123456789}`)
	equal(t, string(c.Call("list", nil).OK().JSON), `{"extra":"7312045598123456789","name":null}`)
	equal(t, listing(t, c, "list").Get("outputSchema").Exists(), false)
}

func TestEmptyAndFailedReplies(t *testing.T) {
	c, api := serve(t, things)
	api.answer(204, "")
	equal(t, string(c.Call("create", nil).OK().JSON), `{"status":204}`)
	api.answer(201, "", "Location", api.URL+"/things/7")
	c.Call("create", nil).OK("status: 201", "location: /things/7")
	api.answer(422, `{"message": "name is taken", "docs": "`+api.URL+`/help"}`)
	lacks(t, c.Call("create", nil).Fails("422", "name is taken", `"/help"`).Text, "unknown", "127.0.0.1")
	api.answer(401, `{"message":"bad key"}`, "WWW-Authenticate", "Bearer")
	c.Call("list", nil).Fails("401", "this server's own credentials")
	api.answer(500, `{"error":"boom\n    at f (/srv/app.js:1)","stack":"at g"}`)
	lacks(t, c.Call("create", nil).Fails("500", "boom", "The outcome is unknown").Text, "/srv", "at g")
}

func TestNextPage(t *testing.T) {
	c, api := serve(t, things)
	api.answer(200, `[{"id":1}]`, "Link", `<`+api.URL+`/things?page=2&key=`+key+`>; rel="next", </things?page=9>; rel="last"`)
	for _, args := range []string{`{}`, `{"select":"map(.id)"}`} {
		result := c.Call("list", args).OK("call again with page=2 ")
		holds(t, string(result.JSON), `"items":[`, "page=2")
	}
	api.answer(200, `{ }`, "Link", `</things?cursor=x>; rel=next`)
	c.Call("list", nil).OK("no argument reaches")
	api.take(3)
}

func TestOnlyReadsAreRetried(t *testing.T) {
	c, api := serve(t, things)
	var calls atomic.Int32
	api.handle(func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			w.Header().Set("Retry-After", "0.2")
			w.WriteHeader(429)
		}
	})
	c.Call("list", nil).OK("200")
	api.take(2)

	api.answer(429, "", "Retry-After", "7")
	c.Call("list", nil).Fails("429", "Wait 7 seconds")
	api.take(1)

	api.answer(429, "", "Retry-After", "0")
	c.Call("create", nil).Fails("429")
	api.take(1)

	api.handle(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	c.Call("create", nil).Fails("broke off", "The outcome is unknown")
	api.take(1)

	api.Close()
	lacks(t, c.Call("create", nil).Fails("nothing was sent").Text, "unknown", "127.0.0.1")
}

func TestRepliesNeitherLeakNorFlood(t *testing.T) {
	c, api := serve(t, things)
	api.answer(400, `{"error":"bad header Bearer `+key+`"}`)
	lacks(t, c.Call("list", nil).Fails("[redacted]").Text, key)

	api.answer(200, `{"echo":"`+strings.ReplaceAll(key, "/", `\/`)+`"}`)
	lacks(t, c.Call("list", nil).OK("[redacted]").Text, key)
	c.Call("list", `{"select":".echo | @base64"}`).OK(base64.StdEncoding.EncodeToString([]byte("[redacted]")))

	api.answer(502, "<html><head><title>Bad gateway</title></head><body>"+strings.Repeat("<p>x</p>\n", 20_000), "Content-Type", "text/html")
	equal(t, c.Call("list", nil).Fails().Text, "The API answered 502 Bad Gateway: Bad gateway. The fault is on its side; try again in a minute.")

	var picture bytes.Buffer
	png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2)))
	api.answer(200, picture.String(), "Content-Type", "application/octet-stream")
	result := c.Call("list", nil).OK()
	if got, ok := result.Content[0].(*mcp.ImageContent); !ok || got.MIMEType != "image/png" || !bytes.Equal(got.Data, picture.Bytes()) || result.JSON != nil {
		t.Errorf("got %+v", result)
	}
}

func TestOtherKindsOfReply(t *testing.T) {
	c, api := serve(t, things)
	for _, reply := range []struct{ mediaType, body, want string }{
		{"text/csv; charset=iso-8859-1", "caf\xe9,1", "café,1"},
		{"text/plain", "\uFEFF" + `{"a": 1}`, "a: 1"},
		{"application/json", `{"cut": `, `{"cut": `},
		{"application/json", `"word"`, "result: word"},
		{"application/json", strings.Repeat("[", 5000) + strings.Repeat("]", 5000), "[[["},
		{"application/pdf", "%PDF-1.7\x00", "binary data"},
	} {
		api.answer(200, reply.body, "Content-Type", reply.mediaType)
		c.Call("list", nil).OK(reply.want)
	}
	api.answer(200, strings.Repeat("line\n", 5000)+"last", "Content-Type", "text/plain")
	c.Call("list", nil).OK("truncated", `select=".[14000:]"`)
	c.Call("list", `{"select":".[14000:]"}`).OK("last")
}

func envelope(items int) string {
	var b strings.Builder
	for i := range items {
		fmt.Fprintf(&b, `,{"id":%d,"title":"Thing number %d","owner":{"login":"ada","bio":"%s"}}`, i, i, strings.Repeat("x", 100))
	}
	return `{"meta":{"total":9},"data":{"things":[` + b.String()[1:] + `]},"next_cursor":"abc"}`
}

func TestLargeReplyIsCutBetweenItems(t *testing.T) {
	c, api := serve(t, things)
	api.answer(200, envelope(300))
	var page struct {
		Data struct{ Things []struct{ ID int } }
		Next int `json:"next_offset"`
	}
	c.Call("list", nil).OK("next_cursor: abc", "select", "{things: [{id, title, owner: {login, bio}}]}").Decode(&page)
	next := page.Next
	equal(t, len(page.Data.Things), next)
	c.Call("list", map[string]any{"offset": next}).Decode(&page)
	equal(t, page.Data.Things[0].ID, next)
	lacks(t, c.Call("list", `{"select":".data.things | map(.id)"}`).OK(",299]").Text, "truncated")
}

func TestReplyPastTheLimitIsRefused(t *testing.T) {
	api := newRecorder(t)
	c := connect(t, source.Env{Write: true}, rest.Config{URL: api.URL, OpenAPI: document(t, things), MaxReplyMB: 1})
	api.handle(func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, strings.Repeat("endless ", 1000))
		}
	})
	c.Call("list", nil).Fails("larger than the limit of 1 MB")
	lacks(t, c.Call("create", nil).Fails("succeeded", "do not repeat").Text, "unknown")
}

func TestLargeRepliesAtOnceAreBounded(t *testing.T) {
	const size = 2 << 20
	api := newRecorder(t)
	c := connect(t, source.Env{}, rest.Config{URL: api.URL, OpenAPI: document(t, things), MaxReplyMB: 2})
	finish := make(chan struct{})
	api.handle(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(size))
		w.(http.Flusher).Flush()
		select {
		case <-finish:
			io.WriteString(w, strings.Repeat("x", size))
		case <-r.Context().Done():
		}
	})
	results := make(chan *tenontest.Result)
	for range 5 {
		go func() { results <- c.Call("list", nil) }()
	}
	(<-results).Fails("busy with others")
	close(finish)
	for range 4 {
		(<-results).OK("xxx")
	}
	c.Call("list", nil).OK("xxx")
}

func TestSelectReadsOnlyTheReply(t *testing.T) {
	t.Setenv("TENON_TEST_SECRET", "hunter2")
	c, api := serve(t, things)
	api.answer(200, envelope(2))
	for _, program := range []string{"env", "$ENV", "input", `include "x"; .`, "input_filename", "$__prog_args"} {
		lacks(t, c.Call("list", map[string]any{"select": program}).Text, "hunter2")
	}
	c.Call("list", `{"select":".items[]"}`).Fails("select:", "The reply has: {meta")
	c.Call("list", `{"select":".items"}`).OK("gave nothing", "things")
	c.Call("list", `{"select":"\"x\" * 1e12"}`).Fails("select:")
	c.Call("list", `{"select":".["}`).Fails("Nothing was sent")
}

func BenchmarkReply(b *testing.B) {
	for _, items := range []int{1, 100, 300_000} {
		body := envelope(items)
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			io.WriteString(w, body)
		}))
		defer api.Close()
		c := connect(b, source.Env{}, rest.Config{URL: api.URL, OpenAPI: document(b, things), Headers: map[string]string{"X-Key": key}})
		for name, args := range map[string]string{"whole": `{}`, "select": `{"select":".data.things | map(.id) | add"}`} {
			b.Run(fmt.Sprintf("%s/%dB", name, len(body)), func(b *testing.B) {
				for b.Loop() {
					c.Call("list", args).OK()
				}
			})
		}
	}
}
