package tenontest

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/check"
	"github.com/tenon/tenon/internal/client"
)

// CheckOptions mirror the flags of "tenon check".
type CheckOptions struct {
	Tests  string        // a tests file, such as "tenon.test.yaml"
	Strict bool          // warnings fail too
	Ignore []string      // rules to turn off, each as "RULE" or "RULE:TOOL"
	Name   string        // that the server is registered under, if not its own
	Caller *tenon.Caller // who runs the tests; nil is the local user
}

// Check runs "tenon check" on srv, and fails the test if that would fail. The
// report goes to the test's log. Options may be nil. The server is closed when
// the test ends.
func Check(t testing.TB, srv *tenon.Server, options *CheckOptions) {
	t.Helper()
	if options == nil {
		options = &CheckOptions{}
	}
	opts := check.Options{
		Server: options.Name, Strict: options.Strict,
		Sources: func(ctx context.Context) []check.Finding { return check.Sources(ctx, srv) },
	}
	for _, text := range options.Ignore {
		ignore, err := check.ParseIgnore(text)
		if err != nil {
			t.Fatal(err)
		}
		opts.Ignore = append(opts.Ignore, ignore)
	}
	if options.Tests != "" {
		data, err := os.ReadFile(options.Tests)
		if err == nil {
			err = opts.AddTests(options.Tests, data)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	report, err := check.Run(t.Context(), inProcess(t, srv, options.Caller), opts)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	report.Print(&text, false)
	if report.Failed() {
		t.Error(text.String())
	} else {
		t.Log(text.String())
	}
}

func inProcess(t testing.TB, srv *tenon.Server, caller *tenon.Caller) client.Target {
	t.Cleanup(func() {
		if err := srv.Close(); err != nil {
			t.Errorf("closing the server: %v", err)
		}
	})
	return client.Target{Own: true, Serve: func(ctx context.Context, in io.Reader, out io.Writer) error {
		return srv.Serve(tenon.WithCaller(ctx, caller), in, out)
	}}
}
