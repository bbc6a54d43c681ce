package client

import (
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/wire"
)

// Answer accepts a server's question. For each field of its form, fill returns
// JSON, or "" to leave it out; if that is not ok, the question is cancelled.
func Answer(question *mcp.ElicitParams, fill func(wire.Param) (value string, ok bool)) *mcp.ElicitResult {
	if question.URL != "" {
		return &mcp.ElicitResult{Action: "accept"}
	}
	schema, _ := json.Marshal(question.RequestedSchema) // it came from JSON
	content := map[string]any{}
	for _, p := range wire.ParseSchema(schema).Params() {
		value, ok := fill(p)
		if !ok {
			return &mcp.ElicitResult{Action: "cancel"}
		}
		var decoded any
		if json.Unmarshal([]byte(value), &decoded) == nil {
			content[p.Name] = decoded
		}
	}
	return &mcp.ElicitResult{Action: "accept", Content: content}
}

// Agree says yes to a question, and takes its defaults. It cancels one that needs more.
func Agree(question *mcp.ElicitParams) *mcp.ElicitResult {
	return Answer(question, func(p wire.Param) (string, bool) {
		if p.Required && slices.Contains(p.Types, "boolean") {
			return "true", true
		}
		fallback := p.Schema.Key("default").Raw
		return fallback, fallback != "" || !p.Required
	})
}
