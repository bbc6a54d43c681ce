package files

import (
	"context"
	"fmt"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source/files/internal/docs"
)

type searchDocsArgs struct {
	Query string `json:"query" desc:"Keywords or a question"`
	Limit int    `json:"limit,omitzero" desc:"Most passages" default:"5" minimum:"1" maximum:"100"`
}

type hit struct {
	Path    string `json:"path"`
	Heading string `json:"heading"`
	Line    int32  `json:"line"`
	Lines   int32  `json:"lines"`
	Snippet string `json:"snippet"`
}

func (f *files) searchDocsTool() tenon.Tool {
	return tool(f, tenon.Tool{
		Name: "search_docs", ReadOnly: true, ListName: "results",
		Description: "Search the documents in {folder} for a topic or question; start here. Returns the best passages' snippets." +
			f.see("To read one, use %s with offset=line and limit=lines.", "read_file"),
	}, f.searchDocs)
}

func (f *files) searchDocs(ctx context.Context, args searchDocsArgs) (tenon.List[hit], error) {
	passages, skipped, err := f.index.Passages(ctx, args.Query)
	if err != nil {
		return tenon.List[hit]{}, err
	}
	found := tenon.List[hit]{Limit: args.Limit, Fields: remark{incomplete(skipped)}, Items: func(yield func(hit, error) bool) {
		passages(func(p docs.Hit) bool {
			return yield(hit{p.Path, p.Heading, int32(p.Line), int32(p.Lines), p.Snippet}, nil)
		})
	}}
	none := "No passage has any of these words; try others." + f.see("For part of a word, use %s.", "grep_files")
	return orRemark(ctx, found, strings.TrimSpace(none+" "+incomplete(skipped))), nil
}

// incomplete says which paths a search left out, if any.
func incomplete(skipped []string) string {
	const listed = 3
	if len(skipped) == 0 {
		return ""
	}
	return fmt.Sprintf("Incomplete: %d not searched (too large, unreadable or not plain text), such as %q.", len(skipped), skipped[:min(listed, len(skipped))])
}
