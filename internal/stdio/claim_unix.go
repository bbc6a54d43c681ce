//go:build unix

package stdio

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Claim returns the process's real stdin and stdout. From then on, whatever else
// writes to stdout, a child process too, writes to stderr. Call release before exiting.
func Claim() (in, out *os.File, release func(), err error) {
	fd, err := unix.FcntlInt(uintptr(unix.Stdout), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, nil, nil, err
	}
	in, release = pollable()
	return in, os.NewFile(uintptr(fd), "stdout"), release, unix.Dup2(unix.Stderr, unix.Stdout)
}

// pollable returns stdin such that waiting for a client does not block a thread.
// That is quicker, and with Go 1.26 a garbage collection that starts just as a
// thread blocks in a read stops the whole process until more input comes.
func pollable() (in *os.File, release func()) {
	info, err := os.Stdin.Stat()
	if err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 {
		return os.Stdin, func() {}
	}
	fd, err := unix.FcntlInt(uintptr(unix.Stdin), unix.F_DUPFD_CLOEXEC, 3)
	flags, flagsErr := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	if err != nil || flagsErr != nil || unix.SetNonblock(fd, true) != nil {
		return os.Stdin, func() {}
	}
	// The mode belongs to the pipe, which a shell's next command may inherit.
	return os.NewFile(uintptr(fd), "stdin"), func() { _ = unix.SetNonblock(unix.Stdin, flags&unix.O_NONBLOCK != 0) }
}

// OnReaderGone calls gone soon after nothing reads from out any more.
func OnReaderGone(out *os.File, gone func()) {
	fds := []unix.PollFd{{Fd: int32(out.Fd())}}
	go func() {
		for range time.Tick(time.Second) {
			if _, err := unix.Poll(fds, 0); err == nil && fds[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
				gone()
				return
			}
		}
	}()
}
