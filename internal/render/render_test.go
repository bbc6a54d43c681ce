package render

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

func FuzzData(f *testing.F) {
	f.Add(`{"total":3,"data":{"items":[{"a":1,"b":"x\ny"},{"a":12345678901234567890},{"c":[]}]}}`, 5, uint16(0), uint8(0))
	f.Add(`{"truncated":false,"next_offset":1,"rows":[["é😀",null]]}`, 300, uint16(100), uint8(1))
	f.Add(`"text"`, 900, uint16(7), uint8(0))
	f.Fuzz(func(t *testing.T, value string, copies int, extra uint16, offset uint8) {
		if !json.Valid([]byte(value)) || !utf8.ValidString(value) || copies < 0 || copies > 1000 || len(value)*copies > 1<<20 {
			return
		}
		if copies > 0 {
			value = "[" + strings.Repeat(value+",", copies) + value + "]"
		}
		o := Options{Budget: 400 + int(extra), Offset: int(offset), OffsetName: "offset"}
		halves, err := Data(json.RawMessage(value), "", o)
		if _, refused := errors.AsType[Refusal](err); refused {
			return
		}
		switch {
		case err != nil:
			t.Fatal(err)
		case !json.Valid(halves.JSON) || halves.JSON[0] != '{' || !utf8.Valid(halves.JSON) || !utf8.ValidString(halves.Text):
			t.Fatalf("not a JSON object in UTF-8: %s", halves.JSON)
		case Length(halves.JSON) > o.Budget || Length(halves.Text) > o.Budget:
			t.Fatalf("%d and %d characters for a budget of %d", Length(halves.JSON), Length(halves.Text), o.Budget)
		}
		result := gjson.ParseBytes(halves.JSON)
		if shown := int(result.Get("items.#").Int()); copies > 0 && o.Offset+shown <= copies && (shown == 0 || !result.Get(FieldTruncated).Bool()) {
			t.Fatalf("%d of %d items, and no word of it: %s", shown, copies+1, halves.JSON)
		}
	})
}

func FuzzLines(f *testing.F) {
	f.Add("a.md", "one\ntwo é😀\n", 200, uint16(0))
	f.Fuzz(func(t *testing.T, header, text string, copies int, extra uint16) {
		if copies < 0 || copies > 1000 || !utf8.ValidString(header+text) || !utf8.ValidString(text) {
			return
		}
		text = strings.Repeat(text, copies)
		o := Options{Budget: 400 + int(extra)}
		lines, err := Lines(header, func(yield func(string, error) bool) {
			strings.SplitSeq(text, "\n")(func(line string) bool { return yield(line, nil) })
		}, nil, o)
		for _, got := range []string{lines, Text(text, o)} {
			if err != nil || Length(got) > o.Budget || !utf8.ValidString(got) || !strings.HasSuffix(got, text) && !strings.Contains(got, "[truncated") {
				t.Fatalf("budget %d: %q, %v", o.Budget, got, err)
			}
		}
	})
}
