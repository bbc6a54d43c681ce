// Package files serves a folder: listing, globs, grep, ranked search, reading
// and, if asked, writing. No tool reaches outside the folder, nor the secrets,
// configuration and ignored files inside it.
//
//	runbooks, err := files.New(source.Env{About: "Runbooks"}, files.Config{Path: "runbooks"})
//	...
//	srv.Add(runbooks)
package files

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/files/internal/docs"
	"github.com/tenon/tenon/source/files/internal/folder"
)

// Config holds the keys of a files source.
type Config struct {
	Path    string   `json:"path" desc:"The folder to serve" minLength:"1"`
	Exclude []string `json:"exclude,omitzero" desc:"More to keep out of reach, in .gitignore's syntax, such as drafts/ or *.log"`
	URL     string   `json:"url,omitzero" desc:"Where the folder is published. search and fetch add a file's path to it, for citations"`
}

// Kind returns the kind that type: files names.
func Kind() source.Kind {
	kind := source.NewKind("files", New)
	kind.CanWrite = true
	return kind
}

// files is the state that a source's tools share.
type files struct {
	env    source.Env
	folder *folder.Folder
	index  *docs.Index
	uri    string   // what a path follows in a resource's URI
	base   *url.URL // what it follows in a citation
}

// New returns a source for a folder, which need not exist yet. It writes only
// if env.Write is set, and offers search and fetch only if env.Picked names them.
func New(env source.Env, config Config) (*source.Instance, error) {
	src := env.NewSource("files")
	f := &files{env: env, uri: "files://" + url.PathEscape(src.Name) + "/"}
	if err := f.configure(config); err != nil {
		return nil, err
	}
	f.index = docs.New(f.folder)
	src.Tools = []tenon.Tool{f.searchDocsTool(), f.readTool(), f.listTool(), f.findTool(), f.grepTool(), f.countTool()}
	if env.Write {
		src.Tools = append(src.Tools, f.writeTool(), f.editTool(), f.moveTool())
	}
	if slices.Contains(env.Picked, "search") {
		src.Tools = append(src.Tools, f.searchTool())
	}
	if slices.Contains(env.Picked, "fetch") {
		src.Tools = append(src.Tools, f.fetchTool())
	}
	// The resources would be a way round a read_file that is left out or replaced.
	if _, replaced := env.Renamed[source.Env{Prefix: env.Prefix}.ToolName("read_file")]; env.Offers("read_file") && !replaced {
		src.Resources = []tenon.Resource{f.resource()}
	}
	src.Open, src.Ping = f.open, f.ping
	src.Close = func() error {
		f.index.Close()
		return nil
	}
	return &source.Instance{Source: src}, nil
}

func (f *files) configure(config Config) (err error) {
	var mistakes []error
	if config.Path == "" {
		mistakes = append(mistakes, source.Mistakef("path", "give the folder to serve"))
	} else if info, err := os.Stat(f.env.Path(config.Path)); err == nil && !info.IsDir() {
		mistakes = append(mistakes, source.Mistakef("path", "%q is a file; give the folder that holds it", config.Path))
	}
	for i, pattern := range config.Exclude {
		if err := folder.CheckPattern(pattern); err != nil {
			mistakes = append(mistakes, source.Mistakef(fmt.Sprint("exclude.", i), "%v", err))
		}
	}
	if config.URL != "" {
		if f.base, err = url.Parse(config.URL); err != nil || f.base.Host == "" || !strings.HasPrefix(f.base.Scheme, "http") || f.base.User != nil {
			mistakes = append(mistakes, source.Mistakef("url", "give a web address without a password, such as https://wiki.example/runbooks"))
		}
	}
	if mistakes != nil {
		return errors.Join(mistakes...)
	}
	f.folder, err = folder.New(f.env.Path(config.Path), config.Exclude, f.private)
	return err
}

// private returns the server's own files.
func (f *files) private() (paths []string) {
	if f.env.File != "" {
		paths = append(paths, f.env.File)
	}
	if f.env.Private != nil {
		paths = append(paths, f.env.Private()...)
	}
	return paths
}

func (f *files) open(ctx context.Context) error {
	err := f.ping(ctx)
	if err == nil && (f.env.Offers("search_docs") || f.env.Offers("search")) {
		f.index.Warm()
	}
	return err
}

func (f *files) ping(context.Context) error {
	top, err := f.folder.OpenDir("")
	if err != nil {
		return &tenon.Error{Message: "Its folder is missing or cannot be read.", Cause: fmt.Errorf("%s: %w", f.folder.Path(), err)}
	}
	top.Close()
	return nil
}
