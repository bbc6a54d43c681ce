package inspect_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/mockserver"
)

// TestMain puts tenon, mockserver and fixture on the PATH.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"tenon":      func() { os.Exit(cli.Main()) },
		"mockserver": mockserver.Main,
		"fixture":    fixture,
	})
}

// fixture is a server with a tool for each thing that can happen during a call.
func fixture() {
	type none = struct{}
	type refund struct {
		Cents  int64  `json:"cents" minimum:"1"`
		Reason string `json:"reason" enum:"late,broken" default:"late"`
	}
	srv := tenon.New(tenon.Options{Name: "fixture"})
	srv.Add(
		tenon.Func(tenon.Tool{Name: "drop_orders", Description: "Drops.", Confirm: "Drop every order?"},
			func(context.Context, none) (string, error) { return "dropped", nil }),
		tenon.Func(tenon.Tool{Name: "refund", Description: "Asks."}, func(ctx context.Context, _ none) (string, error) {
			answer, err := tenon.Ask[refund](ctx, "How much?")
			return fmt.Sprintf("refunded %d as %s", answer.Cents, answer.Reason), err
		}),
		tenon.Func(tenon.Tool{Name: "reindex", Description: "Waits.", ReadOnly: true}, func(ctx context.Context, _ none) (string, error) {
			tenon.Progress(ctx, 3, 4, "Indexing orders")
			<-ctx.Done()
			fmt.Fprintln(os.Stderr, "reindex ended:", ctx.Err())
			return "", ctx.Err()
		}),
		tenon.Func(tenon.Tool{Name: "draw", Description: "Draws.", ReadOnly: true}, func(context.Context, none) (tenon.Content, error) {
			var picture bytes.Buffer
			err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 120, 40)))
			return tenon.Content{tenon.Image(picture.Bytes(), "image/png")}, err
		}),
		tenon.Func(tenon.Tool{Name: "crash", Description: "Exits."}, func(context.Context, none) (string, error) {
			fmt.Fprintln(os.Stderr, "out of cheese")
			os.Exit(7)
			return "", nil
		}),
	)
	srv.Main()
}

// tenonIn returns a tenon command whose directory and home are dir.
func tenonIn(t *testing.T, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "tenon", args...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		cmd.Env = append(cmd.Env, name+"="+dir)
	}
	cmd.Cancel = func() error {
		if cmd.Process.Signal(os.Interrupt) != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
	return cmd
}

// launch runs tenon inspect until the test ends, and returns the link that it prints.
func launch(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := tenonIn(t, dir, append([]string{"inspect"}, args...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		if _ = cmd.Wait(); stderr.Len() > 0 { // a data race is reported there too
			t.Errorf("tenon inspect wrote to stderr:\n%s", &stderr)
		}
	})
	link, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(link)
}

// launchMock is launch for a mock server with these replies, by method.
func launchMock(t *testing.T, replies map[string]string) string {
	t.Helper()
	script := mockserver.Script{Replies: map[string]json.RawMessage{}}
	for method, reply := range replies {
		script.Replies[method] = json.RawMessage(reply)
	}
	data, err := json.Marshal(script)
	must(t, err)
	dir := t.TempDir()
	save(t, dir, "script.json", string(data))
	return launch(t, dir, "--", "mockserver", "script.json")
}

func save(t *testing.T, dir, name, text string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
