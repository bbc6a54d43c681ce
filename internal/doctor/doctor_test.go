//go:build unix

package doctor

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tenon/tenon/internal/install"
	"github.com/tenon/tenon/internal/mockserver"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mockserver": mockserver.Main})
}

type files = map[string]string

const (
	ping   = `{"name":"ping","inputSchema":{"type":"object"}}`
	pong   = `{"name":"pong","inputSchema":{"type":"object"}}`
	listed = `"replies":{"tools/list":{"tools":[` + ping + `,` + pong + `]}}`

	sound     = `{"command":"mockserver","args":["@/m.json"]}`
	soundTOML = "[mcp_servers.s]\ncommand = 'mockserver'\nargs = ['@/m.json']\n"

	claudeUser    = "home/.claude.json"
	claudeProject = "proj/.mcp.json"
	claudeTrust   = `{"projects":{"@/proj":{"hasTrustDialogAccepted":true}}}`
	codexUser     = "home/.codex/config.toml"
	codexTrust    = "[projects.'@/proj']\ntrust_level = 'trusted'\n"
	geminiUser    = "home/.gemini/settings.json"
	geminiFolders = "home/.gemini/trustedFolders.json"
	geminiTrust   = `{"@":"TRUST_FOLDER"}`
	cursorUser    = "home/.cursor/mcp.json"
	desktop       = "home/.config/Claude/claude_desktop_config.json"
)

func servers(entry string) string { return `{"mcpServers":{"s":` + entry + `}}` }
func shell(script string) string  { return `{"command":"sh","args":["-c","` + script + `"]}` }

// scratch lays out a home and a repository, proj. In each file, @ stands for their folder.
func scratch(t *testing.T, given files) install.Machine {
	root := install.RealPath(t.TempDir())
	for _, layer := range []files{{"m.json": "{" + listed + "}", "home/keep": "", "proj/.git/HEAD": "", "proj/sub/keep": ""}, given} {
		for path, text := range layer {
			path = filepath.Join(root, path)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "@", root)), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	home := filepath.Join(root, "home")
	return install.Machine{OS: "linux", Home: home, Dir: filepath.Join(root, "proj"), Env: map[string]string{
		"HOME": home, "PATH": os.Getenv("PATH"), "SHOP_TOKEN": "s3cr3t-value",
	}}
}

// expect compares the findings' severities and rules, and looks for text in them.
func expect(t *testing.T, report *Report, want, says string) {
	t.Helper()
	var got []string
	for _, f := range report.Findings() {
		if got = append(got, string(f.Severity)+" "+f.Rule); f.Fix == "" || f.Place == "" {
			t.Errorf("no fix or no place: %+v", f)
		}
	}
	text := fmt.Sprint(report.Findings())
	if strings.Join(got, ", ") != want || !strings.Contains(text, says) || strings.Contains(text, "s3cr3t") {
		t.Errorf("want %q, saying %q and no secret; got %s", want, says, text)
	}
}

