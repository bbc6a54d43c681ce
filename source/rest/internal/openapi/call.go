package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/source/rest/internal/encode"
)

// A Call is what an operation takes, and how that is sent.
type Call struct {
	Inputs []Input
	// Body is nil if the operation has none.
	Body         *encode.Body
	BodyRequired bool
	// Accept is the value of the Accept header, or "" if the document gives no media type.
	Accept string
}

// An Input is a parameter, a field of the body, or with no Name the body as a
// whole (beside named fields: the rest of it).
type Input struct {
	encode.Param
	Schema *jsonschema.Schema
	// Required, for a field of the body, holds only if a body is sent.
	Required bool
	// Preset is the value that the document gives for a required parameter.
	Preset any
	// Reserved marks a credential, or a header that belongs to HTTP itself.
	Reserved bool
}

// Detail says how much of an operation's schemas to keep.
type Detail struct {
	Schemas int // about the most schemas to read; nested ones beyond that are left open
	Prose   int // the most bytes of each description
	// Listed says that the schemas will be those of a tool, which every host must accept.
	Listed bool
}

// Call reads what the operation takes. An error is the reason why it cannot be called.
func (o *Operation) Call(detail Detail) (*Call, error) {
	for _, depth := range []int{10, 6, 4, 3, 2, 1} {
		c := &converter{depth: depth, left: detail.Schemas, prose: detail.Prose}
		if depth == 1 {
			c.left = 100_000 // the inputs themselves cannot be left out
		}
		call, err := o.call(c)
		if err = cmp.Or(c.err, err); err == errTooLarge {
			continue
		}
		if err == nil && detail.Listed {
			for _, in := range call.Inputs {
				wordEnums(in.Schema)
			}
		}
		return call, err
	}
	return nil, errTooLarge
}

