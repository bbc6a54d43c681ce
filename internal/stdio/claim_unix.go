//go:build unix

package stdio

import (
	"os"

	"golang.org/x/sys/unix"
)

// ClaimStdout returns the process's real stdout. From then on, whatever else
// writes to stdout, a child process too, writes to stderr.
func ClaimStdout() (*os.File, error) {
	fd, err := unix.FcntlInt(uintptr(unix.Stdout), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "stdout"), unix.Dup2(unix.Stderr, unix.Stdout)
}

// OnReaderGone calls gone when nothing reads from out any more.
func OnReaderGone(out *os.File, gone func()) {
	fds := []unix.PollFd{{Fd: int32(out.Fd())}}
	go func() {
		var err error = unix.EINTR
		for err == unix.EINTR {
			_, err = unix.Poll(fds, -1)
		}
		if fds[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			gone()
		}
	}()
}
