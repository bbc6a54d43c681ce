package tenon

import (
	"iter"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/render"
)

// A List is a result that is read only until the budget is full. An item need
// not outlive its turn.
type List[T any] struct {
	Items  iter.Seq2[T, error]
	Limit  int // the most items on a page; 0 means as many as fit
	Fields any // a struct or map whose fields stand beside the list, or nil
	// More, if set, tells the model how to go on after a number of items. It
	// replaces the advice to pass an offset.
	More func(shown int) string
}

// Each returns the items of a slice, for [List.Items] and [Document.Lines].
func Each[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// A Table is a list of rows, which goes out as {"columns": [...], "rows": [[...]]}.
// A row need not outlive its turn. Cells of type nil, bool, string, int64 and
// float64 are the quickest; json.Number and json.RawMessage are kept exact.
type Table struct {
	Columns []string
	Rows    iter.Seq2[[]any, error]
	Limit   int // the most rows on a page; 0 means as many as fit
}

// A Document is text that is read only until the budget is full, and cut between lines.
type Document struct {
	Header string                   // a first line, or ""
	Lines  iter.Seq2[string, error] // without their line ends
	// More, if set, tells the model how to go on after a number of lines.
	More func(shown int) string
}

// A Result is a value with words of its own.
type Result struct {
	Value any
	// Text is the text half, as long as nothing is cut. Some hosts show only
	// this half, so it must say all that Value says.
	Text string
	// Hint is added to a result that was cut, to say how to ask for less.
	Hint string
}

// An Object is a JSON object whose fields keep their order.
type Object []Field

// A Field is one member of an [Object].
type Field struct {
	Name  string
	Value any
}

// MarshalJSON writes the fields in order.
func (o Object) MarshalJSON() ([]byte, error) {
	data := append(make([]byte, 0, 32*len(o)+2), '{')
	for i, field := range o {
		if i > 0 {
			data = append(data, ',')
		}
		data, _ = jsontext.AppendQuote(data, field.Name) // an invalid byte becomes U+FFFD
		var err error
		if data, err = render.Append(append(data, ':'), field.Value); err != nil {
			return nil, err
		}
	}
	return append(data, '}'), nil
}

// Content is a result made of blocks: text, images, audio, resources and links.
// A handler may also return one block by itself.
type Content []mcp.Content

// Text returns a block of text.
func Text(text string) mcp.Content { return &mcp.TextContent{Text: text} }

// Image returns a block that holds an image.
func Image(data []byte, mimeType string) mcp.Content {
	return &mcp.ImageContent{Data: data, MIMEType: mimeType}
}

// Audio returns a block that holds sound.
func Audio(data []byte, mimeType string) mcp.Content {
	return &mcp.AudioContent{Data: data, MIMEType: mimeType}
}

// Link returns a block that points to a resource.
func Link(uri, name string) mcp.Content { return &mcp.ResourceLink{URI: uri, Name: name} }

// Embed returns a block that holds a resource's text.
func Embed(uri, mimeType, text string) mcp.Content {
	return &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: uri, MIMEType: mimeType, Text: text}}
}

// A lister is a List of any type.
type lister interface {
	stream() render.Stream
	itemType() reflect.Type
}

func (l List[T]) itemType() reflect.Type { return reflect.TypeFor[T]() }

func (l List[T]) stream() render.Stream {
	return render.Stream{Items: untyped(l.Items), Limit: l.Limit, Fields: l.Fields, More: l.More}
}

func (t Table) stream() render.Stream {
	return render.Stream{Items: untyped(t.Rows), Limit: t.Limit, Columns: append([]string{}, t.Columns...)}
}

func untyped[T any](items iter.Seq2[T, error]) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) {
		if items != nil {
			items(func(item T, err error) bool { return yield(item, err) })
		}
	}
}

// yielded returns T if t is an iter.Seq[T] or an iter.Seq2[T, error], or else nil.
func yielded(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Func && (t.CanSeq() || t.CanSeq2() && t.In(0).In(1) == reflect.TypeFor[error]()) {
		return t.In(0).In(0)
	}
	return nil
}

// iterate ranges over a value whose type yielded accepts.
func iterate(seq reflect.Value) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) {
		switch {
		case seq.IsNil():
		case seq.Type().CanSeq():
			seq.Seq()(func(item reflect.Value) bool { return yield(item.Interface(), nil) })
		default:
			seq.Seq2()(func(item, failure reflect.Value) bool {
				err, _ := failure.Interface().(error)
				return yield(item.Interface(), err)
			})
		}
	}
}
