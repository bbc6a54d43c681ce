package jq

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"runtime"
	"runtime/metrics"
	"time"
)

const (
	maxTime  = 10 * time.Second
	maxDepth = 1000

	// A value may weigh baseSize, or twice as much as the input if that is more.
	baseSize = 8 << 20
	// The heap may grow by heapFactor times the largest value allowed.
	heapFactor = 8
	// nodeWeight is what any value weighs, beside its text and its members.
	nodeWeight = 8
	// tooHeavy is above any limit, and safe to add to itself.
	tooHeavy = math.MaxInt / 4
)

var (
	errTime   = fmt.Errorf("the jq program ran for more than %v; make it simpler", maxTime)
	errMemory = errors.New("the jq program used too much memory; look for an endless range, repeat or recursion")
	errSize   = errors.New("the jq program built a value that is too large or too deeply nested; select less")
	errWork   = errors.New("the jq program would take too long on values of this size; narrow them first")
)

// A meter is the context of one run. It ends when the run passes a limit, so a
// program cannot catch the failure with try. Apart from stop and the embedded
// Context, it belongs to the goroutine that runs the program.
type meter struct {
	context.Context
	stop context.CancelCauseFunc

	inputs  []any // nil once they have been weighed
	maxSize int

	steps    int
	started  time.Time
	nextLook time.Duration
	baseline int // the heap at the first look; 0 before it
}

func newMeter(ctx context.Context, inputs []any) *meter {
	ctx, cancel := context.WithTimeoutCause(ctx, maxTime, errTime)
	ctx, stop := context.WithCancelCause(ctx)
	return &meter{
		Context:  ctx,
		stop:     func(cause error) { stop(cause); cancel() },
		inputs:   inputs,
		maxSize:  baseSize,
		started:  time.Now(),
		nextLook: time.Millisecond,
	}
}

// Done is called by gojq before every instruction. Looking at the heap here,
// and not from a timer, keeps the limit tight on a busy machine.
func (m *meter) Done() <-chan struct{} {
	if m.steps++; m.steps%16 == 0 {
		if now := time.Since(m.started); now >= m.nextLook {
			m.nextLook = now + time.Millisecond
			m.lookAtHeap()
		}
	}
	return m.Context.Done()
}

// lookAtHeap ends the run if the process holds too much more than it did when
// the run began. Go keeps no account for one goroutine.
func (m *meter) lookAtHeap() {
	held := heapBytes()
	if m.baseline == 0 {
		m.baseline = held
	}
	if m.allow((held - m.baseline) / heapFactor) {
		return
	}
	// Garbage does not count. The margin keeps a run that hovers near the limit
	// from collecting at every look.
	runtime.GC()
	if !m.allow((heapBytes() - m.baseline) / (heapFactor * 3 / 4)) {
		m.stop(errMemory)
	}
}

func heapBytes() int {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

// allow reports whether a value of that weight may be built. The input is
// weighed only when the answer depends on it.
func (m *meter) allow(size int) bool {
	if size > m.maxSize && m.inputs != nil {
		if left := weighInto(m.inputs, tooHeavy, math.MaxInt); left > tooHeavy/2 {
			m.maxSize = max(m.maxSize, 2*(tooHeavy-left))
		}
		m.inputs = nil
	}
	return size <= m.maxSize
}

// weigh returns about the size of v as JSON, or tooHeavy if that is not
// allowed. A value that holds another many times is small in memory, yet all
// of it is visited when it is printed or compared.
func (m *meter) weigh(v any) int {
	for {
		limit := m.maxSize
		if left := weighInto(v, limit, maxDepth); left >= 0 {
			return limit - left
		}
		if !m.allow(limit + 1) {
			return tooHeavy
		}
	}
}

// weighInto takes the weight of v from left, and stops once that is negative.
func weighInto(v any, left, depth int) int {
	if depth < 0 {
		return -1
	}
	left -= nodeWeight
	switch v := v.(type) {
	case string:
		left -= len(v)
	case json.Number:
		left -= len(v)
	case *big.Int:
		left -= v.BitLen() / 3
	case []any:
		for _, item := range v {
			if left = weighInto(item, left, depth-1); left < 0 {
				break
			}
		}
	case map[string]any:
		for key, item := range v {
			if left = weighInto(item, left-len(key), depth-1); left < 0 {
				break
			}
		}
	}
	return left
}
