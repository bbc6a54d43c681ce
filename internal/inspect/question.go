package inspect

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/wire"
)

// A question is the server's request for input. Every open page shows it until one answers.
type question struct {
	ID      string  `json:"id"`
	Message string  `json:"message"`
	URL     string  `json:"url,omitempty"` // to visit, in place of a form
	Fields  []field `json:"fields"`

	schema wire.Schema
	reply  chan *mcp.ElicitResult
}

// asker returns what puts the questions of one connection, which lasts as long as life.
func (in *Inspector) asker(life context.Context) func(context.Context, *mcp.ElicitParams) (*mcp.ElicitResult, error) {
	return func(ctx context.Context, params *mcp.ElicitParams) (*mcp.ElicitResult, error) {
		schema, _ := json.Marshal(params.RequestedSchema) // it came from JSON
		q := &question{ID: rand.Text(), Message: params.Message, URL: params.URL, schema: wire.ParseSchema(schema), reply: make(chan *mcp.ElicitResult, 1)}
		q.Fields = requiredFirst(formOf(q.schema))
		in.feed.change(func(s *state) { s.Questions = append(slices.Clip(s.Questions), q) })
		defer in.feed.change(func(s *state) {
			s.Questions = slices.DeleteFunc(slices.Clone(s.Questions), func(other *question) bool { return other == q })
		})
		select {
		case reply := <-q.reply:
			if reply.Action == "accept" {
				in.feed.change(func(s *state) { s.accepted++ })
			}
			return reply, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-life.Done():
			return nil, life.Err()
		}
	}
}

// requiredFirst orders a question's fields, whose own order the SDK does not keep.
func requiredFirst(fields []field) []field {
	required := slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return !f.Required })
	return append(required, slices.DeleteFunc(fields, func(f field) bool { return f.Required })...)
}

type answer struct {
	ID      string `json:"id"`
	Action  string `json:"action"`  // accept, decline or cancel
	Content string `json:"content"` // a JSON object
}

// answer leaves the question open if the content does not fit its form.
func (in *Inspector) answer(_ context.Context, a answer) (none struct{}, err error) {
	open := in.feed.now().Questions
	i := slices.IndexFunc(open, func(q *question) bool { return q.ID == a.ID })
	if i < 0 {
		return none, errors.New("the server no longer waits for this answer")
	}
	if !slices.Contains([]string{"accept", "decline", "cancel"}, a.Action) {
		return none, fmt.Errorf("%q is not accept, decline or cancel", a.Action)
	}
	q, reply := open[i], &mcp.ElicitResult{Action: a.Action}
	if a.Action == "accept" && q.URL == "" {
		if err := q.schema.Validate([]byte(a.Content)); err != nil {
			return none, err
		}
		reply.Content = exactValues(a.Content)
	}
	select {
	case q.reply <- reply:
	default: // another page was first
	}
	return none, nil
}

// exactValues decodes a flat object for the SDK, which validates Go's own types only.
func exactValues(object string) map[string]any {
	values := map[string]any{}
	for key, value := range gjson.Parse(object).ForEach {
		values[key.Str] = value.Value()
		if n, err := strconv.ParseInt(value.Raw, 10, 64); err == nil {
			values[key.Str] = n
		} else if n, err := strconv.ParseUint(value.Raw, 10, 64); err == nil {
			values[key.Str] = n
		}
	}
	return values
}
