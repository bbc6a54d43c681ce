//go:build unix

package team

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A cluster is two replicas behind the nginx configuration that the project ships.
type cluster struct {
	t         *testing.T
	file      string
	addresses [2]string
	replicas  [2]*process
	url       string
	client    *http.Client
}

func newCluster(t *testing.T, config string, sticky bool) *cluster {
	if _, err := exec.LookPath("nginx"); err != nil {
		t.Skip("nginx is not on the PATH")
	}
	dir := t.TempDir()
	c := &cluster{t: t, file: save(t, dir, "tenon.yaml", config), client: certify(t, dir)}
	for i := range c.replicas {
		c.addresses[i] = freeAddress()
		c.start(i)
	}
	shipped, err := os.ReadFile("../../deploy/nginx.conf")
	must(t, err)
	front := freeAddress()
	site := strings.NewReplacer("127.0.0.1:8081", c.addresses[0], "127.0.0.1:8082", c.addresses[1], "listen 443", "listen "+front, "/etc/ssl/mcp.example", dir).Replace(string(shipped))
	if !sticky {
		site = regexp.MustCompile(`hash .*;`).ReplaceAllString(site, "")
	}
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		site += fmt.Sprintf("%s_temp_path %s;\n", kind, filepath.Join(dir, kind))
	}
	whole := "daemon off; master_process off; pid nginx.pid; error_log stderr; events {} http { access_log off;\n" + site + "}"
	newProcess(t, "nginx", "-e", "stderr", "-p", dir, "-c", save(t, dir, "nginx.conf", whole)).start()
	c.url = "https://" + front
	waitUntil(t, "nginx", func() bool { return strings.HasPrefix(get(c.client, c.url+"/readyz"), "200") })
	return c
}

func (c *cluster) start(i int) { c.replicas[i], _ = serveHTTP(c.t, c.file, c.addresses[i]) }

// that returns the replica whose log holds text.
func (c *cluster) that(text string) (i int) {
	c.t.Helper()
	waitUntil(c.t, text, func() bool {
		i = slices.IndexFunc(c.replicas[:], func(p *process) bool { return strings.Contains(p.log(), text) })
		return i >= 0
	})
	return i
}

func TestARollingRestartFailsNoCall(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does a closing port spare the connections in its queue")
	}
	api := newAPI(t)
	c := newCluster(t, api.config()+"http: {sessions: never}", false)
	session := connect(t, overHTTP(c.url, c.client), newest, nil)
	stop := api.keepBusy(t, session, 16)
	for round := range 4 {
		i := round % 2
		c.replicas[i].awaitLog("tool=work outcome=ok")
		finish := api.begin(t, session)
		c.replicas[i].terminate()
		awaitClosed(t, "http://"+c.addresses[i])
		finish()
		must(t, c.replicas[i].Wait())
		c.start(i)
	}
	stop()
}

func TestAConfirmationBegunOnOneReplicaEndsOnTheOther(t *testing.T) {
	api := newAPI(t)
	c := newCluster(t, api.config(), false)
	asked, gone := make(chan string), make(chan struct{})
	session := connect(t, overHTTP(c.url, c.client), newest, answering("accept", func(message string) {
		asked <- message
		<-gone
	}))
	go func() { asked <- call(t, session, "refund", nil) }()
	holds(t, <-asked, "Refund?")
	first := c.that("tool=refund outcome=asked")
	c.replicas[first].terminate()
	must(t, c.replicas[first].Wait())
	close(gone)
	holds(t, <-asked, "/refund")
	c.replicas[1-first].awaitLog("tool=refund outcome=ok")
	if api.writes.Load() != 1 {
		t.Errorf("%d refunds", api.writes.Load())
	}
}

func TestStickyRoutingServesOlderClients(t *testing.T) {
	c := newCluster(t, newAPI(t).config()+"http: {sse: true}", true)
	for _, transport := range []mcp.Transport{overHTTP(c.url, c.client), &mcp.SSEClientTransport{Endpoint: c.url + "/sse", HTTPClient: c.client}} {
		session := connect(t, transport, older, answering("accept", func(string) {}))
		for range 4 {
			holds(t, call(t, session, "refund", nil), "/refund")
		}
	}
}
