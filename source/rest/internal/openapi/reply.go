package openapi

import (
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tenon/tenon/source/rest/internal/encode"
)

// success returns the forms of the first successful response that has a body, best first.
func (o *Operation) success() []media {
	responses, _ := o.responses.resolve()
	for status, response := range responses.members() {
		if !strings.HasPrefix(status, "2") {
			continue
		}
		response, _ = response.resolve()
		var content []media
		for mediaType, m := range response.get("content").members() {
			content = append(content, media{mediaType: mediaType, schema: m.get("schema")})
		}
		if o.doc.swagger {
			for _, mediaType := range o.listed(o.produces, "produces") {
				content = append(content, media{mediaType: mediaType, schema: response.get("schema")})
			}
			if schema := response.get("schema"); content == nil && schema.Exists() {
				content = []media{{mediaType: encode.JSON, schema: schema}}
			}
		}
		if content != nil {
			slices.SortStableFunc(content, func(a, b media) int { return preference(a) - preference(b) })
			return content
		}
	}
	return nil
}

func (o *Operation) accept() string {
	if content := o.success(); content != nil && encode.ValidHeaderValue(content[0].mediaType) && !strings.Contains(content[0].mediaType, "*") {
		return content[0].mediaType + ", */*;q=0.1"
	}
	return ""
}

// Returns outlines the fields of a successful reply in about limit bytes, or
// returns "" if the document does not give them.
func (o *Operation) Returns(limit int) string {
	content := o.success()
	if content == nil {
		return ""
	}
	var s *jsonschema.Schema
	for depth := 3; depth > 0; depth-- {
		c := &converter{depth: depth, left: 5000, reply: true}
		if read := c.schema(content[0].schema, 0); c.err == nil {
			s = read
			break
		}
	}
	if s == nil {
		return ""
	}
	for depth := 3; ; depth-- {
		if text := outline(s, depth); len(text) <= limit || depth == 1 || depth == 2 && len(outline(s, 1)) < limit/4 {
			return Shorten(text, limit)
		}
	}
}
