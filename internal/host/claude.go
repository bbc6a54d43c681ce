package host

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/render"
	"github.com/tenon/tenon/internal/wire"
)

const (
	claudePreview = 2000
	// claudeNoPreview is its limit of 25,000 tokens, which it takes for 4 characters each.
	claudeNoPreview = 100_000
)

// claudeStyle follows Claude Code's wording, but writes FILE for the path of a file that it saves.
type claudeStyle struct{}

func (claudeStyle) result(h *Host, v *ResultView, c call) {
	r := c.result
	structured := r.Structured != nil && !r.IsError
	var parts []string
	for _, block := range r.Content {
		switch {
		case block.Type == "text" && !structured:
			parts = append(parts, block.Text)
		case block.Type == "image":
			v.Images++
		case block.Type == "resource_link":
			parts = append(parts, strings.TrimSuffix(fmt.Sprintf("[Resource link: %s] %s (%s)", block.Name, block.URI, block.Description), " ()"))
		case block.Type == "resource" && block.Data == "":
			parts = append(parts, fmt.Sprintf("[Resource from %s at %s] %s", c.server, block.URI, block.Text))
		case block.Data != "":
			parts = append(parts, fmt.Sprintf("[%s saved to FILE]", block.MIMEType))
			v.lose("the %s itself: the model gets a file's path", block.Type)
		}
	}
	if structured {
		text, rounded := restringify(r.Structured)
		parts = append(parts, text)
		loseText(v, r)
		if rounded != "" {
			v.lose("the last digits of %s: send an integer beyond 2^53 as a string", rounded)
		}
	}
	v.Text, v.IsError = strings.Join(parts, "\n"), r.IsError
	switch size := render.Length(v.Text); {
	case r.IsError:
		if r.Structured != nil {
			v.lose("structuredContent, because the result is an error")
		}
		v.Text = middleCut(v, strings.TrimSpace(v.Text), h.MaxError/2, h.MaxError/2, func(n int) string { return fmt.Sprintf("\n\n... [%d characters truncated] ...\n\n", n) })
	case strings.TrimSpace(v.Text) == "" && v.Images == 0:
		v.Text = fmt.Sprintf("(%s completed with no output)", h.ToolName(c.server, c.tool.Name))
	case size > max(c.limit, claudeNoPreview):
		extent := withCommas(size) + " characters"
		if lines := strings.Count(strings.TrimSuffix(v.Text, "\n"), "\n") + 1; !structured && len(parts) == 1 {
			extent += " across " + withCommas(lines) + strings.TrimPrefix(prose.Count(lines, "line"), fmt.Sprint(lines))
		}
		v.Text = "Error: result (" + extent + ") exceeds maximum allowed tokens. Output has been saved to FILE."
		v.lose("all %d characters: the model gets a file's path, and advice on reading it", size)
	case size > c.limit:
		file := savedFile(parts)
		v.Text = fmt.Sprintf("<persisted-output>\nOutput too large (%.1fKB). Full output saved to: FILE\n\nPreview (first 2KB):\n%s\n...\n</persisted-output>", float64(render.Length(file))/1024, preview(file))
		v.lose("all but a preview of %d characters, which are over %d and saved to a file", size, c.limit)
	}
}

func savedFile(parts []string) string {
	if len(parts) == 1 {
		return parts[0]
	}
	var blocks []string
	for _, part := range parts {
		blocks = append(blocks, `{"type":"text","text":`+plainjson.Quote(part)+"}")
	}
	return string(wire.Indent([]byte("[" + strings.Join(blocks, ",") + "]")))
}

// preview is the start of a file, to the end of a line if one is near.
func preview(file string) string {
	start := units(file)
	text := fromUnits(start[:min(len(start), claudePreview)])
	if end := strings.LastIndexByte(text, '\n'); end > len(text)/2 {
		return text[:end]
	}
	return text
}

func withCommas(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", withCommas(n/1000), n%1000)
}

func (claudeStyle) rpcError(v *ResultView, _ int64, message, data string) {
	v.Text, v.IsError = message, true
	if data != "" {
		v.lose("the error's data")
	}
}