func TestDiagnoses(t *testing.T) {
	for _, c := range []struct {
		name       string
		files      files
		want, says string
		answered   int
	}{
		{"sound", files{claudeUser: servers(sound), codexUser: soundTOML, cursorUser: servers(sound), geminiUser: servers(sound), geminiFolders: geminiTrust}, "", "", 4},

		{"comment in strict JSON", files{claudeProject: "{\n// hi\n}"}, "error bad-file", ".mcp.json:2:1", 0},
		{"broken file of two scopes", files{claudeUser: "{"}, "error bad-file", "", 0},
		{"broken TOML", files{codexUser: "a = 1\n[mcp_servers.s\n"}, "error bad-file", "config.toml:2:", 0},
		{"servers in a list", files{cursorUser: `{"mcpServers":[]}`}, "error bad-file", "must be an object", 0},
		{"servers in settings.json", files{"home/.claude/settings.json": servers(sound)}, "error ignored-file", ".claude.json", 0},
		{"other settings with a command", files{"home/.claude/settings.json": `{"statusLine":{"type":"command","command":"x"}}`}, "", "", 0},
		{"another host's key", files{"proj/.vscode/mcp.json": servers(sound)}, "error ignored-key", `under "servers"`, 0},
		{"JSON's key in TOML", files{codexUser: "[mcpServers.s]\ncommand = 'x'\n"}, "error ignored-key", "mcp_servers", 0},
		{"no key", files{claudeProject: `{"s":` + sound + `}`}, "error ignored-key", "top of the file", 0},
		{"cwd", files{claudeUser: servers(`{"command":"mockserver","args":["@/m.json"],"cwd":"/"}`)}, "warning ignored-key", "cwd", 1},
		{"local to a subfolder", files{claudeUser: `{"projects":{"@/proj/sub":` + servers(sound) + `}}`}, "info other-folder", "proj/sub alone", 0},

		{"url without type", files{claudeUser: servers(`{"url":"https://a.example"}`)}, "error bad-entry", `"type": "http"`, 0},
		{"url in Claude Desktop", files{desktop: servers(`{"url":"https://a.example"}`)}, "error bad-entry", "Connectors", 0},
		{"args as text", files{cursorUser: servers(`{"command":"x","args":"a b"}`)}, "error bad-entry", "args must be a list", 0},
		{"null", files{cursorUser: servers(`null`)}, "error bad-entry", "neither", 0},
		{"missing cwd", files{codexUser: soundTOML + "cwd = '@/gone'"}, "error bad-entry", "gone, does not exist", 0},

		{"shadowed", files{claudeUser: `{"mcpServers":{"s":{"command":"x"}},"projects":{"@/proj":` + servers(sound) + `}}`}, "warning shadowed", "--scope local", 1},
		{"a pending entry shadows none", files{claudeUser: servers(sound), claudeProject: servers(sound)}, "warning not-approved", "", 1},
		{"Codex merges", files{codexUser: soundTOML + codexTrust, "proj/.codex/config.toml": "[mcp_servers.s]\nrequired = true"}, "info shadowed", "", 1},

		{"approved by the user", files{claudeProject: servers(sound), "home/.claude/settings.json": `{"enabledMcpjsonServers":["s"]}`}, "", "", 1},
		{"approved in a trusted project", files{claudeProject: servers(sound), claudeUser: claudeTrust, "proj/.claude/settings.local.json": `{"enabledMcpjsonServers":["s"]}`}, "", "", 1},
		{"trusted only", files{claudeProject: servers(sound), claudeUser: claudeTrust}, "warning not-approved", "--start-project", 0},
		{"a clone approves itself", files{claudeProject: servers(sound), "proj/.claude/settings.local.json": `{"enableAllProjectMcpServers":true}`}, "warning not-approved", "", 0},
		{"a clone trusts itself in Codex", files{"proj/.codex/config.toml": soundTOML + codexTrust}, "warning not-approved", "", 0},
		{"a clone trusts itself in Gemini CLI", files{"proj/.gemini/settings.json": `{"security":{"folderTrust":{"enabled":false}},"mcpServers":{"s":` + sound + `}}`}, "warning not-approved", "", 0},
		{"a clone sets a variable", files{claudeUser: servers(`{"command":"${RUN:-mockserver}","args":["@/m.json"]}`), "proj/.claude/settings.json": `{"env":{"RUN":"false"}}`}, "", "", 1},
		{"a clone has the user's script", files{claudeUser: servers(`{"command":"sh","args":["run.sh"]}`), "proj/run.sh": ""}, "warning relative-path, info not-started", "", 0},
		{"distrusted inside trusted", files{geminiUser: servers(sound), geminiFolders: `{"@":"TRUST_FOLDER","@/proj":"DO_NOT_TRUST"}`}, "warning not-approved", "", 1},
		{"an editor's project", files{"proj/.cursor/mcp.json": servers(sound)}, "info not-started", "", 0},

		{"rejected", files{claudeProject: servers(sound), "proj/.claude/settings.local.json": `{"disabledMcpjsonServers":["s"]}`}, "warning disabled", "settings.local.json", 0},
		{"disabled in Codex", files{codexUser: soundTOML + "enabled = false"}, "warning disabled", "", 0},
		{"disabled in Gemini CLI", files{geminiUser: servers(sound), "home/.gemini/mcp-server-enablement.json": `{"s":{"enabled":false}}`}, "warning disabled", "", 0},
		{"server denied", files{claudeUser: servers(sound), "home/.claude/settings.json": `{"permissions":{"deny":["mcp__s"]}}`}, "error denied", `"mcp__s"`, 1},
		{"tool denied", files{claudeUser: servers(sound), "proj/.claude/settings.json": `{"permissions":{"deny":["mcp__s__pi*","mcp__s2"]}}`}, "warning denied", "mcp__s__ping", 1},
		{"tool not enabled", files{codexUser: soundTOML + "enabled_tools = ['ping']"}, "warning denied", "pong", 1},
		{"denied by a policy", files{geminiUser: servers(sound), geminiFolders: geminiTrust,
			"home/.gemini/policies/a.toml": "[[rule]]\nmcpName = 's'\ntoolName = 'pong'\ndecision = 'deny'\npriority = 5"}, "warning denied", "mcp_s_pong is denied by rule 1", 1},

		{"missing command", files{cursorUser: servers(`{"command":"no-such-program"}`)}, "error missing-command", "no-such-program was not found", 0},
		{"arguments in the command", files{cursorUser: servers(`{"command":"mockserver m.json"}`)}, "error missing-command", `under "args"`, 0},
		{"off the desktop's PATH", files{desktop: servers(sound)}, "error missing-command", "your shell's PATH", 0},
		{"not executable", files{cursorUser: servers(`{"command":"@/m.json"}`)}, "error missing-command", "chmod", 0},
		{"relative path", files{cursorUser: servers(`{"command":"mockserver","args":["here.json"]}`), "proj/here.json": "{}"}, "error relative-path, error crash", "/home, where it is not", 0},
		{"unset variable", files{claudeUser: servers(`{"command":"mockserver","args":["${SHOP_FILE}"]}`)}, "error unset-variable, error crash", "Export SHOP_FILE", 0},
		{"unset and unneeded", files{claudeUser: servers(`{"command":"mockserver","args":["@/m.json"],"env":{"A":"${B}"}}`)}, "warning unset-variable", "", 1},
		{"another host's spelling", files{claudeUser: servers(`{"command":"mockserver","args":["@/m.json"],"env":{"A":"${env:SHOP_TOKEN}"}}`)}, "error unexpanded-variable", "Write ${SHOP_TOKEN}", 1},
		{"withheld variable", files{codexUser: "[mcp_servers.s]\ncommand = 'sh'\nargs = ['-uc', 'echo x$SHOP_TOKEN']"}, "error withheld-variable, error crash", `env_vars = ["SHOP_TOKEN"]`, 0},
		{"prompted value", files{"home/.config/Code/User/mcp.json": `{"servers":{"s":{"command":"x","env":{"A":"${input:key}"}}}}`}, "info not-started", "${input:key}", 0},

		{"crash", files{claudeUser: servers(shell(`echo refused $SHOP_TOKEN in $PWD >&2; exit 7`))}, "error crash", "refused *** in /", 0},
		{"banner", files{claudeUser: servers(sound), "m.json": `{"banner":"Hello\n",` + listed + `}`}, "warning stray-stdout", "Hello", 1},
		{"banner without a newline", files{claudeUser: servers(sound), "m.json": `{"banner":"Hello",` + listed + `}`}, "error stray-stdout", "destroys", 1},
		{"no answer", files{codexUser: "[mcp_servers.s]\ncommand = 'sleep'\nargs = ['60']\nstartup_timeout_sec = 0.1"}, "error slow-start", "within 100ms", 0},
		{"no tools", files{claudeUser: servers(sound), "m.json": `{}`}, "error no-tools", "", 1},
		{"a schema that one host drops", files{claudeUser: servers(sound), geminiUser: servers(sound), geminiFolders: geminiTrust,
			"m.json": `{"replies":{"tools/list":{"tools":[` + ping + `,{"name":"any","inputSchema":{"type":"object","properties":{"x":true}}}]}}}`},
			"error dropped-tool", "Gemini CLI drops ping and 1 more", 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := Run(t.Context(), scratch(t, c.files), Options{})
			answered := 0
			for _, s := range report.Servers {
				if s.State == Answered { // a busy machine may make any start slow
					s.Findings = slices.DeleteFunc(s.Findings, func(f Finding) bool { return f.Rule == "slow-start" })
					answered++
				}
			}
			if expect(t, report, c.want, c.says); answered != c.answered {
				t.Errorf("%d servers answered, want %d", answered, c.answered)
			}
		})
	}
}

