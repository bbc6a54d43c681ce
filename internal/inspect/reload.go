package inspect

import (
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/client"
)

// exitMistakes is the exit code of tenon serve for a configuration that it cannot load.
const exitMistakes = 2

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
