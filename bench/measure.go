//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
)

// guarded is the http section of the way http+auth. The limit is never reached.
const guarded = "\nhttp: {rate_limit: 1000000, audit: calls, auth: {tokens: [{name: bench, token: " + token + ", scopes: [write]}]}}\n"

// A subject is a server, reached in one way.
type subject struct {
	name, via string
	start     func() (*server, error)
	jobs      []job
}

func (b *bench) measure(ctx context.Context, w *workload) (err error) {
	names := []string{startJob}
	for _, j := range jobs[w.source] {
		names = append(names, j.name)
	}
	if w.source == "commands" {
		names = commandNames()
	}
	if !slices.ContainsFunc(names, func(name string) bool { return b.wants(w, name) }) {
		return nil
	}
	if w.dir, err = os.MkdirTemp(b.scratch, w.source); err != nil {
		return err
	}
	defer func() {
		if w.close != nil {
			err = errors.Join(err, w.close())
		}
	}()
	if err := w.prepare(ctx, w); err != nil {
		return err
	}
	for range b.rounds {
		if err := b.round(ctx, w); err != nil {
			return err
		}
	}
	b.report.flush(w)
	return nil
}

func (b *bench) round(ctx context.Context, w *workload) error {
	for _, s := range slices.Concat(b.ownSubjects(ctx, w), b.peerSubjects(ctx, w)) {
		if err := b.timeSubject(w, s); err != nil {
			return fmt.Errorf("%s by %s: %w", s.name, s.via, err)
		}
	}
	if w.source == "commands" && slices.Contains(b.vias, "command") {
		if err := b.timeCommands(ctx, w); err != nil {
			return err
		}
	}
	return b.timePeerCommands(ctx, w)
}

// ownSubjects returns tenon in each way and, beside the quickstart, the same tool on the SDK alone.
func (b *bench) ownSubjects(ctx context.Context, w *workload) (all []subject) {
	add := func(name, via string, start func() (*server, error)) {
		if slices.Contains(b.vias, via) && jobs[w.source] != nil {
			all = append(all, subject{name, via, start, jobs[w.source]})
		}
	}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, b.program(program), args...)
		cmd.Dir = w.dir
		return cmd
	}
	if w.source == "quickstart" {
		add(own, "stdio", func() (*server, error) { return startStdio(command("quickstart"), newest) })
		add(own, "http", func() (*server, error) { return startHTTP(command("quickstart", "--no-auth")) })
		add("SDK alone", "stdio", func() (*server, error) { return startStdio(command("plain"), newest) })
		add("SDK alone", "http", func() (*server, error) { return startHTTP(command("plain")) })
		return all
	}
	revision := newest
	if len(b.peers) > 0 { // as they speak it
		revision = older
	}
	add(own, "library", func() (*server, error) { return startLibrary(ctx, w) })
	add(own, "stdio", func() (*server, error) { return startStdio(command("tenon", "serve"), revision) })
	add(own, "http", func() (*server, error) { return startHTTP(command("tenon", "serve", "--no-auth")) })
	add(own, "http+auth", func() (*server, error) {
		yaml, err := os.ReadFile(w.path("tenon.yaml"))
		if err := errors.Join(err, w.write("guarded.yaml", string(yaml)+guarded)); err != nil {
			return nil, err
		}
		log, err := os.Create(w.path("audit.log"))
		if err != nil {
			return nil, err
		}
		defer log.Close()
		cmd := command("tenon", "serve", "-f", "guarded.yaml")
		cmd.Stderr = log
		return startHTTP(cmd)
	})
	return all
}
