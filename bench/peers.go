//go:build linux

package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"

	"go.yaml.in/yaml/v4"
)

// A peer is a program to compare with; peers.yaml explains the keys.
type peer struct {
	Name, Source string
	Command, Env []string
	Calls        map[string]struct{ Tool, Args, Want string }
	Job          string
}

func readPeers(name string) (peers []peer, err error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return peers, yaml.Load(data, &peers, yaml.WithKnownFields())
}

// command returns the peer's command, or nil if it does not apply to the workload.
func (p peer) command(ctx context.Context, w *workload) *exec.Cmd {
	w.vars["NODE_MODULES"] = os.Getenv("NODE_MODULES")
	words := slices.Concat(p.Command, p.Env)
	for i, word := range words {
		var whole bool
		if words[i], whole = w.expand(word); !whole || p.Source != w.source {
			return nil
		}
	}
	cmd := w.command(ctx, words[:len(p.Command)])
	cmd.Env = append(cmd.Env, words[len(p.Command):]...)
	return cmd
}

func (b *bench) peerSubjects(ctx context.Context, w *workload) (all []subject) {
	for _, p := range b.peers {
		if p.Job != "" || p.command(ctx, w) == nil {
			continue
		}
		s := subject{name: p.Name, via: "stdio", start: func() (*server, error) { return startStdio(p.command(ctx, w), older) }}
		for _, name := range slices.Sorted(maps.Keys(p.Calls)) {
			s.jobs = append(s.jobs, reads(name, p.Calls[name].Tool, p.Calls[name].Args, p.Calls[name].Want))
		}
		all = append(all, s)
	}
	return all
}

func (b *bench) timePeerCommands(ctx context.Context, w *workload) error {
	for _, p := range b.peers {
		if p.Job == "" || p.command(ctx, w) == nil || !b.wants(w, p.Job) {
			continue
		}
		r, err := b.repeat(func() (result, error) { return timeToExit(p.command(ctx, w)) })
		if err != nil {
			return fmt.Errorf("%s: %w", p.Name, err)
		}
		b.report.add(p.Job, p.Name, "command", r)
	}
	return nil
}
