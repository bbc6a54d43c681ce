package grep

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func scanAll(t testing.TB, p *Pattern, text string, around int) []Match {
	var found []Match
	s := &scanner{matcher: p.matcher(), around: around}
	if err := s.scan(context.Background(), strings.NewReader(text), func(m Match) bool {
		found = append(found, m)
		return true
	}); err != nil {
		t.Fatal(err)
	}
	return found
}

// agrees checks the sieves against package regexp, run on every line.
func agrees(t *testing.T, expr, text string) {
	t.Helper()
	p, err := Compile(expr, false)
	if err != nil {
		return
	}
	var got, want []int
	for _, m := range scanAll(t, p, text, 0) {
		got = append(got, m.Line)
	}
	re := regexp.MustCompile(expr)
	for i, line := range slices.Collect(strings.Lines(text)) {
		if re.MatchString(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
			want = append(want, i+1)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%q in %.200q: lines %v, want %v", expr, text, got, want)
	}
}

func randomOf(r *rand.Rand, n int, pieces ...string) string {
	var s strings.Builder
	for range n {
		s.WriteString(pieces[r.IntN(len(pieces))])
	}
	return s.String()
}

func TestFindsTheLinesThatRegexpDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		expr := randomOf(r, 1+r.IntN(5), "a", "Zq", "k", "s", "é", "É", " ", ".", "*", "+", "?", "|", "^", "$", `\b`, `\B`, `\s`, `\w`,
			"(?i)", "(?s)", "(a|Zq)", "[^a]", "{2}", `\x{fffd}`, `\r`, `\A`, `\z`, "日")
		agrees(t, expr, randomOf(r, r.IntN(30), "a", "A", "Zq", "zQ", "k", "\u212a", "S", "ſ", "é", "É", " ", "\n", "\r\n", "\r", "\xe9", "日"))
	}
}

func TestAPatternWithTooManyStatesStillMatches(t *testing.T) {
	agrees(t, `[ac][ab]{14}[cd]`, randomOf(rand.New(rand.NewPCG(1, 2)), 3000, "abbab", "baaab", "a", "b", "aabba", "bbb", "ababbaaab", "d\n"))
}

func FuzzAgreesWithRegexp(f *testing.F) {
	f.Add(`(?i)time ?out\b`, "a\r\nTimeout\n")
	f.Add(`^\s*$|[α-ω]+`, "\n \nβ")
	f.Fuzz(agrees)
}

func TestContextCrossesChunksAndIsGivenOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	lines := make([]string, 8000)
	for i := range lines {
		lines[i] = fmt.Sprint(i+1, randomOf(r, 1, " hit", " a", " b", " c", " d", " e", " f"), strings.Repeat(".", 200))
	}
	p, _ := Compile("hit", false)
	var want []Match
	given := 0 // lines before this one
	for i, line := range lines {
		if strings.Contains(line, "hit") {
			end := i + 1
			for end < min(len(lines), i+3) && !strings.Contains(lines[end], "hit") {
				end++
			}
			want = append(want, Match{Line: i + 1, Text: line, Before: lines[max(given, i-2):i], After: lines[i+1 : end]})
			given = end
		}
	}
	if diff := cmp.Diff(want, scanAll(t, p, strings.Join(lines, "\r\n"), 2), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func TestALongLineIsShownAroundItsMatch(t *testing.T) {
	p, _ := Compile("needle", false)
	found := scanAll(t, p, "first\n"+strings.Repeat("ü", chunkSize)+"needle"+strings.Repeat("ü", 500)+"\nneedle", 0)
	want := "…" + strings.Repeat("ü", 50) + "needle" + strings.Repeat("ü", 97) + "…"
	if len(found) != 2 || found[0].Line != 2 || found[0].Text != want || found[1].Line != 3 {
		t.Errorf("got %v", found)
	}
}
