// Package textfile is the one place where a user's file becomes UTF-8 text.
//
// A leading byte order mark selects UTF-8 or UTF-16 and is dropped. Anything
// else passes through unchanged, invalid bytes included.
package textfile

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns the text of a file's bytes. The result may be data itself.
func Decode(data []byte) []byte {
	if Marked(data) == nil {
		return data
	}
	// These decoders replace what they cannot read, and never fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text
}

// NewReader returns the text of the file that r reads.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Marked returns the encoding that the first bytes of a file announce, or nil
// when they hold no byte order mark. Its encoder writes the mark back.
func Marked(head []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}
