package tenon_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

type refund struct {
	ID int `json:"id"`
}

// refunding returns a tool named "t" that needs confirming, and counts its runs.
func refunding(runs *atomic.Int32) tenon.Tool {
	tool := reader(func(_ context.Context, o refund) (string, error) {
		runs.Add(1)
		return fmt.Sprint("refunded ", o.ID), nil
	})
	tool.Confirm = "Refund order {id}?"
	return tool
}

func answering(answer func(message string) *mcp.ElicitResult) *mcp.ClientOptions {
	return &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return answer(req.Params.Message), nil
	}}
}

func TestConfirmAsksInEveryEra(t *testing.T) {
	for _, revision := range []string{newest, older, overSSE} {
		var runs atomic.Int32
		s := newSite(t, team(), refunding(&runs))
		session := s.connect("ada", revision, answering(func(message string) *mcp.ElicitResult {
			return &mcp.ElicitResult{Action: map[string]string{"Refund order 1?": "accept", "Refund order 2?": "decline", "Refund order 3?": "cancel"}[message]}
		}))
		mustHold(t, textOfCall(t, session, refund{1}), "refunded 1")
		mustHold(t, textOfCall(t, session, refund{2}), "did not agree")
		mustHold(t, textOfCall(t, session, refund{3}), "did not agree")
		mustHold(t, textOfCall(t, s.connect("ada", revision, nil), refund{4}), "elicitation", "this client cannot")
		if runs.Load() != 1 {
			t.Errorf("%s: it ran %d times", revision, runs.Load())
		}
	}
}

func TestConfirmWithoutASessionSaysWhy(t *testing.T) {
	options := team()
	options.Sessions = "never"
	session := newSite(t, options, refunding(new(atomic.Int32))).connect("ada", older, answering(func(string) *mcp.ElicitResult { return nil }))
	mustHold(t, textOfCall(t, session, refund{1}), "http.sessions", "did not go ahead")
}

func TestConfirmationIsBoundAndCrossesReplicas(t *testing.T) {
	var runs atomic.Int32
	other := refunding(&runs)
	other.Name = "other"
	replica := func(key string) *site {
		return newSiteWith(t, tenon.Options{SigningKey: key, HTTP: team()}, refunding(&runs), other)
	}
	first, second, stranger := replica("shared"), replica("shared"), replica("")
	asked := first.post("tools/call", `"name":"t","arguments":{"id":1}`, as("ada")...).is(200, "input_required", "Refund order 1?")
	state := gjson.Get(asked.body, "result.requestState").Str
	accept := func(name string, id int, state string) string {
		return fmt.Sprintf(`"name":%q,"arguments":{"id":%d},"requestState":%q,"inputResponses":{"confirm":{"action":"accept"}}`, name, id, state)
	}
	second.post("tools/call", accept("t", 1, ""), as("ada")...).is(200, "input_required")
	second.post("tools/call", accept("t", 2, state), as("ada")...).is(400, "not issued")
	second.post("tools/call", accept("other", 1, state), as("ada")...).is(400, "not issued")
	second.post("tools/call", accept("t", 1, state), as("bob")...).is(400, "not issued")
	second.post("tools/call", accept("t", 1, "A"+state), as("ada")...).is(400, "not issued")
	stranger.post("tools/call", accept("t", 1, state), as("ada")...).is(400, "TENON_SIGNING_KEY")
	if runs.Load() != 0 {
		t.Fatal("it ran without a confirmation")
	}
	second.post("tools/call", accept("t", 1, state), as("ada")...).is(200, "refunded 1")
}

func TestConfirmationExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		srv := tenon.New(tenon.Options{})
		srv.Add(refunding(new(atomic.Int32)))
		c := tenontest.Connect(t, srv, &tenontest.Options{SDK: *answering(func(string) *mcp.ElicitResult {
			time.Sleep(11 * time.Minute)
			return &mcp.ElicitResult{Action: "accept"}
		})})
		_, err := c.Session.CallTool(t.Context(), &mcp.CallToolParams{Name: "t", Arguments: refund{1}})
		mustHold(t, fmt.Sprint(err), "expired")
	})
}

func TestAskGoesThroughSeveralRoundsAndChecksAnswers(t *testing.T) {
	type count struct {
		N int `json:"n" maximum:"9"`
	}
	tool := reader(func(ctx context.Context, _ struct{}) (string, error) {
		a, err := tenon.Ask[count](ctx, "a")
		if err != nil {
			return "", err
		}
		b, err := tenon.Ask[count](ctx, "bb")
		return fmt.Sprint("got ", a.N, b.N), err
	})
	tool.Asks = true
	s := newSite(t, team(), tool)
	for _, revision := range []string{newest, older} {
		session := s.connect("ada", revision, answering(func(message string) *mcp.ElicitResult {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"n": len(message)}}
		}))
		mustHold(t, textOfCall(t, session, nil), "got 1 2")
	}
	state := gjson.Get(s.post("tools/call", `"name":"t"`, as("ada")...).body, "result.requestState").Raw
	s.post("tools/call", `"name":"t","requestState":`+state+`,"inputResponses":{"question1":{"action":"accept","content":{"n":10}}}`, as("ada")...).is(200, "answer is not valid")
}

func TestAuditSeesEveryOutcome(t *testing.T) {
	events := make(chan tenon.Event, 10)
	tool := reader(func(ctx context.Context, o refund) (string, error) {
		if o.ID == 4 {
			<-ctx.Done()
		}
		return "four", []error{nil, nil, tenon.Errorf("no"), fmt.Errorf("boom"), ctx.Err()}[o.ID]
	})
	synctest.Test(t, func(t *testing.T) {
		c, _, _ := serveLogged(t, tenon.Options{Audit: func(e tenon.Event) { events <- e }}, tool)
		for arguments, wanted := range map[string]tenon.Outcome{
			`{}`: tenon.OutcomeRefused, `{"id":1}`: tenon.OutcomeOK, `{"id":2}`: tenon.OutcomeError, `{"id":3}`: tenon.OutcomeFailed, `{"id":4}`: tenon.OutcomeTimeout,
		} {
			size := len(c.Call("t", arguments).Text)
			if e := <-events; e.Outcome != wanted || e.Tool != "t" || e.Size != size || toJSON(t, e.Arguments) != arguments {
				t.Errorf("%s: %+v", arguments, e)
			}
		}
	})
}

func TestARoundedAnswerIsRefused(t *testing.T) {
	srv := tenon.New(tenon.Options{})
	srv.Add(reader(func(ctx context.Context, _ struct{}) (struct{ ID int64 }, error) {
		return tenon.Ask[struct{ ID int64 }](ctx, "Which order?")
	}))
	tenontest.Connect(t, srv, &tenontest.Options{SDK: mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"ID": int64(9007199254740995)}}, nil
		},
	}}).Call("t", nil).Fails("too large")
}
