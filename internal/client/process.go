package client

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// How long a server has to exit at the end of its input, and then after a signal.
const (
	inputGrace  = 250 * time.Millisecond
	signalGrace = 2 * time.Second
)

// A process is a server on a pair of pipes: a child, or a Target's Serve.
type process struct {
	tap     *tap
	stdin   io.WriteCloser
	writing sync.Mutex

	messages chan jsonrpc.Message
	readErr  error // set before messages is closed
	hungUp   chan struct{}
	hangUp   func()

	terminate, kill func()
	exited          chan struct{} // closed once it has exited and its output is read
	exitCode        int
	exitStatus      string
}

func start(target Target, tap *tap) (*process, error) {
	p := &process{tap: tap, messages: make(chan jsonrpc.Message), hungUp: make(chan struct{}), exited: make(chan struct{})}
	p.hangUp = sync.OnceFunc(func() { close(p.hungUp) })
	if target.Serve != nil {
		p.serve(target.Serve)
		return p, nil
	}
	if len(target.Command) == 0 {
		return nil, errors.New("no server is named")
	}
	return p, p.spawn(target)
}

func (p *process) serve(serve func(context.Context, io.Reader, io.Writer) error) {
	ctx, cancel := context.WithCancel(context.Background())
	in, stdin := io.Pipe()
	stdout, out := io.Pipe()
	p.stdin, p.terminate, p.kill = stdin, cancel, cancel
	go p.readStdout(stdout)
	go func() {
		defer close(p.exited)
		defer cancel()
		p.exitStatus = "exit status 0"
		if err := serve(ctx, in, out); err != nil {
			p.exitCode, p.exitStatus = 1, err.Error()
		}
		in.Close()
		out.Close()
	}()
}

func (p *process) spawn(target Target) error {
	path, err := lookPath(target)
	if err != nil {
		return err
	}
	cmd := &exec.Cmd{Path: path, Args: target.Command, Env: target.Env, Dir: target.Dir}
	inOwnGroup(cmd)
	if p.stdin, err = cmd.StdinPipe(); err != nil {
		return err
	}
	// Not cmd.StdoutPipe, which Wait closes with output still unread.
	stdout, outEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer outEnd.Close()
	stderr, errEnd, err := os.Pipe()
	if err != nil {
		stdout.Close()
		return err
	}
	defer errEnd.Close()
	closeOutput := func() { stdout.Close(); stderr.Close() }
	cmd.Stdout, cmd.Stderr = outEnd, errEnd
	if err := cmd.Start(); err != nil {
		closeOutput()
		return err
	}
	p.terminate = func() { terminateGroup(cmd.Process) }
	p.kill = func() { killGroup(cmd.Process) }
	var reading sync.WaitGroup
	reading.Go(func() { p.readStdout(stdout) })
	reading.Go(func() { p.readStderr(stderr) })
	go func() {
		_ = cmd.Wait() // ProcessState says it all
		killOrphans(cmd.Process)
		// A grandchild that left the group may hold the pipes open for ever.
		timer := time.AfterFunc(time.Second, closeOutput)
		reading.Wait()
		timer.Stop()
		closeOutput()
		p.exitCode, p.exitStatus = cmd.ProcessState.ExitCode(), cmd.ProcessState.String()
		p.tap.emit(Exited, p.exitStatus)
		close(p.exited)
	}()
	return nil
}

// lookPath finds the program as the child's own PATH and directory would.
func lookPath(target Target) (string, error) {
	name := target.Command[0]
	if filepath.Base(name) != name {
		if !filepath.IsAbs(name) {
			name = filepath.Join(target.Dir, name)
		}
		abs, err := filepath.Abs(name)
		if err != nil {
			return "", err
		}
		return exec.LookPath(abs)
	}
	path, set := "", false
	for _, entry := range target.Env {
		key, value, _ := strings.Cut(entry, "=")
		if key == "PATH" || runtime.GOOS == "windows" && strings.EqualFold(key, "PATH") {
			path, set = value, true
		}
	}
	if !set {
		return exec.LookPath(name)
	}
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return found, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

func (p *process) readStderr(stderr io.Reader) {
	lines := bufio.NewReaderSize(stderr, 16<<10)
	for {
		line, _, err := lines.ReadLine() // a longer line comes in pieces
		if err != nil {
			return
		}
		p.tap.stderrLine(string(line))
	}
}

func (p *process) exitsWithin(d time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(d):
		return false
	}
}

func (p *process) stop() {
	p.hangUp()
	p.stdin.Close()
	if p.exitsWithin(inputGrace) {
		return
	}
	p.terminate()
	if !p.exitsWithin(signalGrace) {
		p.kill()
		p.exitsWithin(signalGrace)
	}
}
