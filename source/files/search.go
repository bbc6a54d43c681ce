package files

import (
	"context"
	"fmt"
	"strings"

	"github.com/tenon/tenon"
)

type searchDocsArgs struct {
	Query string `json:"query" desc:"Keywords or a question, e.g. roll back a deploy"`
	Limit int    `json:"limit,omitzero" desc:"Most passages to return" default:"5" minimum:"1" maximum:"100"`
}

type hit struct {
	Path    string `json:"path"`
	Heading string `json:"heading"`
	Line    int32  `json:"line"`
	Lines   int32  `json:"lines"`
	Snippet string `json:"snippet"`
}

type hits struct {
	Results []hit  `json:"results"`
	Note    string `json:"note,omitzero"`
}

func (f *files) searchDocsTool() tenon.Tool {
	return tool(f, tenon.Tool{
		Name: "search_docs", ReadOnly: true,
		Description: "Search the documents in {folder} for a topic or question; start here. Returns the best passages, with snippets." +
			f.see("To read one whole, give %s its line as offset and its lines as limit.", "read_file"),
	}, f.searchDocs)
}

func (f *files) searchDocs(ctx context.Context, args searchDocsArgs) (hits, error) {
	passages, skipped, err := f.index.Passages(ctx, args.Query, args.Limit)
	found := hits{Note: incomplete(skipped)}
	for _, p := range passages {
		found.Results = append(found.Results, hit{p.Path, p.Heading, int32(p.Line), int32(p.Lines), p.Snippet})
	}
	if len(passages) == 0 {
		found.Note = strings.TrimSpace("No passage has any of these words; try others." + f.see("For part of a word, use %s.", "grep_files") + " " + found.Note)
	}
	return found, err
}

// incomplete says which paths a search left out, if any.
func incomplete(skipped []string) string {
	const listed = 3
	if len(skipped) == 0 {
		return ""
	}
	return fmt.Sprintf("Incomplete: %d not searched (too large, unreadable or not plain text), such as %q.", len(skipped), skipped[:min(listed, len(skipped))])
}
