package tenon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/schema"
)

// Func completes t with a handler, and with the schemas that it does not set.
//
// In is a struct; struct{} takes no arguments. A field is required unless it is
// a pointer, has a default, or is marked omitzero or omitempty. These tags
// describe it: desc, default, enum (with commas between values), minimum,
// maximum, exclusiveMinimum, exclusiveMaximum, multipleOf, minLength,
// maxLength, pattern, format, minItems, maxItems and uniqueItems. A type with a
// method JSONSchema() *Schema describes itself.
//
// Out is any result that a [Handler] may return. A read-only tool whose Out is a
// list, or a struct with one list in it, becomes Paged.
func Func[In, Out any](t Tool, handler func(context.Context, In) (Out, error)) Tool {
	out := reflect.TypeFor[Out]()
	var inputErr, outputErr error
	if t.Input == nil {
		t.Input, inputErr = schema.ForInput(reflect.TypeFor[In]())
	}
	if t.Output == nil {
		t.Output, outputErr = outputSchema(out)
		t.inferred = true
	}
	t.fault = cmp.Or(inputErr, outputErr)
	t.Paged = t.Paged || t.ReadOnly && t.Output != nil && holdsOneList(t.Output)
	if handler == nil {
		return t
	}
	takesArguments := reflect.TypeFor[In]().Size() > 0
	t.Handler = func(ctx context.Context, call *Call) (any, error) {
		var in In
		if takesArguments {
			if err := call.Decode(&in); err != nil {
				return nil, err
			}
		}
		result, err := handler(ctx, in)
		if err == nil && out.Kind() == reflect.Pointer && reflect.ValueOf(result).IsNil() {
			return nil, errors.New("the handler returned a nil result and no error")
		}
		return result, err
	}
	return t
}

// Decode stores the call's arguments in the struct that into points to.
func (c *Call) Decode(into any) error {
	data, err := json.Marshal(c.Args)
	if err != nil {
		return err
	}
	err = schema.Decode(data, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Errorf("%s: the %s is out of range for %s. Correct it and call again.", mismatch.Field, mismatch.Value, mismatch.Type.Kind())
	} else if err != nil {
		return Errorf("An argument is not valid: %v. Correct it and call again.", err)
	}
	return nil
}

// outputSchema describes the data that a result of type t becomes, or returns
// nil if it becomes content alone or cannot be known.
func outputSchema(t reflect.Type) (*Schema, error) {
	if t.Implements(reflect.TypeFor[mcp.Content]()) {
		return nil, nil
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch t {
	case reflect.TypeFor[string](), reflect.TypeFor[Content](), reflect.TypeFor[[]mcp.Content](),
		reflect.TypeFor[Document](), reflect.TypeFor[Result](), reflect.TypeFor[struct{}]():
		return nil, nil
	case reflect.TypeFor[mcp.CallToolResult]():
		return nil, errors.New("result: in place of the SDK's CallToolResult, return a value, tenon.Content or an error")
	case reflect.TypeFor[Table]():
		s := wrapped("columns", &Schema{Type: "array", Items: &Schema{Type: "string"}})
		schema.AddProperty(s, "rows", &Schema{Type: "array", Items: &Schema{Type: "array"}})
		s.Required = append(s.Required, "rows")
		return s, nil
	}
	if list, ok := reflect.Zero(t).Interface().(lister); ok {
		t = reflect.SliceOf(list.itemType())
	} else if item := yielded(t); item != nil {
		t = reflect.SliceOf(item)
	}
	s, err := schema.ForOutput(t)
	switch {
	case err != nil:
		return nil, fmt.Errorf("result: %w", err)
	case s.Type == "" && s.AnyOf == nil:
		return nil, nil
	case s.Type != "object" && s.Type != "array":
		return wrapped("result", s), nil
	}
	return s, nil
}

func holdsOneList(s *Schema) bool {
	lists := 0
	for name, property := range s.Properties {
		if property != nil && property.Type == "array" && (name != "columns" || s.Properties["rows"] == nil) {
			lists++
		}
	}
	return s.Type == "array" || lists == 1
}
