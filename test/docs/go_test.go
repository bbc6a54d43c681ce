package docs_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// setting is what a fragment of Go may take for granted.
const setting = `package main

import (
	"context"
	"log"
	"net/http"
	"os"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/oidc"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/database"
	"github.com/tenon/tenon/source/files"
	"github.com/tenon/tenon/source/notes"
	"github.com/tenon/tenon/source/rest"
	"github.com/tenon/tenon/tenontest"
)

var _ = []any{context.Background, log.Fatal, http.Handle, os.Getenv, oidc.New, source.Env{}, database.New, files.New, notes.New, rest.New, tenontest.Check}

var (
	t   *testing.T
	srv *tenon.Server
)

func newServer() *tenon.Server { return srv }

`

func TestGoExamplesCompile(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	scratch, overlay, args := t.TempDir(), map[string]string{}, []string{"build", "-overlay"}
	args = append(args, filepath.Join(scratch, "overlay.json"))
	for _, p := range pages(t) {
		for _, b := range p.blocks("go") {
			code := fmt.Sprintf("//line %s:%d\n%s", p.name, b.line, b.code)
			if strings.HasPrefix(b.code, "func ") {
				code = setting + code + "func main() {}\n"
			} else if !strings.Contains(b.code, "package main") {
				code = setting + "func main() {\n" + code + "}\n"
			}
			name := fmt.Sprint("example", len(overlay))
			overlay[filepath.Join(here, name, "main.go")] = write(t, scratch, name+".go", code)
			args = append(args, "./"+name)
		}
	}
	data, _ := json.Marshal(map[string]any{"Replace": overlay}) // strings always encode
	write(t, scratch, "overlay.json", string(data))
	if out, err := exec.Command("go", args...).CombinedOutput(); err != nil || len(overlay) == 0 {
		t.Errorf("building %d examples: %v\n%s", len(overlay), err, out)
	}
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
