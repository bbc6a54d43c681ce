package upstream

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	maxAttempts = 3
	firstPause  = 100 * time.Millisecond
	// maxPause is the longest that one request waits in all. A longer wait is
	// the caller's to decide on.
	maxPause = 5 * time.Second
)

// retry repeats a read after a failure that may pass, and gives the last
// outcome. With renewable credentials, a first 401 is such a failure.
func retry(ctx context.Context, renewable bool, send func() (*Reply, error)) (*Reply, error) {
	latest := time.Now().Add(maxPause)
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline)/2 < maxPause {
		latest = time.Now().Add(time.Until(deadline) / 2)
	}
	for attempt := 1; ; attempt++ {
		reply, err := send()
		pause := firstPause<<(attempt-1) + rand.N(firstPause)
		again := false
		if failure, ok := errors.AsType[*Error](err); ok {
			again = failure.passing
		} else if err == nil {
			switch reply.Status {
			case http.StatusUnauthorized:
				again, renewable, pause = renewable, false, 0
			case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
				again, pause = true, max(pause, reply.RetryAfter())
			}
		}
		if !again || attempt == maxAttempts || pause > 0 && time.Until(latest) < pause {
			return reply, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// RetryAfter returns how long the API asks to be left alone, or 0.
func (r *Reply) RetryAfter() time.Duration {
	const day = 24 * 60 * 60
	after := r.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(after, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 365*day) * float64(time.Second))
	}
	if at, err := http.ParseTime(after); err == nil {
		return max(0, time.Until(at))
	}
	// No standard, but widespread: the time at which a spent quota is renewed,
	// in seconds from now or from 1970.
	reset, err := strconv.ParseInt(r.Header.Get("X-RateLimit-Reset"), 10, 64)
	if err != nil || r.Header.Get("X-RateLimit-Remaining") != "0" {
		return 0
	}
	if reset > day {
		reset -= time.Now().Unix()
	}
	if reset < 0 || reset > day {
		return 0
	}
	return time.Duration(reset) * time.Second
}
