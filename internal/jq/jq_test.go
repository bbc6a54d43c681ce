package jq

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/itchyny/gojq"
)

func decode(t testing.TB, text string) any {
	t.Helper()
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	var v any
	if err := d.Decode(&v); err != nil {
		t.Fatal(err)
	}
	return v
}

func run(ctx context.Context, program string, input any) (any, error) {
	q, err := Compile(program)
	if err != nil {
		return nil, err
	}
	return q.Run(ctx, input)
}

const sample = `{"id":9007199254740993,"price":1.10,"s":"a,b Ab","items":[{"n":2,"t":["x"]},{"n":1,"t":["y","x"]}]}`

func TestOutputs(t *testing.T) {
	for program, want := range map[string]string{
		`.id`:              `9007199254740993`,
		`.id + 2`:          `9007199254740995`,
		`.price`:           `1.10`,
		`48000000 * 1.0`:   `48000000`,
		`.items[].n`:       `[2,1]`,
		`empty`:            `null`,
		`1, halt, 2`:       `1`,
		`[nan]`:            `[null]`,
		`[env, $ENV]`:      `[{},{}]`,
		`.items | length`:  `2`,
		`[range(1e5)][-1]`: `99999`,
	} {
		got, err := run(t.Context(), program, decode(t, sample))
		if err != nil || !reflect.DeepEqual(got, decode(t, want)) {
			t.Errorf("%s = %#v, %v; want %s", program, got, err, want)
		}
	}
}

func TestVariables(t *testing.T) {
	q, err := Compile(`[$a, $b]`, "a", "$b")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := q.Run(t.Context(), nil, "x", true); err != nil || !reflect.DeepEqual(got, []any{"x", true}) {
		t.Errorf("got %v, %v", got, err)
	}
}

var ordinary = []string{
	`.items | sort_by(.n), group_by(.n), unique_by(.t), min_by(.n), max_by(.n), sort, unique, min`,
	`.items[].n += 1`, `.items[0].n -= (1,2)`, `.price *= 2`, `.s /= ","`, `.items[].n %= 2`, `.x //= 3`,
	`.a.b[2] = (1,2)`, `.items[1:] = [5]`, `.items[] |= select(.n > 1)`, `(.. | numbers) |= . + 1`,
	`(.items[] | select(.n == (1 + 1)) | .t) += ["z"]`, `del(.items[.items | length - 1])`, `getpath(["items",0,"n"]) = 7`,
	`(1,2) + (10,20)`, `(1,2) < (.items[].n)`, `[1,2,3] - [2]`, `{a:{b:1}} * {a:{c:2}}`, `"ab" * 3`, `10 / 4`, `1 - 2 - 3`,
	`"\(.id) and \(.items | "\(length)")"`, `@base64 "x\(.s)"`, `.items[1].t | @csv, @json[1:], join("-"), format("tsv")`,
	`.s | test("AB"; "i"), [match("a"; "gi").offset], capture("(?<x>b)"), [scan("b")], split(","), split(" +"; null), [splits(",")]`,
	`.s | sub("(?<c>a)"; "<\(.c)>"), gsub("b"; "c"), gsub("A"; ""; "i"), test(["A", "i"]), explode, index("b"), indices("b")`,
	`add(.items[].n), ([.items[].t] | add, flatten, flatten(1), transpose)`, `.items | INDEX(.n), INDEX(.[]; .t)`,
	`.items[0].n | IN(1, 2), IN(3; 4)`, `[JOIN({"2":"two"}; .items[]; .n | tostring; .[1])]`, `.items | nth(1), nth(0; .[])`,
	`pick(.items[1].n)`, `fromstream(tostream)`, `setpath(["a",1]; 2), delpaths([["s"]])`, `with_entries(.value |= tojson | .value |= fromjson)`,
	`. as {("s"): $x} | $x`, `def sort: 1; def f($a; g): $a + g; f(sort; 2)`, `contains({s:"a"}), ("12" | tonumber), (0 | strftime("%Y"))`,
	`path(.items[0] | getpath(["t"]))`, `reduce .items[] as $i ({}; .[$i.t[0]] += $i.n)`, `try error({a:1}) catch .a`, `1 as $_ | $_`,
}

func TestGuardsKeepTheMeaning(t *testing.T) {
	for _, program := range ordinary {
		program = "[" + program + "]"
		tree, err := gojq.Parse(program)
		if err != nil {
			t.Fatal(program, err)
		}
		want, _ := tree.Run(decode(t, sample)).Next()
		if err, ok := want.(error); ok {
			t.Fatal(program, err)
		}
		input := decode(t, sample)
		if got, err := run(t.Context(), program, input); err != nil || !reflect.DeepEqual(got, plain(want)) {
			t.Errorf("%s\n got %v, %v\nwant %v", program, got, err, want)
		}
		if !reflect.DeepEqual(input, decode(t, sample)) {
			t.Errorf("%s changed its input", program)
		}
	}
}

