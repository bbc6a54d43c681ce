// Package openapi reads the operations of an OpenAPI 2.0, 3.0 or 3.1 document.
//
// A document is kept as JSON text. Loading it only finds the operations; one's
// parameters and schemas are read when they are asked for. So a large document
// costs little, and a fault in one operation harms no other. Documents in the
// wild bend the specification, and whatever has one clear meaning is accepted.
package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// MaxSize is the most bytes that one file of a document may hold.
const MaxSize = 128 << 20

// A Document is a loaded description of an API. It is safe for concurrent use.
type Document struct {
	Title      string
	Operations []*Operation
	// Skipped holds the paths that could not be read at all.
	Skipped []error
	// Credentials returns what the security schemes ask for, in their order.
	Credentials func() []Credential

	swagger bool // version 2.0
	root    *file
	folder  string // where other files are looked for; "" for none

	mu    sync.Mutex // guards files, and what each of them remembers
	files map[string]*file
}

// Open loads the document in a file. It may refer to files in or below its folder.
func Open(path string) (*Document, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := readAll(f)
	if err != nil {
		return nil, err
	}
	return load(data, filepath.Dir(path), filepath.Base(path))
}

// Parse loads a document that refers to no other file. It takes over data.
func Parse(data []byte) (*Document, error) { return load(data, "", "") }

// readAll reads and closes f.
func readAll(f *os.File) ([]byte, error) {
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	case info.Size() > MaxSize:
		return nil, fmt.Errorf("it is larger than the limit of %d MB", MaxSize>>20)
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(f, data)
	return data, err
}

func load(data []byte, folder, name string) (*Document, error) {
	d := &Document{folder: folder}
	d.Credentials = sync.OnceValue(d.readCredentials)
	root, err := d.newFile(name, data)
	if err != nil {
		return nil, err
	}
	d.root, d.files = root, map[string]*file{name: root}
	version := cmp.Or(d.at("openapi").String(), d.at("swagger").String())
	switch major, _, _ := strings.Cut(version, "."); major {
	case "2", "3":
		d.swagger = major == "2"
	case "":
		return nil, errors.New(`it is not an OpenAPI document: there is no "openapi" or "swagger" version at its top`)
	default:
		return nil, fmt.Errorf("OpenAPI %s is not supported; versions 2 and 3 are", version)
	}
	d.Title = Plain(d.at("info", "title").String(), 100)
	paths, err := d.at("paths").resolve()
	if err != nil {
		return nil, err
	}
	for path, item := range paths.members() {
		if !strings.HasPrefix(path, "x-") {
			d.addPath(path, item)
		}
	}
	nameOperations(d.Operations)
	return d, nil
}

// at returns a value of the main file, which need not exist.
func (d *Document) at(keys ...string) node { return d.root.at(keys) }

// An Operation is one method on one path.
type Operation struct {
	// Name is the id in snake case, or else is made of the method and the path.
	// It is unique in the document.
	Name       string
	ID         string
	Method     string // in upper case
	Path       string
	Tags       []string
	Deprecated bool

	summary, description        gjson.Result
	parameters, body, responses node
	shared                      node // the path's parameters
	servers, consumes, produces node
	doc                         *Document
}

// ReadOnly reports whether HTTP defines the method as safe.
func (o *Operation) ReadOnly() bool { return Safe(o.Method) }

// Safe reports whether HTTP defines a method as one that changes nothing.
func Safe(method string) bool { return method == "GET" || method == "HEAD" || method == "OPTIONS" }

// Prose returns the summary and the description as plain text of at most limit bytes.
func (o *Operation) Prose(limit int) string {
	summary, description := Plain(o.summary.String(), limit), Plain(o.description.String(), limit)
	if strings.HasPrefix(strings.ToLower(description), strings.ToLower(strings.TrimRight(summary, "."))) {
		return description
	}
	return Shorten(strings.TrimSpace(Sentence(summary)+" "+description), limit)
}

// Title returns the document's own summary, or "".
func (o *Operation) Title() string { return Plain(o.summary.String(), 120) }

// Summary returns a short line on what the operation does.
func (o *Operation) Summary() string {
	return cmp.Or(o.Title(), Plain(o.description.String(), 120))
}

func (d *Document) addPath(path string, item node) {
	item, err := item.resolve()
	if err != nil {
		d.Skipped = append(d.Skipped, fmt.Errorf("%s: %w", path, err))
		return
	}
	first := len(d.Operations)
	var shared, servers node
	for key, value := range item.members() {
		switch key = strings.ToUpper(key); key {
		case "PARAMETERS":
			shared = value
		case "SERVERS":
			servers = value
		case "GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH":
			o := &Operation{Method: key, Path: path, doc: d}
			if err := o.read(value); err != nil {
				d.Skipped = append(d.Skipped, fmt.Errorf("%s %s: %w", key, path, err))
			} else {
				d.Operations = append(d.Operations, o)
			}
		}
	}
	for _, o := range d.Operations[first:] {
		if o.shared = shared; !o.servers.get("0").Exists() {
			o.servers = servers
		}
	}
}

func (o *Operation) read(n node) error {
	if strings.HasPrefix(strings.TrimLeft(n.Raw, "{ \t\r\n"), `"$ref"`) {
		var err error
		if n, err = n.resolve(); err != nil {
			return err
		}
	}
	if !n.IsObject() {
		return errors.New("the operation is not an object")
	}
	for key, value := range n.members() {
		switch key {
		case "operationId":
			o.ID = value.String()
		case "tags":
			o.Tags = value.strings()
		case "deprecated":
			o.Deprecated = value.Bool()
		case "summary":
			o.summary = value.Result
		case "description":
			o.description = value.Result
		case "parameters":
			o.parameters = value
		case "requestBody":
			o.body = value
		case "responses":
			o.responses = value
		case "servers":
			o.servers = value
		case "consumes":
			o.consumes = value
		case "produces":
			o.produces = value
		}
	}
	return nil
}
