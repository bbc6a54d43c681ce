//go:build linux

// Bench times tenon's tools and commands, and its peers beside them. Run it
// from the repository's root; docs/performance.md explains the figures.
//
//	go run ./bench
//	go run ./bench -run 'files.*grep' -via stdio -time 2s
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// A bench is one run.
type bench struct {
	only     *regexp.Regexp
	vias     []string
	duration time.Duration
	rounds   int
	inFlight int
	peers    []peer

	sqlite, openapi string
	databases       []string

	scratch string
	report  report
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.Func("run", "time only the rows whose `REGEXP` matches \"source input job\"", func(text string) (err error) {
		b.only, err = regexp.Compile(text)
		return err
	})
	vias := flag.String("via", "library,stdio,http,command", "the `WAYS` to reach tenon; also http+auth")
	flag.DurationVar(&b.duration, "time", 300*time.Millisecond, "how long to time each row, after as long a warm-up")
	flag.IntVar(&b.rounds, "rounds", 1, "time the servers in turn this many times, and give the medians")
	flag.IntVar(&b.inFlight, "c", 16, "calls in flight on HTTP, for tools that only read")
	flag.Func("peers", "a `FILE` of commands to compare with, such as bench/peers.yaml", func(name string) (err error) {
		b.peers, err = readPeers(name)
		return err
	})
	flag.StringVar(&b.sqlite, "chinook", "", "the Chinook sample database, as a SQLite `FILE`")
	flag.StringVar(&b.openapi, "openapi", "", "a real OpenAPI document, as a `FILE`")
	flag.Func("database", "the `URL` of a scratch PostgreSQL or MySQL database, whose bench_* tables are replaced; may be repeated", func(url string) error {
		b.databases = append(b.databases, url)
		return nil
	})
	flag.Parse()
	b.vias = strings.Split(*vias, ",")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := b.run(ctx); err != nil {
		log.Fatal("bench: ", err)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	if b.scratch, err = os.MkdirTemp("", "tenon-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	build := exec.CommandContext(ctx, "go", "build", "-o", b.program("")+"/", "./cmd/tenon", "./examples/quickstart", "./bench/plain")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as in a release
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building, from the repository's root: %w\n%s", err, out)
	}
	b.report.begin()
	for _, w := range b.workloads() {
		if err := b.measure(ctx, w); err != nil {
			return fmt.Errorf("%s %s: %w", w.source, w.input, err)
		}
	}
	return nil
}

func (b *bench) program(name string) string { return filepath.Join(b.scratch, "bin", name) }

func (b *bench) wants(w *workload, job string) bool {
	return b.only == nil || b.only.MatchString(w.source+" "+w.input+" "+job)
}
