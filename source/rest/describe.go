package rest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source/rest/internal/encode"
	"github.com/tenon/tenon/source/rest/internal/openapi"
)

// signatureRoom is about the most bytes that the arguments take in a description.
const signatureRoom = 6000

func (f *finder) describe(_ context.Context, args describeArgs) (string, error) {
	o, p, err := f.find(args.Operation)
	if err != nil {
		return "", err
	}
	root := relabelled(p.schema, gjson.ParseBytes(p.params.Schema()))
	if args.Argument != "" {
		return describeArgument(root, args.Argument)
	}
	lines := []string{o.Name + ": " + o.Method + " " + o.Path}
	if o.Deprecated {
		lines[0] += " (deprecated)"
	}
	if prose := o.Prose(800); prose != "" {
		lines = append(lines, prose)
	}
	if len(root.PropertyOrder) == 0 {
		lines = append(lines, "Call it with "+f.toolFor(o)+". It takes no arguments.")
	} else {
		fields := describeFields(root)
		lines = append(lines, "Call it with "+f.toolFor(o)+". Arguments (? marks an optional one):", fields)
		if strings.Contains(fields, "…") || slices.ContainsFunc(root.PropertyOrder, func(name string) bool { return objectsIn(root.Properties[name]) != nil }) {
			lines = append(lines, "For all about one of them, call again with its name as argument.")
		}
	}
	if returns := o.Returns(900); strings.Trim(returns, "[]") != "" {
		lines = append(lines, "Returns: "+returns)
	}
	return strings.Join(lines, "\n"), nil
}

// describeFields writes a line for each field, in as much detail as there is room for.
func describeFields(object *tenon.Schema) string {
	var text string
	for _, detail := range []struct{ depth, prose int }{{3, 240}, {2, 160}, {1, 100}, {0, 80}, {0, 0}} {
		var required, optional []string
		for _, name := range object.PropertyOrder {
			// Documents often forget to require a body that the API needs.
			if s := object.Properties[name]; slices.Contains(object.Required, name) || strings.HasSuffix(s.Description, requiredWithBody) {
				required = append(required, describeField(name, s, detail.depth, detail.prose))
			} else {
				optional = append(optional, describeField(name+"?", s, detail.depth, detail.prose))
			}
		}
		if text = strings.Join(append(required, optional...), "\n"); len(text) <= signatureRoom {
			break
		}
	}
	return text
}

func describeField(label string, s *tenon.Schema, depth, prose int) string {
	line := label + ": " + openapi.Signature(s, depth)
	if constraints := openapi.Constraints(s); constraints != nil {
		line += " (" + strings.Join(constraints, ", ") + ")"
	}
	if s.Description != "" && prose > 0 {
		line += " — " + shortenProse(s.Description, prose)
	}
	return line
}

// shortenProse cuts a description, but keeps the sentences that were added to its end.
func shortenProse(text string, limit int) string {
	end := len(text)
	for _, added := range []string{"Default ", encode.FileHelp, sentAs, requiredWithBody} {
		if i := strings.LastIndex(text, added); i >= 0 {
			end = min(end, i)
		}
	}
	return strings.TrimSpace(openapi.Shorten(strings.TrimSpace(text[:end]), limit) + " " + text[end:])
}

func describeArgument(root *tenon.Schema, path string) (string, error) {
	s := root
	for name := range strings.SplitSeq(path, ".") {
		name = strings.TrimSuffix(name, "[]")
		var names []string
		var next *tenon.Schema
		for _, object := range objectsIn(s) {
			if names = append(names, object.PropertyOrder...); next == nil {
				next = object.Properties[name]
			}
		}
		if s = next; s == nil {
			return "", tenon.NotFound("argument", name, slices.Compact(slices.Sorted(slices.Values(names))))
		}
	}
	objects := objectsIn(s)
	if objects == nil {
		return describeField(path, s, 4, 1000), nil
	}
	parts := []string{describeField(path, s, 0, 1000)}
	for i, object := range objects {
		heading := "Its fields:"
		if len(objects) > 1 {
			heading = fmt.Sprintf("The fields of alternative %d:", i+1)
		}
		parts = append(parts, heading, describeFields(object))
	}
	return strings.Join(parts, "\n"), nil
}

// objectsIn returns the objects with named fields that s is, lists or may be.
func objectsIn(s *tenon.Schema) (objects []*tenon.Schema) {
	if len(s.PropertyOrder) > 0 {
		return []*tenon.Schema{s}
	}
	if s.Items != nil {
		objects = objectsIn(s.Items)
	}
	for _, alternative := range s.AnyOf {
		objects = append(objects, objectsIn(alternative)...)
	}
	return objects
}

// relabelled copies a schema, with its properties named as in its listing. The
// listing itself will not do, since it cannot say that a value may be null.
func relabelled(s *tenon.Schema, listing gjson.Result) *tenon.Schema {
	if s == nil {
		return nil
	}
	out := *s
	out.Items = relabelled(s.Items, listing.Get("items"))
	if alternatives := listing.Get("anyOf").Array(); len(alternatives) == len(s.AnyOf) {
		out.AnyOf = slices.Clone(s.AnyOf)
		for i, alternative := range alternatives {
			out.AnyOf[i] = relabelled(s.AnyOf[i], alternative)
		}
	}
	if names := propertyNames(listing); len(names) == len(s.PropertyOrder) && names != nil {
		out.PropertyOrder, out.Properties, out.Required = names, map[string]*tenon.Schema{}, nil
		properties := listing.Get("properties").Map()
		for i, original := range s.PropertyOrder {
			out.Properties[names[i]] = relabelled(s.Properties[original], properties[names[i]])
			if slices.Contains(s.Required, original) {
				out.Required = append(out.Required, names[i])
			}
		}
	}
	return &out
}
