package rest_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest"
)

// bearer adds a caller's token to each request.
type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func TestCallersTokenStaysHere(t *testing.T) {
	const callers = "callers-own-token-0123456789abcdef"
	api := newRecorder(t)
	src, err := rest.New(source.Env{}, rest.Config{URL: api.URL, OpenAPI: document(t, things), Headers: map[string]string{"X-Key": key}})
	if err != nil {
		t.Fatal(err)
	}
	srv := tenon.New(tenon.Options{Logger: quiet, HTTP: tenon.HTTPOptions{Tokens: []tenon.Token{{Name: "ci", Secret: callers}}}})
	defer srv.Close()
	srv.Add(src)
	handler, err := srv.Handler()
	if err != nil {
		t.Fatal(err)
	}
	front := httptest.NewServer(handler)
	defer front.Close()
	transport := &mcp.StreamableClientTransport{Endpoint: front.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(callers)}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	api.answer(401, "", "WWW-Authenticate", "Bearer")
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "list"})
	if err != nil || !result.IsError { // the API's 401 is not ours
		t.Errorf("got %+v, %v", result, err)
	}
	got := api.take(1)[0]
	equal(t, got.header.Get("X-Key"), key)
	lacks(t, fmt.Sprint(got), callers, "Authorization")
}

func TestDeadlineReachesTheAPI(t *testing.T) {
	c, api := declare(t, "\nslow: {description: Slow., write: true, timeout: 1s, request: {method: POST, path: /a}}")
	dropped := make(chan struct{})
	api.handle(func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
		close(dropped)
	})
	c.Call("slow", nil).Fails("did not finish in time", "The outcome is unknown")
	<-dropped
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	c, api := serve(t, things)
	elsewhere := newRecorder(t)
	for _, status := range []int{302, 307} {
		api.answer(status, "", "Location", elsewhere.URL+"/things")
		c.Call("list", nil).Fails("another host", "credentials")
	}
	c.Call("create", nil).Fails("another host")
	api.answer(200, "[]", "Link", "<"+elsewhere.URL+`/more>; rel="next"`)
	c.Call("list", nil).OK("another host")
	elsewhere.take(0)
	api.take(4)

	api.handle(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/things" {
			http.Redirect(w, r, "/moved", http.StatusMovedPermanently)
		}
	})
	c.Call("list", nil).OK()
	equal(t, api.take(2)[1].header.Get("Authorization"), "Bearer "+key)
}

func TestReferenceToAURLIsNotFollowed(t *testing.T) {
	api, elsewhere := newRecorder(t), newRecorder(t)
	srv := newServer(t, source.Env{}, rest.Config{URL: api.URL, OpenAPI: document(t, `
/a: {get: {parameters: [{$ref: "`+elsewhere.URL+`/p.yaml"}]}}
/b: {get: {parameters: [{$ref: ../p.yaml}]}}
/c: {get: {}}`)})
	defer srv.Close()
	holds(t, srv.Check(t.Context()), "is a URL, which is not followed", "outside the document's folder")
	elsewhere.take(0)
}

func TestBasicAuthAndReusedConnection(t *testing.T) {
	api := newRecorder(t)
	for _, config := range []rest.Config{
		{URL: api.URL, Username: "ada", Password: "p@ss/word"},
		{URL: strings.Replace(api.URL, "//", "//ada:p%40ss%2Fword@", 1)},
	} {
		config.OpenAPI = document(t, things)
		c := connect(t, source.Env{}, config)
		api.answer(200, `{"you":"ada","sent":"YWRhOnBAc3Mvd29yZA==","password":"p@ss/word"}`)
		c.Call("list", nil)
		equal(t, string(c.Call("list", nil).JSON), `{"password":"[redacted]","sent":"[redacted]","you":"ada"}`)
		got := api.take(2)
		equal(t, got[0].header.Get("Authorization"), "Basic YWRhOnBAc3Mvd29yZA==")
		equal(t, got[0].remote, got[1].remote)
	}
}

