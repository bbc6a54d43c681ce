package scaffold

import (
	"embed"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/buildinfo"
	"github.com/tenon/tenon/internal/terminal"
)

//go:embed starter/*.go
var starter embed.FS

// Go plans a Go project in dir, an absolute path. The step is the one command
// that makes it build: no module proxy has tenon, so go.mod must point to its source.
func Go(dir string) (p *Plan, step string, err error) {
	p = &Plan{Dir: dir}
	name := serverName(dir)
	p.add("go.mod", "module example.com/"+name+"\n\ngo 1.26.0\n")
	files, err := fs.Glob(starter, "starter/*.go")
	for _, file := range files {
		data, err := starter.ReadFile(file)
		if err != nil {
			return nil, "", err
		}
		p.add(path.Base(file), strings.ReplaceAll(string(data), `"starter"`, strconv.Quote(name)))
	}
	source := ownSource()
	if source == "" {
		source = "/path/to/tenon"
		p.notef("In the first step, write the path of your copy of tenon's source in place of %s.", source)
	}
	return p, "go mod edit -replace " + terminal.Quote(buildinfo.Module+"="+source) + " && go mod tidy", err
}

// ownSource returns the folder that this program was built from, if it is still there.
func ownSource() string {
	_, file, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(file), "..", "..")
	if mod, _ := os.ReadFile(filepath.Join(root, "go.mod")); !filepath.IsAbs(root) || !strings.Contains(string(mod), buildinfo.Module) {
		return ""
	}
	return root
}
