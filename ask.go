package tenon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/internal/schema"
)

// ErrDeclined is what [Ask] returns when the user declines or dismisses the
// question. A handler may return it as it is.
var ErrDeclined error = &Error{Message: "The user did not agree. Do not call again unless they ask you to."}

// Ask puts a question to the user, who answers by filling in a form made from
// T. T is a struct of strings, numbers, booleans and lists of enums, tagged as
// for [Func]; struct{} asks for a plain yes or no.
//
// Until the answer is there, Ask returns an error that the handler must return.
// The handler then runs again from its start, and Ask returns the answer. So ask
// before changing anything, and ask in the same order each time.
func Ask[T any](ctx context.Context, message string) (answer T, err error) {
	r := requestFrom(ctx)
	if r == nil {
		return answer, errNoRequest
	}
	form, err := schema.ForInput(reflect.TypeFor[T]())
	if err != nil {
		return answer, err
	}
	r.mu.Lock()
	r.dialog.asked++
	key := "question" + strconv.Itoa(r.dialog.asked)
	r.mu.Unlock()
	args, err := r.askUser(key, message, form)
	if err != nil {
		return answer, err
	}
	return answer, (&Call{Args: args}).Decode(&answer)
}

// AskClient is [Ask] for any of the SDK's input requests, several at a time:
// elicitation, sampling and roots. Each key must be unique within the call. A
// client of 2026-07-28 that cannot serve one gets the protocol's own error.
func AskClient(ctx context.Context, requests mcp.InputRequestMap) (mcp.InputResponseMap, error) {
	r := requestFrom(ctx)
	if r == nil {
		return nil, errNoRequest
	}
	answers, err := r.ask(requests)
	if lacking, ok := err.(*lacksCapability); ok && r.client().ProtocolVersion() >= firstModern {
		return nil, &jsonrpc.Error{
			Code: mcp.CodeMissingRequiredClientCapabilities, Message: lacking.Error(),
			Data: fmt.Appendf(nil, `{"requiredCapabilities":{%q:{}}}`, lacking.name),
		}
	}
	return answers, err
}

// lacksCapability is the refusal of a question that the client cannot serve.
type lacksCapability struct {
	error // an [Error]
	name  string
}

func (l *lacksCapability) Unwrap() error { return l.error }

// A client is what every request to a server can say of its sender.
type client interface {
	ClientCapabilities() *mcp.ClientCapabilities
	ProtocolVersion() string
}

func (r *request) client() client { return r.mcp.(client) }

var errNoRequest = errors.New("only a handler can ask a question")

// confirm has the user accept the tool's question before it runs.
func (r *request) confirm(t *tool, args map[string]any) error {
	if t.Confirm == "" {
		return nil
	}
	_, err := r.askUser("confirm", t.confirm.Fill(args), nil)
	return err
}

func (r *request) askUser(key, message string, form *Schema) (map[string]any, error) {
	input, err := schema.Compile(form)
	if err != nil {
		return nil, err
	}
	replies, err := r.ask(mcp.InputRequestMap{key: &mcp.ElicitParams{Mode: "form", Message: message, RequestedSchema: input.Listing().JSON()}})
	if err != nil {
		return nil, err
	}
	reply, ok := replies[key].(*mcp.ElicitResult)
	if !ok || reply.Action != "accept" {
		return nil, ErrDeclined
	}
	if form == nil || reply.Content == nil {
		reply.Content = map[string]any{}
	}
	for name, v := range reply.Content {
		if n, ok := v.(float64); ok && math.Abs(n) >= 1<<53 { // the SDK has rounded it
			return nil, Errorf("The user's answer for %s is too large a number to arrive exactly. Tell the user.", name)
		}
	}
	content, err := schema.Plain(reply.Content)
	if err != nil {
		return nil, err
	}
	args, faults := input.Check(content)
	if len(faults) > 0 {
		return nil, Errorf("The user's answer is not valid (%s). Call again to ask once more.", faults[0])
	}
	return args, nil
}

// canAnswer refuses a request that the client has not said it can serve.
//
//lint:file-ignore SA1019 Sampling and roots are deprecated, but still part of the protocol.
func (r *request) canAnswer(request mcp.InputRequest) error {
	can := cmp.Or(r.client().ClientCapabilities(), &mcp.ClientCapabilities{})
	able, name, what := can.Sampling != nil, "sampling", "consult the client's model"
	switch request := request.(type) {
	case *mcp.ListRootsParams:
		able, name, what = can.RootsV2 != nil, "roots", "list the client's roots"
	case *mcp.ElicitParams:
		able, name, what = false, "elicitation", "put a question to the user"
		if modes := can.Elicitation; modes != nil && request.URL != "" {
			able = modes.URL != nil
		} else if modes != nil {
			able = modes.Form != nil || modes.URL == nil
		}
	}
	if able {
		return nil
	}
	why := "which this client cannot do"
	if x, _ := r.parent.Value(exchangeKey{}).(*exchange); x != nil && x.sessionless && r.client().ProtocolVersion() < firstModern {
		why = "for which a client older than MCP " + firstModern + " needs a session, and this one has none (reconnect, or see http.sessions)"
	}
	return &lacksCapability{Errorf("%s must first %s (MCP %s), %s, so it did not go ahead. Tell the user; do not retry.", r.name, what, name, why), name}
}
