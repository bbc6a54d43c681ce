//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

func commandNames() (names []string) {
	for _, c := range commands {
		names = append(names, c.name)
	}
	return names
}

// command runs in the workload's folder, with a HOME of its own.
func (w *workload) command(ctx context.Context, words []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env = w.dir, []string{"HOME=" + w.path("home"), "PATH=" + os.Getenv("PATH")}
	return cmd
}

func (b *bench) timeCommands(ctx context.Context, w *workload) error {
	tenon := func(args string) *exec.Cmd {
		args, _ = w.expand(args)
		return w.command(ctx, append([]string{b.program("tenon")}, strings.Fields(args)...))
	}
	aside := func(args string) (err error) {
		if args != "" {
			_, err = timeToExit(tenon(args))
		}
		return err
	}
	for _, c := range commands {
		if !b.wants(w, c.name) {
			continue
		}
		timed := timeToExit
		if c.lasts {
			timed = timeToOutput
		}
		r, err := b.repeat(func() (r result, err error) {
			if w.vars["fresh"], err = os.MkdirTemp(w.dir, "fresh"); err != nil {
				return r, err
			}
			if err := aside(c.before); err != nil {
				return r, err
			}
			r, err = timed(tenon(c.args))
			return r, errors.Join(err, aside(c.after))
		})
		if err != nil {
			return err
		}
		b.report.add(c.name, own, "command", r)
	}
	return nil
}

// timeToExit counts the CPU time of the command's children too. It gives no
// memory, since Linux would count this process's, from before the exec.
func timeToExit(cmd *exec.Cmd) (result, error) {
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return result{}, fmt.Errorf("%s: %w\n%.2000s", cmd, err, &out)
	}
	return result{time: time.Since(began), cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, nil
}

func timeToOutput(cmd *exec.Cmd) (result, error) {
	out, err := cmd.StdoutPipe()
	if err != nil {
		return result{}, err
	}
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return result{}, err
	}
	_, err = bufio.NewReader(out).ReadString('\n')
	r := result{time: time.Since(began)}
	_ = cmd.Process.Signal(os.Interrupt) // it may have ended
	_ = cmd.Wait()
	return r, err
}
