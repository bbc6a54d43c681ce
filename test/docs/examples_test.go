package docs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tenon/tenon/config"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/demo"
	"github.com/tenon/tenon/source/catalog"
	"github.com/tenon/tenon/source/database"
	"github.com/tenon/tenon/source/files"
	"github.com/tenon/tenon/source/notes"
	"github.com/tenon/tenon/source/rest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tenon": func() { os.Exit(cli.Main()) }})
}

var (
	variable = regexp.MustCompile(`\$\{(\w+)\}`)
	// outside matches what needs a service, a program or a file that the reader brings.
	outside = regexp.MustCompile(`postgres(ql)?://|mysql://|\.example/mcp|openapi|oidc:|tls:| -- `)
	// lasting matches the commands that run until they are stopped.
	lasting = regexp.MustCompile(`tenon (serve|inspect)`)
)

// A desk is a folder with the files that the examples name, and a HOME of its own.
type desk struct {
	t   *testing.T
	dir string
	env []string
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the examples are for a POSIX shell")
	}
	d := &desk{t, t.TempDir(), []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}}
	if err := os.CopyFS(d.dir, demo.Files()); err != nil {
		t.Fatal(err)
	}
	write(t, d.dir, "shop.db", "")
	write(t, d.dir, "setup.yaml", `sources: {shop: {type: database, url: "sqlite:shop.db", write: true}}`)
	d.run(`tenon call -f setup.yaml run_statement sql="CREATE TABLE orders (id integer PRIMARY KEY, state text, total real, placed_on date)"`)
	return d
}

func (d *desk) run(script string) {
	d.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = d.dir, d.env
	if out, err := cmd.CombinedOutput(); err != nil {
		d.t.Errorf("%s: %v\n%s", script, err, out)
	}
}

func (d *desk) remove(names ...string) {
	for _, name := range names {
		if err := os.Remove(filepath.Join(d.dir, name)); err != nil {
			d.t.Fatal(err)
		}
	}
}

// eachBlock tests each block of the manual that keep leaves something of. The
// examples' own pages are covered by their tests files.
func eachBlock(t *testing.T, language string, keep func(code string) string, test func(t *testing.T, code string)) {
	for _, p := range pages(t) {
		for _, b := range p.blocks(language) {
			if code := keep(b.code); code != "" && !strings.HasPrefix(p.name, "examples/") {
				t.Run(fmt.Sprintf("%s:%d", filepath.Base(p.name), b.line), func(t *testing.T) {
					t.Parallel()
					test(t, code)
				})
			}
		}
	}
}

// A configuration is loaded, and is also checked against its sources if they are at hand.
func TestYAMLExamplesWork(t *testing.T) {
	eachBlock(t, "yaml", strings.TrimSpace, func(t *testing.T, code string) {
		d, variables := newDesk(t), ""
		for _, name := range variable.FindAllStringSubmatch(code, -1) {
			variables += name[1] + "=value-of-" + name[1] + "\n"
		}
		write(t, d.dir, ".env", variables)
		if strings.HasPrefix(code, "- ") {
			write(t, d.dir, "tenon.test.yaml", code)
			d.run("tenon check")
			return
		}
		d.remove("tenon.test.yaml")
		if !strings.Contains(code, "sources:") {
			code += "\nsources: {shop: {type: database, url: \"sqlite:shop.db\"}}\n"
		}
		file := write(t, d.dir, "tenon.yaml", code)
		if !outside.MatchString(code) && !strings.Contains(code, "type: rest") {
			d.run("tenon check")
			return
		}
		srv, err := config.Load(file, catalog.Kind(), database.Kind(), files.Kind(), notes.Kind(), rest.Kind()) // it opens no source
		if err != nil {
			t.Fatal(err)
		}
		srv.Close()
	})
}

// ownCommands keeps the lines that run tenon, and need nothing else.
func ownCommands(code string) (script string) {
	for line := range strings.Lines(strings.ReplaceAll(code, "go run ./cmd/tenon", "tenon")) {
		if strings.HasPrefix(line, "tenon ") && !outside.MatchString(line) && !lasting.MatchString(line) {
			script += line
		}
	}
	return script
}

func TestShellExamplesWork(t *testing.T) {
	eachBlock(t, "sh", ownCommands, func(t *testing.T, script string) {
		d := newDesk(t)
		if strings.Contains(script, "tenon init") {
			d.remove("tenon.yaml", "tenon.test.yaml")
		}
		d.run(script)
	})
}

func TestTheEditorSchemaIsCurrent(t *testing.T) {
	d := newDesk(t)
	d.run("tenon init -f new/tenon.yaml")
	current := read(t, filepath.Join(d.dir, "new", "tenon.schema.json"))
	if os.Getenv("TENON_UPDATE") != "" {
		write(t, root, "tenon.schema.json", current)
	}
	if read(t, filepath.Join(root, "tenon.schema.json")) != current {
		t.Error("tenon.schema.json is out of date; run TENON_UPDATE=1 go test ./test/docs")
	}
}
