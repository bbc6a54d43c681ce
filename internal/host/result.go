package host

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/render"
	"github.com/tenon/tenon/internal/wire"
)

// A ResultView is the result of a call as one host passes it to its model.
type ResultView struct {
	Host    string   `json:"host"`
	Text    string   `json:"text"`
	Images  int      `json:"images,omitempty"` // passed beside the text
	IsError bool     `json:"isError"`          // whether the model is told that the call failed
	Lost    []string `json:"lost"`
}

func (v *ResultView) lose(format string, args ...any) {
	v.Lost = append(v.Lost, fmt.Sprintf(format, args...))
}

// A resultStyle is the part of a host's behaviour that is wording, not numbers.
type resultStyle interface {
	result(h *Host, v *ResultView, c call)
	rpcError(v *ResultView, code int64, message, data string)
}

// A call is a result, and where it came from.
type call struct {
	server string
	tool   wire.Tool
	result *wire.Result
	limit  int
}

// ResultLimit returns how many characters of one of the tool's results the host passes whole.
func (h *Host) ResultLimit(t wire.Tool) int {
	if hint := int(t.Meta(ResultSizeKey).Int()); hint > 0 && h.MaxResultHint > 0 {
		return min(hint, h.MaxResultHint)
	}
	return h.MaxResult
}

// Result returns what the model gets when a tool of s returns r.
func (h *Host) Result(s wire.Server, t wire.Tool, r *wire.Result) ResultView {
	v := ResultView{Host: h.ID, Lost: []string{}}
	validates := h.ValidatesOutput && (!h.TrustsLegacyOutput || s.Protocol >= wire.Modern)
	if err := t.CheckOutput(r); err != nil && validates {
		v.IsError, v.Text = true, "Structured content does not match the tool's output schema: "+err.Error()
		if err == wire.ErrNoStructured {
			v.Text = fmt.Sprintf("Tool %s has an output schema but did not return structured content", t.Name)
		}
		v.lose("the whole result, which breaks the tool's outputSchema")
		return v
	}
	h.style.result(h, &v, call{RegisteredName(s), t, r, h.ResultLimit(t)})
	return v
}

// RPCError returns what the model gets when a call is answered with a JSON-RPC error.
func (h *Host) RPCError(code int64, message string, data []byte) ResultView {
	v := ResultView{Host: h.ID, Lost: []string{}}
	h.style.rpcError(&v, code, message, string(data))
	return v
}

// middleCut keeps the first head and last tail characters of text around a marker.
func middleCut(v *ResultView, text string, head, tail int, marker func(lost int) string) string {
	all := units(text)
	lost := len(all) - head - tail
	if lost <= 0 {
		return text
	}
	v.lose("%d characters from the middle, of %d", lost, len(all))
	return fromUnits(all[:head]) + marker(lost) + fromUnits(all[len(all)-tail:])
}

// loseText notes the loss of the text half, unless it only repeats the JSON.
func loseText(v *ResultView, r *wire.Result) {
	if text := r.Text(); text != "" && string(wire.Compact([]byte(text))) != string(r.Structured) {
		v.lose("the text half (%d characters): the model gets structuredContent instead", render.Length(text))
	}
}

type codexStyle struct{}

func (codexStyle) result(_ *Host, v *ResultView, call call) {
	r, limit := call.result, call.limit
	var parts []string
	for _, c := range r.Content {
		switch {
		case r.Structured != nil:
			if c.Type != "text" {
				v.lose("a block of type %s, because there is structuredContent", c.Type)
			}
		case c.Type == "text":
			parts = append(parts, c.Text)
		case c.Type == "image":
			v.Images++
		case c.Type == "audio":
			parts = append(parts, "[audio]")
			v.lose("the audio")
		default:
			parts = append(parts, string(wire.Compact(c.Raw)))
		}
	}
	if r.Structured != nil {
		parts = []string{string(r.Structured)}
		loseText(v, r)
	}
	if r.IsError {
		v.lose("isError: only the words tell the model that the call failed")
	}
	v.Text = middleCut(v, strings.Join(parts, "\n"), limit/2, limit/2, func(n int) string { return fmt.Sprintf("…%d tokens truncated…", n/4) })
}

func (codexStyle) rpcError(v *ResultView, code int64, message, data string) {
	v.Text = strings.TrimSuffix(fmt.Sprintf("tool call error: %d: %s(%s)", code, message, data), "()")
}

type geminiStyle struct{}

func (geminiStyle) result(_ *Host, v *ResultView, call call) {
	r, limit := call.result, call.limit
	if r.IsError {
		// A server adds these two under the newest revision, which Gemini CLI does not speak.
		members := slices.DeleteFunc(wire.Members(gjson.ParseBytes(wire.Compact(r.Raw))), func(m wire.Member) bool { return m.Key == "_meta" || m.Key == "resultType" })
		v.Text, v.IsError = "MCP tool reported an error: "+wire.Object(members), true
		return
	}
	var parts []string
	for _, c := range r.Content {
		switch {
		case c.Type == "image":
			v.Images++
		case c.Type == "resource_link":
			parts = append(parts, fmt.Sprintf("Resource Link: %s at %s", c.Name, c.URI))
		case c.Data != "":
			parts = append(parts, "["+c.MIMEType+"]")
			v.lose("the %s itself", c.Type)
		default:
			parts = append(parts, "<untrusted_context>\n"+c.Text+"\n</untrusted_context>")
		}
	}
	switch {
	case r.Structured == nil:
	case len(parts) == 0:
		v.lose("everything: the result has only structuredContent")
	case string(wire.Compact([]byte(r.Text()))) != string(r.Structured):
		v.lose("structuredContent (%d characters): the model gets the text half instead", render.Length([]byte(r.Structured)))
	}
	v.Text = middleCut(v, strings.Join(parts, "\n"), limit/5, limit-limit/5, func(n int) string {
		return fmt.Sprintf("\n\n... [%d characters omitted; the whole is saved to a file] ...\n\n", n)
	})
}

func (geminiStyle) rpcError(v *ResultView, code int64, message, data string) {
	v.Text, v.IsError = fmt.Sprintf("MCP error %d: %s", code, message), true
	if data != "" {
		v.lose("the error's data")
	}
}
