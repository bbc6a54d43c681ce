//go:build linux

package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A workload is one source with its input.
type workload struct {
	source, input string
	// prepare writes tenon.yaml and the input into dir, and sets vars.
	prepare func(context.Context, *workload) error

	dir   string
	vars  map[string]string
	close func() error // may be nil
}

// workloads gives each source a usual input and one of ten times the size, then the real inputs.
func (b *bench) workloads() []*workload {
	var all []*workload
	add := func(source, input string, prepare func(context.Context, *workload) error) {
		all = append(all, &workload{source: source, input: input, prepare: prepare, vars: map[string]string{}})
	}
	sized := func(source, unit string, usual int, prepare func(context.Context, *workload, int) error) {
		for _, n := range []int{usual, 10 * usual} {
			add(source, fmt.Sprintf("%d %s", n, unit), func(ctx context.Context, w *workload) error { return prepare(ctx, w, n) })
		}
	}
	add("quickstart", "3 services", func(context.Context, *workload) error { return nil })
	sized("catalog", "services", 2000, generateCatalog)
	sized("notes", "notes", 1000, generateNotes)
	sized("files", "documents", 1000, generateDocuments)
	add("files", "Go's source", useGoSource)
	sized("database", "rows, sqlite", 20_000, generateSQLite)
	for _, address := range b.databases {
		engine, _, _ := strings.Cut(address, ":")
		sized("database", "rows, "+engine, 20_000, func(ctx context.Context, w *workload, n int) error {
			return generateTables(ctx, w, n, address)
		})
	}
	if b.sqlite != "" {
		add("database", "Chinook", b.useChinook)
	}
	sized("rest", "operations", 300, generateAPI)
	if b.openapi != "" {
		add("rest", filepath.Base(b.openapi), b.useDocument)
	}
	sized("commands", "tools", 20, b.generateServer)
	return all
}

func (w *workload) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workload) write(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(w.path(name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(w.path(name), []byte(text), 0o644)
}

// configure sets variables, and writes a tenon.yaml that may use them.
func (w *workload) configure(yaml string, vars map[string]string) error {
	maps.Copy(w.vars, vars)
	yaml, _ = w.expand(yaml)
	return w.write("tenon.yaml", "name: bench\nstatus: true\n"+yaml)
}

// expand fills in variables, and reports whether the workload has them all.
func (w *workload) expand(text string) (_ string, whole bool) {
	whole = true
	text = os.Expand(text, func(name string) string {
		value, ok := w.vars[name]
		whole = whole && ok
		return value
	})
	return text, whole
}

// fill returns a job with its variables filled in, if the workload has them all.
func (w *workload) fill(j job) (job, bool) {
	filled, whole := w.expand(strings.Join(append([]string{j.tool, j.want}, j.args...), "\n"))
	parts := strings.Split(filled, "\n")
	j.tool, j.want, j.args = parts[0], parts[1], parts[2:]
	return j, whole
}

const readingTools = "read_file, list_directory, find_files, grep_files, search_docs, count_words, search, fetch"

func useGoSource(ctx context.Context, w *workload) error {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return err
	}
	return w.configure(`sources: {go: {type: files, path: "$folder", url: "https://go.dev/src", tools: [`+readingTools+`]}}`, map[string]string{
		"folder": filepath.Join(strings.TrimSpace(string(root)), "src"),
		"file":   "sort/sort.go", "file_text": "package sort", "glob": "**/sort.go", "directory": "net/http", "entry": "server.go",
		"pattern": "func (Stable|IsSorted)[(]", "question": "how are idle connections closed on shutdown",
	})
}

func (b *bench) useChinook(_ context.Context, w *workload) error {
	file, err := filepath.Abs(b.sqlite)
	if err != nil {
		return err
	}
	return w.configure(`sources: {store: {type: database, url: "sqlite:$sqlite"}}`, map[string]string{
		"sqlite": file, "table": "Track", "column": "composer", "one_row": "SELECT * FROM Track WHERE TrackId = 1", "row_text": "Angus Young",
	})
}

func (b *bench) useDocument(_ context.Context, w *workload) error {
	file, err := filepath.Abs(b.openapi)
	if err != nil {
		return err
	}
	return w.configure(apiSource, map[string]string{"openapi": file, "api": w.serveAPI(0)})
}
