package inspect_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/plainjson"
)

// TestPage uses the real command's page in Chromium.
func TestPage(t *testing.T) {
	if testing.Short() {
		t.Skip("it drives a browser")
	}
	browser := startBrowser(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, context.Context)
	}{
		{"call", testCall}, {"form", testForm}, {"resources and prompts", testResourcesAndPrompts},
		{"questions", testQuestions}, {"progress and restart", testProgressAndRestart}, {"reload", testReload},
		{"markup stays text", testMarkup}, {"large", testLarge}, {"keyboard and narrow window", testKeyboard}, {"no token", testNoToken},
		{"saved listing", testSaved}, {"server at a URL goes away", testURLGoesAway},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, browser) })
	}
}

func testCall(t *testing.T, browser context.Context) {
	dir := t.TempDir()
	p := open(t, browser, launch(t, dir, "--demo"))
	p.see(".summary", "tokens")
	p.see(".item[title=save_note]", "writes")
	p.until(`!location.href.includes("token")`)

	p.choose("search_users")
	p.see(".definition", "mcp__demo__search_users")
	p.enter("query", "o'brien")
	p.enter("status", "a")
	p.enter("start", "2024-01-01")
	p.press("Run")
	p.see("th", "created_at")
	p.see("td", "Liam O'Brien")
	p.see(".size", "budget 20,000")
	p.see(`[aria-label="What Claude Code passes on"]`, `{"columns":["id"`)
	p.see(`[aria-label="What Gemini CLI passes on"]`, "<untrusted_context>\nid\tname")

	shell := tenonIn(t, dir)
	if sh, err := exec.LookPath("sh"); err == nil {
		shell.Path, shell.Args = sh, []string{"sh", "-c", p.copied("Copy command")}
		if out, err := shell.CombinedOutput(); err != nil || !strings.Contains(string(out), "Liam O'Brien") {
			t.Errorf("%s: %v\n%s", shell.Args[2], err, out)
		}
	}
	tests := p.copied("Copy test")

	p.choose("get_user")
	p.enter("id", "9007199254740993"+kb.Enter)
	p.see(".verdict", "Tool error")
	p.see(".failed", "No user has id 9007199254740993.")
	save(t, dir, "copied.yaml", tests+p.copied("Copy test"))
	if out, err := tenonIn(t, dir, "check", "--demo", "--tests", "copied.yaml", "--json").CombinedOutput(); err != nil || !strings.Contains(string(out), "9007199254740993") {
		t.Errorf("the copied tests: %v\n%s", err, out)
	}

	p.press("Log")
	p.press(`"id":9007199254740993`)
	p.see(".lines [open] pre", `"id": 9007199254740993`)

	p.press("Find")
	p.enter(".sheet input", "who owns the zebra service?")
	p.see(".match:first-child", "find_service")
	p.see(".match:first-child .mark", "zebra")
	p.press("Server")
	p.see(".sheet", "The web shop's user accounts")
}

func testForm(t *testing.T, browser context.Context) {
	p := open(t, browser, launchMock(t, map[string]string{
		"tools/list": `{"tools": [{"name": "ship", "description": "Ships.", "inputSchema": {"type": "object", "required": ["id"], "properties": {
			"id": {"type": "integer"}, "zip": {"type": "string"}, "rush": {"type": "boolean", "default": false},
			"lane": {"enum": [18446744073709551615, 2]}, "extra": {}, "password": {"type": "string"},
			"boxes": {"type": "array", "items": {"$ref": "#/$defs/box"}}},
			"$defs": {"box": {"type": "object", "properties": {"kg": {"type": "number"}}}}}}]}`,
		"tools/call": `"echo"`,
	}))
	p.see(".caution", "does not say that it is read-only")
	p.see(".field:has([data-field=password]) .finding", "credential-parameter")
	p.see("header .finding", "description-vague")

	p.enter("id", "1,000")
	p.press("Run")
	p.until(`document.activeElement.validationMessage?.startsWith("Enter a number")`)
	p.enter("id", "123456789012345678901234567890")
	// Not p.keys: chromedp types a key's character even after its keydown was prevented.
	for _, shift := range []string{"false", "true"} {
		enter := `new KeyboardEvent("keydown", {key: "Enter", shiftKey: ` + shift + `, bubbles: true, cancelable: true})`
		if p.eval(`document.activeElement.dispatchEvent(`+enter+`) || document.querySelector(".run[aria-disabled]") !== null`) != "false" {
			t.Errorf("Enter runs a tool that may write; with Shift: %s", shift)
		}
	}
	p.enter("zip", "007")
	p.enter("rush", "t")
	p.enter("lane", "1")
	p.enter("extra", `[9007199254740993]`)
	for _, kg := range []string{"0.10", "2e400"} {
		p.press("Add an item")
		p.keys(kg)
	}
	const want = `{"id":123456789012345678901234567890,"zip":"007","rush":true,"lane":18446744073709551615,"extra":[9007199254740993],"boxes":[{"kg":0.10},{"kg":2e400}]}`
	p.press("JSON")
	p.press("Form")
	p.press("Run")
	p.see("dd", "123456789012345678901234567890")
	p.see("td", "2e400")
	p.press("Content")
	p.see(".body", want)

	p.press("JSON")
	p.enter("textarea.raw", `{"zip": "", "unlisted": null}`)
	p.press("Form")
	p.see(".note", "cannot hold")
	p.press("Run")
	p.see(".body", `{"zip":"","unlisted":null}`)
}

