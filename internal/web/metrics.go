package web

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"
)

// Metrics counts calls and refusals for Prometheus. The zero value is ready.
type Metrics struct {
	mu       sync.Mutex
	tools    map[string]*toolMetrics
	refusals map[int]uint64
}

type toolMetrics struct {
	outcomes map[string]uint64
	bytes    uint64
	seconds  *metrics.PrometheusHistogram
	set      *metrics.Set // holds seconds
}

// Call counts a call. Tool and outcome must come from a bounded set.
func (m *Metrics) Call(tool, outcome string, took time.Duration, size int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.tools[tool]
	if t == nil {
		t = &toolMetrics{outcomes: map[string]uint64{}, set: metrics.NewSet()}
		t.seconds = t.set.NewPrometheusHistogramExt(fmt.Sprintf("tenon_call_duration_seconds{tool=%q}", tool), []float64{0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30})
		if m.tools == nil {
			m.tools = map[string]*toolMetrics{}
		}
		m.tools[tool] = t
	}
	t.outcomes[outcome]++
	t.bytes += uint64(size)
	t.seconds.Update(took.Seconds())
}

// Refusal counts a request that was refused with an HTTP status.
func (m *Metrics) Refusal(status int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.refusals == nil {
		m.refusals = map[int]uint64{}
	}
	m.refusals[status]++
}

// Write writes the text format, for the visible tools alone, to a writer that does not block.
func (m *Metrics) Write(w io.Writer, visible func(tool string) bool, inFlight, sessions int) {
	metrics.WriteProcessMetrics(w)
	metrics.WriteFDMetrics(w)
	fmt.Fprintf(w, "# TYPE tenon_calls_in_flight gauge\ntenon_calls_in_flight %d\n", inFlight)
	fmt.Fprintf(w, "# TYPE tenon_sessions gauge\ntenon_sessions %d\n", sessions)
	m.mu.Lock()
	defer m.mu.Unlock()
	fmt.Fprintln(w, "# TYPE tenon_http_refusals_total counter")
	for _, status := range slices.Sorted(maps.Keys(m.refusals)) {
		fmt.Fprintf(w, "tenon_http_refusals_total{status=\"%d\"} %d\n", status, m.refusals[status])
	}
	tools := slices.DeleteFunc(slices.Sorted(maps.Keys(m.tools)), func(tool string) bool { return !visible(tool) })
	fmt.Fprintln(w, "# TYPE tenon_calls_total counter")
	for _, tool := range tools {
		for _, outcome := range slices.Sorted(maps.Keys(m.tools[tool].outcomes)) {
			fmt.Fprintf(w, "tenon_calls_total{tool=%q,outcome=%q} %d\n", tool, outcome, m.tools[tool].outcomes[outcome])
		}
	}
	fmt.Fprintln(w, "# TYPE tenon_result_bytes_total counter")
	for _, tool := range tools {
		fmt.Fprintf(w, "tenon_result_bytes_total{tool=%q} %d\n", tool, m.tools[tool].bytes)
	}
	fmt.Fprintln(w, "# TYPE tenon_call_duration_seconds histogram")
	for _, tool := range tools {
		m.tools[tool].set.WritePrometheus(w)
	}
}