func (o *Operation) call(c *converter) (*Call, error) {
	parameters, err := o.allParameters()
	if err != nil {
		return nil, err
	}
	call := &Call{Accept: o.accept()}
	names := placeholders(o.Path)
	for _, p := range parameters {
		in, name := strings.ToLower(p.get("in").Str), p.get("name").String()
		switch {
		case in == "body":
			err = call.addBody(c, o.swaggerContent(p.get("schema")), p)
		case in == "formdata":
			call.addFormField(o, o.input(c, p, encode.InBody))
		case name == "":
			err = errors.New("a parameter has no name")
		case in == encode.InPath:
			if slices.Contains(names, name) {
				names = slices.DeleteFunc(names, func(n string) bool { return n == name })
				call.Inputs = append(call.Inputs, o.input(c, p, in))
			}
		case in == encode.InHeader && !encode.ValidHeaderName(name):
			err = fmt.Errorf("%q is not a valid name for a header", name)
		case in == encode.InQuery || in == encode.InHeader || in == encode.InCookie:
			call.Inputs = append(call.Inputs, o.input(c, p, in))
		default:
			err = fmt.Errorf("parameter %q is in %q, which is no part of a request", name, in)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, name := range names { // in the path, but never declared
		call.Inputs = append(call.Inputs, Input{
			Param: encode.Param{Name: name, In: encode.InPath}, Schema: &jsonschema.Schema{Type: "string"}, Required: true,
		})
	}
	body, err := o.body.resolve()
	if err != nil {
		return nil, err
	}
	var content []media
	for mediaType, m := range body.get("content").members() {
		content = append(content, media{mediaType, m.get("schema"), m.get("encoding")})
	}
	return call, call.addBody(c, content, body)
}

// allParameters returns the path's parameters and the operation's, which replace them.
func (o *Operation) allParameters() ([]node, error) {
	var all []node
	place := map[string]int{}
	for _, list := range []node{o.shared, o.parameters} {
		list, err := list.resolve()
		if err != nil {
			return nil, err
		}
		if list.IsObject() && len(list.Map()) > 0 || list.Type == gjson.String {
			return nil, errors.New("its parameters are not a list")
		}
		for p := range list.items() {
			if p, err = p.resolve(); err != nil {
				return nil, err
			}
			key := p.get("in").Str + " " + p.get("name").String()
			if strings.HasPrefix(key, encode.InHeader) {
				key = strings.ToLower(key)
			}
			if i, ok := place[key]; ok {
				all[i] = p
			} else {
				place[key], all = len(all), append(all, p)
			}
		}
	}
	return all, nil
}

func (o *Operation) input(c *converter, p node, in string) Input {
	input := Input{
		Param:    encode.Param{Name: p.get("name").String(), In: in, Style: p.get("style").Str},
		Required: p.get("required").Bool() || in == encode.InPath,
	}
	schema := p.get("schema")
	for mediaType, m := range p.get("content").members() {
		if schema = m.get("schema"); encode.IsJSON(mediaType) {
			input.Style = "json"
		}
	}
	if !schema.Exists() {
		schema = p // version 2 writes the schema into the parameter
	}
	if o.doc.swagger {
		format := p.get("collectionFormat").Str
		input.Explode = format == "multi"
		input.Style = cmp.Or(map[string]string{"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}[format], "form")
	} else {
		input.Explode = explodes(p, in)
	}

	s := c.read(schema, 1)
	if c.prose > 0 {
		s.Description = cmp.Or(Plain(p.get("description").Str, c.prose), s.Description)
	}
	if s.Format == "date-time" && strings.Contains(strings.ReplaceAll(p.get("description").Str, "-DDT", ""), "YYYY-MM-DD") {
		s.Format = "" // the prose asks for a date, which the format would refuse
	}
	s.Deprecated, s.ReadOnly = s.Deprecated || p.get("deprecated").Bool(), false
	if input.Required && in != encode.InPath && s.Default != nil {
		input.Preset = scalar(node{Result: gjson.ParseBytes(s.Default)})
	}
	if input.Required && in == encode.InHeader && len(s.Enum) == 1 {
		input.Preset = s.Enum[0]
	}
	if settle(s); s.Type == "" && s.Types == nil && s.AnyOf == nil {
		s.Type = "string"
	}
	input.Schema = s
	input.Reserved = in == encode.InHeader && Reserved(input.Name) || o.doc.isKey(in, input.Name) ||
		in != encode.InPath && undeclaredKey(input.Name, p.get("description").Str)
	return input
}

// undeclaredKey reports whether a parameter is a credential that the document
// has no security scheme for. A bare "token" is as often a page's.
func undeclaredKey(name, description string) bool {
	switch strings.TrimPrefix(strings.ReplaceAll(Snake(name), "_", ""), "x") {
	case "apikey", "apitoken", "accesstoken", "authtoken", "oauthtoken", "privatetoken":
		return true
	case "token":
		description = strings.ToLower(description)
		return strings.Contains(description, "authentication token") || strings.Contains(description, "access token")
	}
	return name == "_method"
}

func explodes(p node, in string) bool {
	if explode := p.get("explode"); explode.Exists() {
		return explode.Bool()
	}
	style := p.get("style").Str
	return style == "form" || style == "" && in != encode.InPath && in != encode.InHeader
}

// Reserved reports whether a header carries a credential, or decides where and
// how a request travels. A model sets none of them.
func Reserved(header string) bool {
	switch header = strings.ToLower(header); header {
	case "authorization", "proxy-authorization", "cookie", "host", "forwarded", "accept", "accept-encoding",
		"content-type", "content-length", "transfer-encoding", "connection", "upgrade", "te", "expect",
		"x-http-method", "x-http-method-override", "x-method-override", "x-original-url", "x-rewrite-url":
		return true
	}
	return strings.HasPrefix(header, "x-forwarded-")
}

// placeholders returns the names in braces in a path, once each.
func placeholders(path string) []string {
	var names []string
	for _, part := range strings.Split(path, "{")[1:] {
		if name, _, ok := strings.Cut(part, "}"); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