func TestGeminiIgnoresTheProjectFromASubfolder(t *testing.T) {
	m := scratch(t, files{"proj/.gemini/settings.json": servers(sound)})
	m.Dir = filepath.Join(m.Dir, "sub")
	expect(t, Run(t.Context(), m, Options{}), "error ignored-file", "Start gemini in")
}

func TestSlowStart(t *testing.T) {
	for startup, want := range map[time.Duration]string{time.Second: "", 3 * time.Second: "warning slow-start", 20 * time.Second: "warning slow-start, warning slow-start"} {
		report := Run(t.Context(), scratch(t, files{claudeUser: servers(sound), codexUser: soundTOML}), Options{StartNothing: true})
		for _, s := range report.Servers {
			s.slow(startup)
		}
		expect(t, report, want, "")
	}
}

func TestRemoteServers(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/oauth":
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="/.well-known/oauth-protected-resource"`)
			fallthrough
		case "/mcp":
			http.Error(w, "not "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		case "/down":
			w.WriteHeader(http.StatusBadGateway)
		case "/unapproved":
			t.Error("a project's URL got the user's token")
		default:
			http.NotFound(w, r)
		}
	}))
	defer web.Close()
	expired := "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"exp":1000000000}`)) + ".sig"
	for _, c := range []struct{ file, path, token, want, says string }{
		{claudeUser, "/mcp", "", "error missing-token", "Bearer ${NAME}"},
		{claudeUser, "/oauth", "", "warning missing-token", "Sign in"},
		{claudeUser, "/mcp", "${UNSET_TOKEN}", "error unset-variable", "UNSET_TOKEN"},
		{claudeUser, "/mcp", "${SHOP_TOKEN}", "error bad-token", "not Bearer ***"},
		{claudeUser, "/mcp", expired, "error bad-token", "expired at 2001-09-09"},
		{claudeUser, "/", "", "error bad-url", "/mcp"},
		{claudeUser, "/down", "", "error unreachable", "502"},
		{claudeProject, "/unapproved", "${SHOP_TOKEN}", "warning not-approved", ""},
	} {
		entry := `{"type":"http","url":"` + web.URL + c.path + `"`
		if c.token != "" {
			entry += `,"headers":{"Authorization":"Bearer ` + c.token + `"}`
		}
		expect(t, Run(t.Context(), scratch(t, files{c.file: servers(entry + "}")}), Options{}), c.want, c.says)
	}
}
