package check

import (
	"strings"

	"github.com/tenon/tenon/internal/rank"
	"github.com/tenon/tenon/internal/wire"
)

// SearchDepth is how many tools a host's tool search hands to the model.
const SearchDepth = 5

// A Finder ranks tools for a request by their names, descriptions and parameters.
// It is a lexical estimate of a host's tool search: it knows no synonyms.
type Finder struct {
	tools []wire.Tool
	index rank.Index[int]
}

// A Match is a tool that shares words with a request.
type Match struct {
	Tool  wire.Tool
	Score float64 // comparable only within one search
}

// NewFinder indexes the tools.
func NewFinder(tools []wire.Tool) *Finder {
	f := &Finder{tools: tools}
	for i, t := range tools {
		f.index.Add(i,
			rank.Field{Text: t.Name, Weight: 2},
			rank.Field{Text: t.Description},
			rank.Field{Text: parameterText(t), Weight: 0.5})
	}
	return f
}

// Find returns every tool that matches, best first.
func (f *Finder) Find(request string) []Match {
	var matches []Match
	for _, hit := range f.index.Search(request, 0) {
		matches = append(matches, Match{f.tools[hit.Key], hit.Score})
	}
	return matches
}

// MissingWords returns the words of a request that appear nowhere in the tool.
func MissingWords(request string, t wire.Tool) []string {
	return rank.Missing(request, t.Name, t.Description, parameterText(t))
}

func parameterText(t wire.Tool) string {
	var text strings.Builder
	for _, p := range t.InputSchema.Params() {
		text.WriteString(p.Name + " " + p.Description + "\n")
	}
	return text.String()
}
