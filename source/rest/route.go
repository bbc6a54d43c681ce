package rest

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest/internal/encode"
)

// fillPath writes a path, with segment giving the escaped text of each placeholder.
func fillPath(path source.Template, segment func(name string) (string, error)) (string, error) {
	var out strings.Builder
	for _, part := range path {
		if part.Path == "" {
			out.WriteString(encode.Literal(part.Text))
			continue
		}
		text, err := segment(part.Path)
		if err != nil {
			return "", fmt.Errorf("%s: %w", part.Path, err)
		}
		out.WriteString(text)
	}
	if filled := out.String(); filled == "" || filled[0] == '/' {
		return filled, nil
	}
	return "/" + out.String(), nil
}

// documentTemplate splits a document's path, where any text in braces is a name.
func documentTemplate(text string) source.Template {
	var t source.Template
	for {
		before, rest, opened := strings.Cut(text, "{")
		name, after, closed := strings.Cut(rest, "}")
		if !opened || !closed || name == "" {
			return append(t, source.Template{{Text: text}}...)
		}
		t, text = append(t, source.Template{{Text: before}, {Path: name}}...), after
	}
}
