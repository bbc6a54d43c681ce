package openapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tenon/tenon/source/rest/internal/encode"
)

// A media is one of the forms that a body may take.
type media struct {
	mediaType        string
	schema, encoding node
}

// preference orders media types by how well a model's arguments fit them.
func preference(m media) int {
	switch essence := encode.Essence(m.mediaType); {
	case essence == encode.JSON:
		return 0
	case encode.IsJSON(essence) && !strings.Contains(essence, "*"):
		return 1
	case essence == encode.Form:
		return 2
	case essence == encode.Multipart:
		return 3
	}
	return 4
}

// addBody adds the inputs of the first media type that can be written.
func (call *Call) addBody(c *converter, content []media, body node) error {
	slices.SortStableFunc(content, func(a, b media) int { return preference(a) - preference(b) })
	var refused []string
	for _, m := range content {
		s := c.read(m.schema, 0)
		if s.AnyOf != nil && !slices.ContainsFunc(s.AnyOf, func(part *jsonschema.Schema) bool { return !hasFields(part) }) {
			fold(s)
		}
		settle(s)
		if call.Body = bodyFor(m, s); call.Body == nil {
			refused = append(refused, m.mediaType)
			continue
		}
		call.BodyRequired = body.get("required").Bool()
		whole := Input{Param: encode.Param{In: encode.InBody}, Schema: s, Required: call.BodyRequired}
		if s.Properties == nil {
			if c.prose > 0 {
				s.Description = cmp.Or(Plain(body.get("description").Str, c.prose), s.Description, "The request's body.")
			}
			if call.Body.File {
				explainFile(s)
			}
			call.Inputs = append(call.Inputs, whole)
			return nil
		}
		encodings := m.encoding.Map()
		for _, name := range s.PropertyOrder {
			call.addField(Input{
				Param:    encoded(name, node{encodings[name], m.encoding.file}),
				Schema:   s.Properties[name],
				Required: slices.Contains(s.Required, name),
			})
		}
		if s.AdditionalProperties != nil && !closed(s) {
			whole.Required, whole.Schema = false, &jsonschema.Schema{
				Type: "object", AdditionalProperties: s.AdditionalProperties, Description: "Any further fields of the request's body.",
			}
			call.Inputs = append(call.Inputs, whole)
		}
		return nil
	}
	if refused != nil {
		return fmt.Errorf("its body is %s, which is not supported", strings.Join(refused, " or "))
	}
	return nil
}

func hasFields(s *jsonschema.Schema) bool {
	return len(s.Properties) > 0 || s.Required != nil || slices.ContainsFunc(s.AnyOf, hasFields)
}

// bodyFor returns how to write a value of schema s, or nil if there is no way.
// It gives s the type that the media type implies.
func bodyFor(m media, s *jsonschema.Schema) *encode.Body {
	body := &encode.Body{MediaType: m.mediaType, Fields: map[string]encode.Param{}}
	essence := encode.Essence(m.mediaType)
	family, _, _ := strings.Cut(essence, "/")
	untyped := s.Type == "" && s.Types == nil && s.AnyOf == nil
	text := untyped || s.Type == "string"
	switch {
	case encode.IsJSON(essence) || strings.HasSuffix(essence, "/*") && !text:
		if strings.Contains(essence, "*") {
			body.MediaType = encode.JSON
		}
		return body
	case essence == encode.Form || essence == encode.Multipart:
		if untyped {
			s.Type = "object"
		} else if s.Type != "object" && !slices.Contains(s.Types, "object") {
			return nil
		}
		return body
	case !text || family == "multipart":
		return nil
	case slices.Contains([]string{"*", "image", "audio", "video"}, family),
		slices.Contains([]string{encode.Binary, "application/pdf", "application/zip", "application/gzip", "application/x-tar"}, essence):
		body.File = true
	case family == "text":
		body.MediaType = strings.Replace(m.mediaType, "*", "plain", 1)
	case s.Format == "binary" || untyped:
		return nil
	}
	s.Type = "string"
	return body
}

// encoded reads the encoding object of a form's field.
func encoded(name string, encoding node) encode.Param {
	p := encode.Param{Name: name, In: encode.InBody}
	if style := encoding.get("style").Str; style != "" || encoding.get("explode").Exists() {
		p.Style, p.Explode = cmp.Or(style, "form"), explodes(encoding, encode.InBody)
	}
	if mediaType := encoding.get("contentType").Str; encode.IsJSON(mediaType) && p.Style == "" {
		p.Style = "json"
	} else if !strings.ContainsAny(mediaType, ",*") && encode.ValidHeaderValue(mediaType) {
		p.MediaType = mediaType
	}
	return p
}

func (call *Call) addField(input Input) {
	if isFile(input.Schema) && encode.Essence(call.Body.MediaType) == encode.Multipart {
		input.File, input.Style = true, ""
		explainFile(input.Schema)
	}
	call.Body.Fields[input.Name] = input.Param
	call.Inputs = append(call.Inputs, input)
}

func isFile(s *jsonschema.Schema) bool {
	return s.Format == "binary" || s.Items != nil && isFile(s.Items) || slices.ContainsFunc(s.AnyOf, isFile)
}

func explainFile(s *jsonschema.Schema) {
	s.Description = strings.TrimSpace(Sentence(s.Description) + " " + encode.FileHelp)
}

// listed returns a list of media types of version 2: the operation's own, or else the API's.
func (o *Operation) listed(own node, key string) []string {
	if types := own.strings(); types != nil {
		return types
	}
	return o.doc.at(key).strings()
}

func (o *Operation) swaggerContent(schema node) []media {
	var content []media
	for _, mediaType := range o.listed(o.consumes, "consumes") {
		content = append(content, media{mediaType: mediaType, schema: schema})
	}
	if content == nil {
		return []media{{mediaType: encode.JSON, schema: schema}}
	}
	return content
}

// addFormField adds a formData parameter of version 2.
func (call *Call) addFormField(o *Operation, input Input) {
	if call.Body == nil {
		call.Body = &encode.Body{MediaType: encode.Form, Fields: map[string]encode.Param{}}
	}
	consumes := o.listed(o.consumes, "consumes")
	if isFile(input.Schema) || slices.Contains(consumes, encode.Multipart) && !slices.Contains(consumes, encode.Form) {
		call.Body.MediaType = encode.Multipart
	}
	call.BodyRequired = call.BodyRequired || input.Required
	call.addField(input)
}
