package install

import (
	"os"
	"os/exec"
)

// Become runs a command on this process's own streams, since Windows cannot
// replace a process. The error for a command that failed is an *exec.ExitError.
func Become(command []string) error {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}
