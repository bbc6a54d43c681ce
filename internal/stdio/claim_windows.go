package stdio

import (
	"os"

	"golang.org/x/sys/windows"
)

// Claim returns the process's real stdin and stdout. From then on, whatever else
// writes to os.Stdout writes to stderr.
func Claim() (in, out *os.File, release func(), err error) {
	out = os.Stdout
	os.Stdout = os.Stderr
	return os.Stdin, out, func() {}, windows.SetStdHandle(windows.STD_OUTPUT_HANDLE, windows.Handle(os.Stderr.Fd()))
}

// OnReaderGone does nothing on Windows, where a closed pipe shows at the next write.
func OnReaderGone(*os.File, func()) {}
