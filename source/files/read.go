package files

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/source/files/internal/folder"
)

const (
	// maxWhole is the size of the largest image or resource, which no budget cuts.
	maxWhole = 10 << 20
	// maxMeasured is the size of the largest file whose lines are counted for a read.
	maxMeasured = 1 << 20
)

type readArgs struct {
	Path   string `json:"path" desc:"Relative to the folder"`
	Offset int    `json:"offset,omitzero" desc:"The first line, from 1"`
	Limit  int    `json:"limit,omitzero" desc:"Most lines"`
	Column int    `json:"column,omitzero" desc:"Where to go on in a line that was cut"`
}

func (f *files) readTool() tenon.Tool {
	return tool(f, tenon.Tool{
		Name: "read_file", ReadOnly: true,
		Description: "Read a text file or view an image in {folder}; returns its size, then its text. " +
			"Use offset and limit for the lines that a search found.",
	}, f.read)
}

func (f *files) read(ctx context.Context, args readArgs) (any, error) {
	if min(args.Offset, args.Limit, args.Column) < 0 {
		return nil, tenon.Errorf("offset, limit and column cannot be negative; they count from the start.")
	}
	file, err := f.folder.Open(args.Path)
	if err != nil {
		return nil, err
	}
	tenon.Defer(ctx, file.Close)
	if file.Binary() {
		return image(file)
	}
	text, size, err := measure(ctx, file)
	if err != nil {
		return nil, err
	}
	first, lines := max(1, args.Offset), newLineReader(ctx, text)
	header := fmt.Sprintf("%s (%s)", inLine(file.Path), size)
	switch err := lines.seek(first, args.Column); {
	case err == io.EOF && first > 1:
		return nil, tenon.Errorf("offset %d is past the end: %q has %s.", first, file.Path, prose.Count(lines.line-1, "line"))
	case err != nil && err != io.EOF:
		return nil, err
	case first > 1:
		header += fmt.Sprint(" from line ", first)
	}
	return tenon.Document{
		Header: header,
		Lines: func(yield func(string, error) bool) {
			for n := 0; ; n++ {
				line, err := lines.next()
				if err == nil && n > 0 && n == args.Limit {
					yield(fmt.Sprintf("[more follows at offset=%d]", first+n), nil)
					return
				}
				if err == io.EOF || !yield(line, err) {
					return
				}
			}
		},
		More: func(shown int) string { return fmt.Sprintf("More follows: call again with offset=%d.", first+shown) },
	}, nil
}

var contents = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// measure returns a file's text, which lasts for the call, and its size in words for the model.
func measure(ctx context.Context, file *folder.File) (text io.Reader, size string, err error) {
	size = fmt.Sprint(file.Info.Size(), " bytes")
	if file.Info.Size() > maxMeasured {
		return file.Text(0), size, nil
	}
	content := contents.Get().(*bytes.Buffer)
	tenon.Defer(ctx, func() { contents.Put(content) })
	content.Reset()
	_, err = content.ReadFrom(file.Text(0))
	data := content.Bytes()
	lines := bytes.Count(data, []byte("\n"))
	if len(data) > 0 && data[len(data)-1] != '\n' {
		lines++
	}
	if size += ", " + prose.Count(lines, "line"); !utf8.Valid(data) {
		size += "; some bytes are not UTF-8, and show as \ufffd"
	}
	return content, size, err
}

// image returns a file that is not text, if it is an image that models can see.
func image(file *folder.File) (tenon.Content, error) {
	kind := http.DetectContentType(file.Head)
	switch kind {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		data, err := file.ReadAll(maxWhole)
		return tenon.Content{tenon.Image(data, kind), tenon.Text(fmt.Sprintf("%s (%d bytes)", inLine(file.Path), len(data)))}, err
	}
	return nil, folder.Refuse("%q (%s, %d bytes) is neither text nor a PNG, JPEG, GIF or WebP image, so it cannot be shown", file.Path, kind, file.Info.Size())
}

type countArgs struct {
	Path string `json:"path" desc:"Relative to the folder"`
}

type counts struct {
	Words      int `json:"words"`
	Lines      int `json:"lines"`
	Characters int `json:"characters"`
}

func (f *files) countTool() tenon.Tool {
	return tool(f, tenon.Tool{
		Name: "count_words", ReadOnly: true,
		Description: "Count the words, lines and characters of a file in {folder}. Use it when only the length matters.",
	}, f.count)
}

func (f *files) count(ctx context.Context, args countArgs) (n counts, err error) {
	file, err := f.folder.OpenText(args.Path)
	if err != nil {
		return n, err
	}
	defer file.Close()
	text := buffered(ctx, file.Text(0))
	for before := '\n'; ; n.Characters++ {
		r, _, err := text.ReadRune()
		if err == io.EOF {
			return n, nil
		} else if err != nil {
			return n, err
		}
		if before == '\n' {
			n.Lines++
		}
		if unicode.IsSpace(before) && !unicode.IsSpace(r) {
			n.Words++
		}
		before = r
	}
}
