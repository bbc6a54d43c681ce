package scaffold

import (
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tenon/tenon/config"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/database"
	"github.com/tenon/tenon/source/rest"
)

// initialise writes a configuration in dir, and returns what each source's kind is then given.
func initialise(t *testing.T, dir string, args ...string) (text string, configs []any) {
	t.Helper()
	kinds := []source.Kind{database.Kind(), rest.Kind()}
	for i, kind := range kinds {
		kinds[i].Build = func(env source.Env, c any) (*source.Instance, error) {
			configs = append(configs, c)
			return kind.Build(env, c)
		}
	}
	path := filepath.Join(dir, "tenon.yaml")
	plan, err := Config(t.Context(), path, args, kinds)
	if err == nil {
		err = plan.Write()
	}
	if err != nil {
		t.Fatal(err)
	}
	srv, err := config.Load(path, kinds...)
	if err != nil {
		t.Fatal(err)
	}
	srv.Close()
	return read(t, path) + strings.Join(plan.Notes, "\n") + strings.Join(plan.Found, "\n"), configs
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// deadDatabase returns the address of a server that hangs up on everyone.
func deadDatabase(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestAPasswordBecomesAVariable(t *testing.T) {
	address, random := deadDatabase(t), rand.New(rand.NewPCG(1, 2))
	passwords := []string{"007", "pa$word${x}", `it's "so" \ # odd`}
	for range 30 {
		const letters = `aZ9 !#$%&'*/:=?@\{}`
		password := []byte("q......q")
		for i := 1; i < 7; i++ {
			password[i] = letters[random.IntN(len(letters))]
		}
		passwords = append(passwords, string(password))
	}
	for _, password := range passwords {
		dir := t.TempDir()
		text, configs := initialise(t, dir, "postgres://"+url.UserPassword("agent", password).String()+"@"+address+"/billing")
		if got := configs[0].(database.Config); got.Password != password || got.URL != "postgres://agent@"+address+"/billing" {
			t.Errorf("%q: the source gets %+v", password, got)
		}
		if len(password) > 3 && strings.Contains(text, password) || !strings.Contains(text, "password: ${BILLING_PASSWORD}") || !strings.Contains(text, "could not connect") {
			t.Errorf("%q: %s", password, text)
		}
		if info, _ := os.Stat(filepath.Join(dir, ".env")); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf(".env has the mode %v", info.Mode())
		}
	}
}

func TestTheUsersOwnVariablesStay(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{".env": "SHOP_PASSWORD=theirs", ".gitignore": "*.log"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	initialise(t, dir, "mysql://agent:hunter22@"+deadDatabase(t)+"/shop")
	if got := read(t, filepath.Join(dir, ".env")) + read(t, filepath.Join(dir, ".gitignore")); got != "SHOP_PASSWORD=theirs\nSHOP2_PASSWORD='hunter22'\n*.log\n.env\n" {
		t.Errorf("got %q", got)
	}
}

func TestAnOpenAPIDocumentAtAURL(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Write([]byte(`{"openapi": "3.1.0", "info": {"title": "Tickets"}, "paths": {"/tickets": {"get": {"operationId": "listTickets"}}}}`))
	}))
	defer web.Close()
	dir, address := t.TempDir(), web.URL+"/openapi.json?api_key=hunter22"
	text, configs := initialise(t, dir, address)
	if strings.Contains(text, "hunter22") || !strings.Contains(text, `about: "Tickets`) || configs[0].(rest.Config).OpenAPI != address {
		t.Errorf("got %+v from %s", configs, text)
	}
	if tests := read(t, filepath.Join(dir, testsFile)); !strings.Contains(tests, "finds: list_tickets") {
		t.Errorf("got %s", tests)
	}
}
