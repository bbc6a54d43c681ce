package files

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source/files/internal/folder"
)

// tool makes one of the source's tools. In its description, {folder} stands
// for the folder, with the user's words for what is in it.
func tool[In, Out any](f *files, t tenon.Tool, handler func(context.Context, In) (Out, error)) tenon.Tool {
	subject := "the folder"
	if about := strings.TrimRight(strings.TrimSpace(f.env.About), "."); about != "" {
		subject += " (" + about + ")"
	}
	t.Name, t.Description = f.env.ToolName(t.Name), strings.Replace(t.Description, "{folder}", subject, 1)
	return tenon.Func(t, func(ctx context.Context, in In) (Out, error) {
		out, err := handler(ctx, in)
		return out, f.explain(ctx, err)
	})
}

// see returns a sentence about another tool, or nothing if that is not offered.
func (f *files) see(format, tool string) string {
	if !f.env.Offers(tool) {
		return ""
	}
	return " " + fmt.Sprintf(format, f.env.ToolName(tool))
}

// explain makes a refusal an error for the model, with the next step.
func (f *files) explain(ctx context.Context, err error) error {
	refusal, ok := errors.AsType[*folder.Refusal](err)
	if !ok {
		return err
	}
	next := ""
	switch {
	case refusal.Missing != "":
		next = f.see("Use %s to see what is there.", "list_directory")
		if near := f.folder.Nearest(ctx, refusal.Missing, 5); near != nil {
			for i, path := range near {
				near[i] = strconv.Quote(path)
			}
			next = " Nearest: " + strings.Join(near, ", ") + "."
		}
	case errors.Is(err, folder.ErrDirectory):
		next = f.see("Use %s to see what is in it.", "list_directory")
	case errors.Is(err, folder.ErrFile):
		next = f.see("Use %s for it.", "read_file")
	}
	return tenon.Errorf("%s.%s", refusal.Message, next)
}

// A remark stands beside the items of a list.
type remark struct {
	Note string `json:"note,omitzero"`
}

// orRemark returns the list or, if it has no items, one that says why.
func orRemark[T any](ctx context.Context, list tenon.List[T], why string) tenon.List[T] {
	next, stop := iter.Pull2(list.Items)
	tenon.Defer(ctx, stop)
	item, err, ok := next()
	if !ok {
		return tenon.List[T]{Fields: remark{why}}
	}
	list.Items = func(yield func(T, error) bool) {
		for ok && yield(item, err) {
			item, err, ok = next()
		}
	}
	return list
}

// inLine returns a path for a line of text, quoted if it would break the line.
func inLine(path string) string {
	if strings.ContainsFunc(path, unicode.IsControl) {
		return strconv.Quote(path)
	}
	return path
}
