package web

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/bounds"
)

const (
	// smallBody is the size up to which a body is read whatever else is in memory.
	smallBody = 64 << 10
	// maxHeld bounds the bytes of the larger bodies that are in memory together.
	maxHeld = 8 * bounds.MaxMessage
)

// A Message is what routing must know of a request's body. The SDK decodes it again.
type Message struct {
	Body   []byte
	ID     string // as JSON; "" if there is none
	Method string // "" for a reply
	// Prompt, Resource or Tool is what the request is about, if anything.
	Prompt, Resource, Tool string
	Arguments              string // as JSON
	Watched                bool   // the client asks for progress or log messages

	held int64
}

// RunsHandler reports whether the message may run code of the server's author.
func (m *Message) RunsHandler() bool {
	switch m.Method {
	case "tools/call", "resources/read", "prompts/get", "completion/complete":
		return true
	}
	return false
}

// A Reader reads messages within the limits of size, nesting and memory. The zero value is ready.
type Reader struct{ held atomic.Int64 }

// Read fills m from the request, whose body can then be read again. Call
// Release when the request ends, even after a refusal.
func (rd *Reader) Read(r *http.Request, m *Message) *Refusal {
	if refusal := rd.readBody(r, m); refusal != nil {
		return refusal
	}
	m.Body = bytes.TrimSpace(bytes.TrimPrefix(m.Body, []byte("\uFEFF")))
	r.Body = io.NopCloser(bytes.NewReader(m.Body))
	return m.parse()
}

// Release stops counting m's memory.
func (rd *Reader) Release(m *Message) { rd.held.Add(-m.held) }

// readBody counts bytes as they arrive, so that an announced length reserves nothing.
func (rd *Reader) readBody(r *http.Request, m *Message) *Refusal {
	tooLarge := func() *Refusal { return invalid(http.StatusRequestEntityTooLarge, bounds.ErrTooLarge.Error()) }
	if r.ContentLength > bounds.MaxMessage {
		return tooLarge()
	}
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), smallBody)+bytes.MinRead))
	for {
		n, err := body.ReadFrom(io.LimitReader(r.Body, smallBody))
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return Refuse(http.StatusRequestTimeout, "The request's body did not arrive within %s.", Patience)
		case err != nil:
			return Refuse(http.StatusBadRequest, "The request's body could not be read.")
		case body.Len() > bounds.MaxMessage:
			return tooLarge()
		case n < smallBody:
			m.Body = body.Bytes()
			return nil
		}
		if m.held += n; rd.held.Add(n) > maxHeld {
			return Refuse(http.StatusServiceUnavailable, "The server is busy with other large messages; this one did not run.").retry(time.Second)
		}
	}
}

func invalid(status int, message string) *Refusal {
	return &Refusal{Status: status, Code: jsonrpc.CodeInvalidRequest, Message: message}
}

func (m *Message) parse() *Refusal {
	switch err := bounds.Check(m.Body); {
	case err != nil:
		return invalid(http.StatusBadRequest, err.Error())
	case !gjson.ValidBytes(m.Body):
		return &Refusal{Status: http.StatusBadRequest, Code: jsonrpc.CodeParseError, Message: "the body is not valid JSON; send one JSON-RPC message"}
	case m.Body[0] == '[':
		return invalid(http.StatusBadRequest, "batches are not supported; send one message in each request")
	}
	var version, id, method, params, result, failure gjson.Result
	if refusal := pick(gjson.ParseBytes(m.Body), member{"jsonrpc", &version}, member{"id", &id}, member{"method", &method},
		member{"params", &params}, member{"result", &result}, member{"error", &failure}); refusal != nil {
		return refusal
	}
	answers := result.Exists() || failure.Exists()
	if id.Type == gjson.String || id.Type == gjson.Number {
		m.ID = id.Raw
	} else if id.Exists() && !answers {
		return invalid(http.StatusBadRequest, "the id must be a string or an integer")
	}
	if m.Method = method.Str; version.Str != "2.0" || m.Method == "" && !answers {
		return invalid(http.StatusBadRequest, `a request needs "jsonrpc":"2.0" and a "method"`)
	}
	return m.parseParams(params)
}

func (m *Message) parseParams(params gjson.Result) *Refusal {
	var name, uri, ref, arguments, meta gjson.Result
	if refusal := pick(params, member{"name", &name}, member{"uri", &uri}, member{"ref", &ref}, member{"arguments", &arguments}, member{"_meta", &meta}); refusal != nil {
		return refusal
	}
	switch m.Method {
	case "tools/call":
		m.Tool, m.Arguments = name.Str, arguments.Raw
	case "prompts/get":
		m.Prompt = name.Str
	case "resources/read":
		m.Resource = uri.Str
	case "completion/complete":
		m.Prompt, m.Resource = ref.Get("name").Str, ref.Get("uri").Str
	}
	m.Watched = strings.Contains(meta.Raw, "progressToken") || strings.Contains(meta.Raw, "logLevel")
	return nil
}

type member struct {
	key   string
	value *gjson.Result
}

// pick finds members of an object in one pass. It refuses one that is there twice:
// parsers differ on which counts, and a proxy's rules or the limits may depend on it.
func pick(object gjson.Result, members ...member) (refusal *Refusal) {
	object.ForEach(func(key, value gjson.Result) bool {
		for _, m := range members {
			if m.key != key.Str {
				continue
			} else if m.value.Exists() {
				refusal = invalid(http.StatusBadRequest, strconv.Quote(key.Str)+" is given twice")
			}
			*m.value = value
		}
		return refusal == nil
	})
	return refusal
}
