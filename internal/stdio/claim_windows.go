package stdio

import (
	"os"

	"golang.org/x/sys/windows"
)

// ClaimStdout returns the process's real stdout. From then on, whatever else
// writes to os.Stdout writes to stderr.
func ClaimStdout() (*os.File, error) {
	out := os.Stdout
	os.Stdout = os.Stderr
	return out, windows.SetStdHandle(windows.STD_OUTPUT_HANDLE, windows.Handle(os.Stderr.Fd()))
}

// OnReaderGone does nothing on Windows, where a closed pipe shows at the next write.
func OnReaderGone(*os.File, func()) {}
