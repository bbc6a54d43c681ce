package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func scratch(t *testing.T, system string) Machine {
	home := RealPath(t.TempDir())
	return Machine{OS: system, Home: home, Dir: filepath.Join(home, "proj"), Env: map[string]string{}}
}

func create(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func userFile(t *testing.T, m Machine, id string) File {
	t.Helper()
	h, err := Lookup(id)
	if err != nil {
		t.Fatal(err)
	}
	f, err := h.File(m, User)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestPathsOnEachSystem(t *testing.T) {
	for _, c := range []struct{ system, host, variable, want string }{
		{"linux", ClaudeDesktop, "", ".config/Claude/claude_desktop_config.json"},
		{"darwin", ClaudeDesktop, "", "Library/Application Support/Claude/claude_desktop_config.json"},
		{"windows", ClaudeDesktop, "APPDATA", "moved/Claude/claude_desktop_config.json"},
		{"linux", VSCode, "XDG_CONFIG_HOME", "moved/Code/User/mcp.json"},
		{"darwin", VSCode, "", "Library/Application Support/Code/User/mcp.json"},
		{"windows", VSCode, "", "AppData/Roaming/Code/User/mcp.json"},
		{"windows", Cursor, "", ".cursor/mcp.json"},
		{"darwin", ClaudeCode, "", ".claude.json"},
		{"linux", ClaudeCode, "CLAUDE_CONFIG_DIR", "moved/.claude.json"},
		{"linux", Codex, "CODEX_HOME", "moved/config.toml"},
		{"linux", Gemini, "GEMINI_CLI_HOME", "moved/.gemini/settings.json"},
	} {
		m := scratch(t, c.system)
		m.Env[c.variable] = filepath.Join(m.Home, "moved")
		if got, _ := Below(m.Home, userFile(t, m, c.host).Path); got != c.want {
			t.Errorf("%s on %s: %s, want %s", c.host, c.system, got, c.want)
		}
	}
}

func TestPackagedClaudeDesktopHasItsOwnFile(t *testing.T) {
	m := scratch(t, "windows")
	want := filepath.Join(m.Home, "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude", desktopFile)
	create(t, want, "{}")
	create(t, filepath.Join(m.Home, "AppData/Roaming/Claude", desktopFile), "{}")
	if got := userFile(t, m, ClaudeDesktop).Path; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestChangesAtOnceLoseNothing(t *testing.T) {
	m := scratch(t, "linux")
	f := userFile(t, m, Cursor)
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			if _, _, err := Apply(m, func() (*Change, error) { return Add(m, f, fmt.Sprint("s", i), Entry{Command: "x"}, false) }); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if c, err := f.Read(); err != nil || len(c.Servers) != 8 {
		t.Errorf("got %v, %v", c, err)
	}
}

func TestAHostsOwnWriteIsNotLost(t *testing.T) {
	m := scratch(t, "linux")
	f := userFile(t, m, ClaudeCode)
	_, _, err := Apply(m, func() (*Change, error) {
		defer create(t, f.Path, `{"theirs":1}`)
		return Add(m, f, "s", Entry{Command: "x"}, false)
	})
	if data, _ := os.ReadFile(f.Path); err == nil || string(data) != `{"theirs":1}` {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestDefaultNames(t *testing.T) {
	for given, want := range map[string]string{
		"npx -y @modelcontextprotocol/server-filesystem@1.2.3 .": "server-filesystem",
		"uv run --with httpx weather.py":                         "weather",
		"node tickets/dist/index.js":                             "tickets",
		"go run .":                                               "proj",
		"docker run -i --rm -e TOKEN ghcr.io/acme/crm":           "crm",
		"https://mcp.acme.example/mcp":                           "acme",
		"http://127.0.0.1:8080/mcp":                              "127-0-0-1-8080",
	} {
		got := NameOfURL(given)
		if !strings.HasPrefix(given, "http") {
			got = NameOfCommand(scratch(t, "linux").Dir, strings.Fields(given))
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", given, got, want)
		}
	}
}

func TestWhatLooksSecret(t *testing.T) {
	for args, want := range map[string]bool{
		"--token abc123": true, "--api-key=abc123": true, "PGPASSWORD=abc123": true, "mysql://me:pa$word@db/x": true,
		"https://a.example/mcp?api_key=abc123": true, "ghp_0123456789abcdefghij": true, "Server=a;Password=b": true,
		"--token ${TOKEN}": false, "--token-file /etc/t": false, "--no-auth serve": false, "mysql://me:${PW}@db/x": false,
		"https://a.example:8080/@me": false, "--max-tokens 100": false, "-y @scope/secret-santa": false,
	} {
		if got := secretsInArgs(strings.Fields(args)); (len(got) > 0) != want {
			t.Errorf("%s: got %q", args, got)
		}
	}
}
