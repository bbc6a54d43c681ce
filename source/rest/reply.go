package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/bounds"
	"github.com/tenon/tenon/internal/jq"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/rest/internal/encode"
	"github.com/tenon/tenon/source/rest/internal/upstream"
)

// A form is what a reply's body turned out to be, whatever the document says.
type form int

const (
	formEmpty form = iota
	formJSON
	formText
	formImage
	formAudio
	formBinary
)

// A reply is a response with the credentials taken out, and any text in UTF-8.
type reply struct {
	*upstream.Reply
	form      form
	mediaType string
}

func newReply(raw *upstream.Reply, secrets *tenon.Secrets) *reply {
	for _, values := range raw.Header {
		for i := range values {
			values[i] = secrets.Redact(values[i])
		}
	}
	r := &reply{Reply: raw}
	if len(r.Body) == 0 {
		return r
	}
	mediaType, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	sniffed := encode.Essence(http.DetectContentType(r.Body))
	switch r.mediaType = mediaType; {
	case sniffed == "image/png" || sniffed == "image/jpeg" || sniffed == "image/gif" && mediaType != "text/plain" || sniffed == "image/webp":
		r.form, r.mediaType = formImage, sniffed // the types that models take
	case strings.HasPrefix(mediaType, "audio/"):
		r.form = formAudio
	case !strings.HasPrefix(sniffed, "text/") && !strings.HasPrefix(mediaType, "text/") && !encode.IsJSON(mediaType):
		r.form = formBinary
	default:
		r.readText(params["charset"], secrets)
	}
	return r
}

func (r *reply) readText(charset string, secrets *tenon.Secrets) {
	r.Body = textfile.Decode(r.Body)
	if encoding, err := htmlindex.Get(charset); err == nil && !utf8.Valid(r.Body) {
		r.Body, _ = encoding.NewDecoder().Bytes(r.Body) // a bad byte is replaced
	}
	if !utf8.Valid(r.Body) {
		r.Body = bytes.ToValidUTF8(r.Body, []byte("\uFFFD"))
	}
	r.Body, r.form = secrets.RedactBytes(r.Body), formText
	trimmed := bytes.TrimSpace(r.Body)
	if len(trimmed) == 0 {
		r.form = formEmpty
	} else if (encode.IsJSON(r.mediaType) || trimmed[0] == '{' || trimmed[0] == '[') && !bounds.TooDeep(trimmed) &&
		jsontext.Value(trimmed).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		r.Body, r.form = trimmed, formJSON
	}
}

// A receipt stands for a body that is absent or cannot be shown.
type receipt struct {
	Status      int    `json:"status"`
	Location    string `json:"location,omitzero"`
	ContentType string `json:"content_type,omitzero"`
	Bytes       int    `json:"bytes,omitzero"`
	Note        string `json:"note,omitzero"`
}

// value returns the body as a handler's result. A JSON body is left as text, so
// that it keeps its order and its digits, and is only read as far as it is shown.
func (r *reply) value(more string) any {
	switch r.form {
	case formJSON:
		if more != "" {
			return source.Page{Value: r.Body, More: more}
		}
		return json.RawMessage(r.Body)
	case formText:
		if more != "" {
			return tenon.Content{tenon.Text(more), tenon.Text(string(r.Body))}
		}
		return string(r.Body)
	case formImage:
		return tenon.Image(r.Body, r.mediaType)
	case formAudio:
		return tenon.Audio(r.Body, r.mediaType)
	case formBinary:
		return receipt{Status: r.Status, ContentType: r.mediaType, Bytes: len(r.Body), Note: "The reply is binary data, which cannot be shown."}
	}
	done := receipt{Status: r.Status}
	if to, err := r.URL.Parse(r.Header.Get("Location")); err == nil && r.Header.Get("Location") != "" {
		done.Location = to.EscapedPath()
	}
	return done
}

// A view is how a model asked to see a reply.
type view struct {
	query  *jq.Query // nil for all of it
	name   string    // of the parameter that sets query; "" if there is none
	budget int
	wrote  bool
	more   string // how to get the API's next page
}

// compileSelect reads a model's select argument, which may be absent.
func compileSelect(name string, argument any) (*jq.Query, error) {
	text, _ := argument.(string)
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	query, err := jq.Compile(text)
	if err != nil {
		return nil, tenon.Errorf("%s: %v. Nothing was sent. Give a jq program, such as .items | map({id, name}).", name, err)
	}
	return query, nil
}

// show returns the result of a call to an operation.
func (r *reply) show(ctx context.Context, v view) (any, error) {
	if v.query != nil && (r.form == formJSON || r.form == formText) {
		return r.selected(ctx, v)
	}
	result := tenon.Result{Value: r.value(v.more)}
	if v.name != "" && !v.wrote && len(r.Body) > v.budget/2 {
		if r.form == formJSON {
			result.Hint = fmt.Sprintf("To fit more, pass %s, a jq program, to keep only the fields you need. The reply has: %s", v.name, outline(r.Body, v.budget/10))
		} else {
			result.Hint = fmt.Sprintf("Pass %s=\".[%d:]\" to read on.", v.name, v.budget*7/10)
		}
	}
	return result, nil
}

func (r *reply) selected(ctx context.Context, v view) (any, error) {
	var input any = string(r.Body)
	if r.form == formJSON {
		input = jq.Parse(r.Body)
	}
	output, err := v.query.Run(ctx, input)
	switch {
	case err != nil && v.wrote: // the reply cannot be had again
		return tenon.Object{
			{Name: "note", Value: fmt.Sprintf("The call succeeded; do not repeat it. Only %s failed (%v), so this is the whole reply.", v.name, err)},
			{Name: "reply", Value: r.value("")},
		}, nil
	case err != nil && ctx.Err() != nil:
		return nil, err
	case err != nil:
		return nil, tenon.Errorf("%s: %v. The reply has: %s", v.name, err, r.shape())
	case output == nil && v.wrote:
		return r.value(""), nil
	case output == nil:
		return tenon.Object{{Name: "result"}, {Name: "note", Value: v.name + " gave nothing. The reply has: " + r.shape()}}, nil
	}
	if text, ok := output.(string); ok && r.form == formText {
		return text, nil
	}
	data := v.query.Marshal(output)
	if v.more != "" {
		return source.Page{Value: data, More: v.more}, nil
	}
	return data, nil
}

func (r *reply) shape() string {
	if r.form == formText {
		return "one string, since it is not JSON"
	}
	return outline(r.Body, 1200)
}
