// Package scaffold writes the first files of a server.
package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tenon/tenon/config"
	"github.com/tenon/tenon/internal/demo"
	"github.com/tenon/tenon/internal/install"
	"github.com/tenon/tenon/source"
)

const (
	testsFile  = "tenon.test.yaml"
	schemaFile = "tenon.schema.json"
	// schemaLine makes an editor complete and check the keys.
	schemaLine = "# yaml-language-server: $schema=./" + schemaFile + "\n"
)

// A Plan is a set of files that have not been written yet.
type Plan struct {
	Dir   string
	Files []File
	Found []string // a line for each source
	Notes []string // what is left for the user to do
}

// A File is one file of a Plan.
type File struct {
	Name    string // below the plan's folder, with slashes
	Data    []byte
	Appends bool // lines for a file that may exist
	Secret  bool
}

func (p *Plan) add(name, text string) {
	p.Files = append(p.Files, File{Name: name, Data: []byte(text)})
}

func (p *Plan) notef(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

func (p *Plan) addSchema(kinds []source.Kind) error {
	schema, err := config.Schema(kinds...)
	p.add(schemaFile, string(schema))
	return err
}

// Demo plans a copy of the built-in demo, with its configuration at path.
func Demo(path string, kinds []source.Kind) (*Plan, error) {
	p := &Plan{Dir: filepath.Dir(path)}
	err := fs.WalkDir(demo.Files(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(demo.Files(), name)
		if name == demo.ConfigFile {
			name, data = filepath.Base(path), append([]byte(schemaLine), data...)
		}
		p.add(name, string(data))
		return err
	})
	return p, errors.Join(err, p.addSchema(kinds))
}

// Write creates the files. If one exists already, it writes none.
func (p *Plan) Write() error {
	var names []string
	for _, f := range p.Files {
		if !f.Appends {
			names = append(names, f.Name)
		}
	}
	if err := vacant(p.Dir, names...); err != nil {
		return err
	}
	var created []string
	for _, f := range p.Files {
		path := filepath.Join(p.Dir, f.Name)
		isNew, err := f.write(path)
		if isNew {
			created = append(created, path)
		}
		if err != nil {
			for _, path := range created { // so that the command can be repeated
				os.Remove(path)
			}
			return err
		}
	}
	return nil
}

func vacant(dir string, names ...string) error {
	var taken []string
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			taken = append(taken, filepath.Join(dir, name))
		}
	}
	if taken != nil {
		return fmt.Errorf("init overwrites nothing, and found %s; edit what is there, or run init in another folder", strings.Join(taken, ", "))
	}
	return nil
}

func (f File) write(path string) (isNew bool, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return false, err
	}
	mode, data := fs.FileMode(0o644), f.Data
	if f.Secret {
		mode = 0o600
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if isNew = err == nil; f.Appends && errors.Is(err, fs.ErrExist) {
		if old, _ := os.ReadFile(path); len(old) > 0 && old[len(old)-1] != '\n' {
			data = append([]byte("\n"), data...)
		}
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	if err != nil {
		return false, err
	}
	_, err = file.Write(data)
	return isNew, errors.Join(err, file.Close())
}

// serverName names a server after its folder, briefly: hosts limit the length
// of a server's name and a tool's together.
func serverName(dir string) string {
	const longest = 20
	name := strings.ToLower(install.CleanName(filepath.Base(dir)))
	if name = strings.Trim(name[:min(len(name), longest)], "-_"); name == "" {
		return "server"
	}
	return name
}
