package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/terminal"
	"github.com/tenon/tenon/internal/wire"
)

// completionPatience is how long a press of Tab may wait for the server.
const completionPatience = 5 * time.Second

func completeFlag(cmd *cobra.Command, flag string, values []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // fails only for an unknown flag
}

// candidates are the words that a shell may offer.
type candidates struct {
	typed string
	words []string
	open  bool // the words are beginnings, so no space should follow
}

// add leaves out a word that a shell would split or act on, since a server chose it.
func (c *candidates) add(word, description string) {
	if strings.HasPrefix(word, c.typed) && word == terminal.Line(word) && !strings.ContainsAny(word, "`$;&|<>()\\\"'") {
		c.words = append(c.words, cobra.CompletionWithDesc(word, terminal.Fit(terminal.Line(description), 60)))
	}
}

// addPairs offers the names of the parameters not yet given, or the values of the one being typed.
func (c *candidates) addPairs(params []wire.Param, given []string) {
	name, _, hasValue := strings.Cut(c.typed, "=")
	c.open = !hasValue
	for _, p := range params {
		used := slices.ContainsFunc(given, func(pair string) bool { return strings.HasPrefix(pair, p.Name+"=") })
		switch {
		case !hasValue && !used:
			c.add(p.Name+"=", p.Description)
		case hasValue && p.Name == name:
			for _, v := range p.Enum {
				c.add(name+"="+v.String(), "")
			}
			if slices.Contains(p.Types, "boolean") {
				c.add(name+"=true", "")
				c.add(name+"=false", "")
			}
		}
	}
}

// complete asks the server that the flags name. Any failure just means no candidates.
func (f *requestFlags) complete(cmd *cobra.Command, typed string, offer func(context.Context, *client.Client, *wire.Listing, *candidates)) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionPatience)
	defer cancel()
	found := candidates{typed: typed}
	if c, err := f.connect(ctx, nil, client.Options{}); err == nil {
		defer c.Close()
		if listing, err := c.List(ctx); err == nil {
			offer(ctx, c, listing, &found)
		}
	}
	if found.open {
		return found.words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	return found.words, cobra.ShellCompDirectiveNoFileComp
}

func (f *requestFlags) completeTool(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return f.completeCall(cmd, nil, typed)
}

func (f *requestFlags) completeCall(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return f.complete(cmd, typed, func(_ context.Context, _ *client.Client, l *wire.Listing, found *candidates) {
		if len(args) == 0 {
			for _, t := range l.Tools {
				found.add(t.Name, t.Description)
			}
		} else if t, ok := l.Tool(args[0]); ok {
			found.addPairs(t.InputSchema.Params(), args[1:])
		}
	})
}

func (f *requestFlags) completeRead(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return f.complete(cmd, typed, func(_ context.Context, _ *client.Client, l *wire.Listing, found *candidates) {
		for _, r := range l.Resources {
			found.add(r.URI, r.Description)
		}
		whole := len(found.words)
		for _, r := range l.Templates {
			start, _, _ := strings.Cut(r.URI, "{")
			found.add(start, r.Description)
		}
		found.open = len(found.words) > whole
	})
}

func (f *requestFlags) completePrompt(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return f.complete(cmd, typed, func(ctx context.Context, c *client.Client, l *wire.Listing, found *candidates) {
		for _, p := range l.Prompts {
			if len(args) == 0 {
				found.add(p.Name, p.Description)
			} else if p.Name == args[0] {
				found.addPairs(p.Arguments, args[1:])
			}
		}
		if name, value, ok := strings.Cut(typed, "="); ok && len(args) > 0 {
			values, _ := c.Complete(ctx, &mcp.CompleteParams{
				Ref:      &mcp.CompleteReference{Type: "ref/prompt", Name: args[0]},
				Argument: mcp.CompleteParamsArgument{Name: name, Value: value},
			})
			for _, v := range values {
				found.add(name+"="+v, "")
			}
		}
	})
}
