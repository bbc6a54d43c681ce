package wire

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// A Result is the result of tools/call. It marshals as the server sent it.
type Result struct {
	Content    []Content
	Structured json.RawMessage // nil if absent or null
	IsError    bool
	Raw        json.RawMessage
}

// A Content is one block of a result, one resource that was read, or one message of a prompt.
type Content struct {
	Type                             string // text, image, audio, resource_link or resource
	Role                             string // in a prompt only
	Text                             string // of a text block or a text resource
	Data                             string // base64, of an image, audio or a binary resource
	MIMEType, URI, Name, Description string
	Raw                              json.RawMessage
}

// ParseResult reads the result of tools/call.
func ParseResult(raw json.RawMessage) *Result {
	v := gjson.ParseBytes(raw)
	r := &Result{IsError: v.Get("isError").Type == gjson.True, Raw: raw}
	for _, block := range v.Get("content").Array() {
		r.Content = append(r.Content, parseContent(block))
	}
	if s := v.Get("structuredContent"); s.Type != gjson.Null {
		r.Structured = Compact([]byte(s.Raw))
	}
	return r
}

// MarshalJSON returns the result as the server sent it.
func (r *Result) MarshalJSON() ([]byte, error) { return r.Raw, nil }

// Text returns the text half: the text blocks and text resources, a line apart.
func (r *Result) Text() string {
	var parts []string
	for _, c := range r.Content {
		if c.Text != "" {
			parts = append(parts, c.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// ParseContents reads the result of resources/read.
func ParseContents(raw json.RawMessage) []Content {
	var all []Content
	for _, v := range gjson.GetBytes(raw, "contents").Array() {
		all = append(all, parseResource(v))
	}
	return all
}

// ParseMessages reads the result of prompts/get.
func ParseMessages(raw json.RawMessage) []Content {
	var all []Content
	for _, v := range gjson.GetBytes(raw, "messages").Array() {
		c := parseContent(v.Get("content"))
		c.Role = v.Get("role").Str
		all = append(all, c)
	}
	return all
}

func parseContent(v gjson.Result) Content {
	if v.Get("type").Str == "resource" {
		c := parseResource(v.Get("resource"))
		c.Raw = json.RawMessage(v.Raw)
		return c
	}
	return Content{
		Type: v.Get("type").Str, Text: v.Get("text").Str, Data: v.Get("data").Str, MIMEType: v.Get("mimeType").Str,
		URI: v.Get("uri").Str, Name: v.Get("name").Str, Description: v.Get("description").Str, Raw: json.RawMessage(v.Raw),
	}
}

func parseResource(v gjson.Result) Content {
	return Content{
		Type: "resource", Text: v.Get("text").Str, Data: v.Get("blob").Str,
		MIMEType: v.Get("mimeType").Str, URI: v.Get("uri").Str, Raw: json.RawMessage(v.Raw),
	}
}

// Size returns the number of bytes that Data stands for.
func (c Content) Size() int { return len(strings.TrimRight(c.Data, "=")) * 3 / 4 }
