package tenon

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// answerTime is how long the user has to answer a question.
const answerTime = 10 * time.Minute

// A dialog is the questions and answers of one call, over all its rounds. The
// server keeps none of it: between rounds it travels with the client, signed.
type dialog struct {
	subject any                  // the call's arguments, which the state is bound to
	state   string               // as the client sent it
	replies mcp.InputResponseMap // this round's

	answers mcp.InputResponseMap // all that are verified; nil until state is opened
	asked   int
}

type dialogState struct {
	Expires int64                `json:"expires"`
	Pending []string             `json:"pending"`
	Answers mcp.InputResponseMap `json:"answers,omitempty"`
}

// needsInput ends a round.
type needsInput struct {
	requests mcp.InputRequestMap
	state    string
}

func (*needsInput) Error() string { return "waiting for the client's answer" }

// ask returns the answers to requests, or a needsInput for those that have none yet.
func (r *request) ask(requests mcp.InputRequestMap) (mcp.InputResponseMap, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.openState(); err != nil {
		return nil, err
	}
	answers, open := mcp.InputResponseMap{}, mcp.InputRequestMap{}
	for key, request := range requests {
		if answer := r.dialog.answers[key]; answer != nil {
			answers[key] = answer
		} else if err := r.canAnswer(request); err != nil {
			return nil, err
		} else {
			open[key] = request
		}
	}
	if len(open) == 0 {
		return answers, nil
	}
	state, err := json.Marshal(dialogState{time.Now().Add(answerTime).Unix(), slices.Sorted(maps.Keys(open)), r.dialog.answers})
	if err != nil {
		return nil, err
	}
	payload := base64.RawURLEncoding.EncodeToString(state)
	return nil, &needsInput{open, payload + "." + r.sign(payload)}
}

// openState verifies the state, and takes the replies to the questions that it was waiting for.
func (r *request) openState() error {
	d := &r.dialog
	if d.answers != nil {
		return nil
	}
	var state dialogState
	if d.state != "" {
		payload, signature, _ := strings.Cut(d.state, ".")
		data, err := base64.RawURLEncoding.DecodeString(payload)
		if err != nil || !hmac.Equal([]byte(signature), []byte(r.sign(payload))) || json.Unmarshal(data, &state) != nil {
			return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "requestState was not issued by this server for this caller and these arguments; call again without it. Replicas must share TENON_SIGNING_KEY"}
		}
		if time.Now().Unix() > state.Expires {
			return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "requestState has expired; call again without it"}
		}
	}
	d.answers = mcp.InputResponseMap{}
	maps.Copy(d.answers, state.Answers)
	for _, key := range state.Pending {
		if reply := d.replies[key]; reply != nil {
			d.answers[key] = reply
		}
	}
	return nil
}

// sign binds a payload to the caller, the tool and its arguments.
func (r *request) sign(payload string) string {
	mac := hmac.New(sha256.New, r.server.signingKey())
	_ = json.NewEncoder(mac).Encode([]any{r.caller.identity(), r.name, r.dialog.subject, payload}) // plain values always encode
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}
