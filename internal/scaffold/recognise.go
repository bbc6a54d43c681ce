package scaffold

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/install"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/source"
)

// The types of source that init writes.
const (
	typeDatabase = "database"
	typeREST     = "rest"
	typeFiles    = "files"
	typeCatalog  = "catalog"
)

const (
	known = "init takes a SQLite file, a postgres:// or mysql:// URL, a folder, an OpenAPI document or a service catalog"
	// maxSniffed is how much of a file is read to tell what it is, and
	// maxSurveyed how many files of a folder.
	maxSniffed  = 64 << 20
	maxSurveyed = 2000
)

// A thing is one argument of init, recognised.
type thing struct {
	typ  string
	name string
	// place is a URL as given, or a path as the configuration must have it.
	place string
	isURL bool
}

// recognise tells what arg is. Paths are to be relative to dir.
func recognise(arg, dir string) (thing, error) {
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(arg, "jdbc:"), ":")
	switch scheme = strings.ToLower(scheme); {
	case scheme == "http" || scheme == "https":
		return thing{typeREST, identifier(install.NameOfURL(arg), typeREST), arg, true}, nil
	case scheme == "sqlite" || scheme == "sqlite3" || scheme == "file":
		// sqlite:///shop.db is relative to some programs, and absolute to others.
		if arg = strings.TrimPrefix(rest, "//"); !install.Exists(arg) && install.Exists(strings.TrimPrefix(arg, "/")) {
			arg = arg[1:]
		}
	case strings.HasPrefix(rest, "//"):
		name, _, _ := strings.Cut(rest[strings.LastIndex(rest, "@")+1:], "?")
		_, name, _ = strings.Cut(strings.TrimPrefix(name, "//"), "/")
		return thing{typeDatabase, identifier(name, typeDatabase), arg, true}, nil
	}

	full := source.Env{}.Path(arg)
	info, err := os.Stat(full)
	if err != nil {
		return thing{}, fmt.Errorf("%s: %w; %s", install.Mask(arg, install.Secrets(arg)), errors.Unwrap(err), known)
	}
	t, base := thing{place: relative(arg, full, dir)}, filepath.Base(full)
	switch {
	case info.IsDir() && holdsEntities(full):
		t.typ = typeCatalog
	case info.IsDir():
		t.typ = typeFiles
	case info.Mode().IsRegular():
		if t.typ, err = sniff(full); err != nil {
			return t, err
		}
		base = strings.TrimSuffix(base, filepath.Ext(base))
	}
	if t.typ == "" {
		return t, fmt.Errorf("%s is not something that init knows; %s. To serve a document, name its folder", arg, known)
	}
	t.name = identifier(base, t.typ)
	return t, nil
}

// relative spells a path for a configuration in dir. One that was typed in full
// stays so, unless it lies inside dir.
func relative(typed, full, dir string) string {
	rel, inside := install.Below(dir, full)
	switch {
	case inside:
		return strings.TrimSuffix("./"+rel, "/.")
	case filepath.IsAbs(typed) || strings.HasPrefix(typed, "~") || rel == "":
		return filepath.ToSlash(full)
	}
	// ".." leads out of the folder that a link points to.
	rel, _ = install.Below(install.RealPath(dir), install.RealPath(full))
	return cmp.Or(rel, filepath.ToSlash(full))
}

// sniff returns the type of source that a file is, or "".
func sniff(name string) (string, error) {
	head, err := readHead(name, 16)
	if err != nil || string(head) == "SQLite format 3\x00" {
		return typeDatabase, err
	}
	if !isData(name) {
		return "", nil
	}
	// A document with sorted keys has its version far down.
	text, err := readHead(name, maxSniffed)
	if regexp.MustCompile(`(?m)(^|["'])(openapi|swagger)["']?\s*:\s*["']?[23]`).Match(textfile.Decode(text)) {
		return typeREST, err
	}
	return typeCatalog, err // if it has services
}

func isData(name string) bool {
	return slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(name)))
}

func readHead(name string, size int64) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, size))
}

// holdsEntities reports whether a folder has more Backstage entity files than other files.
func holdsEntities(dir string) bool {
	entities, others := 0, 0
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error { // what cannot be read has no say
		hidden := name != "." && (strings.HasPrefix(path.Base(name), ".") || path.Base(name) == "node_modules")
		switch {
		case entities+others == maxSurveyed:
			return fs.SkipAll
		case err == nil && hidden && entry.IsDir():
			return fs.SkipDir
		case err != nil || hidden || !entry.Type().IsRegular():
		case isData(name) && isEntityFile(filepath.Join(dir, name)):
			entities++
		default:
			others++
		}
		return nil
	})
	return entities > others
}

func isEntityFile(name string) bool {
	head, _ := readHead(name, 8<<10)
	return bytes.Contains(textfile.Decode(head), []byte("backstage.io/"))
}

// identifier turns text into a source's name, which also goes into the names
// of tools and variables. It drops the words that say only what kind of file it is.
func identifier(text, typ string) string {
	const most = 2
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	words = slices.DeleteFunc(words, func(word string) bool {
		_, err := strconv.Atoi(word[:1])
		return err == nil || len(word) > 16 || slices.Contains([]string{"openapi", "swagger", "spec", "api", "sqlite", "sqlite3", "db", "info"}, word)
	})
	return cmp.Or(strings.Join(words[:min(most, len(words))], "_"), plainName(typ))
}

// plainName is the name of a source that suggests no better one.
func plainName(typ string) string {
	return map[string]string{typeDatabase: "db", typeREST: "api", typeFiles: "files", typeCatalog: "services"}[typ]
}
