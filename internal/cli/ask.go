package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/terminal"
	"github.com/tenon/tenon/internal/wire"
)

// asker returns what answers a server's questions: --yes, or the person at the
// terminal. With neither it is nil, and the server is told that nobody can be asked.
func asker(cmd *cobra.Command, yes bool) askFunc {
	if !yes && !terminal.Is(cmd.InOrStdin()) {
		return nil
	}
	q := &questioner{in: bufio.NewReader(cmd.InOrStdin()), out: cmd.ErrOrStderr(), yes: yes}
	return q.ask
}

type questioner struct {
	mu  sync.Mutex // one question at a time
	in  *bufio.Reader
	out io.Writer
	yes bool
}

func (q *questioner) ask(ctx context.Context, question *mcp.ElicitParams) (*mcp.ElicitResult, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	printText(q.out, strings.TrimSpace("The server asks: "+question.Message+"\n"+question.URL))
	if !q.yes {
		answer, ok := q.line(ctx, "Go on? [y/N] ")
		if !ok {
			return &mcp.ElicitResult{Action: "cancel"}, nil
		}
		if !isYes(answer) {
			return &mcp.ElicitResult{Action: "decline"}, nil
		}
	}
	if question.URL != "" {
		return &mcp.ElicitResult{Action: "accept"}, nil
	}
	schema, err := json.Marshal(question.RequestedSchema)
	if err != nil {
		return nil, err
	}
	content := map[string]any{}
	for _, p := range wire.ParseSchema(schema).Params() {
		value, ok := q.field(ctx, p)
		if !ok {
			return &mcp.ElicitResult{Action: "cancel"}, nil
		}
		var decoded any
		if json.Unmarshal([]byte(value), &decoded) == nil {
			content[p.Name] = decoded
		}
	}
	return &mcp.ElicitResult{Action: "accept", Content: content}, nil
}

// field returns the JSON of one answer, or "" to leave it out. It is not ok if a needed answer cannot be had.
func (q *questioner) field(ctx context.Context, p wire.Param) (value string, ok bool) {
	fallback, boolean := p.Schema.Key("default").Raw, slices.Contains(p.Types, "boolean")
	switch {
	case q.yes && boolean && p.Required:
		return "true", true
	case q.yes && p.Required && fallback == "":
		printText(q.out, "--yes cannot answer "+p.Name+"; run this on a terminal, without it.")
		return "", false
	case q.yes:
		return fallback, true
	}
	for {
		text, ok := q.line(ctx, terminal.Line(describeParam(p))+"\n> ")
		switch {
		case !ok:
			return "", false
		case text != "" && boolean:
			return fmt.Sprint(isYes(text)), true
		case text != "":
			return client.Value(p, text), true
		case fallback != "" || !p.Required:
			return fallback, true
		}
	}
}

func (q *questioner) line(ctx context.Context, prompt string) (text string, ok bool) {
	fmt.Fprint(q.out, prompt)
	typed := make(chan string, 1)
	go func() {
		defer close(typed)
		if text, err := q.in.ReadString('\n'); err == nil {
			typed <- strings.TrimSpace(text)
		}
	}()
	select {
	case text, ok = <-typed:
	case <-ctx.Done():
	}
	return text, ok
}

func isYes(text string) bool {
	return slices.Contains([]string{"y", "yes", "true"}, strings.ToLower(text))
}
