package client

import (
	"os"
	"os/exec"
	"strconv"
)

func inOwnGroup(*exec.Cmd) {}

// terminateGroup kills: Windows has no gentler signal for a console program.
func terminateGroup(p *os.Process) { killGroup(p) }

func killGroup(p *os.Process) {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run() != nil {
		_ = p.Kill() // fails only when it is already gone
	}
}

// killOrphans does nothing: a process that has exited no longer leads to its children.
func killOrphans(*os.Process) {}
