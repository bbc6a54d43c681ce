//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/config"
	"github.com/tenon/tenon/source/catalog"
	"github.com/tenon/tenon/source/database"
	"github.com/tenon/tenon/source/files"
	"github.com/tenon/tenon/source/notes"
	"github.com/tenon/tenon/source/rest"
)

// A server is one that is being timed.
type server struct {
	link     link
	revision string
	pid      int
	stop     func()
	lastID   atomic.Int64
}

// startLibrary serves in this process, whose CPU time includes the client's.
func startLibrary(ctx context.Context, w *workload) (*server, error) {
	srv, err := config.LoadWith(w.path("tenon.yaml"), tenon.Options{Logger: slog.New(slog.DiscardHandler)},
		catalog.Kind(), database.Kind(), files.Kind(), notes.Kind(), rest.Kind())
	if err != nil {
		return nil, err
	}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	go func() {
		err := srv.Serve(ctx, serverIn, serverOut)
		serverIn.CloseWithError(err)
		serverOut.CloseWithError(err)
	}()
	return &server{link: newPipe(clientOut, clientIn), revision: newest, pid: os.Getpid(), stop: func() {
		clientOut.Close()
		srv.Close()
	}}, nil
}

func startStdio(cmd *exec.Cmd, revision string) (*server, error) {
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return startProcess(cmd, newPipe(in, out), revision)
}

// startHTTP adds --http to a command, and waits until it listens.
func startHTTP(cmd *exec.Cmd) (*server, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := free.Addr().String()
	free.Close()
	cmd.Args = append(cmd.Args, "--http", address)
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024}}
	s, err := startProcess(cmd, endpoint{"http://" + address + "/mcp", client}, newest)
	if err != nil {
		return nil, err
	}
	for end := time.Now().Add(30 * time.Second); time.Now().Before(end); time.Sleep(200 * time.Microsecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			return s, conn.Close()
		}
	}
	s.stop()
	return nil, fmt.Errorf("%s did not listen on %s", cmd.Path, address)
}

func startProcess(cmd *exec.Cmd, link link, revision string) (*server, error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &server{link: link, revision: revision, pid: cmd.Process.Pid, stop: func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
	}}, nil
}

// cpu returns the time that all of the server's threads have run.
func (s *server) cpu() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(int32(^s.pid<<3|2), &t) // the id that clock_getcpuclockid(3) gives; a dead server fails its next call
	return time.Duration(t.Nano())
}

// peakMB returns the most memory that the server has had resident, or 0 if it is this process.
func (s *server) peakMB() (mb float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid))
	if _, after, ok := strings.Cut(string(status), "VmHWM:"); ok && s.pid != os.Getpid() {
		_, _ = fmt.Sscan(after, &mb)
	}
	return mb / 1024
}
