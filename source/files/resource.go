package files

import (
	"context"
	"net/http"
	"path"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/textfile"
)

func (f *files) resource() tenon.Resource {
	return tenon.Resource{
		URI:         f.uri + "{+path}",
		Description: strings.TrimSpace("A whole file, by its path in the folder. " + f.env.About),
		Complete:    f.complete,
		Read: func(ctx context.Context, params map[string]string) (any, error) {
			contents, err := f.contents(params["path"])
			return contents, f.explain(ctx, err)
		},
	}
}

func (f *files) contents(name string) (*mcp.ResourceContents, error) {
	file, err := f.folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := file.ReadAll(maxWhole)
	if file.Binary() {
		return &mcp.ResourceContents{MIMEType: http.DetectContentType(data), Blob: data}, err
	}
	kind := "text/plain"
	if strings.EqualFold(path.Ext(name), ".md") {
		kind = "text/markdown"
	}
	return &mcp.ResourceContents{MIMEType: kind, Text: string(textfile.Decode(data))}, err
}

// complete proposes paths a directory at a time, as a shell does.
func (f *files) complete(_ context.Context, _, typed string) ([]string, error) {
	dir, start := path.Split(typed)
	entries, _ := f.folder.List(dir) // a wrong directory has nothing to propose
	var paths []string
	for _, e := range entries {
		if strings.HasPrefix(strings.ToLower(e.Name), strings.ToLower(start)) {
			paths = append(paths, dir+shown(e))
		}
	}
	return paths, nil
}
