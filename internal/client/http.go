package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/prose"
)

// tappedHTTP is the http.RoundTripper under the SDK's HTTP transports.
// It adds the target's headers and shows each frame to the tap.
type tappedHTTP struct {
	endpoint *url.URL
	header   http.Header
	tap      *tap
	base     *http.Transport
	life     context.Context
	end      context.CancelFunc

	mu      sync.Mutex
	refusal httpRefusal // of the latest request, if it was refused
}

type httpRefusal struct {
	status          int
	challenge, body string
}

func newTappedHTTP(target Target, tap *tap) (*tappedHTTP, error) {
	u, err := url.Parse(target.URL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the URL must start with http:// or https://")
	}
	h := &tappedHTTP{endpoint: u, header: target.Header, tap: tap, base: http.DefaultTransport.(*http.Transport).Clone()}
	h.life, h.end = context.WithCancel(context.Background())
	return h, nil
}

func (h *tappedHTTP) transport(sse, listen bool) mcp.Transport {
	client := &http.Client{Transport: h}
	if sse {
		return &mcp.SSEClientTransport{Endpoint: h.endpoint.String(), HTTPClient: client}
	}
	return &mcp.StreamableClientTransport{Endpoint: h.endpoint.String(), HTTPClient: client, DisableStandaloneSSE: !listen, MaxEventSize: maxFrame}
}

func (h *tappedHTTP) abort() {
	h.end()
	h.base.CloseIdleConnections()
}

func (h *tappedHTTP) lastRefusal() httpRefusal {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.refusal
}

func (h *tappedHTTP) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != h.endpoint.Scheme || req.URL.Host != h.endpoint.Host {
		return nil, errors.New("the server redirects to " + req.URL.Scheme + "://" + req.URL.Host + "; give that address if you trust it")
	}
	ctx, cancel := context.WithCancel(req.Context())
	stop := context.AfterFunc(h.life, cancel)
	release := func() { stop(); cancel() }
	req = req.Clone(ctx)
	for key, values := range h.header {
		req.Header[http.CanonicalHeaderKey(key)] = values
	}
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	isRequest := false
	if req.GetBody != nil {
		if body, err := req.GetBody(); err == nil {
			frame, _ := io.ReadAll(body) // from memory
			isRequest = h.tap.sent(ctx, string(frame))
		}
	}
	resp, err := h.base.RoundTrip(req)
	if err != nil {
		release()
		return nil, err
	}
	if strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") && resp.StatusCode == http.StatusOK {
		h.note(httpRefusal{})
		resp.Body = &eventStream{ReadCloser: resp.Body, tap: h.tap, release: release}
		return resp, nil
	}
	defer release()
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxFrame+1))
	if err != nil {
		return nil, err
	}
	if len(body) > maxFrame {
		return nil, errFrameTooLong
	}
	text := string(bytes.TrimSpace(body))
	switch {
	case !isMessage(text):
	case resp.StatusCode >= 300 && (!isRequest || gjson.Get(text, "id").Type == gjson.Null):
		h.tap.emit(Received, text) // it turns the HTTP request away, and replies to nothing
	default:
		h.tap.received(text)
	}
	if resp.StatusCode >= 400 && (isRequest || req.Method == http.MethodGet && resp.StatusCode != http.StatusMethodNotAllowed) {
		h.note(httpRefusal{resp.StatusCode, resp.Header.Get("WWW-Authenticate"), prose.Clip(text, noiseWidth)})
	} else if isRequest {
		h.note(httpRefusal{})
	}
	tapped := *resp
	tapped.Body = io.NopCloser(bytes.NewReader(body))
	return &tapped, nil
}

func (h *tappedHTTP) note(r httpRefusal) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.refusal = r
}

// An eventStream shows the tap each server-sent event as the SDK reads it.
type eventStream struct {
	io.ReadCloser
	tap        *tap
	release    func()
	line, data []byte
}

func (s *eventStream) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	for piece := range bytes.Lines(p[:n]) {
		if s.line = append(s.line, piece...); piece[len(piece)-1] == '\n' {
			s.endLine()
		}
	}
	if err != nil {
		s.endLine()
		s.endLine()
	}
	return n, err
}

func (s *eventStream) endLine() {
	line := bytes.TrimRight(s.line, "\r\n")
	if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
		s.data = append(append(s.data, data...), '\n')
	} else if len(line) == 0 {
		if frame := bytes.TrimSpace(s.data); json.Valid(frame) {
			s.tap.received(string(frame))
		}
		s.data = s.data[:0]
	}
	s.line = s.line[:0]
}

func (s *eventStream) Close() error {
	defer s.release()
	return s.ReadCloser.Close()
}
