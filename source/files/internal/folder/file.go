package folder

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/tenon/tenon/internal/textfile"
)

// headSize is how much of a file is looked at to tell what it is.
const headSize = 8 << 10

var heads = sync.Pool{New: func() any { return new([headSize]byte) }}

// A File is an open regular file of a folder.
type File struct {
	Path string // without links
	Info fs.FileInfo
	Head []byte // the first bytes, valid until Close

	file *os.File
}

// Open opens the file of d with that name, which must be one of its entries.
func (d *Dir) Open(name string) (*File, error) {
	for attempt := 1; ; attempt++ {
		info, err := d.root.Lstat(name)
		if err != nil {
			return nil, explain(d.Join(name), err)
		}
		if !info.Mode().IsRegular() {
			return nil, excluded(d.Join(name))
		}
		if file, err := d.open(name, info); !errors.Is(err, errChanged) || attempt == maxAttempts {
			return file, err
		}
	}
}

// open opens the regular file that info describes, and nothing put in its place.
func (d *Dir) open(name string, info fs.FileInfo) (*File, error) {
	path := d.Join(name)
	file, err := d.root.OpenFile(name, os.O_RDONLY|nonblock, 0)
	if err != nil {
		return nil, explain(path, err)
	}
	f := &File{Path: path, file: file, Head: heads.Get().(*[headSize]byte)[:]}
	if f.Info, err = file.Stat(); err != nil || !os.SameFile(info, f.Info) || !f.Info.Mode().IsRegular() {
		f.Close()
		return nil, changed(path)
	}
	n, err := file.ReadAt(f.Head[:min(headSize, f.Info.Size())], 0)
	f.Head = f.Head[:n]
	switch {
	case err != nil && err != io.EOF:
		err = explain(path, err)
	case hiddenContent(textfile.Decode(f.Head)):
		err = excluded(path)
	default:
		return f, nil
	}
	f.Close()
	return nil, err
}

// Close releases the file. It must be called once.
func (f *File) Close() {
	f.file.Close()
	heads.Put((*[headSize]byte)(f.Head[:headSize]))
	f.Head = nil
}

// Binary reports whether the file is not text. As for git, it is text unless
// it has a NUL character near its start. A PDF is never text.
func (f *File) Binary() bool {
	return bytes.IndexByte(textfile.Decode(f.Head), 0) >= 0 || bytes.HasPrefix(f.Head, []byte("%PDF-"))
}

// Bytes returns a new reader of the file, up to the size it had when opened.
func (f *File) Bytes() io.Reader {
	head := int64(len(f.Head))
	return io.MultiReader(bytes.NewReader(f.Head), io.NewSectionReader(f.file, head, f.Info.Size()-head))
}

// Text returns a new reader of the file's text in UTF-8, from that offset of the text.
func (f *File) Text(offset int64) io.Reader {
	switch {
	case textfile.Marked(f.Head) != nil:
		text := textfile.NewReader(f.Bytes())
		io.CopyN(io.Discard, text, offset) // a failure comes again with the next read
		return text
	case offset == 0:
		return f.Bytes()
	}
	return io.NewSectionReader(f.file, offset, max(0, f.Info.Size()-offset))
}

// ReadAll returns the file's bytes, or refuses if there are more than limit.
func (f *File) ReadAll(limit int64) ([]byte, error) {
	if f.Info.Size() > limit {
		return nil, Refuse("%q has %d bytes, above the limit of %d for this", f.Path, f.Info.Size(), limit)
	}
	data := make([]byte, f.Info.Size())
	n, err := io.ReadFull(f.Bytes(), data)
	if err != nil && err != io.ErrUnexpectedEOF && err != io.EOF {
		return nil, explain(f.Path, err)
	}
	return data[:n], nil
}
