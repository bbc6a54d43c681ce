package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"strconv"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/source/files/internal/docs"
	"github.com/tenon/tenon/source/files/internal/folder"
)

// The tools in this file have the shapes that ChatGPT's deep research demands.
// Since fetch takes nothing but an id, a part of a long file has one of its own.

const (
	searchLimit = 10
	// partSize is the most bytes of JSON text in a part, which leaves the rest
	// of the default budget for the other fields.
	partSize = 17000
	lineMark = "#L"
)

type searchArgs struct {
	Query string `json:"query" desc:"Keywords or a question"`
}

type citation struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

type citations struct {
	Results []citation `json:"results"`
	Note    string     `json:"note,omitzero"`
}

func (f *files) searchTool() tenon.Tool {
	t := tool(f, tenon.Tool{
		Name: "search", ReadOnly: true, JSONText: true,
		Description: "Search the documents in {folder}. Returns the id, title and URL of the ten best." + f.see("Read one with %s.", "fetch"),
	}, f.search)
	t.Paged = false
	return t
}

func (f *files) search(ctx context.Context, args searchArgs) (citations, error) {
	files, skipped, err := f.index.Files(ctx, args.Query, searchLimit)
	found := citations{Note: incomplete(skipped)}
	for _, file := range files {
		id := file.Path
		if file.End > partSize*3/4 { // the passage may not be in the first part
			id += fmt.Sprint(lineMark, file.Line)
		}
		found.Results = append(found.Results, citation{id, file.Title, f.address(file.Path)})
	}
	return found, err
}

// address returns where a reader can see the file: on the web, or else as a resource.
func (f *files) address(path string) string {
	escaped := strings.TrimPrefix((&url.URL{Path: "/" + path}).EscapedPath(), "/")
	if f.base == nil {
		return f.uri + escaped
	}
	return f.base.JoinPath(escaped).String()
}

type fetchArgs struct {
	ID string `json:"id" desc:"The id of a search result, or a file's path"`
}

type fetched struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Content  string `json:"text"`
	URL      string `json:"url"`
	Metadata part   `json:"metadata"`
}

type part struct {
	FirstLine int32  `json:"first_line"`
	Truncated bool   `json:"truncated,omitzero"`
	NextID    string `json:"next_id,omitzero"`
}

func (f *files) fetchTool() tenon.Tool {
	return tool(f, tenon.Tool{
		Name: "fetch", ReadOnly: true, JSONText: true,
		Description: "Fetch the text of one document in {folder}, with its title and a URL to cite. " +
			"A long one comes in parts: fetch metadata.next_id to read on." + f.see("Use %s first, to find the id.", "search"),
	}, f.fetch)
}

func (f *files) fetch(ctx context.Context, args fetchArgs) (fetched, error) {
	file, first, err := f.openPart(args.ID)
	if err != nil {
		return fetched{}, err
	}
	defer file.Close()
	doc := fetched{
		ID: args.ID, Title: docs.Title(file.Path, string(textfile.Decode(file.Head))), URL: f.address(file.Path),
		Metadata: part{FirstLine: int32(first)},
	}
	var text strings.Builder
	lines := newLineReader(ctx, file.Text(0))
	if err = lines.seek(first, 1); err == io.EOF && first > 1 {
		return doc, tenon.Errorf("%q has only %d lines now; search again.", file.Path, lines.line-1)
	}
	for n, size := 0, 0; err == nil; n++ {
		var line string
		if line, err = lines.next(); err != nil {
			break
		}
		size += len(line) + len(`\n`) + strings.Count(line, `"`) + strings.Count(line, `\`) + strings.Count(line, "\t")
		if size > partSize && n > 0 {
			doc.Metadata.Truncated, doc.Metadata.NextID = true, fmt.Sprint(file.Path, lineMark, first+n)
			break
		}
		text.WriteString(line + "\n")
	}
	if doc.Content = text.String(); err == io.EOF {
		err = nil
	}
	return doc, err
}

// openPart opens the file that an id names, and returns the line to start at.
func (f *files) openPart(id string) (file *folder.File, line int, err error) {
	file, err = f.folder.OpenText(id)
	if at := strings.LastIndex(id, lineMark); at > 0 && errors.Is(err, fs.ErrNotExist) {
		if line, _ = strconv.Atoi(id[at+len(lineMark):]); line > 0 {
			file, err = f.folder.OpenText(id[:at])
		}
	}
	return file, max(1, line), err
}
