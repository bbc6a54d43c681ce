package tenontest_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// A recorder keeps the errors that would have failed the test.
type recorder struct {
	testing.TB
	errors string
}

func (r *recorder) Error(args ...any) { r.errors += fmt.Sprintln(args...) }

func greeter(t *testing.T, tool tenon.Tool) *tenon.Server {
	type input struct {
		Name string `json:"name" desc:"Whom to greet"`
	}
	srv := tenon.New(tenon.Options{Name: "greeter"})
	tool.ReadOnly = true
	if err := srv.Add(tenon.Func(tool, func(_ context.Context, in input) (string, error) { return "Hello, " + in.Name, nil })); err != nil {
		t.Fatal(err)
	}
	return srv
}

func TestCheck(t *testing.T) {
	tests := filepath.Join(t.TempDir(), "tenon.test.yaml")
	if err := os.WriteFile(tests, []byte("- {call: greet_person, with: {name: Ada}, contains: 'Hello, Ada'}"), 0o666); err != nil {
		t.Fatal(err)
	}
	sound := tenon.Tool{Name: "greet_person", Description: "Greet a person by name."}
	vague := tenon.Tool{Name: "greet_person", Description: "Does stuff."}
	broken := sound
	broken.Check = func(context.Context) error { return tenon.Errorf("no such column") }
	for _, c := range []struct {
		tool    tenon.Tool
		options *tenontest.CheckOptions
		failure string
	}{
		{sound, &tenontest.CheckOptions{Tests: tests, Strict: true}, ""},
		{vague, nil, ""},
		{vague, &tenontest.CheckOptions{Strict: true}, "description-vague"},
		{vague, &tenontest.CheckOptions{Strict: true, Ignore: []string{"description-vague"}}, ""},
		{broken, nil, "tool-broken"},
		{tenon.Tool{Name: "greet", Description: sound.Description}, &tenontest.CheckOptions{Tests: tests}, "There is no tool"},
	} {
		r := &recorder{TB: t}
		tenontest.Check(r, greeter(t, c.tool), c.options)
		if (r.errors == "") != (c.failure == "") || !strings.Contains(r.errors, c.failure) {
			t.Errorf("with %+v, want the failure %q, got %q", c.options, c.failure, r.errors)
		}
	}
}

func TestSnapshot(t *testing.T) {
	file := filepath.Join(t.TempDir(), "tools.snapshot.json")
	tool := tenon.Tool{Name: "greet_person", Description: "Greet a person by name."}
	t.Setenv("TENON_UPDATE", "1")
	tenontest.Snapshot(t, greeter(t, tool), file)
	t.Setenv("TENON_UPDATE", "")
	tenontest.Snapshot(t, greeter(t, tool), file)

	r := &recorder{TB: t}
	tool.Name = "greet"
	tenontest.Snapshot(r, greeter(t, tool), file)
	if !strings.Contains(r.errors, "snapshot-breaking: greet_person: was removed") || !strings.Contains(r.errors, "TENON_UPDATE=1") {
		t.Errorf("got %q", r.errors)
	}
}
