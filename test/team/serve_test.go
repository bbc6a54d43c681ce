//go:build unix

package team

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestASavedFileTakesEffectWithoutDroppingACall(t *testing.T) {
	for _, transport := range []string{"stdio", "http"} {
		for _, revision := range []string{newest, older} {
			t.Run(transport+" "+revision, func(t *testing.T) {
				t.Parallel()
				api, dir := newAPI(t), t.TempDir()
				file := save(t, dir, "tenon.yaml", api.config())
				server := newProcess(t, binary, "serve", "-f", file)
				var via mcp.Transport = &mcp.CommandTransport{Command: server.Cmd}
				if transport == "http" {
					var url string
					server, url = serveHTTP(t, file, "0")
					via = overHTTP(url, clientWith("team-token"))
				}
				var heard atomic.Int32
				session := connect(t, via, revision, &mcp.ClientOptions{
					ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { heard.Add(1) },
				})
				finish, stop := api.begin(t, session), api.keepBusy(t, session, 2)

				save(t, dir, "tenon.yaml", api.config()+"  extra: {descripton: Reads., request: {path: /extra}}\n")
				server.awaitLog("the old one stays")
				holds(t, server.log(), "tenon.yaml:7:")
				holds(t, call(t, session, "extra", nil), "Unknown tool")

				before := heard.Load()
				save(t, dir, "tenon.yaml", strings.Replace(api.config(), "slow", "extra", 2))
				waitUntil(t, "list_changed", func() bool { return heard.Load() > before })
				holds(t, call(t, session, "extra", nil), "/extra")
				holds(t, call(t, session, "slow", nil), "Unknown tool")
				finish()
				stop()
			})
		}
	}
}

func TestSIGTERMDrains(t *testing.T) {
	api := newAPI(t)
	server, url := serveHTTP(t, save(t, t.TempDir(), "tenon.yaml", api.config()), "0")
	session := connect(t, overHTTP(url, clientWith("team-token")), newest, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {}, // holds a stream open
	})
	finish := api.begin(t, session)
	server.terminate()
	awaitClosed(t, url)
	finish()
	must(t, server.Wait())
	if strings.Contains(server.log(), "cut off") {
		t.Error("a stream outlasted the drain")
	}
}

func TestCallsAreServedDuringTheDrainDelay(t *testing.T) {
	server, url := serveHTTP(t, save(t, t.TempDir(), "tenon.yaml", newAPI(t).config()+"http: {drain_delay: 1h}"), "0")
	server.terminate()
	server.awaitLog("stopping")
	holds(t, get(http.DefaultClient, url+"/readyz"), "503")
	holds(t, call(t, connect(t, overHTTP(url, clientWith("team-token")), newest, nil), "work", nil), "/work")
	server.terminate()
	if server.Wait() == nil {
		t.Error("a second signal passed for a clean stop")
	}
}

// certify saves a new cert.pem and key.pem, and returns a client that trusts only them.
func certify(t *testing.T, dir string) *http.Client {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, _ := x509.MarshalPKCS8PrivateKey(private)
	certificate, roots := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	save(t, dir, "cert.pem", string(certificate))
	save(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	return &http.Client{Transport: bearer{"team-token", &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}}
}

func TestTLS(t *testing.T) {
	dir, config := t.TempDir(), newAPI(t).config()
	const secured = "http: {tls: {cert: cert.pem, key: key.pem}}\n"
	client := certify(t, dir)
	server, url := serveHTTP(t, save(t, dir, "tenon.yaml", config+secured), "0")
	for _, revision := range []string{newest, older} {
		session := connect(t, overHTTP(url, client), revision, answering("accept", func(string) {}))
		holds(t, call(t, session, "refund", nil), "/refund")
	}
	reply, err := client.Get(url + "/healthz")
	must(t, err)
	reply.Body.Close()
	holds(t, reply.Proto, "HTTP/2")
	holds(t, get(client, url+"/.well-known/oauth-protected-resource"), `"resource":"https://127.0.0.1:`)
	holds(t, get(http.DefaultClient, strings.Replace(url, "https", "http", 1)+"/healthz"), "400")

	save(t, dir, "tenon.yaml", config)
	server.awaitLog("switching TLS on or off needs a restart")
	renewed := certify(t, dir)
	save(t, dir, "tenon.yaml", config+secured)
	server.awaitLog("reloaded")
	holds(t, get(renewed, url+"/healthz"), "200")
}

func TestAnUnsafeStartIsRefused(t *testing.T) {
	config := newAPI(t).config()
	for _, c := range []struct{ http, flags, wanted string }{
		{"", "--http 0.0.0.0:0", "--behind-proxy"},
		{"http: {public_url: 'http://mcp.example'}", "--http 0.0.0.0:0", "unencrypted"},
		{"", "--http 0.0.0.0:0 --no-auth --behind-proxy", "loopback only"},
		{"http: {auth: {tokens: [{name: a, token: a-token}]}}", "--http 0 --no-auth", "would switch off"},
		{"http: {tls: {cert: gone.pem, key: gone.pem}}", "--http 0", "gone.pem"},
		{"", "--http localhost", "give a port"},
	} {
		p := newProcess(t, binary, append([]string{"serve", "-f", save(t, t.TempDir(), "tenon.yaml", config+c.http)}, strings.Fields(c.flags)...)...)
		p.start()
		p.awaitLog(c.wanted)
		if p.Wait(); p.ProcessState.ExitCode() != 2 {
			t.Errorf("%s: %s", c.flags, p.ProcessState)
		}
	}
}

func TestAGeneratedTokenIsPrintedOnceAndOutlastsAReload(t *testing.T) {
	dir, config := t.TempDir(), newAPI(t).config()
	server, url := serveHTTP(t, save(t, dir, "tenon.yaml", config), "0", "TENON_TOKEN=")
	_, rest, _ := strings.Cut(server.log(), "Bearer ")
	token := strings.Fields(rest)[0]
	save(t, dir, "tenon.yaml", config+"http: {sse: true}")
	server.awaitLog("reloaded")
	holds(t, get(clientWith(""), url+"/metrics"), "401")
	holds(t, get(clientWith(token), url+"/metrics"), "200")
	if n := strings.Count(server.log(), token); n != 1 {
		t.Errorf("the token is in the log %d times", n)
	}
}
