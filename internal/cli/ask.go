package cli

import (
	"bufio"
	"context"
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
	if q.yes {
		reply := client.Agree(question)
		if reply.Action != "accept" {
			printText(q.out, "It needs more than a yes; run this on a terminal, without --yes.")
		}
		return reply, nil
	}
	if answer, _ := q.line(ctx, "Go on? [y/N] "); !isYes(answer) {
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
	return client.Answer(question, func(p wire.Param) (string, bool) { return q.field(ctx, p) }), nil
}

// field returns the JSON of one answer, or "" to leave it out. It is not ok at the end of input.
func (q *questioner) field(ctx context.Context, p wire.Param) (value string, ok bool) {
	fallback, boolean := p.Schema.Key("default").Raw, slices.Contains(p.Types, "boolean")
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
