//go:build unix

package install

import (
	"os"
	"os/exec"
	"syscall"
)

// Become replaces this process with a command, so that a host's signals reach it.
func Become(command []string) error {
	path, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, command, os.Environ())
}
