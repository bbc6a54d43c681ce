package inspect

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/client"
)

const (
	// exitMistakes is the exit code of tenon serve for a configuration that it cannot load.
	exitMistakes = 2
	pollEvery    = 250 * time.Millisecond
)

// reloadOutcome reads the line that tenon serve logs after its file is saved.
// There are no mistakes if it now serves the new file.
func reloadOutcome(e client.Event) (mistakes string, ok bool) {
	if e.Kind != client.Stderr {
		return "", false
	}
	_, message, _ := strings.Cut(e.Text, " msg=")
	if !strings.HasPrefix(message, `"the saved configuration has mistakes`) {
		return "", strings.HasPrefix(message, "reloaded ")
	}
	_, value, _ := strings.Cut(message, " error=")
	if mistakes, err := strconv.Unquote(value); err == nil {
		return mistakes, true
	}
	return strings.ReplaceAll(value, `\n`, "\n"), true // the first piece of a very long line
}

// A stamp is when a configuration and its .env were last saved.
type stamp [2]int64

func stampOf(file string) (s stamp) {
	for i, name := range []string{file, filepath.Join(filepath.Dir(file), ".env")} {
		if info, err := os.Stat(name); err == nil && file != "" {
			s[i] = info.ModTime().UnixNano()
		}
	}
	return s
}

// awaitSave returns when the file has been saved and left alone for a moment, or ctx ends.
// A running server watches its own file; this is for one that could not start.
func awaitSave(ctx context.Context, file string, before stamp) {
	for last := before; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollEvery):
		}
		now := stampOf(file)
		if now == last && now != before {
			return
		}
		last = now
	}
}
