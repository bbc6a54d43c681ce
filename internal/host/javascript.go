package host

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/plainjson"
)

func units(text string) []uint16 { return utf16.Encode([]rune(text)) }

func fromUnits(text []uint16) string { return string(utf16.Decode(text)) }

// Rounded returns the first integer in data that JavaScript cannot hold, or "".
func Rounded(data []byte) string {
	_, rounded := restringify(data)
	return rounded
}

// restringify returns JSON as JavaScript gives it back after parsing it, and the
// first integer that this changes.
func restringify(data []byte) (text, rounded string) {
	var out strings.Builder
	var write func(v gjson.Result, depth int)
	write = func(v gjson.Result, depth int) {
		switch {
		case v.Type == gjson.String:
			out.WriteString(plainjson.Quote(v.Str))
		case v.Type == gjson.Number:
			number, err := json.Marshal(v.Num) // Go and JavaScript print a float alike
			if err != nil {
				number = []byte("null")
			}
			if rounded == "" && string(number) != v.Raw && !strings.ContainsAny(v.Raw, ".eE") && v.Num != 0 {
				rounded = v.Raw
			}
			out.Write(number)
		case v.Type != gjson.JSON || depth == maxDepth:
			out.WriteString(v.Raw)
		default:
			var members [][2]gjson.Result
			for key, value := range v.ForEach {
				members = append(members, [2]gjson.Result{key, value})
			}
			slices.SortStableFunc(members, func(a, b [2]gjson.Result) int { return cmp.Compare(keyOrder(a[0].Str), keyOrder(b[0].Str)) })
			out.WriteByte(v.Raw[0])
			for i, m := range members {
				if i > 0 {
					out.WriteByte(',')
				}
				if v.IsObject() {
					out.WriteString(plainjson.Quote(m[0].Str) + ":")
				}
				write(m[1], depth+1)
			}
			out.WriteByte(v.Raw[len(v.Raw)-1])
		}
	}
	write(gjson.ParseBytes(data), 0)
	return out.String(), rounded
}

// maxDepth bounds the work on deeply nested JSON, which is left as it is from there on.
const maxDepth = 64

// keyOrder puts the keys that are array indexes first, as a JavaScript object does.
func keyOrder(key string) uint64 {
	if key != "" && key[0] <= '9' {
		if n, err := strconv.ParseUint(key, 10, 32); err == nil && strconv.FormatUint(n, 10) == key {
			return n
		}
	}
	return math.MaxUint64
}
