package web

import (
	"math"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// maxStreams bounds the streams that one caller holds open.
const maxStreams = 2048

// A Quota is what one caller may ask of a server.
type Quota struct {
	Rate     float64 // calls a second, which may all come at once; 0 for no limit
	InFlight int
}

// A Ledger tracks what each caller is using. The zero value is ready.
type Ledger struct {
	mu       sync.Mutex
	accounts map[string]*account
	sweepAt  int // the number of accounts at which idle ones are dropped
}

type account struct {
	bucket         *rate.Limiter // nil without a limit
	calls, streams int
}

// Call admits a call, which lasts until done.
func (l *Ledger) Call(caller string, q Quota) (done func(), _ *Refusal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.account(caller)
	if a.calls >= q.InFlight {
		return nil, Refuse(http.StatusTooManyRequests, "This caller has %d calls in flight, which is the limit; this one did not run.", q.InFlight).retry(time.Second)
	}
	if q.Rate > 0 {
		if a.bucket == nil || a.bucket.Limit() != rate.Limit(q.Rate) {
			a.bucket = rate.NewLimiter(rate.Limit(q.Rate), int(min(math.Ceil(q.Rate), math.MaxInt32)))
		}
		if now := time.Now(); !a.bucket.AllowN(now, 1) {
			wait := time.Duration((1 - a.bucket.TokensAt(now)) / q.Rate * float64(time.Second))
			return nil, Refuse(http.StatusTooManyRequests, "The rate limit is %g calls a second for each caller; this one did not run.", q.Rate).retry(max(wait, 1))
		}
	}
	return l.hold(&a.calls), nil
}

// Stream admits a stream, which lasts until done.
func (l *Ledger) Stream(caller string) (done func(), _ *Refusal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.account(caller)
	if a.streams >= maxStreams {
		return nil, Refuse(http.StatusTooManyRequests, "This caller has %d streams open, which is the limit.", maxStreams).retry(Patience)
	}
	return l.hold(&a.streams), nil
}

func (l *Ledger) hold(count *int) (done func()) {
	*count++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		*count--
	}
}

func (l *Ledger) account(caller string) *account {
	if a := l.accounts[caller]; a != nil {
		return a
	}
	if len(l.accounts) >= l.sweepAt {
		busy := map[string]*account{}
		for name, a := range l.accounts {
			if a.calls > 0 || a.streams > 0 || a.bucket != nil && a.bucket.Tokens() < float64(a.bucket.Burst()) {
				busy[name] = a
			}
		}
		l.accounts, l.sweepAt = busy, 2*len(busy)+1024
	}
	l.accounts[caller] = &account{}
	return l.accounts[caller]
}