func TestNothingOutsideIsReachable(t *testing.T) {
	for _, program := range []string{
		`input`, `inputs`, `input_filename`, `import "a" as a; .`, `include "a"; .`, `import "a" as $a; $a`,
		`_multiply("x"; 1e9)`, `def _op1(a; b): 1; .`, `def f($_check): 1; .`, `$_meter`, `.[`, strings.Repeat("[", 1e6),
	} {
		if _, err := Compile(program); err == nil {
			t.Errorf("%.40s compiled", program)
		}
	}
}

func TestRunawayProgramsEnd(t *testing.T) {
	const wide = `(reduce range(80) as $i (1; [., .]))` // 2^80 numbers in a few bytes
	const text = `("x" * 4e6)`
	for _, program := range []string{
		`[range(1e9)]`, `range(1e9)`, `"x" * 1e9`, `try ("x" * 1e9) catch 1`, `{a:"x"} | .a *= 1e9`,
		`reduce range(99) as $i ("x"; . + .)`, `reduce range(99) as $i ([1]; . += .)`, `reduce range(99) as $i ("x"; "\(.)\(.)")`,
		`reduce range(99) as $i (3; . * .)`, `reduce range(99) as $i ("\\"; tojson)`,
		`def f: 1 + f; f`, `def f: [f]; f`, `reduce range(1e4) as $i (1; [.])`, `[range(1e5)] as $a | def f: $a[] | f; f`,
		wide, wide + `| tojson`, wide + `| @text`, wide + `| "\(.)"`, wide + `| flatten`, wide + `| . == .`, wide + `| sort_by(.)`,
		wide + `| contains(.)`, wide + `| . - .`, wide + `| IN(.)`, wide + `| INDEX(.)`,
		`reduce range(80) as $i ({}; {a:., b:.}) | . * .`,
		`.[5e8] = 1`, `setpath([5e8]; 1)`, `pick(.[5e8])`, `fromstream([[5e8], 1])`, `nth(5e8) |= 1`,
		text + ` as $x | [range(1e3) | $x] | add`, text + ` as $x | add(range(1e3) | $x)`, text + ` as $x | [range(1e3)] | join($x)`,
		text + ` as $x | "a" * 1e3 | gsub("a"; $x)`, text + ` / ""`, text + `| explode`, text + `| [match(""; "g")]`, text + `| test("(x{999}y)+")`,
		`[range(1e5)] | . - reverse`, `[[range(1e5)], (range(1e5) | [])] | transpose`, `"9" * 4e6 | tonumber`, `yn(1e12; 1e13)`,
	} {
		var before, after runtime.MemStats
		runtime.GC() // a run may reuse the room of earlier garbage
		runtime.ReadMemStats(&before)
		_, err := run(t.Context(), program, nil)
		runtime.ReadMemStats(&after)
		if err != errSize && err != errMemory && err != errWork && err != errTime { // on a busy machine, time runs out first
			t.Errorf("%s: %v", program, err)
		}
		if grown := (after.Sys - before.Sys) >> 20; grown > 500 {
			t.Errorf("%s took %d MB", program, grown)
		}
	}
	if _, err := run(t.Context(), wide+`| error`, nil); err == nil || len(err.Error()) > 100 {
		t.Errorf("raising a huge value: %.200v", err)
	}
}

func TestCancellationStopsALoop(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := run(ctx, `def f: f; f`, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestLimitsGrowWithTheInput(t *testing.T) {
	items := make([]any, 20_000)
	for i := range items {
		items[i] = map[string]any{"text": strings.Repeat("x", 1000)}
	}
	got, err := run(t.Context(), `sort_by(.text) | map(.n = 1) | tojson | length`, items)
	if err != nil || got != json.Number("20360001") {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzRun(f *testing.F) {
	for _, program := range ordinary {
		f.Add(program)
	}
	f.Fuzz(func(t *testing.T, program string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if got, err := run(ctx, program, decode(t, sample)); err == nil {
			if _, err := json.Marshal(got); err != nil {
				t.Errorf("%s gave something that is not JSON: %v", program, err)
			}
		}
	})
}

func TestFieldsKeepTheProgramsOrder(t *testing.T) {
	q, err := Compile(`map({name, "big id": .id, rest: .})`)
	if err != nil {
		t.Fatal(err)
	}
	output, err := q.Run(t.Context(), Parse([]byte(`[{"z": [true, null], "id": 9007199254740995, "name": "a\n\u00e9"}]`)))
	want := `[{"name":"a\né","big id":9007199254740995,"rest":{"name":"a\né","id":9007199254740995,"z":[true,null]}}]`
	if got := string(q.Marshal(output)); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}
