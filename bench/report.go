//go:build linux

package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"
)

// own is the name of tenon's rows.
const own = "tenon"

// A result is the cost of doing a job once. A zero was not measured.
type result struct {
	time, cpu        time.Duration
	peakMB           float64
	text, structured int // bytes of each half; for a start, see listingSize
}

type row struct {
	job, server, via string
	result           // the medians of the rounds
	rounds           []result
}

// A report prints a table for each workload.
type report struct{ rows []row }

func (r *report) begin() {
	fmt.Printf("%s, %s, %d cores. In brackets: tenon's cost as a share of that peer's.\n", runtime.Version(), runtime.GOARCH, runtime.NumCPU())
}

func (r *report) add(job, server, via string, of result) {
	i := slices.IndexFunc(r.rows, func(r row) bool { return r.job == job && r.server == server && r.via == via })
	if i < 0 {
		i, r.rows = len(r.rows), append(r.rows, row{job: job, server: server, via: via})
	}
	r.rows[i].rounds = append(r.rows[i].rounds, of)
	r.rows[i].result = medians(r.rows[i].rounds)
}

func (r *report) flush(w *workload) {
	if len(r.rows) == 0 {
		return
	}
	fmt.Printf("\n%s, %s\n", w.source, w.input)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "job\tserver\tby\ttime µs\tCPU µs\tpeak MB\ttext bytes\tJSON bytes")
	rows := slices.Clone(r.rows)
	first := func(job string) int { return slices.IndexFunc(r.rows, func(r row) bool { return r.job == job }) }
	slices.SortStableFunc(rows, func(a, b row) int { return first(a.job) - first(b.job) })
	for _, row := range rows {
		ours := r.counterpart(row)
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", row.job, row.server, row.via,
			cell(row.time.Microseconds(), ours.time.Microseconds()), cell(row.cpu.Microseconds(), ours.cpu.Microseconds()),
			cell(row.peakMB, ours.peakMB), cell(row.text, ours.text), cell(row.structured, ours.structured))
	}
	table.Flush()
	r.rows = nil
}

// counterpart returns tenon's result for a peer's row: reached in the same way, or else by stdio.
func (r *report) counterpart(of row) result {
	for _, via := range []string{of.via, "stdio"} {
		for _, row := range r.rows {
			if of.server != own && row.server == own && row.job == of.job && row.via == via {
				return row.result
			}
		}
	}
	return result{}
}

func cell[T int | int64 | float64](value, ours T) string {
	text := strconv.FormatFloat(float64(value), 'f', 0, 64)
	if value == 0 {
		return "-"
	} else if ours == 0 {
		return text
	}
	return fmt.Sprintf("%s (%.2f)", text, float64(ours)/float64(value))
}

func medians(results []result) result {
	var times, cpus []time.Duration
	var peaks []float64
	for _, r := range results {
		times, cpus, peaks = append(times, r.time), append(cpus, r.cpu), append(peaks, r.peakMB)
	}
	return result{time: median(times), cpu: median(cpus), peakMB: median(peaks), text: results[0].text, structured: results[0].structured}
}

func median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}
