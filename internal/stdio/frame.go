package stdio

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/bounds"
)

// readLine returns the next line, which is valid until the next read. Of a line
// past the size limit it returns the start, with bounds.ErrTooLarge.
func readLine(r *bufio.Reader) ([]byte, error) {
	line, err := r.ReadSlice('\n')
	if err != bufio.ErrBufferFull {
		return line, err
	}
	whole := bytes.Clone(line)
	for err == bufio.ErrBufferFull {
		if line, err = r.ReadSlice('\n'); len(whole) <= bounds.MaxMessage+len("\r\n") {
			whole = append(whole, line...)
		}
	}
	if (err == nil || err == io.EOF) && len(bytes.TrimRight(whole, "\r\n")) > bounds.MaxMessage {
		return whole[:4096], bounds.ErrTooLarge
	}
	return whole, err
}

// decode parses one line. For a line that is no message it returns the reply
// that says why; for a blank line, neither.
func decode(line []byte) (jsonrpc.Message, *jsonrpc.Response) {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	switch err := bounds.Check(line); {
	case len(line) == 0:
		return nil, nil
	case err != nil:
		return nil, refusal(idOf(line), jsonrpc.CodeInvalidRequest, err.Error())
	case !gjson.ValidBytes(line):
		return nil, refusal(jsonrpc.ID{}, jsonrpc.CodeParseError, "the line is not valid JSON; send one JSON-RPC message on each line")
	case line[0] == '[':
		return nil, refusal(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest, "batches are not supported; send one message on each line")
	}
	var version, rawID, method, params string
	answers := false
	gjson.ParseBytes(line).ForEachRaw(func(key, value string) bool {
		switch key {
		case "jsonrpc":
			version = value
		case "id":
			rawID = value
		case "method":
			method = value
		case "params":
			params = value
		case "result", "error":
			answers = true
		}
		return true
	})
	if answers && method == "" {
		msg, _ := jsonrpc.DecodeMessage(line) // a faulty reply is not answered
		return msg, nil
	}
	id, ok := parseID(rawID)
	switch {
	case !ok && rawID != "":
		return nil, refusal(id, jsonrpc.CodeInvalidRequest, "the id must be a string or a 64-bit integer")
	case version != `"2.0"` || !strings.HasPrefix(method, `"`):
		return nil, refusal(id, jsonrpc.CodeInvalidRequest, `a request needs "jsonrpc":"2.0" and a "method"`)
	}
	req := &jsonrpc.Request{ID: id, Method: strings.Clone(gjson.Parse(method).Str)}
	if params != "" {
		req.Params = json.RawMessage(params)
	}
	return req, nil
}

func parseID(raw string) (jsonrpc.ID, bool) {
	var v any
	if strings.HasPrefix(raw, `"`) {
		v = strings.Clone(gjson.Parse(raw).Str)
	} else if _, err := strconv.ParseInt(raw, 10, 64); err == nil {
		v = json.Number(raw)
	}
	id, err := jsonrpc.MakeID(v)
	return id, err == nil && id.IsValid()
}

// idOf finds the id of a message that cannot be parsed whole, if it is in sight.
func idOf(start []byte) jsonrpc.ID {
	id, _ := parseID(gjson.GetBytes(start, "id").Raw)
	return id
}

func refusal(id jsonrpc.ID, code int64, message string) *jsonrpc.Response {
	return &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: code, Message: message}}
}

// appendLine appends msg and a newline. A result is JSON already, so it is not encoded again.
func appendLine(line []byte, msg jsonrpc.Message) ([]byte, error) {
	resp, ok := msg.(*jsonrpc.Response)
	if !ok || resp.Error != nil && resp.ID.IsValid() {
		data, err := jsonrpc.EncodeMessage(msg)
		return append(append(line, data...), '\n'), err
	}
	id, err := json.Marshal(resp.ID.Raw()) // null if there is none, which the SDK would leave out
	line = append(append(line, `{"jsonrpc":"2.0","id":`...), id...)
	if resp.Error == nil {
		line = append(append(line, `,"result":`...), resp.Result...)
	} else {
		refused, marshalErr := json.Marshal(resp.Error)
		line, err = append(append(line, `,"error":`...), refused...), errors.Join(err, marshalErr)
	}
	return append(line, "}\n"...), err
}
