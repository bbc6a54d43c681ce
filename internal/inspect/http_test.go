package inspect_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/inspect"
	"github.com/tenon/tenon/internal/mockserver"
)

func serve(t *testing.T) *inspect.Inspector {
	in, err := inspect.Listen("0", inspect.Options{Target: client.Target{Serve: mockserver.Script{}.Serve}})
	must(t, err)
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- in.Serve(ctx) }()
	t.Cleanup(func() { stop(); must(t, <-served) })
	return in
}

// send makes a request with headers given as names and values in turn.
func send(t *testing.T, method, url, body string, headers ...string) *http.Response {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultClient.Do(req)
	must(t, err)
	t.Cleanup(func() { resp.Body.Close() })
	return resp
}

func TestGuards(t *testing.T) {
	origin, token, _ := strings.Cut(serve(t).Link(), "/#token=")
	const auth = "Authorization"
	bearer := "Bearer " + token
	for _, path := range strings.Fields("watch entry tool findings find complete answer restart run") {
		for name, test := range map[string]struct {
			headers []string
			want    int
		}{
			"no token":     {nil, 401},
			"wrong token":  {[]string{auth, bearer + "x"}, 401},
			"other origin": {[]string{auth, bearer, "Origin", "https://site.example"}, 403},
			"other port":   {[]string{auth, bearer, "Origin", "http://127.0.0.1:1"}, 403},
			"null origin":  {[]string{auth, bearer, "Origin", "null"}, 403},
			"other host":   {[]string{auth, bearer, "Host", "site.example"}, 403},
			"own page":     {[]string{auth, bearer, "Origin", origin}, 400}, // past the guards, to the body
		} {
			if got := send(t, "POST", origin+"/api/"+path, "{", test.headers...).StatusCode; got != test.want {
				t.Errorf("%s, %s: status %d, want %d", path, name, got, test.want)
			}
		}
	}
	if got := send(t, "POST", origin+"/api/run", strings.Repeat(" ", 16<<20+1), auth, bearer).StatusCode; got != 413 {
		t.Errorf("a huge request: status %d, want 413", got)
	}
	if got := send(t, "GET", origin+"/", "", "Host", "site.example").StatusCode; got != 403 {
		t.Errorf("the page under another name: status %d, want 403", got)
	}
	page := send(t, "GET", origin+"/", "")
	if policy := page.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
}

func TestTicketWorksOnce(t *testing.T) {
	in := serve(t)
	origin, ticket, _ := strings.Cut(in.OneTimeLink(), "/#ticket=")
	_, token, _ := strings.Cut(in.Link(), "#token=")
	for i, try := range []string{"guess", ticket, ticket, ""} {
		body, err := io.ReadAll(send(t, "POST", origin+"/token", `"`+try+`"`).Body)
		must(t, err)
		if given := strings.Contains(string(body), token); given != (i == 1) {
			t.Errorf("try %d: the reply is %s", i, body)
		}
	}
}

func TestLoopbackOnly(t *testing.T) {
	for _, address := range []string{"0.0.0.0:0", "[::]:0"} {
		out, err := tenonIn(t, t.TempDir(), "inspect", "--demo", "--http", address).CombinedOutput()
		if err == nil || !strings.Contains(string(out), "loopback only") {
			t.Errorf("%s: %v, %s", address, err, out)
		}
	}
}