func testResourcesAndPrompts(t *testing.T, browser context.Context) {
	p := open(t, browser, launch(t, t.TempDir(), "--demo"))
	p.press("Resources")
	p.choose("config://app/settings")
	p.press("Read")
	p.see(".block", "currency")
	p.choose("db://users/{id}")
	p.enter("id", "2"+kb.Enter)
	p.see(".block", "Bob Tanaka")
	p.focus(holding, ".result button", "JSON")
	p.keys(kb.Enter)
	p.see(".result .body", `"name": "Bob Tanaka"`)

	p.press("Prompts")
	p.enter("pr_url", "https://git.example/7")
	p.enter("focus", "se")
	p.until(`[...document.activeElement.list.options].map(o => o.value).join() === "security"`)
	p.keys("curity")
	p.press("Get")
	p.see(".block", "https://git.example/7, looking hardest at security")
}

func testQuestions(t *testing.T, browser context.Context) {
	for _, revision := range []string{"2026-07-28", "2025-11-25"} {
		p := open(t, browser, launch(t, t.TempDir(), "--protocol", revision, "--", "fixture"))
		p.choose("drop_orders")
		p.see(".caution", "may delete or overwrite")
		p.press("Run")
		p.see("dialog", "Drop every order?")
		p.press("Decline")
		p.see(".failed", "did not agree")
		p.press("Run")
		p.press("Accept")
		p.see(".body", "dropped")
		if got, want := p.copied("Copy test"), "- call: drop_orders\n  confirm: true\n"; got != want {
			t.Errorf("copied %q, want %q", got, want)
		}

		p.choose("refund")
		p.press("Run")
		p.press("Accept")
		p.until(`document.activeElement.validity?.valueMissing`)
		p.enter("cents", "0"+kb.Enter)
		p.see("dialog .note", "cents")
		p.enter("cents", "1250"+kb.Enter)
		p.see(".body", "refunded 1250 as late")
	}
}

func testProgressAndRestart(t *testing.T, browser context.Context) {
	p := open(t, browser, launch(t, t.TempDir(), "--", "fixture"))
	p.choose("reindex")
	p.press("Run")
	p.see(".results", "Indexing orders")
	p.until(`document.querySelector("progress").value === 0.75`)
	p.press("Cancel")
	p.see(".results", "Cancelled")
	p.press("Log")
	p.see(".stderr", "reindex ended: context canceled")
	p.press("Close")

	p.choose("crash")
	p.press("Run")
	p.see(".problem", "exit status 7")
	p.see(".problem", "out of cheese")
	p.press("Restart")
	p.see("#phase", "Connected")
	p.gone(".problem")
	p.choose("draw")
	p.press("Run")
	p.until(`document.querySelector(".block img")?.naturalWidth === 120`)
}

func testReload(t *testing.T, browser context.Context) {
	const config = `instructions: Version %[1]s of the instructions.
sources:
  teams: {type: catalog, path: services.json}
tools:
  find_owner: {from: find_service, description: Version %[1]s of the tool., %[2]s: 900}
`
	dir := t.TempDir()
	save(t, dir, "services.json", `[{"name": "checkout", "owner": "payments", "runbook": "https://ops:hunter22@wiki.example"}]`)
	save(t, dir, "tenon.test.yaml", "- ignore: secret-leak")
	save(t, dir, "tenon.yaml", fmt.Sprintf(config, "one", "budgte"))
	p := open(t, browser, launch(t, dir))
	p.see(".problem", `tenon.yaml:5:`)

	save(t, dir, "tenon.yaml", fmt.Sprintf(config, "two", "budget"))
	p.choose("find_owner")
	p.see("header .description", "Version two")
	p.enter("query", "check")

	save(t, dir, "tenon.yaml", fmt.Sprintf(config, "three", "bugdet"))
	p.see(".problem", `unknown key "bugdet"`)
	p.see(".problem", "still served")

	save(t, dir, "tenon.yaml", fmt.Sprintf(config, "four", "budget"))
	p.see("header .description", "Version four")
	p.gone(".problem")
	p.press("Run") // with what was typed before
	p.see("td", "payments")
	p.see(".size", "budget 900")
	p.see("td", "hunter22")
	p.gone(".review .finding")
	p.press("Server")
	p.see(".sheet", "Version four of the instructions.")
}

