package web

import (
	"bytes"
	"fmt"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// AnswerUnknownMethod returns w, for the SDK to answer m on. To an older client's
// unknown method the SDK gives status 400 and plain text, which reads as a broken
// transport. This writer sends the protocol's own error in its place.
func AnswerUnknownMethod(w *Writer, m *Message) http.ResponseWriter {
	if m.ID == "" || m.RunsHandler() {
		return w
	}
	return &methodWriter{Writer: w, message: m}
}

type methodWriter struct {
	*Writer
	message *Message
	held    bool // status 400 waits for its text
}

func (w *methodWriter) WriteHeader(status int) {
	if w.held = status == http.StatusBadRequest; !w.held {
		w.Writer.WriteHeader(status)
	}
}

func (w *methodWriter) Write(data []byte) (int, error) {
	if !w.held {
		return w.Writer.Write(data)
	}
	if w.held = false; !bytes.HasPrefix(data, []byte("JSON RPC not handled")) {
		w.Writer.WriteHeader(http.StatusBadRequest)
		return w.Writer.Write(data)
	}
	refusal := Refusal{Status: http.StatusOK, Code: jsonrpc.CodeMethodNotFound, Message: fmt.Sprintf("method not found: %.100q", w.message.Method)}
	refusal.Write(w.Writer, w.message.ID)
	return len(data), nil
}
