package notes

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/textfile"
)

// A note is one line of the file.
type note struct {
	Time string `json:"time"`
	Text string `json:"text"`
}

// A store appends to the file of notes. It never changes a byte that is there.
type store struct {
	path    string
	writing chan struct{}
}

// errUnsure marks a failure after which the note may be in the file.
var errUnsure = errors.New("the note may not have reached the disk")

// save returns once the note is on disk.
func (s *store) save(ctx context.Context, text string) (note, error) {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return note{}, err
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return note{}, err
	}
	defer unlock()
	file, err := os.OpenFile(s.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return note{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return note{}, err
	}
	n := note{time.Now().UTC().Format(time.RFC3339), text}
	record, err := nextRecord(file, info.Size(), n)
	if err != nil {
		return note{}, err
	}
	written, err := file.Write(record)
	// A full disk takes part of a line, which would be reported as damage ever after.
	if err != nil && (written == 0 || os.Truncate(s.path, info.Size()) == nil) {
		return note{}, err
	} else if err = errors.Join(err, file.Sync()); err != nil {
		return note{}, errors.Join(errUnsure, err)
	}
	if info.Size() == 0 { // the file's name must last too, on systems that can see to it
		if dir, err := os.Open(filepath.Dir(s.path)); err == nil {
			dir.Sync()
			dir.Close()
		}
	}
	return n, nil
}

// nextRecord returns the bytes that add a note to a file: in the encoding that
// an editor may have given it, and after ending a line that was left unfinished.
func nextRecord(file io.ReaderAt, size int64, n note) ([]byte, error) {
	line, err := plainjson.Marshal(n)
	if line = append(line, '\n'); err != nil || size == 0 {
		return line, err
	}
	head, tail := make([]byte, min(size, 2)), make([]byte, min(size, 2))
	if _, err := file.ReadAt(head, 0); err != nil {
		return nil, err
	}
	if _, err := file.ReadAt(tail, size-int64(len(tail))); err != nil {
		return nil, err
	}
	record, lineBreak, padding := []byte(line), []byte("\n"), []byte(nil)
	if utf16 := textfile.Marked(head); utf16 != nil {
		marked, err := utf16.NewEncoder().Bytes(record)
		if err != nil {
			return nil, err
		}
		record, lineBreak, padding = marked[2:], marked[len(marked)-2:], make([]byte, size%2)
	}
	if len(padding) == 0 && bytes.HasSuffix(tail, lineBreak) {
		return record, nil
	}
	return bytes.Join([][]byte{padding, lineBreak, record}, nil), nil
}

// lock makes writers take turns, in this process and in others, so that none
// appends to the half line of one that is killed.
func (s *store) lock(ctx context.Context) (unlock func(), err error) {
	select {
	case s.writing <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	path := s.path
	if runtime.GOOS == "windows" {
		path += ".lock" // a lock there would keep readers out of the file itself
	}
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		<-s.writing
		return nil, err
	}
	return func() {
		lock.Close()
		<-s.writing
	}, nil
}
