package tenon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/render"
)

// maxMedia bounds the bytes of a reply that no budget cuts, so that in base64
// they still fit in one message.
const maxMedia = 10 << 20

// render turns a handler's result into the reply.
func (t *tool) render(ctx context.Context, v any, offset int) (*mcp.CallToolResult, error) {
	o := render.Options{
		Budget: t.Budget, Offset: offset, OffsetName: t.offsetName,
		ListName: t.ListName, JSONText: t.JSONText, Wrote: !t.ReadOnly,
	}
	text := ""
	if result, ok := pointee(v).(Result); ok {
		v, text, o.Hint = result.Value, result.Text, result.Hint
	}
	v = pointee(v)
	if content, ok, err := renderContent(ctx, v, o); ok {
		if err == nil && t.output != nil {
			err = errors.New("the tool has an output schema, but its result is not data")
		}
		return &mcp.CallToolResult{Content: content}, err
	}
	halves, err := renderData(ctx, v, text, o)
	if err == nil && t.output != nil {
		if err = t.output.Check(halves.JSON); err != nil {
			err = fmt.Errorf("the result breaks the output schema: %w", err)
		}
	}
	return &mcp.CallToolResult{Content: Content{Text(halves.Text)}, StructuredContent: json.RawMessage(halves.JSON)}, err
}

// pointee lets a handler return a pointer to one of this package's results.
func pointee(v any) any {
	switch v.(type) {
	case *Result, *Table, *Document, *Content, *string:
		if p := reflect.ValueOf(v); !p.IsNil() {
			return p.Elem().Interface()
		}
		return nil
	}
	return v
}

// renderContent renders the results that are not data.
func renderContent(ctx context.Context, v any, o render.Options) (content Content, ok bool, err error) {
	switch v := v.(type) {
	case nil, struct{}:
		content = Content{Text("Done.")}
	case string:
		content = Content{Text(v)}
	case mcp.Content:
		content = Content{v}
	case []mcp.Content:
		content = v
	case Content:
		content = v
	case Document:
		text, err := render.Lines(v.Header, until(ctx, v.Lines), v.More, o)
		return Content{Text(text)}, true, err
	default:
		return nil, false, nil
	}
	content, err = fit(content, o)
	return content, true, err
}

// fit shares the budget among the blocks that hold text.
func fit(content Content, o render.Options) (Content, error) {
	fitted := make(Content, 0, len(content))
	media, spent, left := 0, false, 0
	for _, block := range content {
		left += render.Length(textIn(block))
	}
	cut := func(text string) string {
		size := render.Length(text)
		if left > o.Budget && size > o.Budget-render.NoteRoom {
			o.Budget, spent = min(o.Budget, size-1), true
			return render.Text(text, o)
		}
		o.Budget, left = o.Budget-size, left-size
		return text
	}
	for _, block := range content {
		switch b := block.(type) {
		case nil:
			continue
		case *mcp.TextContent:
			if spent {
				continue
			}
			block = &mcp.TextContent{Text: cut(b.Text), Meta: b.Meta, Annotations: b.Annotations}
		case *mcp.EmbeddedResource:
			if b.Resource == nil || spent && b.Resource.Blob == nil {
				continue
			}
			resource := *b.Resource
			if media += len(resource.Blob); resource.Blob == nil {
				resource.Text = cut(resource.Text)
			}
			block = &mcp.EmbeddedResource{Resource: &resource, Meta: b.Meta, Annotations: b.Annotations}
		case *mcp.ImageContent:
			media += len(b.Data)
		case *mcp.AudioContent:
			media += len(b.Data)
		}
		fitted = append(fitted, block)
	}
	if media > maxMedia {
		return nil, render.Refusal(fmt.Sprintf("The result holds %d bytes of media, above the limit of %d MiB. Ask for a smaller one.", media, maxMedia>>20))
	}
	return fitted, nil
}

func textIn(block mcp.Content) string {
	if text, ok := block.(*mcp.TextContent); ok {
		return text.Text
	} else if embedded, ok := block.(*mcp.EmbeddedResource); ok && embedded.Resource != nil {
		return embedded.Resource.Text
	}
	return ""
}

func renderData(ctx context.Context, v any, text string, o render.Options) (render.Halves, error) {
	var stream render.Stream
	if list, ok := v.(interface{ stream() render.Stream }); ok {
		stream = list.stream()
	} else if value := reflect.ValueOf(v); yielded(value.Type()) != nil {
		stream.Items = iterate(value)
	} else if t, ok := v.(render.Texter); ok && text == "" {
		return render.Data(v, t.Text(), o)
	} else if text == "" && isPlainSlice(value.Type()) {
		stream.Items = func(yield func(any, error) bool) {
			for i := 0; i < value.Len() && yield(value.Index(i).Interface(), nil); i++ {
			}
		}
	} else {
		return render.Data(v, text, o)
	}
	stream.Items = until(ctx, stream.Items)
	return render.List(stream, o)
}

// isPlainSlice reports whether t's JSON is the list of its items' JSON.
func isPlainSlice(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8 && reflect.PointerTo(t).NumMethod() == 0 &&
		reflect.PointerTo(t.Elem()).NumMethod() == t.Elem().NumMethod()
}

// until ends a sequence with ctx's error, so that skipping to a far offset stops with the call.
func until[T any](ctx context.Context, items iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if items == nil {
			return
		}
		n := 0
		for item, err := range items {
			if n++; err == nil && n%256 == 0 {
				err = ctx.Err()
			}
			if !yield(item, err) {
				return
			}
		}
	}
}
