package web

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxPending bounds the requests that one session has not answered yet.
	maxPending = 2048
	// afterword is how long a stream outlasts its last reply. The Go SDK's client
	// drops a reply that the stream's end follows at once.
	afterword = time.Second
)

// SSE is the deprecated HTTP+SSE transport. The SDK's own handler neither binds
// a session to its caller nor tells a handler who sent each message. The zero value is ready.
type SSE struct{ sessions sync.Map }

type sseKey struct{ owner, id string }

// Serve runs a session until the client leaves. Once closing is closed it takes
// no more calls, and ends when those in flight are answered.
func (t *SSE) Serve(w http.ResponseWriter, r *http.Request, server *mcp.Server, owner, endpoint string, closing <-chan struct{}) {
	key := sseKey{owner, rand.Text()}
	s := &sseSession{
		events:   &mcp.SSEServerTransport{Endpoint: endpoint + "?sessionId=" + key.id, Response: w},
		incoming: make(chan jsonrpc.Message),
		pending:  map[jsonrpc.ID]func(){},
	}
	s.life, s.end = context.WithCancel(r.Context())
	defer s.end()
	t.sessions.Store(key, s)
	defer t.sessions.Delete(key)
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache, no-transform")
	w.Header().Set("X-Accel-Buffering", "no")
	session, err := server.Connect(r.Context(), s, nil)
	if err != nil {
		return // the client has gone
	}
	select {
	case <-closing:
		s.settle(func() { s.closing = true })
		<-s.life.Done()
	case <-s.life.Done():
	}
	_ = session.Close() // its error is the client's leaving
	s.settle(func() {
		for _, done := range s.pending {
			done()
		}
		clear(s.pending)
	})
}

// Post delivers a message to the owner's session. It calls done, if it does not
// refuse, once the message has been dealt with.
func (t *SSE) Post(w http.ResponseWriter, r *http.Request, m *Message, owner string, extra *mcp.RequestExtra, done func()) *Refusal {
	found, ok := t.sessions.Load(sseKey{owner, r.URL.Query().Get("sessionId")})
	if !ok {
		return UnknownSession()
	}
	if m.Method == "subscriptions/listen" { // it has no end, so neither would a closing session
		return invalid(http.StatusBadRequest, "subscriptions/listen needs Streamable HTTP; this transport sends notifications unasked")
	}
	s := found.(*sseSession)
	msg, err := jsonrpc.DecodeMessage(m.Body)
	if err != nil {
		return invalid(http.StatusBadRequest, err.Error())
	}
	req, _ := msg.(*jsonrpc.Request)
	if req != nil {
		req.Extra = extra
	}
	if req == nil || !req.IsCall() {
		defer done()
	} else if refusal := s.expect(req.ID, done); refusal != nil {
		return refusal
	}
	select {
	case s.incoming <- msg:
	case <-s.life.Done():
	}
	w.WriteHeader(http.StatusAccepted)
	return nil
}

// An sseSession writes through the SDK's transport, and reads what Post delivers.
type sseSession struct {
	mcp.Connection
	events   *mcp.SSEServerTransport
	incoming chan jsonrpc.Message
	life     context.Context
	end      context.CancelFunc

	mu       sync.Mutex
	pending  map[jsonrpc.ID]func()
	answered time.Time // when the last reply was sent
	closing  bool
}

func (s *sseSession) expect(id jsonrpc.ID, done func()) *Refusal {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing || s.life.Err() != nil {
		return UnknownSession()
	} else if s.pending[id] != nil {
		return invalid(http.StatusBadRequest, "a request with this id is already in flight")
	} else if len(s.pending) >= maxPending {
		return Refuse(http.StatusTooManyRequests, "This session has %d unanswered requests, which is the limit; this one did not run.", maxPending).retry(time.Second)
	}
	s.pending[id] = done
	return nil
}

// settle makes a change, and ends a closing session that has nothing left to answer.
func (s *sseSession) settle(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if change(); s.closing && len(s.pending) == 0 {
		time.AfterFunc(time.Until(s.answered.Add(afterword)), s.end)
	}
}

func (s *sseSession) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	s.Connection, err = s.events.Connect(ctx)
	return s, err
}

func (s *sseSession) SupportsProtocolVersion(version string) bool {
	return s.events.SupportsProtocolVersion(version)
}

func (s *sseSession) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case msg := <-s.incoming:
		return msg, nil
	case <-s.life.Done():
		return nil, io.EOF
	}
}

func (s *sseSession) Write(ctx context.Context, msg jsonrpc.Message) error {
	err := s.Connection.Write(ctx, msg)
	if reply, ok := msg.(*jsonrpc.Response); ok {
		s.settle(func() {
			s.answered = time.Now()
			if done := s.pending[reply.ID]; done != nil {
				delete(s.pending, reply.ID)
				done()
			}
		})
	}
	return err
}

func (s *sseSession) Close() error {
	s.end()
	return s.Connection.Close()
}
