package client

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/prose"
)

// What is kept of a server's side output.
const (
	keptStderr = 16 << 10
	keptNoise  = 20
	noiseWidth = 300
)

// An Event is one thing that passed between the client and the server.
type Event struct {
	Time time.Time `json:"time"`
	Kind EventKind `json:"kind"`
	Text string    `json:"text"`
}

// An EventKind says what an Event's Text holds.
type EventKind string

const (
	Sent     EventKind = "sent"     // a frame
	Received EventKind = "received" // a frame
	Stray    EventKind = "stray"    // a line of stdout that is not a message
	Stderr   EventKind = "stderr"   // a line
	Exited   EventKind = "exited"   // the exit status, in words
)

// Noise is output that has no place in the protocol. Each list holds the first few, shortened.
type Noise struct {
	Stray      []string // text on stdout that is not a message
	StrayCount int
	Glued      bool     // some of it had no newline, and ran into a message
	Unasked    []string // replies that match no request
}

// An exchange receives the reply to the last request sent under its context.
// Its fields are guarded by the tap's mutex.
type exchange struct {
	id      string
	result  json.RawMessage
	refusal *RPCError
}

type exchangeKey struct{}

func (x *exchange) in(ctx context.Context) context.Context {
	return context.WithValue(ctx, exchangeKey{}, x)
}

// A tap sees each frame before the SDK does.
type tap struct {
	observing sync.Mutex
	observe   func(Event)

	mu       sync.Mutex
	waiting  map[string]*exchange // by request id; nil for the SDK's own requests
	progress map[string]func(Progress)
	tokens   int
	discover string // the id of the latest server/discover
	noise    Noise
	stderr   []byte
}

func newTap(observe func(Event)) *tap {
	return &tap{observe: observe, waiting: map[string]*exchange{}, progress: map[string]func(Progress){}}
}

func (t *tap) emit(kind EventKind, text string) {
	if t.observe != nil {
		t.observing.Lock()
		defer t.observing.Unlock()
		t.observe(Event{time.Now(), kind, text})
	}
}

// sent notes an outgoing frame, and reports whether it is a request.
func (t *tap) sent(ctx context.Context, frame string) (isRequest bool) {
	t.emit(Sent, frame)
	id, method := gjson.Get(frame, "id"), gjson.Get(frame, "method")
	if !id.Exists() || !method.Exists() {
		return false
	}
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.waiting[id.Raw] = x
	if method.Str == "server/discover" {
		t.discover = id.Raw
	}
	if x != nil {
		*x = exchange{id: id.Raw}
	}
	return true
}

// received notes an incoming frame, which must be valid JSON.
func (t *tap) received(frame string) {
	t.emit(Received, frame)
	var id, method, params, result, failure gjson.Result
	for key, value := range gjson.Parse(frame).ForEach {
		switch key.Str {
		case "id":
			id = value
		case "method":
			method = value
		case "params":
			params = value
		case "result":
			result = value
		case "error":
			failure = value
		}
	}
	if method.Str == "notifications/progress" {
		t.mu.Lock()
		report := t.progress[params.Get("progressToken").Str]
		t.mu.Unlock()
		if report != nil {
			report(Progress{params.Get("progress").Num, params.Get("total").Num, params.Get("message").Str})
		}
	}
	if method.Exists() {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	x, asked := t.waiting[id.Raw]
	delete(t.waiting, id.Raw)
	switch {
	case !asked:
		if len(t.noise.Unasked) < keptNoise {
			t.noise.Unasked = append(t.noise.Unasked, prose.Clip(frame, noiseWidth))
		}
	case x == nil, x.id != id.Raw: // nobody waits for it
	case failure.Type != gjson.Null:
		x.refusal = &RPCError{Code: failure.Get("code").Int(), Message: failure.Get("message").String()}
		if data := failure.Get("data"); data.Exists() {
			x.refusal.Data = json.RawMessage(data.Raw)
		}
	case result.Exists():
		x.result = json.RawMessage(result.Raw)
	}
}

func (t *tap) outcome(x *exchange) (json.RawMessage, *RPCError) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return x.result, x.refusal
}

func (t *tap) answeredDiscover() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, waiting := t.waiting[t.discover]
	return !waiting
}

func (t *tap) watchProgress(report func(Progress)) (token string, forget func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tokens++
	token = "p" + strconv.Itoa(t.tokens)
	t.progress[token] = report
	return token, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.progress, token)
	}
}

func (t *tap) stray(text string, glued bool) {
	t.emit(Stray, text)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.noise.StrayCount++
	t.noise.Glued = t.noise.Glued || glued
	if len(t.noise.Stray) < keptNoise {
		t.noise.Stray = append(t.noise.Stray, prose.Clip(text, noiseWidth))
	}
}

func (t *tap) stderrLine(line string) {
	t.emit(Stderr, line)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stderr = append(append(t.stderr, line...), '\n')
	if len(t.stderr) > 2*keptStderr {
		t.stderr = slices.Clone(t.stderr[len(t.stderr)-keptStderr:])
	}
}

func (t *tap) stderrTail() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.stderr), "\uFFFD"))
}

func (t *tap) noiseSoFar() Noise {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.noise
	n.Stray, n.Unasked = slices.Clone(n.Stray), slices.Clone(n.Unasked)
	return n
}
