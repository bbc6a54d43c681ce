package tenontest

import (
	"os"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/check"
	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/terminal"
)

// Snapshot fails the test if what srv publishes differs from file, and shows the
// difference with its breaking changes marked. With TENON_UPDATE=1 in the
// environment it writes the file instead. The file is the same as that of
// "tenon check --snapshot". The server is closed when the test ends.
func Snapshot(t testing.TB, srv *tenon.Server, file string) {
	t.Helper()
	c, err := client.Connect(t.Context(), inProcess(t, srv, nil), client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	listing, err := c.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	changes, note, err := check.Snapshot(listing, file, os.Getenv("TENON_UPDATE") == "1")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range changes {
		f.Fix = "If the change is meant, run the test with TENON_UPDATE=1 and commit " + file + "."
		t.Error(terminal.Safe(f.String()))
	}
	if note != "" {
		t.Log(note)
	}
}
