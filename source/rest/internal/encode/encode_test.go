package encode

import (
	"encoding/json"
	"math/big"
	"net/url"
	"strings"
	"testing"
)

var (
	colors = []any{"blue", "black"}
	rgb    = map[string]any{"G": json.Number("200"), "R": json.Number("100")}
)

func TestQueryStyles(t *testing.T) {
	for _, c := range []struct {
		p     Param
		value any
		want  string
	}{
		{Param{Explode: true}, colors, "c=blue&c=black"},
		{Param{Explode: true}, rgb, "G=200&R=100"},
		{Param{}, colors, "c=blue,black"},
		{Param{}, []any{"a,b", "c"}, "c=a%2Cb,c"},
		{Param{}, rgb, "c=G,200,R,100"},
		{Param{Style: "spaceDelimited"}, colors, "c=blue%20black"},
		{Param{Style: "pipeDelimited"}, colors, "c=blue%7Cblack"},
		{Param{Style: "deepObject"}, map[string]any{"a": map[string]any{"b": colors}}, "c%5Ba%5D%5Bb%5D%5B%5D=blue&c%5Ba%5D%5Bb%5D%5B%5D=black"},
		{Param{Style: "json"}, rgb, "c=%7B%22G%22%3A200%2C%22R%22%3A100%7D"},
		{Param{}, "a&b=c #d+", "c=a%26b%3Dc%20%23d%2B"},
		{Param{}, nil, ""},
	} {
		var r Request
		c.p.Name, c.p.In = "c", InQuery
		if err := r.Add(c.p, c.value); err != nil || strings.Join(r.Query, "&") != c.want {
			t.Errorf("%+v of %v: got %q, %v; want %q", c.p, c.value, r.Query, err, c.want)
		}
	}
}

func TestPathStyles(t *testing.T) {
	for _, c := range []struct {
		p     Param
		value any
		want  string
	}{
		{Param{}, colors, "blue,black"},
		{Param{Explode: true}, rgb, "G=200,R=100"},
		{Param{Style: "label", Explode: true}, colors, ".blue.black"},
		{Param{Style: "matrix"}, colors, ";c=blue,black"},
		{Param{Style: "matrix", Explode: true}, colors, ";c=blue;c=black"},
	} {
		c.p.Name = "c"
		if got, err := c.p.Segment(c.value); err != nil || got != c.want {
			t.Errorf("%+v of %v: got %q, %v; want %q", c.p, c.value, got, err, c.want)
		}
	}
}

// A value is refused, or comes back whole from its own segment.
func FuzzSegment(f *testing.F) {
	for _, seed := range []string{"q1/plan #2", "..", "a/../b", "%2e%2e", "?x=1", "ü", `..\x`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		segment, err := Param{}.Segment(value)
		if err != nil {
			return
		}
		u, err := url.Parse("http://api.test/a/" + segment + "/b")
		if err != nil {
			t.Fatal(err)
		}
		parts := strings.Split(u.JoinPath().EscapedPath(), "/")
		if len(parts) != 4 || u.RawQuery != "" || u.Fragment != "" {
			t.Fatalf("%q gave %s", value, u)
		}
		if back, _ := url.PathUnescape(parts[2]); back != value {
			t.Fatalf("%q came back as %q", value, back)
		}
	})
}

// A number keeps its value and loses its exponent.
func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"4.8e7", "-1E-3", "0e0", "9007199254740995", "1.50", "12.5e+1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, number string) {
		_, exponent, _ := strings.Cut(strings.ToLower(number), "e")
		if !json.Valid([]byte(number)) || strings.Trim(number, "-+.eE0123456789") != "" || len(strings.TrimLeft(exponent, "+-")) > 2 {
			return
		}
		text := Text(json.Number(number))
		want, _ := new(big.Rat).SetString(number)
		if got, ok := new(big.Rat).SetString(text); !ok || got.Cmp(want) != 0 || strings.ContainsAny(text, "eE") {
			t.Fatalf("%s became %s", number, text)
		}
	})
}
