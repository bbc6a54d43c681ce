package inspect_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/prose"
)

// patience is long enough for a machine that is very busy.
const patience = 20 * time.Second

// startBrowser starts headless Chromium for the length of the test.
func startBrowser(t *testing.T) context.Context {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("TENON_TEST_BROWSER") == "1" {
		t.Fatal("TENON_TEST_BROWSER is set, but chromium is not on the PATH")
	} else if err != nil {
		t.Skip("chromium is not on the PATH, so the page is not tested")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], // these turn background networking off
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopAllocator)
	ctx, stop := chromedp.NewContext(ctx)
	t.Cleanup(stop)
	must(t, chromedp.Do(ctx))
	return ctx
}

// A tab is an open page. Its methods wait for what they need, and end the test if it does not come.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// open fails the test if the page throws, or breaks its Content-Security-Policy.
func open(t *testing.T, browser context.Context, link string) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	must(t, chromedp.Do(ctx))
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Source == "security") {
				t.Errorf("the page's console: %v", m)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); <-read })
	p := tab{t, ctx}
	p.do(chromedp.EmulateViewport(1360, 900), chromedp.Navigate(link))
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	must(p.t, chromedp.Do(ctx, steps...))
}

func (p tab) eval(expression string) string {
	p.t.Helper()
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	must(p.t, err)
	return text
}

// until waits for a JavaScript expression to be true. Each %s stands for a quoted argument.
func (p tab) until(format string, texts ...string) {
	p.t.Helper()
	var quoted []any
	for _, text := range texts {
		quoted = append(quoted, plainjson.Quote(text))
	}
	expression := fmt.Sprintf(format, quoted...)
	for end := time.Now().Add(patience); p.eval("Boolean("+expression+")") != "true"; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			p.t.Fatalf("never true: %s\nThe page says:\n%s", expression, prose.Clip(p.eval("document.body.innerText"), 5000))
		}
	}
}

const holding = `[...document.querySelectorAll(%s)].find(e => e.checkVisibility() && e.textContent.includes(%s))`

// see waits for a visible element that matches the selector and holds the text.
func (p tab) see(selector, text string) {
	p.t.Helper()
	p.until(holding, selector, text)
}

func (p tab) gone(selector string) {
	p.t.Helper()
	p.until(`![...document.querySelectorAll(%s)].some(e => e.checkVisibility())`, selector)
}

// press puts the focus on a button or a link, and presses Enter.
func (p tab) press(label string) {
	p.t.Helper()
	p.focus(holding, `:is(button, a, summary):not([aria-disabled], body:has(dialog[open]) > :not(dialog) *)`, label)
	p.keys(kb.Enter)
}

func (p tab) focus(format string, texts ...string) {
	p.t.Helper()
	p.until(`(e => (e?.focus(), e === document.activeElement))(`+format+`)`, texts...)
}

func (p tab) keys(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// choose picks a tool, a resource or a prompt from the list, and waits for its form.
func (p tab) choose(name string) {
	p.t.Helper()
	p.see(".item", name)
	p.until(`document.querySelector(".cost .bar, .item .about")`) // the list is drawn again with its costs
	p.do(chromedp.Click(chromedp.CSS(`.item[title=` + plainjson.Quote(name) + `]`)))
	p.see("h1", name)
}

// enter types in place of what a control holds. It is the form's field of that name, or else the last match of a selector.
func (p tab) enter(control, text string) {
	p.t.Helper()
	if !strings.ContainsAny(control, ".[ ") {
		control = `[data-field=` + control + `]`
	}
	p.focus(`[...document.querySelectorAll(%s)].at(-1)`, control)
	p.eval(`document.activeElement.select?.()`)
	p.keys(text)
}

// copied presses a button, and returns what it gives the clipboard.
func (p tab) copied(label string) string {
	p.t.Helper()
	p.eval(`(window.copied = "", navigator.clipboard.writeText = async (text) => window.copied = text)`)
	p.press(label)
	p.until(`window.copied`)
	return p.eval(`window.copied`)
}
