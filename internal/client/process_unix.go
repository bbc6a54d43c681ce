//go:build unix

package client

import (
	"os"
	"os/exec"
	"syscall"
)

// A server is often a launcher's child (npx, uvx, sh), so signals go to a process group.
// They fail only when the group is already gone.

func inOwnGroup(cmd *exec.Cmd)     { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
func terminateGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGTERM) }
func killGroup(p *os.Process)      { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
func killOrphans(p *os.Process)    { killGroup(p) }
