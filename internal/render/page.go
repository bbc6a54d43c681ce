package render

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// The fields that a cut result gains.
const (
	FieldTruncated  = "truncated"
	FieldNextOffset = "next_offset"
	FieldHint       = "truncated_hint"
)

// A page is an envelope and the run of its list's items that is being fitted
// into the budget.
type page struct {
	Options
	Stream
	path     []string
	envelope *encoder

	items []byte   // JSON, with commas between
	ends  []int    // where each item ends
	lines []string // the items' own lines; nil unless all have one
	more  bool     // the list goes on

	shortened []string // what the first item lost
}

// itemBuffers spares growing a buffer for each page. The halves are copies.
var itemBuffers = sync.Pool{New: func() any { return new([]byte) }}

// paginate renders the envelope with the list at path replaced by the stream's
// items from the offset on, as many as fit.
func paginate(envelope string, path []string, s Stream, o Options) (Halves, error) {
	buffer := itemBuffers.Get().(*[]byte)
	p := &page{Options: o, Stream: s, path: path, items: (*buffer)[:0]}
	defer func() {
		*buffer = p.items
		itemBuffers.Put(buffer)
	}()
	if err := p.fitEnvelope(envelope); err != nil {
		return Halves{}, err
	}
	if err := p.pull(); err != nil {
		return Halves{}, err
	}
	for n := len(p.ends); ; {
		h := p.assemble(n, p.more || n < len(p.ends))
		switch {
		case p.fits(h):
			return h, nil
		case n > 1:
			n = p.fewer(n, h)
		case p.lines != nil:
			p.lines = nil
		default:
			return Halves{}, errTooWide
		}
	}
}

func (p *page) fits(h Halves) bool { return within(h.JSON, p.Budget) && within(h.Text, p.Budget) }

// fewer estimates how many of n items fit, given the halves that they made.
func (p *page) fewer(n int, h Halves) int {
	size := max(Length(h.JSON), Length(h.Text))
	return max(1, min(n-1, n*p.Budget/size))
}

// greatestKeep finds the most characters that a string may keep for fits to hold.
func (p *page) greatestKeep(fits func(keep int) bool) (int, bool) {
	const least = 8
	n := sort.Search(p.Budget-least, func(i int) bool { return !fits(least + i) })
	return least + n - 1, n > 0
}

// fitEnvelope shortens what surrounds the list, if that leaves the list no room.
func (p *page) fitEnvelope(raw string) error {
	room := p.Budget
	if p.path != nil {
		room -= p.Budget / 4
	}
	fits := func(keep int) bool {
		p.envelope = &encoder{most: 3 * room, keep: keep}
		p.envelope.raw(raw, "", p.path)
		if p.envelope.full() || !within(p.envelope.out, room) {
			return false
		}
		if keep == keepAll && len(p.envelope.out) < room/8 {
			return true
		}
		h := p.assemble(0, p.path != nil)
		return within(h.JSON, room) && within(h.Text, room)
	}
	if fits(keepAll) {
		return nil
	}
	keep, ok := p.greatestKeep(fits)
	if !ok || p.Columns != nil || !fits(keep) {
		return errTooWide
	}
	return nil
}

// pull reads items until they alone fill the budget.
func (p *page) pull() error {
	room := p.Budget - Length(p.envelope.out)
	skipped := 0
	for item, err := range p.Items {
		if err != nil {
			return err
		}
		if skipped < p.Offset {
			skipped++
			continue
		}
		if room < 0 || p.Limit > 0 && len(p.ends) == p.Limit || p.shortened != nil {
			p.more = true
			break
		}
		start := len(p.items)
		e := encoder{out: p.items, most: start + 3*room, keep: keepAll}
		if start > 0 {
			e.out = append(e.out, ',')
		}
		if err := e.item(item, p.Columns); err != nil {
			return err
		}
		room -= Length(e.out[start:])
		if start > 0 && (e.full() || room < 0) {
			p.more = true
			break
		}
		p.items, p.ends = e.out, append(p.ends, len(e.out))
		if t, ok := item.(Texter); ok && len(p.lines) == len(p.ends)-1 {
			p.lines = append(p.lines, t.Text())
		} else {
			p.lines = nil
		}
		if start == 0 && (room < p.Budget/2 || p.Budget < 4000) && (e.full() || !p.fits(p.assemble(1, true))) {
			if err := p.shortenFirst(item); err != nil {
				return err
			}
		}
	}
	if len(p.ends) == 0 && p.Offset > 0 {
		return Refusal(fmt.Sprintf("%s %d is past the end: there are %d items. Leave it out to start from the first.", p.OffsetName, p.Offset, skipped))
	}
	return nil
}

