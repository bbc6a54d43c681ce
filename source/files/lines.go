package files

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/tenon/tenon"
)

// maxLine is the most bytes of one line that are given at a time. It is under
// the default budget, so that the model is told how to read the rest.
const maxLine = 16000

// A lineReader reads a text of any size, with lines of any length, in fixed memory.
type lineReader struct {
	text         *bufio.Reader
	line, column int  // where the next read begins, from 1
	inLongLine   bool // whose rest is yet to be passed over
}

var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, maxLine) }}

// buffered returns a reader that lasts for the call, and fails once ctx has ended.
func buffered(ctx context.Context, text io.Reader) *bufio.Reader {
	buffer := buffers.Get().(*bufio.Reader)
	buffer.Reset(contextReader{ctx, text})
	tenon.Defer(ctx, func() {
		buffer.Reset(nil)
		buffers.Put(buffer)
	})
	return buffer
}

func newLineReader(ctx context.Context, text io.Reader) *lineReader {
	return &lineReader{text: buffered(ctx, text), line: 1, column: 1}
}

// seek goes on to a place. It returns io.EOF if the text has no such line.
func (r *lineReader) seek(line, column int) error {
	for r.line < line {
		if err := r.passLine(); err != nil {
			return err
		}
	}
	for ; r.column < column; r.column++ {
		if next, _ := r.text.Peek(1); len(next) == 0 || next[0] == '\n' {
			break
		}
		r.text.ReadRune()
	}
	_, err := r.text.Peek(1)
	return err
}

func (r *lineReader) passLine() error {
	for begun := r.inLongLine; ; begun = true {
		piece, err := r.text.ReadSlice('\n')
		if err == nil || err == io.EOF && (begun || len(piece) > 0) {
			r.line, r.column, r.inLongLine = r.line+1, 1, false
			return nil
		} else if err != bufio.ErrBufferFull {
			return err
		}
	}
}

// next returns a line without its end, or io.EOF. A line that is too long ends
// in a note on how to read the rest.
func (r *lineReader) next() (string, error) {
	if r.inLongLine {
		if err := r.passLine(); err != nil {
			return "", err
		}
	}
	piece, err := r.text.ReadSlice('\n')
	switch {
	case err == bufio.ErrBufferFull:
		end := len(piece) - 1
		for end > len(piece)-utf8.UTFMax && !utf8.RuneStart(piece[end]) {
			end--
		}
		r.inLongLine = true
		return fmt.Sprintf("%s…[truncated: the line goes on at offset=%d column=%d]", piece[:end], r.line, r.column+utf8.RuneCount(piece[:end])), nil
	case err != nil && (err != io.EOF || len(piece) == 0):
		return "", err
	}
	r.line, r.column = r.line+1, 1
	return string(bytes.TrimSuffix(bytes.TrimSuffix(piece, []byte("\n")), []byte("\r"))), nil
}

type contextReader struct {
	ctx    context.Context
	reader io.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.reader.Read(p)
}
