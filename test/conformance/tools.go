package main

//lint:file-ignore SA1019 The suite still tests logging, which is deprecated.

import (
	"bytes"
	"context"
	"crypto/rand"
	"image"
	"image/png"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
)

// pause lets the suite see notifications arrive one by one.
const pause = 50 * time.Millisecond

// silence is a WAV file with no samples: 8 kHz, mono, 8 bits.
const silence = "RIFF\x24\x00\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00data\x00\x00\x00\x00"

func pixel() []byte {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, 1, 1))) // a buffer takes everything
	return data.Bytes()
}

func contentTools() []tenon.Part {
	picture := tenon.Image(pixel(), "image/png")
	return []tenon.Part{
		fixed("test_simple_text", "Returns text.", tenon.Content{tenon.Text("This is a simple text response for testing.")}),
		fixed("test_image_content", "Returns an image.", tenon.Content{picture}),
		fixed("test_audio_content", "Returns sound.", tenon.Content{tenon.Audio([]byte(silence), "audio/wav")}),
		fixed("test_embedded_resource", "Returns a resource.", tenon.Content{tenon.Embed("test://embedded-resource", "text/plain", "This is an embedded resource content.")}),
		fixed("test_multiple_content_types", "Returns text, an image and a resource.", tenon.Content{
			tenon.Text("Multiple content types test:"), picture, tenon.Embed("test://mixed-content-resource", "application/json", `{"test":"data","value":123}`),
		}),
		tool("test_error_handling", "Always fails.", func(context.Context) (string, error) {
			return "", tenon.Errorf("This tool intentionally returns an error for testing")
		}),
		tool("test_tool_with_progress", "Reports its progress.", func(ctx context.Context) (string, error) {
			for _, done := range []float64{0, 50, 100} {
				tenon.Progress(ctx, done, 100, "")
				time.Sleep(pause)
			}
			return "Finished.", nil
		}),
		tool("test_tool_with_logging", "Logs three messages.", logThrice),
		tool("test_logging_tool", "Logs three messages, if the request sets a level.", logThrice),
	}
}

// logThrice reaches the SDK's session, since the library leaves out the deprecated logging.
func logThrice(ctx context.Context) (string, error) {
	session := tenon.RequestFrom(ctx).GetSession().(*mcp.ServerSession)
	for _, message := range []string{"Tool execution started", "Tool processing data", "Tool execution completed"} {
		if err := session.Log(ctx, &mcp.LoggingMessageParams{Level: "info", Data: message}); err != nil {
			return "", err
		}
		time.Sleep(pause)
	}
	return "Logged.", nil
}

// changeTools replace a part, so that listening clients hear of it.
func changeTools(srv *tenon.Server) []tenon.Part {
	return []tenon.Part{
		tool("test_trigger_tool_change", "Changes the list of tools.", func(context.Context) (string, error) {
			return "Changed.", srv.Set("changing tool", fixed("changing_tool", "Version "+rand.Text()+".", tenon.Content{tenon.Text("Here.")}))
		}),
		tool("test_trigger_prompt_change", "Changes the list of prompts.", func(context.Context) (string, error) {
			return "Changed.", srv.Set("changing prompt", tenon.Prompt{Name: "changing_prompt", Description: "Version " + rand.Text() + ".", Text: "Here."})
		}),
	}
}
