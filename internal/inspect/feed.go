package inspect

import (
	"net/http"
	"sync"
	"time"

	"github.com/tenon/tenon/internal/client"
)

// pace is the least time between two updates of a page, so that a flood comes in batches.
const pace = 25 * time.Millisecond

// A phase is how far the connection is.
type phase string

const (
	connecting   phase = "connecting"
	ready        phase = "ready"
	savedListing phase = "saved" // a listing from a file, which cannot be called
	stopped      phase = "stopped"
)

// A status is the state of the connection.
type status struct {
	Phase  phase  `json:"phase"`
	Target string `json:"target"`
	// Failure and Cause say why it stopped.
	Failure string `json:"failure,omitempty"`
	Cause   string `json:"cause,omitempty"`
	// Mistakes are those of the tenon.yaml as it was last saved.
	Mistakes string `json:"mistakes,omitempty"`
}

// A state is all that the page shows without being asked. What it points to is never changed.
type state struct {
	Status    status
	Listing   *listingView
	Questions []*question

	conn     *client.Client // nil unless the phase is ready
	catalog  *catalog       // the latest, even of a server that has stopped
	accepted int            // how many questions have been agreed to
}

// A feed holds the state and the log, and keeps every open page up to date with them.
type feed struct {
	mu      sync.Mutex
	state   state
	log     journal
	changed chan struct{} // closed at the next change; nil if no page waits
}

func (f *feed) now() state {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.state
}

func (f *feed) change(edit func(*state)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	edit(&f.state)
	if f.changed != nil {
		close(f.changed)
		f.changed = nil
	}
}

func (f *feed) record(e client.Event) { f.change(func(*state) { f.log.add(e) }) }

// An update is one line of the feed. The listing is left out unless it is new.
type update struct {
	Status    status       `json:"status"`
	Listing   *listingView `json:"listing,omitempty"`
	Questions []*question  `json:"questions,omitempty"`
	Log       []entry      `json:"log,omitempty"`
}

func (f *feed) serve(w http.ResponseWriter, r *http.Request) {
	if !decode(w, r, &struct{}{}) {
		return
	}
	send := streaming(w)
	var listed *listingView
	for logged := 0; ; time.Sleep(pace) {
		f.mu.Lock()
		if f.changed == nil {
			f.changed = make(chan struct{})
		}
		changed := f.changed
		u := update{Status: f.state.Status, Questions: f.state.Questions, Log: f.log.after(logged)}
		if f.state.Listing != listed {
			u.Listing = f.state.Listing
		}
		listed, logged = f.state.Listing, f.log.count
		f.mu.Unlock()

		send(u)
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}
