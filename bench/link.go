//go:build linux

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"

	"github.com/tidwall/gjson"
)

const (
	newest = "2026-07-28"
	older  = "2025-11-25"
	token  = "bench-token"
)

// A link carries one message and returns the reply. It decodes nothing, so as
// to leave the cores to the server.
type link interface {
	send(method, tool string, message []byte) ([]byte, error)
}

// A pipe is stdio, with one call in flight.
type pipe struct {
	in  io.Writer
	out *bufio.Reader
}

func newPipe(in io.Writer, out io.Reader) pipe { return pipe{in, bufio.NewReaderSize(out, 1<<20)} }

func (p pipe) send(method, _ string, message []byte) ([]byte, error) {
	if _, err := p.in.Write(append(message, '\n')); err != nil || method == "notifications/initialized" {
		return nil, err
	}
	for {
		line, err := p.out.ReadBytes('\n')
		if err != nil || gjson.GetBytes(line, "id").Exists() {
			return line, err
		}
	}
}

// An endpoint is Streamable HTTP, on the newest revision.
type endpoint struct {
	url    string
	client *http.Client
}

func (e endpoint) send(method, tool string, message []byte) ([]byte, error) {
	req, err := http.NewRequest(http.MethodPost, e.url, bytes.NewReader(message))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Authorization": {"Bearer " + token},
		"Mcp-Protocol-Version": {newest}, "Mcp-Method": {method}, "Mcp-Name": {tool},
	}
	reply, err := e.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	return io.ReadAll(reply.Body)
}

// request sends a request whose params, without their braces, are given.
func (s *server) request(method, tool, params string) ([]byte, error) {
	if s.revision == newest {
		if params != "" {
			params += ","
		}
		params += `"_meta":{"io.modelcontextprotocol/protocolVersion":"` + newest + `","io.modelcontextprotocol/clientCapabilities":{},` +
			`"io.modelcontextprotocol/clientInfo":{"name":"bench","version":"1"}}`
	}
	reply, err := s.link.send(method, tool, fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":"%s","params":{%s}}`, s.lastID.Add(1), method, params))
	if err == nil && !bytes.Contains(reply, []byte(`"result":`)) {
		err = fmt.Errorf("%s: %.300s", method, reply)
	}
	return reply, err
}

// list opens the conversation as the server's revision asks, and lists the tools.
func (s *server) list() ([]byte, error) {
	if s.revision != newest {
		if _, err := s.request("initialize", "", `"protocolVersion":"`+s.revision+`","capabilities":{},"clientInfo":{"name":"bench","version":"1"}`); err != nil {
			return nil, err
		}
		if _, err := s.link.send("notifications/initialized", "", []byte(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)); err != nil {
			return nil, err
		}
	}
	return s.request("tools/list", "", "")
}

// callTool fails unless the call succeeds, with want in its reply.
func (s *server) callTool(tool, args, want string) ([]byte, error) {
	reply, err := s.request("tools/call", tool, `"name":"`+tool+`","arguments":`+args)
	if err == nil && (bytes.Contains(reply, []byte(`"isError":true`)) || !bytes.Contains(reply, []byte(want))) {
		err = fmt.Errorf("%s: want a result with %q, got %.300s", tool, want, reply)
	}
	return reply, err
}

// modelSize returns the bytes of a reply's text, and those of its structured half.
func modelSize(reply []byte) (text, structured int) {
	result := gjson.GetBytes(reply, "result")
	for _, block := range result.Get("content.#.text").Array() {
		text += len(block.Str)
	}
	return text, len(result.Get("structuredContent").Raw)
}

// listingSize returns the bytes of what hosts give a model of the tools, and those of the whole list.
func listingSize(reply []byte) (model, whole int) {
	tools := gjson.GetBytes(reply, "result.tools")
	return len(tools.Get("#.{name,description,inputSchema}").Raw), len(tools.Raw)
}
