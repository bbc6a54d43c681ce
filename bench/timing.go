//go:build linux

package main

import (
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// minRuns is the fewest times that anything is timed, however long it takes.
const minRuns = 3

func (b *bench) timeSubject(w *workload, of subject) error {
	var s *server
	for _, j := range append([]job{{name: startJob}}, of.jobs...) {
		j, whole := w.fill(j)
		if !whole || !b.wants(w, j.name) {
			continue
		}
		cold := j.name == startJob || j.name == firstCall
		var r result
		var err error
		if s == nil && !cold {
			if s, err = of.start(); err != nil {
				return err
			}
			defer s.stop()
			if _, err := s.list(); err != nil {
				return err
			}
		}
		if cold {
			r, err = b.repeat(func() (result, error) { return timeStart(of, j) })
		} else {
			r, err = b.timeJob(s, j)
		}
		if err != nil {
			return err
		}
		b.report.add(j.name, of.name, of.via, r)
	}
	return nil
}

// repeat returns the medians of what once measures, over the time for a row.
func (b *bench) repeat(once func() (result, error)) (result, error) {
	var results []result
	for end := time.Now().Add(b.duration); len(results) < minRuns || time.Now().Before(end); {
		r, err := once()
		if err != nil {
			return r, err
		}
		results = append(results, r)
	}
	return medians(results), nil
}

// timeStart times a new server to its first listing and then, if j has a tool, its first answer.
func timeStart(of subject, j job) (r result, err error) {
	began := time.Now()
	s, err := of.start()
	if err != nil {
		return r, err
	}
	defer s.stop()
	listing, err := s.list()
	if j.tool == "" {
		r.text, r.structured = listingSize(listing)
	} else if err == nil {
		_, err = s.firstAnswer(j, j.args[0])
	}
	if r.time, r.peakMB = time.Since(began), s.peakMB(); of.via != "library" {
		r.cpu = s.cpu()
	}
	return r, err
}

// firstAnswer asks again while a search index is being built.
func (s *server) firstAnswer(j job, args string) ([]byte, error) {
	for {
		if reply, err := s.callTool(j.tool, args, j.want); err == nil || !strings.Contains(err.Error(), "still being built") {
			return reply, err
		}
	}
}

// settle waits until the server has no work in the background, or ten seconds.
func (s *server) settle() {
	const pause = 20 * time.Millisecond
	for range 500 {
		before := s.cpu()
		if time.Sleep(pause); s.cpu()-before < pause/20 {
			return
		}
	}
}

func (b *bench) timeJob(s *server, j job) (r result, err error) {
	inFlight := 1
	if _, shared := s.link.(endpoint); shared && !j.writes {
		inFlight = b.inFlight
	}
	for _, args := range j.args {
		reply, err := s.firstAnswer(j, args)
		if err != nil {
			return r, err
		}
		r.text, r.structured = modelSize(reply)
	}
	s.settle()
	if _, err := b.load(s, j, inFlight); err != nil {
		return r, err
	}
	before := s.cpu()
	times, err := b.load(s, j, inFlight)
	if err != nil {
		return r, err
	}
	r.cpu, r.time, r.peakMB = (s.cpu()-before)/time.Duration(len(times)), median(times), s.peakMB()
	return r, nil
}

// load makes calls for the time of a row, and returns how long each took.
func (b *bench) load(s *server, j job, inFlight int) ([]time.Duration, error) {
	times := make([][]time.Duration, inFlight)
	end := time.Now().Add(b.duration)
	var callers errgroup.Group
	for i := range times {
		callers.Go(func() error {
			for len(times[i])*inFlight < minRuns || time.Now().Before(end) {
				for _, args := range j.args {
					began := time.Now()
					if _, err := s.callTool(j.tool, args, j.want); err != nil {
						return err
					}
					times[i] = append(times[i], time.Since(began))
				}
			}
			return nil
		})
	}
	err := callers.Wait()
	return slices.Concat(times...), err
}
