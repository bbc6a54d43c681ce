// Package encode writes values into an HTTP request: each parameter in its
// style, and a body in its media type. Values are plain JSON values, with
// json.Number for numbers. A value is always data: it cannot add a path
// segment, a parameter or a header.
package encode

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// The places where a parameter can go.
const (
	InPath   = "path"
	InQuery  = "query"
	InHeader = "header"
	InCookie = "cookie"
	InBody   = "body"
)

// A Param says how one value is written.
type Param struct {
	Name string
	In   string
	// Style is one of OpenAPI's styles, "tabDelimited", or "json" for a value
	// sent as JSON text. The zero value is the default for the place.
	Style   string
	Explode bool
	// File marks a part of a multipart body that is a file.
	File bool
	// MediaType is that of a part of a multipart body, if one is declared.
	MediaType string
}

// A Request is an HTTP request without its host and credentials.
type Request struct {
	Method string
	Path   string   // escaped, and beginning with a slash
	Query  []string // escaped name=value pairs
	Header http.Header
	Body   []byte // nil for none
}

// Add writes a query, header or cookie parameter. A nil value is left out.
func (r *Request) Add(p Param, value any) error {
	if value == nil {
		return nil
	}
	switch p.In {
	case InQuery:
		r.Query = append(r.Query, p.pairs(value)...)
	case InCookie:
		cookies := append(r.Header.Values("Cookie"), p.pairs(value)...)
		r.SetHeader("Cookie", strings.Join(cookies, "; "))
	case InHeader:
		text := p.joined(value, ",", func(s string) string { return s })
		if !ValidHeaderValue(text) {
			return errors.New("it goes in a header, so it cannot hold a line break or a control character")
		}
		r.SetHeader(p.Name, text)
	}
	return nil
}

// SetHeader sets a header whose name and value are valid.
func (r *Request) SetHeader(name, value string) {
	if r.Header == nil {
		r.Header = http.Header{}
	}
	r.Header.Set(name, value)
}

// ValidHeaderValue reports whether text can be sent as a header's value.
func ValidHeaderValue(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f })
}

// ValidHeaderName reports whether name is a token, as RFC 9110 requires.
func ValidHeaderName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || r >= 0x7f || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}

// Segment returns a value as it stands in a path, within one segment.
func (p Param) Segment(value any) (string, error) {
	text := p.joined(value, ",", func(s string) string { return s })
	if text == "" {
		return "", errors.New("it is part of the path, so it cannot be empty")
	}
	// Some proxies decode a slash before they resolve dots.
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '/' || r == '\\' }) {
		if part == "." || part == ".." {
			return "", fmt.Errorf("it is part of the path, so it cannot be or hold the segment %q", part)
		}
	}
	switch {
	case p.Style == "matrix":
		return ";" + strings.Join(p.pairs(value), ";"), nil
	case p.Style == "label" && p.Explode:
		return "." + p.joined(value, ".", Escape), nil
	case p.Style == "label":
		return "." + p.joined(value, ",", Escape), nil
	}
	return p.joined(value, ",", Escape), nil
}

// Escape percent-encodes all but the characters that are safe everywhere in a URL.
func Escape(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

// Literal escapes what may not stand in a path as its author wrote it, and
// keeps slashes and existing escapes. Left alone, one such character would make
// net/url encode the whole path anew, turning a value's %2F into a slash.
func Literal(text string) string {
	var out strings.Builder
	for i := range len(text) {
		keep := strings.IndexByte("/!$&'()*+,;=:@", text[i]) >= 0
		if text[i] == '%' && i+3 <= len(text) {
			_, err := url.PathUnescape(text[i : i+3])
			keep = err == nil
		}
		if keep {
			out.WriteByte(text[i])
		} else {
			out.WriteString(Escape(text[i : i+1]))
		}
	}
	return out.String()
}
