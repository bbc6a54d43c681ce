package main

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
)

func resources() []tenon.Part {
	always := func(v any) func(context.Context, map[string]string) (any, error) {
		return func(context.Context, map[string]string) (any, error) { return v, nil }
	}
	return []tenon.Part{
		tenon.Resource{URI: "test://static-text", Description: "Text.", Read: always("This is the content of the static text resource.")},
		tenon.Resource{URI: "test://static-binary", Description: "An image.", MIMEType: "image/png", Read: always(pixel())},
		tenon.Resource{URI: "test://watched-resource", Description: "Text to subscribe to.", Read: always("Watched.")},
		tenon.Resource{URI: "test://template/{id}/data", Description: "Data for an id.", Read: func(_ context.Context, params map[string]string) (any, error) {
			return tenon.Object{{Name: "id", Value: params["id"]}, {Name: "templateTest", Value: true}, {Name: "data", Value: "Data for ID: " + params["id"]}}, nil
		}},
	}
}

func prompts() []tenon.Part {
	return []tenon.Part{
		tenon.Prompt{Name: "test_simple_prompt", Description: "Text alone.", Text: "This is a simple prompt for testing."},
		tenon.Prompt{
			Name: "test_prompt_with_arguments", Description: "Text with two arguments.",
			Params: []tenon.PromptParam{{Name: "arg1", Description: "The first"}, {Name: "arg2", Description: "The second"}},
			Text:   "Prompt with arguments: arg1='{arg1}', arg2='{arg2}'",
		},
		tenon.Prompt{
			Name: "test_prompt_with_embedded_resource", Description: "A resource and text.",
			Params: []tenon.PromptParam{{Name: "resourceUri", Description: "The URI of the resource"}},
			Messages: func(_ context.Context, args map[string]string) ([]*mcp.PromptMessage, error) {
				return fromUser(tenon.Embed(args["resourceUri"], "text/plain", "Embedded resource content for testing."), tenon.Text("Please process the embedded resource above.")), nil
			},
		},
		tenon.Prompt{
			Name: "test_prompt_with_image", Description: "An image and text.",
			Messages: func(context.Context, map[string]string) ([]*mcp.PromptMessage, error) {
				return fromUser(tenon.Image(pixel(), "image/png"), tenon.Text("Please analyze the image above.")), nil
			},
		},
		tenon.Prompt{
			Name: "test_input_required_result_prompt", Description: "Asks the user first.",
			Messages: func(ctx context.Context, _ map[string]string) ([]*mcp.PromptMessage, error) {
				text, err := askInTurn(ctx, "Context", mcp.InputRequestMap{"user_context": form("What context should the prompt use?", "context", "string")})
				return fromUser(tenon.Text(text)), err
			},
		},
	}
}

func fromUser(blocks ...mcp.Content) (messages []*mcp.PromptMessage) {
	for _, block := range blocks {
		messages = append(messages, &mcp.PromptMessage{Role: "user", Content: block})
	}
	return messages
}
