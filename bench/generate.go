//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A writer makes the same made-up prose on every run, with words as unevenly common as real ones.
type writer struct {
	*rand.Rand
	zipf *rand.Zipf
}

func newWriter() writer {
	random := rand.New(rand.NewPCG(1, 2))
	return writer{random, rand.NewZipf(random, 1.1, 2, 30_000)}
}

// word spells a number in syllables.
func word(n int) (text string) {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	for n += 70; n > 0; n /= 70 {
		text += string([]byte{consonants[n%14], vowels[n/14%5]})
	}
	return text
}

func (w writer) words(n int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = word(int(w.zipf.Uint64()))
	}
	return strings.Join(words, " ")
}

// question holds a very common word, two usual ones and a rare one.
var question = strings.Join([]string{word(1), word(40), word(300), word(2000)}, " ")

func generateCatalog(_ context.Context, w *workload, n int) error {
	prose := newWriter()
	services := []string{`{"name":"checkout-api","owner":"payments","tier":1}`}
	for i := 1; i < n; i++ {
		name, team := word(i)+"-"+word(prose.IntN(20)), []string{"payments", word(prose.IntN(n / 10))}[min(i%10, 1)]
		services = append(services, fmt.Sprintf(`{"name":%q,"owner":%q,"runbook":"https://wiki.example/%[1]s","oncall":"#%[2]s","tier":%d}`, name, team, 1+i%3))
	}
	return errors.Join(
		w.write("services.json", "["+strings.Join(services, ",\n")+"]"),
		w.configure(`sources: {services: {type: catalog, path: services.json}}`, nil))
}

func generateNotes(_ context.Context, w *workload, n int) error {
	prose := newWriter()
	var notes strings.Builder
	for i := range n {
		fmt.Fprintf(&notes, `{"time":%q,"text":%q}`+"\n", time.Unix(1.7e9+600*int64(i), 0).UTC().Format(time.RFC3339), prose.words(10+prose.IntN(30)))
	}
	return errors.Join(
		w.write("notes.jsonl", notes.String()),
		w.configure(`sources: {notes: {type: notes, path: notes.jsonl}}`, map[string]string{"question": question}))
}

// generateDocuments writes Markdown files of about 5 kB, fifty to a directory.
func generateDocuments(_ context.Context, w *workload, n int) error {
	prose := newWriter()
	for i := range n {
		text := fmt.Sprintf("# Runbook %d\n", i)
		for range 4 {
			text += "\n## " + prose.words(3) + "\n\n"
			for range 16 {
				text += prose.words(14) + ".\n"
			}
		}
		if err := w.write(fmt.Sprintf("docs/team%d/page%d.md", i/50, i), text); err != nil {
			return err
		}
	}
	return errors.Join(
		w.write("docs/draft.md", "state: draft\n"),
		w.configure(`sources: {docs: {type: files, path: docs, write: true, url: "https://wiki.example", tools: [`+readingTools+`, write_file, edit_file, move_file]}}`, map[string]string{
			"folder": w.path("docs"), "file": "team2/page123.md", "file_text": "Runbook 123", "glob": "**/page123.md", "directory": "team2", "entry": "page123.md",
			"pattern": "Runbook 12[0-9]", "question": question, "draft": "draft.md",
		}))
}

// generateServer writes the demo out, with declared tools added until it has n.
func (b *bench) generateServer(ctx context.Context, w *workload, n int) error {
	const demoTools = 16
	start := exec.CommandContext(ctx, b.program("tenon"), "init", "--demo")
	start.Dir = w.dir
	if out, err := start.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	yaml, err := os.ReadFile(w.path("tenon.yaml"))
	if err != nil {
		return err
	}
	prose, tools := newWriter(), "\ntools:\n"
	for i := range n - demoTools {
		tools += fmt.Sprintf(`  get_%s:
    description: Get one %s. Returns its name. Use it for %s.
    params: {id: {type: integer, description: "Its id, e.g. 42"}}
    sql: SELECT name FROM users WHERE id = :id
`, word(i), word(i), prose.words(20))
	}
	w.vars["things"] = w.path("users.db") + " " + w.path("runbooks") + " " + w.path("services.json")
	w.vars["tenon"] = b.program("tenon")
	return errors.Join(
		os.Mkdir(w.path("home"), 0o755),
		w.write("tenon.yaml", strings.Replace(string(yaml), "\ntools:\n", tools, 1)))
}
