// Package web holds the mechanisms of serving MCP over HTTP: who may address
// the server, how much each caller may ask, sessions, streams and draining.
package web

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// codeRefused is the JSON-RPC code of a refusal that has none of its own.
const codeRefused = -32000

// A Refusal is the answer to a request that does not reach the protocol.
type Refusal struct {
	Status     int
	Code       int64 // of the JSON-RPC error; may be 0
	Message    string
	RetryAfter time.Duration // if waiting helps
	Challenge  string        // the WWW-Authenticate header
}

// Refuse returns a Refusal with a formatted message.
func Refuse(status int, format string, args ...any) *Refusal {
	return &Refusal{Status: status, Message: fmt.Sprintf(format, args...)}
}

func (r *Refusal) retry(after time.Duration) *Refusal {
	r.RetryAfter = after
	return r
}

// Write sends the refusal as a JSON-RPC error. The id is JSON text, or "" if it is not known.
func (r *Refusal) Write(w http.ResponseWriter, id string) {
	refused := jsonrpc.Error{Code: r.Code, Message: r.Message}
	if r.Code == 0 {
		refused.Code = codeRefused
	}
	if r.RetryAfter > 0 {
		seconds := strconv.Itoa(int(math.Ceil(r.RetryAfter.Seconds())))
		w.Header().Set("Retry-After", seconds)
		refused.Message += " Retry in " + seconds + " s."
	}
	if r.Challenge != "" {
		w.Header().Set("WWW-Authenticate", r.Challenge)
	}
	reply := struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   *jsonrpc.Error  `json:"error"`
	}{Version: "2.0", Error: &refused}
	if id != "" {
		reply.ID = json.RawMessage(id)
	}
	WriteJSON(w, r.Status, reply)
}

// WriteJSON sends a value that has a JSON form.
func WriteJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // fails only if the client has gone
}

// WrongMethod refuses an HTTP method, and names those that are allowed.
func WrongMethod(w http.ResponseWriter, allowed string) *Refusal {
	w.Header().Set("Allow", allowed)
	return Refuse(http.StatusMethodNotAllowed, "This address takes only %s.", allowed)
}