// shortenFirst makes an item that is too large by itself fit, so that a page is never empty.
func (p *page) shortenFirst(item any) error {
	if _, row := item.([]any); !row || p.Columns == nil {
		if _, ok := item.(rawJSON); !ok {
			raw, err := toRaw(item)
			if err != nil {
				return err
			}
			item = rawJSON(raw)
		}
	}
	p.lines = nil
	fits := func(keep int) bool {
		e := encoder{most: 3 * p.Budget, keep: keep}
		if e.item(item, p.Columns) != nil || e.full() {
			return false
		}
		p.items, p.ends[0], p.shortened = e.out, len(e.out), e.shortened
		return p.fits(p.assemble(1, true))
	}
	if keep, ok := p.greatestKeep(fits); !ok || !fits(keep) {
		return errTooWide
	}
	return nil
}

// assemble builds both halves with the first n items, or the JSON alone if that is too long.
func (p *page) assemble(n int, more bool) Halves {
	e := encoder{out: make([]byte, 0, len(p.envelope.out)+len(p.items)+256)}
	e.out = append(e.out, p.envelope.out[:p.envelope.holeAt]...)
	if n > 0 {
		e.out = append(e.out, p.items[:p.ends[n-1]]...)
	}
	e.out = append(e.out, p.envelope.out[p.envelope.holeAt:]...)

	shortened := slices.Concat(p.envelope.shortened, p.shortened)
	if more || len(shortened) > 0 {
		p.markCut(&e, n, more, shortened)
	}
	if !within(e.out, p.Budget) {
		return Halves{JSON: e.out}
	}
	var lines []string
	if p.lines != nil {
		lines = p.lines[:n]
	}
	return Halves{e.out, textOf(string(e.out), p.Columns, lines, p.Options)}
}

func (p *page) markCut(e *encoder, n int, more bool, shortened []string) {
	envelope := gjson.ParseBytes(p.envelope.out)
	switch own := envelope.Get(FieldTruncated); {
	case own.IsBool():
		own = gjson.Get(string(e.out), FieldTruncated)
		e.out = slices.Replace(e.out, own.Index, own.Index+len(own.Raw), []byte("true")...)
	case own.Exists(): // the data's own, and no flag
		e.member("result_" + FieldTruncated)
		e.out = append(e.out, "true}"...)
	default:
		e.member(FieldTruncated)
		e.out = append(e.out, "true}"...)
	}
	hint := ""
	if names := slices.DeleteFunc(slices.Clone(shortened), func(s string) bool { return s == "" }); len(names) > 0 {
		hint = "Shortened to fit: " + strings.Join(names, ", ") + "."
	} else if len(shortened) > 0 {
		hint = "A long value was shortened to fit."
	}
	switch next := p.Offset + n; {
	case !more && p.Wrote:
	case !more:
		hint = join(hint, "Ask for a part of it to see the rest.")
	case p.More != nil:
		hint = join(hint, p.More(n))
	case p.OffsetName != "":
		name := FieldNextOffset
		if envelope.Get(name).Exists() { // the data's own, from an API
			name = "next_result_offset"
		}
		e.member(name)
		e.out = append(strconv.AppendInt(e.out, int64(next), 10), '}')
		hint = join(hint, fmt.Sprintf("More follow: call again with %s=%d, or narrow the request.", p.OffsetName, next))
	case p.Wrote:
		hint = join(hint, fmt.Sprintf("The call succeeded; only its first %d items are shown. Do not repeat it to see the rest.", n))
	default:
		hint = join(hint, fmt.Sprintf("Only the first %d items are shown; narrow the request to see others.", n))
	}
	e.member(FieldHint)
	e.quote(join(hint, Shorten(p.Hint, p.Budget/8)))
	e.out = append(e.out, '}')
}
