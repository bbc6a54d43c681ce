package stdio

import (
	"runtime"
	"sync"
	"time"
)

const (
	// burstGap is the longest time between two replies of a burst.
	burstGap = 5 * time.Millisecond
	// burstLength is how many calls in a row make a burst.
	burstLength = 32
)

// A Burst keeps the process on one core while its client makes brief calls one
// after another, as a script does. A call passes through five goroutines, and at
// each step the runtime wakes an idle core that then finds nothing to do. A slow
// call, a pause or two calls at once end the burst. The zero value is ready, and
// nil does nothing.
type Burst struct {
	mu       sync.Mutex
	calls    int
	last     time.Time
	cores    int // as they were before the burst; 0 outside one
	watchdog *time.Timer
}

// replied notes the end of a call, and whether it was the latest to arrive.
func (b *Burst) replied(latest bool) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !latest || time.Since(b.last) > burstGap {
		b.end()
	}
	b.last = time.Now()
	if b.calls++; b.calls == burstLength {
		b.cores, b.watchdog = runtime.GOMAXPROCS(1), time.AfterFunc(burstGap, b.watch)
	}
}

func (b *Burst) watch() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if time.Since(b.last) > burstGap {
		b.end()
	} else if b.cores > 0 {
		b.watchdog.Reset(burstGap)
	}
}

func (b *Burst) end() {
	if b.cores > 0 {
		b.watchdog.Stop()
		runtime.GOMAXPROCS(b.cores)
	}
	b.calls, b.cores = 0, 0
}
