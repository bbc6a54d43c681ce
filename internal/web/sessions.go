package web

import (
	"net/http"
	"sync"
	"time"
)

const (
	// sessionIdle is how long a session lasts with no request and no open stream.
	sessionIdle = 30 * time.Minute
	// maxSessions bounds the sessions of one caller.
	maxSessions = 2048
)

// Sessions binds the sessions of older clients to their callers, and ends those
// that are idle. The zero value is ready.
type Sessions struct {
	mu      sync.Mutex
	byOwner map[string]map[string]*session
}

type session struct {
	close func()
	users int
	used  time.Time
	timer *time.Timer
}

// UnknownSession is the refusal that makes a client start a new session.
func UnknownSession() *Refusal {
	return Refuse(http.StatusNotFound, "The session is unknown or has ended. Initialize again.")
}

// MakeRoom ends the owner's longest idle session if it may have no more.
func (t *Sessions) MakeRoom(owner string) *Refusal {
	t.mu.Lock()
	defer t.mu.Unlock()
	own, oldest := t.byOwner[owner], ""
	if len(own) < maxSessions {
		return nil
	}
	for id, s := range own {
		if s.users == 0 && (oldest == "" || s.used.Before(own[oldest].used)) {
			oldest = id
		}
	}
	if oldest == "" {
		return Refuse(http.StatusTooManyRequests, "This caller has %d sessions in use, which is the limit.", maxSessions).retry(Patience)
	}
	t.end(owner, oldest)
	return nil
}

// Add records a session. Close is called once, on a goroutine of its own, when it ends.
func (t *Sessions) Add(owner, id string, close func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byOwner == nil {
		t.byOwner = map[string]map[string]*session{}
	}
	if t.byOwner[owner] == nil {
		t.byOwner[owner] = map[string]*session{}
	}
	s := &session{close: close, used: time.Now()}
	s.timer = time.AfterFunc(sessionIdle, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if s.users == 0 && time.Since(s.used) >= sessionIdle {
			t.end(owner, id)
		}
	})
	t.byOwner[owner][id] = s
}

// Use keeps a session alive until done. Another caller's session is unknown.
func (t *Sessions) Use(owner, id string) (done func(), _ *Refusal) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.byOwner[owner][id]
	if s == nil {
		return nil, UnknownSession()
	}
	s.users++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if s.users--; t.byOwner[owner][id] == s {
			s.used = time.Now()
			s.timer.Reset(sessionIdle)
		}
	}, nil
}

// End ends a session, if the owner has it.
func (t *Sessions) End(owner, id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end(owner, id)
}

// EndAll ends every session.
func (t *Sessions) EndAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for owner, own := range t.byOwner {
		for id := range own {
			t.end(owner, id)
		}
	}
}

// Len returns the number of sessions.
func (t *Sessions) Len() (n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, own := range t.byOwner {
		n += len(own)
	}
	return n
}

func (t *Sessions) end(owner, id string) {
	s := t.byOwner[owner][id]
	if s == nil {
		return
	}
	s.timer.Stop()
	if delete(t.byOwner[owner], id); len(t.byOwner[owner]) == 0 {
		delete(t.byOwner, owner)
	}
	go s.close()
}
