package upstream

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/tenon/tenon"
)

const (
	// smallReply is the size up to which a reply is read whatever else is in memory.
	smallReply = 1 << 20
	// heldReplies is how many replies of the greatest size may be in memory together.
	heldReplies = 4
)

// readBody reads a reply whole, and counts a large one as held until its call ends.
func (c *Client) readBody(ctx context.Context, response *http.Response) (body []byte, err error) {
	m := &meter{client: c, response: response}
	if response.ContentLength < 0 {
		body, err = io.ReadAll(m)
	} else if err = m.count(response.ContentLength); err == nil {
		body = make([]byte, response.ContentLength)
		_, err = io.ReadFull(response.Body, body)
	}
	if err == nil && m.held > 0 {
		tenon.Defer(ctx, m.release)
	} else {
		m.release()
	}
	if _, refused := err.(*Error); err != nil && !refused {
		err = broken(ctx, err, true)
	}
	return body, err
}

// A meter holds one reply to the limits.
type meter struct {
	client     *Client
	response   *http.Response
	size, held int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.response.Body.Read(p)
	if refusal := m.count(int64(n)); refusal != nil {
		return 0, refusal
	}
	return n, err
}

func (m *meter) count(n int64) error {
	const less = "Ask for less, with its own filters or a smaller page"
	limit := m.client.MaxReply
	if m.size += n; m.size > limit {
		return &Error{Status: m.response.StatusCode, Problem: fmt.Sprintf("sent a reply larger than the limit of %g MB. %s", float64(limit)/(1<<20), less)}
	} else if m.size <= smallReply {
		return nil
	}
	all := m.client.Held.Add(m.size - m.held)
	if m.held = m.size; all > heldReplies*limit {
		return &Error{Status: m.response.StatusCode, Problem: "sent a large reply while this server was busy with others. " + less + ", or make one such call at a time"}
	}
	return nil
}

func (m *meter) release() { m.client.Held.Add(-m.held) }
