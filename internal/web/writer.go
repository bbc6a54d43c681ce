package web

import (
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// Patience is how long a client has to send a body, and to take each piece of a reply.
	Patience = 30 * time.Second
	piece    = 256 << 10
)

// A Writer is a reply that gives up on a client that stops reading. Unlike a
// server's WriteTimeout, it lets a stream stay open.
type Writer struct {
	http.ResponseWriter
	control http.ResponseController

	mu      sync.Mutex
	flushed bool
}

// Pace puts deadlines on the request's body and on the reply.
func Pace(w http.ResponseWriter, r *http.Request) *Writer {
	paced := &Writer{ResponseWriter: w, control: *http.NewResponseController(w)}
	if r.ContentLength != 0 { // net/http lifts this deadline at the body's end
		_ = paced.control.SetReadDeadline(time.Now().Add(Patience)) // a test's recorder has no deadlines
	}
	return paced
}

func (w *Writer) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	written := 0
	for part := range slices.Chunk(data, piece) {
		w.deadline(time.Now().Add(Patience))
		n, err := w.ResponseWriter.Write(part)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// Flush sends what was written. No deadline runs until the next write.
func (w *Writer) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.deadline(time.Now().Add(Patience))
	if w.flushed = w.control.Flush() == nil; w.flushed {
		w.deadline(time.Time{})
	}
}

// Finish puts a deadline on what net/http writes after the handler has returned.
func (w *Writer) Finish() { w.deadline(time.Now().Add(Patience)) }

func (w *Writer) deadline(t time.Time) { _ = w.control.SetWriteDeadline(t) }

// KeepAlive sends a comment on a stream of events that has begun, so that proxies leave it open.
func (w *Writer) KeepAlive() {
	w.mu.Lock()
	begun := w.flushed
	w.mu.Unlock()
	if begun {
		_, _ = w.Write([]byte(":\n\n")) // a failure ends the request's context
		w.Flush()
	}
}