func TestOnlyCredentialsAreRedacted(t *testing.T) {
	api := newRecorder(t)
	c := connect(t, source.Env{}, rest.Config{URL: api.URL, OpenAPI: document(t, things), Headers: map[string]string{
		"X-Api-Version": "2022-11-28", "X-Tenant": "acme", "X-Acme": "f00dfeed5eedc0ffee", "Cookie": "session=opensesame; lang=english",
		"Authorization": "Bearer ", "X-Project-Key": "SHOP", "X-Model": "ecmwf_ifs025_ensemble",
	}})
	api.answer(200, `["2022-11-28","SHOP","ecmwf_ifs025_ensemble","acme","english","f00dfeed5eedc0ffee","opensesame"]`)
	equal(t, string(c.Call("list", nil).JSON), `{"items":["2022-11-28","SHOP","ecmwf_ifs025_ensemble","acme","english","[redacted]","[redacted]"]}`)
	equal(t, len(api.take(1)[0].header["Authorization"]), 0)
}

func TestOAuthTokenIsKeptAndRenewed(t *testing.T) {
	api, issuer := newRecorder(t), newRecorder(t)
	var issued, lifetime atomic.Int32
	lifetime.Store(3600)
	issuer.handle(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"token-%d","expires_in":%d}`, issued.Add(1), lifetime.Load())
	})
	accept := func(token string) {
		api.handle(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+token {
				w.WriteHeader(401)
			}
			io.WriteString(w, token)
		})
	}
	c := connect(t, source.Env{Write: true}, rest.Config{URL: api.URL, OpenAPI: document(t, things), OAuth: &rest.OAuth{
		TokenURL: issuer.URL + "/token", ClientID: "id", ClientSecret: key, Scopes: []string{"read"}, Params: map[string]string{"audience": "shop"},
	}})
	accept("token-1")
	c.Call("list", nil).OK("[redacted]")
	c.Call("create", nil).OK()
	issuer.expect("POST /token", "audience=shop&grant_type=client_credentials&scope=read")

	lifetime.Store(1) // about to expire as soon as it is issued
	accept("token-2")
	c.Call("list", nil).OK() // after a 401
	accept("token-3")
	c.Call("create", nil).OK() // with no 401 first
	api.take(5)

	issuer.answer(401, `{"error":"invalid_client","error_description":"`+key+`"}`)
	lacks(t, c.Call("list", nil).Fails("invalid_client", "operator").Text, key)
	api.take(0)
}

func TestTraceParentGoesUpstream(t *testing.T) {
	const parent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	c, api := serve(t, things)
	if _, err := c.Session.CallTool(t.Context(), &mcp.CallToolParams{Name: "list", Meta: mcp.Meta{"traceparent": parent}}); err != nil {
		t.Fatal(err)
	}
	equal(t, api.take(1)[0].header.Get("Traceparent"), parent)
}

func TestDocumentAtAURL(t *testing.T) {
	const text = `{"openapi":"3.0.0","servers":[{"url":%q}],"paths":{"/a":{"get":{}},"/b":{"get":{}}}}`
	api, host := newRecorder(t), newRecorder(t)
	auth := map[string]string{"X-Key": key}

	host.answer(200, fmt.Sprintf(text, "/v1"))
	c := connect(t, source.Env{}, rest.Config{URL: api.URL, OpenAPI: host.URL + "/api.json", Headers: auth})
	equal(t, toolNames(c), "get_a get_b")
	equal(t, host.expect("GET /api.json", "").header.Get("X-Key"), "")
	c.Call("get_a", nil).OK()
	equal(t, api.expect("GET /v1/a", "").header.Get("X-Key"), key)

	connect(t, source.Env{}, rest.Config{OpenAPI: host.URL + "/api.json", Headers: auth}).Call("get_b", nil).OK()
	equal(t, host.take(2)[1].line, "GET /v1/b")

	host.answer(200, fmt.Sprintf(text, api.URL))
	srv := newServer(t, source.Env{}, rest.Config{OpenAPI: host.URL + "/api.json", Headers: auth})
	defer srv.Close()
	holds(t, srv.Check(t.Context()), "source-down", "may not choose where credentials go")

	host.answer(404, "")
	c = connect(t, source.Env{}, rest.Config{URL: api.URL, OpenAPI: host.URL + "/late.json", Mode: rest.ModeSearch})
	c.Call("search_operations", `{"query":"b"}`).Fails("is down", "404")
	host.answer(200, fmt.Sprintf(text, ""))
	for c.Call("call_read_operation", `{"operation":"get_b"}`).IsError { // an attempt may have been under way
	}
	api.expect("GET /b", "")
}
