package stdio

import (
	"context"
	"io"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

const (
	methodListen     = "subscriptions/listen"
	firstModern      = "2026-07-28"
	lastWithGreeting = "2025-11-25"
)

// An era is a way in which a client opens. An SDK session is tied to the first
// that it sees, but clients try one and then another, so each has its own.
type era int

const (
	modern  era = iota // each request names its revision
	greeted            // it sent initialize
	bare               // it did neither, like a request piped in from a shell
	eras
)

// A session is the SDK's end of the link for one era: its transport and its connection.
type session struct {
	link *link
	era  era

	mu      sync.Mutex
	inbox   []jsonrpc.Message
	arrived chan struct{}
}

func (l *link) sessionFor(msg jsonrpc.Message) *session {
	req, _ := msg.(*jsonrpc.Request)
	e := bare
	switch {
	case req != nil && req.IsCall() && isModern(req):
		e = modern
	case l.sessions[greeted] != nil || req != nil && req.Method == "initialize":
		e = greeted
	case l.sessions[modern] != nil && (req == nil || !req.IsCall()):
		e = modern
	}
	if l.sessions[e] == nil {
		l.sessions[e] = &session{link: l, era: e, arrived: make(chan struct{}, 1)}
		var options mcp.ServerSessionOptions
		if e == bare {
			options.State = &mcp.ServerSessionState{
				InitializeParams:          &mcp.InitializeParams{ProtocolVersion: lastWithGreeting},
				InitializedParams:         &mcp.InitializedParams{},
				NegotiatedProtocolVersion: lastWithGreeting,
			}
		}
		if _, err := l.server.Connect(l.ctx, l.sessions[e], &options); err != nil {
			l.stop(err)
		}
	}
	return l.sessions[e]
}

func isModern(req *jsonrpc.Request) bool {
	return gjson.GetBytes(req.Params, `_meta.io\.modelcontextprotocol/protocolVersion`).Str >= firstModern
}

// deliver hands the SDK a message. It never blocks.
func (s *session) deliver(msg jsonrpc.Message) {
	s.mu.Lock()
	s.inbox = append(s.inbox, msg)
	s.mu.Unlock()
	select {
	case s.arrived <- struct{}{}:
	default:
	}
}

func (s *session) Connect(context.Context) (mcp.Connection, error) { return s, nil }

func (s *session) Read(context.Context) (jsonrpc.Message, error) {
	for {
		s.mu.Lock()
		if len(s.inbox) > 0 {
			msg := s.inbox[0]
			s.inbox[0], s.inbox = nil, s.inbox[1:]
			s.mu.Unlock()
			return msg, nil
		}
		s.mu.Unlock()
		select {
		case <-s.arrived:
		case <-s.link.ctx.Done():
			return nil, io.EOF
		}
	}
}

func (s *session) Write(_ context.Context, msg jsonrpc.Message) error {
	switch msg := msg.(type) {
	case *jsonrpc.Response:
		return s.link.reply(msg)
	case *jsonrpc.Request:
		if s.era == bare && strings.HasSuffix(msg.Method, "/list_changed") {
			return nil // this client was never told to expect it
		}
	}
	return s.link.write(msg)
}

func (s *session) Close() error      { return nil }
func (s *session) SessionID() string { return "" }
