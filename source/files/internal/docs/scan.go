package docs

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/rank"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/source/files/internal/folder"
)

// The most bytes of one file, and of all, that are indexed.
const (
	maxFile  = 16 << 20
	maxTotal = 1 << 30
)

// settling is the coarsest step of any file system's clock. A file changed
// more lately than this may change again and keep its stamp.
const settling = 2 * time.Second

// A stamp differs between two versions of a file.
type stamp struct{ size, modified, changed int64 }

// A document is a file as it was indexed.
type document struct {
	path     string
	title    string
	stamp    stamp
	settled  bool
	seen     bool // by the running scan
	passages []passage
}

type passage struct {
	doc         *document
	heading     string
	body, end   int32 // offsets in the text
	line, lines int32
}

// scan brings the index in line with the folder.
func (x *Index) scan(whole bool) error {
	if err := x.life.Err(); err != nil {
		return err
	}
	clear(x.skipped)
	x.watcher.begin(x.folder.Path())
	top, err := x.folder.OpenDir("")
	if err != nil {
		return err
	}
	defer top.Close()
	watch := func(dir string) bool {
		if whole { // or another scan comes before any search
			x.watcher.add(dir)
		}
		return true
	}
	watch("")
	for _, doc := range x.files {
		doc.seen = false
	}
	err = folder.Walker{
		Enter:   watch,
		Skipped: func(path string) { x.skipped[path] = true },
		Visit: func(d *folder.Dir, entries []folder.Entry) bool {
			for _, e := range entries {
				if _, prose := markupOf(e.Name); prose || whole {
					x.visit(d, e)
				}
			}
			return true
		},
	}.Walk(x.life, top)
	for _, doc := range x.files {
		if !doc.seen {
			x.remove(doc)
		}
	}
	return err
}

// changes holds, for each directory, the names of the files that changed in it.
type changes map[string]map[string]bool

// revisit is a scan of the changed files alone. It reports whether that was enough.
func (x *Index) revisit(changed changes) bool {
	for dir, names := range changed {
		if names[folder.IgnoreFile] {
			return false
		}
		d, err := x.folder.OpenDir(dir)
		if err != nil {
			return false
		}
		for name := range names {
			delete(x.skipped, d.Join(name))
			if doc := x.files[d.Join(name)]; doc != nil {
				x.remove(doc)
			}
		}
		entries, err := d.Entries()
		for _, e := range entries {
			if names[e.Name] {
				x.visit(d, e)
			}
		}
		if d.Close(); err != nil {
			return false
		}
	}
	return x.life.Err() == nil
}

// visit takes in one entry of d if it is a file, or notes that it cannot.
func (x *Index) visit(d *folder.Dir, e folder.Entry) {
	switch {
	case e.Dir || e.Link || x.life.Err() != nil:
	case isUnreadableDocument(e.Name):
		if d.Shows(&e) {
			x.skipped[d.Join(e.Name)] = true
		}
	default:
		if err := x.update(d, e.Name); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, folder.ErrExcluded) {
			x.skipped[d.Join(e.Name)] = true
		}
	}
}

// isUnreadableDocument reports whether a file holds words that a user expects
// a search to find, in a format that is not text.
func isUnreadableDocument(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".pdf", ".docx", ".pptx", ".xlsx", ".odt", ".odp", ".ods":
		return true
	}
	return false
}

// update indexes a file, unless it is as it was.
func (x *Index) update(d *folder.Dir, name string) error {
	if old := x.files[d.Join(name)]; old != nil {
		if info, err := d.Stat(name); err == nil && old.settled && old.stamp == stampOf(info) {
			old.seen = true
			return nil
		}
		x.remove(old)
	}
	file, err := d.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	doc := &document{path: file.Path, stamp: stampOf(file.Info), seen: true}
	doc.settled = settled(doc.stamp)
	if !file.Binary() {
		data, err := file.ReadAll(min(maxFile, maxTotal-x.size))
		if err != nil {
			return err
		}
		x.add(doc, string(textfile.Decode(data)))
	}
	x.files[doc.path] = doc
	x.indexed.Add(1)
	return nil
}

// settled reports whether any later change to the file will change its stamp.
func settled(s stamp) bool {
	latest, step := max(s.modified, s.changed), settling
	if latest%int64(10*time.Millisecond) != 0 {
		step = 20 * time.Millisecond // a fine clock, which moves with the kernel's tick
	}
	return time.Since(time.Unix(0, latest)).Abs() > step
}

func (x *Index) add(doc *document, text string) {
	markup, _ := markupOf(doc.path)
	sections, title := markup.split(text)
	doc.title = label(title)
	doc.passages = make([]passage, len(sections))
	name := strings.TrimSuffix(doc.path, path.Ext(doc.path))
	for i, s := range sections {
		p := &doc.passages[i]
		*p = passage{doc: doc, body: int32(s.body), end: int32(s.end), line: int32(s.line), lines: int32(s.lines)}
		fields := []rank.Field{{Text: text[s.body:s.end]}, {Text: name}}
		for depth, h := range slices.Backward(s.trail) {
			field := rank.Field{Text: h.text}
			if depth == len(s.trail)-1 {
				p.heading, field.Weight = label(h.text), 2
			}
			fields = append(fields, field)
		}
		x.ranks.Add(p, fields...)
	}
	if len(sections) > 0 {
		x.size += doc.stamp.size
	}
}

func (x *Index) remove(doc *document) {
	for i := range doc.passages {
		x.ranks.Delete(&doc.passages[i])
	}
	if len(doc.passages) > 0 {
		x.size -= doc.stamp.size
	}
	delete(x.files, doc.path)
}

// Title returns the title of the file at path that begins with that text: its
// first heading, or else its name.
func Title(file, text string) string {
	markup, _ := markupOf(file)
	_, title := markup.split(text)
	return cmp.Or(label(title), path.Base(file))
}
