package encode

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"mime"
	"mime/multipart"
	"net/textproto"
	"strings"
)

// Media types with an encoding of their own.
const (
	JSON      = "application/json"
	Form      = "application/x-www-form-urlencoded"
	Multipart = "multipart/form-data"
	Binary    = "application/octet-stream"
)

// FileHelp tells a model how to give the content of a file.
const FileHelp = "The content as text, or as data:TYPE;name=FILENAME;base64,DATA."

// Essence returns a media type in lower case, without its parameters.
func Essence(mediaType string) string {
	essence, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(essence))
}

// IsJSON reports whether a media type is JSON or is built on it.
func IsJSON(mediaType string) bool {
	essence := Essence(mediaType)
	return strings.HasSuffix(essence, "/json") || strings.HasSuffix(essence, "+json")
}

// A Body says how a request's body is written.
type Body struct {
	MediaType string
	// Fields holds the fields of a form that are not written in the default
	// way: a list as repeated fields, and an object as JSON.
	Fields map[string]Param
	// File marks a body that is the content of a file.
	File bool
}

// SetBody writes the body and its Content-Type.
func (r *Request) SetBody(b Body, value any) (err error) {
	mediaType := b.MediaType
	switch essence := Essence(mediaType); {
	case b.File:
		var f file
		f, err = parseFile(Text(value))
		if r.Body = f.content; strings.Contains(mediaType, "*") {
			mediaType = cmp.Or(f.mediaType, Binary)
		}
	case IsJSON(essence):
		r.Body = Marshal(value)
	case essence == Form || essence == Multipart:
		fields, ok := value.(map[string]any)
		if !ok {
			return errors.New("a form must be an object")
		}
		if essence == Form {
			r.Body = b.form(fields)
		} else {
			r.Body, mediaType, err = b.multipart(fields)
		}
	default:
		r.Body = []byte(Text(value))
	}
	r.SetHeader("Content-Type", mediaType)
	return err
}

func (b Body) field(name string, value any) Param {
	p, ok := b.Fields[name]
	if !ok || p.Style == "" {
		_, object := value.(map[string]any)
		if p.Name, p.Explode = name, true; object {
			p.Style = "json"
		}
	}
	return p
}

func (b Body) form(fields map[string]any) []byte {
	var pairs []string
	for _, name := range keys(fields) {
		pairs = append(pairs, b.field(name, fields[name]).pairs(fields[name])...)
	}
	return []byte(strings.Join(pairs, "&"))
}

func (b Body) multipart(fields map[string]any) (body []byte, mediaType string, err error) {
	// Files go last: some servers read the other fields before they accept one.
	var plain, files []string
	for _, name := range keys(fields) {
		if b.Fields[name].File {
			files = append(files, name)
		} else {
			plain = append(plain, name)
		}
	}
	var out bytes.Buffer
	w := multipart.NewWriter(&out)
	for _, name := range append(plain, files...) {
		p := b.field(name, fields[name])
		items, list := fields[name].([]any)
		if !list || !p.Explode || p.Style == "json" {
			items = []any{fields[name]}
		}
		for _, item := range items {
			if err := p.writePart(w, item); err != nil {
				return nil, "", fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	err = w.Close()
	return out.Bytes(), w.FormDataContentType(), err
}

func (p Param) writePart(w *multipart.Writer, value any) (err error) {
	if value == nil {
		return nil
	}
	part := file{mediaType: p.MediaType}
	disposition := "form-data; name=" + quote(p.Name)
	if _, object := value.(map[string]any); object || p.Style == "json" {
		part = file{content: Marshal(value), mediaType: JSON}
	} else if p.File {
		if part, err = parseFile(Text(value)); err != nil {
			return err
		}
		part.mediaType = cmp.Or(part.mediaType, p.MediaType, Binary)
		disposition += "; filename=" + quote(cmp.Or(part.name, p.Name))
	} else {
		part.content = []byte(p.joined(value, ",", func(s string) string { return s }))
	}
	header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if part.mediaType != "" {
		header.Set("Content-Type", part.mediaType)
	}
	to, err := w.CreatePart(header)
	if err == nil {
		_, err = to.Write(part.content)
	}
	return err
}

// quote escapes a field's or a file's name as browsers do.
func quote(name string) string {
	return `"` + strings.NewReplacer(`"`, "%22", `\`, "%5C", "\r", "%0D", "\n", "%0A").Replace(name) + `"`
}

type file struct {
	name, mediaType string
	content         []byte
}

// parseFile reads a file as [FileHelp] describes it.
func parseFile(text string) (file, error) {
	head, data, _ := strings.Cut(text, ",")
	head, isURL := strings.CutPrefix(head, "data:")
	head, isBase64 := strings.CutSuffix(head, ";base64")
	if !isURL || !isBase64 {
		return file{content: []byte(text)}, nil
	}
	content, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(data, "=\r\n"))
	if err != nil {
		return file{}, errors.New("what follows base64, is not valid base64")
	}
	f := file{content: content}
	head, f.name, _ = strings.Cut(head, ";name=")
	f.mediaType, _, _ = mime.ParseMediaType(head)
	return f, nil
}
