package openapi

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// maxChain bounds a chain of references to references.
const maxChain = 32

// A file is one file of a document, as JSON.
type file struct {
	doc  *Document
	name string // slash-separated, from the document's folder
	top  *entry
}

// An entry remembers the members of a value that a reference has passed
// through, so that no text is scanned twice.
type entry struct {
	value   gjson.Result
	members map[string]*entry
}

func (d *Document) newFile(name string, data []byte) (*file, error) {
	text, err := toJSON(data)
	if err != nil {
		return nil, err
	}
	return &file{doc: d, name: name, top: &entry{value: gjson.Parse(text)}}, nil
}

func (f *file) at(keys []string) node {
	f.doc.mu.Lock()
	defer f.doc.mu.Unlock()
	e := f.top
	for _, key := range keys {
		if e.members == nil {
			e.members = map[string]*entry{}
			e.value.ForEach(func(key, value gjson.Result) bool {
				e.members[key.String()] = &entry{value: value}
				return true
			})
		}
		if e = e.members[key]; e == nil {
			return node{file: f}
		}
	}
	return node{e.value, f}
}

// A node is a value, and the file that its references are relative to.
type node struct {
	gjson.Result
	file *file
}

// get returns a member whose key holds no punctuation, or an item by its index.
func (n node) get(key string) node { return node{n.Get(key), n.file} }

func (n node) members() iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		if n.IsObject() {
			n.ForEach(func(key, value gjson.Result) bool { return yield(key.Str, node{value, n.file}) })
		}
	}
}

func (n node) items() iter.Seq[node] {
	return func(yield func(node) bool) {
		if n.IsArray() {
			n.ForEach(func(_, value gjson.Result) bool { return yield(node{value, n.file}) })
		}
	}
}

// strings returns a list of texts, or one text as a list.
func (n node) strings() []string {
	var texts []string
	for _, item := range n.Array() {
		texts = append(texts, item.String())
	}
	return texts
}

// resolve follows n for as long as it is a reference.
func (n node) resolve() (node, error) {
	for range maxChain {
		ref := n.get("$ref")
		if ref.Type != gjson.String {
			return n, nil
		}
		var err error
		if n, _, err = ref.target(); err != nil {
			return n, err
		}
	}
	return n, errors.New("its references go round in a circle")
}

// target returns what the text of a reference names, and a key for that place.
func (n node) target() (target node, place string, err error) {
	name, pointer, _ := strings.Cut(n.Str, "#")
	f := n.file
	if name != "" {
		if f, err = f.sibling(unescape(name)); err != nil {
			return node{}, "", fmt.Errorf("$ref %q %w", n.Str, err)
		}
	}
	var keys []string
	for key := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		if key != "" {
			keys = append(keys, strings.ReplaceAll(strings.ReplaceAll(unescape(key), "~1", "/"), "~0", "~"))
		}
	}
	if target = f.at(keys); !target.Exists() {
		return node{}, "", fmt.Errorf("$ref %q names nothing in the document", n.Str)
	}
	return target, f.name + "#" + pointer, nil
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// sibling loads a file that f refers to. Errors complete a sentence about the reference.
func (f *file) sibling(name string) (*file, error) {
	d := f.doc
	if strings.Contains(name, ":") || strings.HasPrefix(name, "//") {
		return nil, errors.New("is a URL, which is not followed; save that file beside the document")
	}
	if d.folder == "" {
		return nil, errors.New("is another file, which is followed only when the document itself is a local file")
	}
	joined := path.Join(path.Dir(f.name), name)
	if path.IsAbs(name) || !filepath.IsLocal(joined) {
		return nil, errors.New("is outside the document's folder, so it is not followed")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if known := d.files[joined]; known != nil {
		return known, nil
	}
	opened, err := os.OpenInRoot(d.folder, joined)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("names a file that does not exist")
	} else if err != nil {
		return nil, errors.New("cannot be opened, or is a link that leads outside the document's folder")
	}
	data, err := readAll(opened)
	if err == nil {
		f, err = d.newFile(joined, data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	d.files[joined] = f
	return f, nil
}
