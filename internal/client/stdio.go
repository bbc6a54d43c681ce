package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// maxFrame is the longest message that is read, on either transport.
const maxFrame = 64 << 20

var errFrameTooLong = fmt.Errorf("the server sent a message of over %d MiB", maxFrame>>20)

// Connect makes a process its own mcp.Transport. Unlike the SDK's, this one reads
// on past output that is not a message, as hosts do.
func (p *process) Connect(context.Context) (mcp.Connection, error) { return p, nil }

func (p *process) SessionID() string { return "" }

// Close is the SDK giving up on the connection. The process is left to stop.
func (p *process) Close() error {
	p.hangUp()
	return nil
}

func (p *process) Write(ctx context.Context, msg jsonrpc.Message) error {
	frame, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	// A server that has stopped reading must not hold the caller past its deadline.
	written := make(chan error, 1)
	go func() {
		p.writing.Lock()
		defer p.writing.Unlock()
		p.tap.sent(ctx, string(frame))
		_, err := p.stdin.Write(append(frame, '\n'))
		written <- err
	}()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *process) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case msg, ok := <-p.messages:
		if !ok {
			return nil, p.readErr
		}
		return msg, nil
	case <-p.hungUp:
		return nil, io.EOF
	}
}

// readStdout reads to the end even after the SDK has hung up, since what a
// server prints as it exits is stray output too.
func (p *process) readStdout(stdout io.Reader) {
	defer close(p.messages)
	lines := bufio.NewScanner(stdout)
	lines.Buffer(make([]byte, 64<<10), maxFrame)
	for lines.Scan() {
		stray, frame := splitLine(lines.Text())
		if stray != "" {
			p.tap.stray(stray, frame != "")
		}
		if frame == "" {
			continue
		}
		p.tap.received(frame)
		if msg := decode(frame); msg != nil {
			select {
			case p.messages <- msg:
			case <-p.hungUp:
			}
		}
	}
	p.readErr = io.EOF
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		p.readErr = errFrameTooLong
	}
}

// decode returns a frame for the SDK, or nil if it has no use for it. A reply that
// it cannot read still has to end the request that waits for it.
func decode(frame string) jsonrpc.Message {
	if msg, err := jsonrpc.DecodeMessage([]byte(frame)); err == nil {
		return msg
	}
	if id := gjson.Get(frame, "id"); id.Type == gjson.Number && !gjson.Get(frame, "method").Exists() {
		asked, _ := jsonrpc.MakeID(id.Num) // any number is an id
		return &jsonrpc.Response{ID: asked, Error: errors.New("the reply is not valid JSON-RPC")}
	}
	return nil
}

// splitLine parts a line of stdout into stray text and the message that ends it. Either may be "".
func splitLine(line string) (stray, frame string) {
	line = strings.TrimSpace(line)
	rest := line
	for range 8 {
		at := strings.Index(rest, `{"`)
		if strings.HasPrefix(rest, "{") {
			at = 0
		} else if at < 0 {
			break
		}
		if rest = rest[at:]; isMessage(rest) {
			return line[:len(line)-len(rest)], rest
		}
		rest = rest[1:]
	}
	return line, ""
}

func isMessage(text string) bool {
	return json.Valid([]byte(text)) && gjson.Get(text, "jsonrpc").Str == "2.0"
}
