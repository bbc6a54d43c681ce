package main

//lint:file-ignore SA1019 The suite still tests sampling and roots, which are deprecated.

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
)

// enumForm has every spelling of a choice, some of which tenon.Ask never writes.
const enumForm = `{"type": "object", "properties": {
	"untitledSingle": {"type": "string", "enum": ["option1", "option2", "option3"]},
	"titledSingle": {"type": "string", "oneOf": [{"const": "value1", "title": "First Option"}, {"const": "value2", "title": "Second Option"}]},
	"legacyEnum": {"type": "string", "enum": ["opt1", "opt2", "opt3"], "enumNames": ["Option One", "Option Two", "Option Three"]},
	"untitledMulti": {"type": "array", "items": {"type": "string", "enum": ["option1", "option2", "option3"]}},
	"titledMulti": {"type": "array", "items": {"anyOf": [{"const": "value1", "title": "First Choice"}, {"const": "value2", "title": "Second Choice"}]}}}}`

type contact struct {
	Username string `json:"username" desc:"Your user name"`
	Email    string `json:"email" desc:"Your email address"`
}

type profile struct {
	Name     string  `json:"name" default:"John Doe"`
	Age      int     `json:"age" default:"30"`
	Score    float64 `json:"score" default:"95.5"`
	Status   string  `json:"status" default:"active" enum:"active,inactive,pending"`
	Verified bool    `json:"verified" default:"true"`
}

type elicitArgs struct {
	Message string `json:"message" desc:"What to show the user"`
}

type sampleArgs struct {
	Prompt string `json:"prompt" desc:"What to send to the model"`
}

func questionTools() []tenon.Part {
	name := form("What is your name?", "name", "string")
	confirm := mcp.InputRequestMap{"confirm": form("Please confirm", "ok", "boolean")}
	capital := mcp.InputRequestMap{"capital_question": sample("What is the capital of France?")}
	return []tenon.Part{
		tenon.Func(tenon.Tool{Name: "test_elicitation", Description: "Asks the user.", ReadOnly: true, Asks: true},
			func(ctx context.Context, args elicitArgs) (string, error) {
				answer, err := tenon.Ask[contact](ctx, args.Message)
				return fmt.Sprintf("User response: %+v", answer), err
			}),
		tenon.Func(tenon.Tool{Name: "test_sampling", Description: "Asks the client's model.", ReadOnly: true, Asks: true},
			func(ctx context.Context, args sampleArgs) (string, error) {
				return askInTurn(ctx, "LLM response", mcp.InputRequestMap{"reply": sample(args.Prompt)})
			}),
		tool("test_elicitation_sep1034_defaults", "Asks with defaults.", func(ctx context.Context) (string, error) {
			answer, err := tenon.Ask[profile](ctx, "Check your profile.")
			return fmt.Sprintf("Elicitation completed: %+v", answer), err
		}),
		asking("test_elicitation_sep1330_enums", "Elicitation completed", mcp.InputRequestMap{
			"choices": &mcp.ElicitParams{Mode: "form", Message: "Choose.", RequestedSchema: json.RawMessage(enumForm)},
		}),
		asking("test_missing_capability", "Sampled", capital),
		asking("test_streaming_elicitation", "Hello", mcp.InputRequestMap{"user_name": name}),
		asking("test_input_required_result_elicitation", "Hello", mcp.InputRequestMap{"user_name": name}),
		asking("test_input_required_result_sampling", "Sampled", capital),
		asking("test_input_required_result_list_roots", "Roots", mcp.InputRequestMap{"client_roots": &mcp.ListRootsParams{}}),
		asking("test_input_required_result_request_state", "state-ok", confirm),
		asking("test_input_required_result_tampered_state", "state-ok", confirm),
		asking("test_input_required_result_multiple_inputs", "Answers", mcp.InputRequestMap{
			"user_name": name, "greeting": sample("Generate a greeting"), "client_roots": &mcp.ListRootsParams{},
		}),
		asking("test_input_required_result_multi_round", "Answers",
			mcp.InputRequestMap{"step1": form("Step 1: What is your name?", "name", "string")},
			mcp.InputRequestMap{"step2": form("Step 2: What is your favorite color?", "color", "string")}),
		tool("test_input_required_result_capabilities", "Asks in a way that the client has declared.", func(ctx context.Context) (string, error) {
			if can := tenon.RequestFrom(ctx).(*mcp.CallToolRequest).ClientCapabilities(); can != nil && can.Elicitation != nil {
				return askInTurn(ctx, "Hello", mcp.InputRequestMap{"user_name": name})
			}
			return askInTurn(ctx, "Sampled", capital)
		}),
	}
}

// asking makes a fixture whose questions have the keys that the suite looks for.
func asking(name, label string, rounds ...mcp.InputRequestMap) tenon.Tool {
	t := tool(name, "Asks the client, and returns the answers.", func(ctx context.Context) (string, error) { return askInTurn(ctx, label, rounds...) })
	t.Asks = true
	return t
}

func askInTurn(ctx context.Context, label string, rounds ...mcp.InputRequestMap) (string, error) {
	var all []mcp.InputResponseMap
	for _, round := range rounds {
		answers, err := tenon.AskClient(ctx, round)
		if err != nil {
			return "", err
		}
		all = append(all, answers)
	}
	text, err := json.Marshal(all)
	return label + ": " + string(text), err
}

func form(message, field, kind string) *mcp.ElicitParams {
	return &mcp.ElicitParams{Mode: "form", Message: message, RequestedSchema: &tenon.Schema{
		Type: "object", Properties: map[string]*tenon.Schema{field: {Type: kind}}, Required: []string{field},
	}}
}

func sample(prompt string) *mcp.CreateMessageParams {
	return &mcp.CreateMessageParams{Messages: []*mcp.SamplingMessage{{Role: "user", Content: tenon.Text(prompt)}}, MaxTokens: 100}
}
