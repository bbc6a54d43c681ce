// Package notes keeps notes that outlast a conversation, in a file with one
// JSON object on each line:
//
//	{"time":"2027-01-03T09:30:00Z","text":"The staging database is reset on Mondays."}
//
// The file is only ever appended to, and several processes may share it.
package notes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
)

// Config holds the keys of a notes source.
type Config struct {
	Path      string `json:"path" desc:"The file of notes, such as notes.jsonl. The first note makes it" minLength:"1"`
	MaxLength int    `json:"max_length,omitzero" desc:"The most characters in a note" default:"2000" minimum:"1" maximum:"100000"`
}

const defaultMaxLength = 2000

// Kind returns the kind that type: notes names.
func Kind() source.Kind { return source.NewKind("notes", New) }

type notes struct {
	env       source.Env
	maxLength int
	store     store
	view      view
	reported  atomic.Int64 // the number of damaged lines that the log knows of
}

// New returns a source with the tools save_note and read_notes. It writes
// whatever env.Write says.
func New(env source.Env, config Config) (*source.Instance, error) {
	path := env.Path(config.Path)
	if info, err := os.Stat(path); config.Path == "" || err == nil && !info.Mode().IsRegular() {
		return nil, source.Mistakef("path", "%q is not a file; give one such as notes.jsonl", config.Path)
	} else if config.MaxLength < 0 {
		return nil, source.Mistakef("max_length", "it must be at least 1")
	}
	n := &notes{
		env: env, maxLength: cmp.Or(config.MaxLength, defaultMaxLength),
		store: store{path: path, writing: make(chan struct{}, 1)},
		view:  view{path: path, seed: maphash.MakeSeed()},
	}
	src := env.NewSource("notes")
	src.Tools, src.Check = n.tools(), n.check
	return &source.Instance{Source: src, Stores: []string{path}}, nil
}

func (n *notes) tools() []tenon.Tool {
	about, reader := "", ""
	if n.env.About != "" {
		about = " (" + strings.TrimRight(n.env.About, ". \n") + ")"
	}
	if n.env.Offers("read_notes") {
		reader = " " + n.env.ToolName("read_notes") + " returns it in later conversations."
	}
	return []tenon.Tool{
		tenon.Func(tenon.Tool{
			Name: n.env.ToolName("save_note"), Additive: true,
			Description: fmt.Sprintf("Save a note of at most %d characters%s. Use it when asked to remember a fact or decision.%s It cannot be changed or deleted.",
				n.maxLength, about, reader),
		}, n.save),
		tenon.Func(tenon.Tool{
			Name: n.env.ToolName("read_notes"), ReadOnly: true, ListName: "notes",
			Description: fmt.Sprintf("Read the notes saved in this and earlier conversations%s: the newest first, or the best matches for a query. "+
				"Use it to recall what was decided or learned.", about),
		}, n.read),
	}
}

type saveArgs struct {
	Text string `json:"text" desc:"The note, in words that make sense on their own"`
}

type saved struct {
	Saved bool   `json:"saved"`
	Time  string `json:"time"`
}

func (n *notes) save(ctx context.Context, args saveArgs) (saved, error) {
	if length := utf8.RuneCountInString(args.Text); length > n.maxLength {
		return saved{}, tenon.Errorf("Not saved: the note has %d characters, and the limit is %d. Shorten it, or split it into several notes.", length, n.maxLength)
	} else if strings.TrimSpace(args.Text) == "" {
		return saved{}, tenon.Errorf("Not saved: text is empty. Pass the words to remember.")
	}
	note, err := n.store.save(ctx, args.Text)
	switch {
	case errors.Is(err, errUnsure):
		return saved{}, &tenon.Error{Message: "Writing the note failed (" + reason(err) + "); tell the user.", Cause: err, Uncertain: true}
	case err != nil:
		return saved{}, &tenon.Error{Message: "Not saved: the notes cannot be written (" + reason(err) + "). Tell the user.", Cause: err}
	}
	return saved{true, note.Time}, nil
}

// reason returns the system's words for a failure, without the path.
func reason(err error) string {
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return failure.Err.Error()
	}
	return err.Error()
}

type readArgs struct {
	Query string `json:"query,omitzero" desc:"Keywords or a question"`
	Limit int    `json:"limit,omitzero" desc:"Most notes" default:"20" minimum:"1" maximum:"1000"`
}

// A summary stands beside the notes of a result.
type summary struct {
	Total   int    `json:"total"`
	Hint    string `json:"hint,omitzero"`
	Warning string `json:"warning,omitzero"`
}

func (n *notes) read(_ context.Context, args readArgs) (list tenon.List[note], err error) {
	query := strings.TrimSpace(args.Query)
	all, matches, damaged, err := n.view.read(query)
	if err != nil {
		return list, &tenon.Error{Message: "The notes cannot be read (" + reason(err) + "). Tell the user.", Cause: err}
	}
	sum, position := summary{Total: len(all), Warning: skipped(damaged)}, func(i int) int { return len(all) - 1 - i }
	if query != "" {
		sum.Total, position = len(matches), func(i int) int { return matches[i] }
	}
	if len(all) == 0 && damaged == nil {
		sum.Hint = "No note has been saved yet."
	} else if len(all) > 0 && sum.Total == 0 {
		sum.Hint = "No note has these words. Try others, or omit query for the newest."
	}
	if count := int64(len(damaged)); n.reported.Swap(count) != count && count > 0 {
		n.env.Log().Warn(sum.Warning, "file", n.view.path)
	}
	return tenon.List[note]{Limit: args.Limit, Fields: sum, Items: func(yield func(note, error) bool) {
		for i := 0; i < sum.Total && yield(all[position(i)], nil); i++ {
		}
	}}, nil
}

// skipped says which lines of the file are not notes, if any.
func skipped(lines []int) string {
	switch len(lines) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("Skipped line %d of the file, which is not one JSON object with a text.", lines[0])
	}
	return fmt.Sprintf("Skipped line %d of the file and %d more, since each must be one JSON object with a text.", lines[0], len(lines)-1)
}

func (n *notes) check(context.Context) []tenon.Problem {
	_, _, damaged, err := n.view.read("")
	if err != nil {
		return []tenon.Problem{{Rule: "notes-unreadable", Message: err.Error(), Fix: "Correct the source's path, or the file's permissions."}}
	} else if damaged != nil {
		return []tenon.Problem{{
			Rule: "notes-damaged", Warning: true, Message: n.view.path + ": " + skipped(damaged),
			Fix: `Delete the line, or make it one object such as {"time":"2027-01-03T09:30:00Z","text":"..."}.`,
		}}
	}
	return nil
}