func testMarkup(t *testing.T, browser context.Context) {
	const markup = `<img src=x onerror=window.ran=1><script>window.ran=1</script><u>bold</u>`
	filled := strings.NewReplacer("MARKUP", markup).Replace
	p := open(t, browser, launchMock(t, map[string]string{
		"tools/list": filled(`{"tools": [{"name": "MARKUP", "title": "MARKUP!", "description": "MARKUP",
			"inputSchema": {"type": "object", "properties": {"MARKUP": {"description": "MARKUP", "enum": ["MARKUP"]}}}}]}`),
		"tools/call": filled(`{"structuredContent": {"rows": [{"MARKUP": "MARKUP"}]}, "content": [{"type": "text", "text": "MARKUP"},
			{"type": "resource_link", "name": "MARKUP", "uri": "javascript:window.ran=1"},
			{"type": "resource", "resource": {"uri": "a:b", "mimeType": "text/html", "blob": "PHU+"}}]}`),
	}))
	clean := func() {
		t.Helper()
		p.until(`!window.ran && !document.querySelector("main u, main img, main script, #log u, a[href^=javascript], a[href^='data:text']")`)
	}
	for _, place := range []string{".item", "h1", "header .description", "label", ".field .about", ".host"} {
		p.see(place, markup)
	}
	p.press("Run")
	p.see("th", markup)
	p.see("td", markup)
	clean()
	p.press("Content")
	p.see(".block", markup)
	p.press("Log")
	p.see(".lines", "onerror")
	clean()
}

// testLarge checks that the page draws only a part of what is large, and can reach the rest.
func testLarge(t *testing.T, browser context.Context) {
	var tools, rows []string
	for i := range 500 {
		tools = append(tools, fmt.Sprintf(`{"name": "get_thing_%d", "description": "Returns thing %[1]d.", "inputSchema": {"type": "object"}}`, i))
	}
	for i := range 15_000 {
		rows = append(rows, fmt.Sprintf(`{"id":%d,"name":"row number %[1]d"}`, i))
	}
	text := "[" + strings.Join(rows, ",") + "]"
	p := open(t, browser, launchMock(t, map[string]string{
		"tools/list": `{"tools": [` + strings.Join(tools, ",") + `]}`,
		"tools/call": `{"content": [{"type": "text", "text": ` + plainjson.Quote(text) + `}]}`,
	}))
	p.see(".summary", "500 tools")
	p.enter(".search input", "thing_49")
	p.see(".summary", "11 of 500 tools")
	p.choose("get_thing_499")
	p.press("Run")
	p.see(".end", "15,000 rows")
	p.see(".size.over", "Claude Code’s limit 50,000")
	p.see(".finding", "result-oversized")
	p.until(`document.querySelectorAll("tbody tr").length < 1000`)
	p.until(`(document.querySelector(".result .body").scrollTop = 1e9, document.querySelectorAll("tbody tr").length > 1000)`)
	p.press("Content")
	p.until(`document.querySelector(".block pre")?.textContent.length == %s`, fmt.Sprint(len(text)))
	if p.copied("Copy all") != text {
		t.Error("the copy is not the whole text")
	}
}

func testKeyboard(t *testing.T, browser context.Context) {
	p := open(t, browser, launch(t, t.TempDir(), "--demo"))
	p.see(".summary", "tokens")
	p.keys("/")
	p.until(`document.activeElement.matches(".search input")`)
	p.enter(".search input", "fetch one user"+kb.ArrowDown) // chromedp types the slash as well
	p.see("h1", "get_user")
	p.keys("\t\t\t3")
	p.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	p.see(".body", "Carla Mendes")

	p.do(chromedp.EmulateViewport(380, 700))
	p.gone("aside")
	p.until(`document.documentElement.scrollWidth <= 380 && document.querySelector(".bench").scrollWidth <= 380`)
	p.press("All tools")
	p.gone(".bench")
	p.see(".item", "get_user")
}

func testSaved(t *testing.T, browser context.Context) {
	dir := t.TempDir()
	save(t, dir, "tools.json", `[{"name": "get_order", "inputSchema": {"type": "object", "properties": {"$top": {}}}}]`)
	p := open(t, browser, launch(t, dir, "--tools", "tools.json"))
	p.see(".host", "The model never sees this tool.")
	p.see(".lost", "$top")
	p.press("Run")
	p.see(".results", "a saved listing has no server")
}

func testURLGoesAway(t *testing.T, browser context.Context) {
	server := mcp.NewServer(&mcp.Implementation{Name: "remote"}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}, // no stream of changes, whose end would tell
	})
	mcp.AddTool(server, &mcp.Tool{Name: "greet"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "hello"}}}, nil, nil
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	var down atomic.Bool
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	p := open(t, browser, launch(t, t.TempDir(), "--url", web.URL))
	p.see("#phase", "Connected")
	down.Store(true)
	p.press("Run")
	p.see("#phase", "Stopped")
	down.Store(false)
	p.press("Restart")
	p.see("#phase", "Connected")
	p.press("Run")
	p.see(".results", "hello")
}

func testNoToken(t *testing.T, browser context.Context) {
	link := launch(t, t.TempDir(), "--demo")
	address, _, _ := strings.Cut(link, "#")
	p := open(t, browser, address)
	p.see("main", "This page needs its link")
	p.eval(`location.href = ` + plainjson.Quote(link))
	p.see(".item", "get_user")
}
