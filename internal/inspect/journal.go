package inspect

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/wire"
)

// What the log keeps. The newest entry stays, whatever its size.
const (
	keptEntries  = 1000
	keptBytes    = 32 << 20
	previewWidth = 300
)

// An entry is one line of the log. The page asks for its whole text when it is opened.
type entry struct {
	Number  int              `json:"number"` // from 1
	Time    time.Time        `json:"time"`
	Kind    client.EventKind `json:"kind"`
	Method  string           `json:"method,omitempty"` // of a reply too
	Preview string           `json:"preview"`
	Millis  float64          `json:"millis,omitempty"` // since the request, on a reply
	Failed  bool             `json:"failed,omitempty"`

	text      string
	requestID string
}

// A journal is the latest frames and lines. The zero value is empty.
type journal struct {
	entries []entry
	count   int // of all that were ever added
	bytes   int
}

func (j *journal) add(event client.Event) {
	j.count++
	e := entry{Number: j.count, Time: event.Time, Kind: event.Kind, text: event.Text, Preview: event.Text}
	if e.Kind == client.Sent || e.Kind == client.Received {
		j.describe(&e)
	}
	e.Preview = prose.Clip(e.Preview, previewWidth)
	j.entries, j.bytes = append(j.entries, e), j.bytes+len(e.text)
	for len(j.entries) > keptEntries || j.bytes > keptBytes && len(j.entries) > 1 {
		j.bytes -= len(j.entries[0].text)
		j.entries[0], j.entries = entry{}, j.entries[1:]
	}
}

// describe names a frame's method, and pairs a reply with its request.
func (j *journal) describe(e *entry) {
	frame := gjson.Parse(e.text)
	id, failure := frame.Get("id").Raw, frame.Get("error")
	if e.Method = prose.Clip(frame.Get("method").Str, previewWidth); e.Method != "" {
		e.requestID, e.Preview = id, withoutMeta(frame.Get("params"))
		return
	}
	result := frame.Get("result")
	e.Preview, e.Failed = cmp.Or(failure.Raw, withoutMeta(result)), failure.IsObject() || result.Get("isError").Bool()
	for _, request := range slices.Backward(j.entries) {
		if id != "" && request.requestID == id && request.Kind != e.Kind {
			e.Method, e.Millis = request.Method, millis(e.Time.Sub(request.Time))
			return
		}
	}
}

// withoutMeta leaves out what every frame repeats, so that a preview has room for the rest.
func withoutMeta(object gjson.Result) string {
	members := slices.DeleteFunc(wire.Members(object), func(m wire.Member) bool { return m.Key == "_meta" })
	return strings.Clone(prose.Clip(wire.Object(members), previewWidth))
}

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// after returns the entries that are kept of those after the given number.
func (j *journal) after(number int) []entry {
	return slices.Clone(j.entries[max(0, len(j.entries)-(j.count-number)):])
}

// entry returns the whole text of one entry, laid out if it is JSON.
func (f *feed) entry(_ context.Context, number int) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, e := range f.log.entries {
		if e.Number == number {
			return readable([]byte(e.text)), nil
		}
	}
	return "", errors.New("the log no longer holds this entry")
}
