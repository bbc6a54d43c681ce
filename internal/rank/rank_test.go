package rank

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func keys[K comparable](hits []Hit[K]) []K {
	var keys []K
	for _, h := range hits {
		keys = append(keys, h.Key)
	}
	return keys
}

func TestWordsMatchInAnyForm(t *testing.T) {
	for _, c := range []struct{ text, query string }{
		{"Restarting the workers", "restart worker"},
		{"parseHTTPHeader", "http"},
		{"parse_http_header", "parseHTTPHeader"},
		{"listURLs", "url"},
		{"listURLsByOwner", "url"},
		{"GitHub", "github"},
		{"Zürich café", "zurich cafe\u0301"},
		{"数据库连接失败", "连接"},
		{"Перезапуск сервера", "перезапуск"},
		{"to be or not", "To be"},
		{"the IT desk", "IT budget"},
		{"a quoted phrase", `"quoted" AND (* -NEAR:`},
	} {
		var x Index[string]
		x.Add("other", Field{Text: "unrelated matter"})
		x.Add("wanted", Field{Text: c.text})
		if got := keys(x.Search(c.query, 0)); !slices.Equal(got, []string{"wanted"}) {
			t.Errorf("%q in %q found %v", c.query, c.text, got)
		}
	}
}

func TestOrder(t *testing.T) {
	var x Index[string]
	x.Add("stop words", Field{Text: "how do I do it"})
	x.Add("body", Field{Text: "ledger", Weight: 3}, Field{Text: "refund orders"})
	x.Add("twin", Field{Text: "ledger", Weight: 3}, Field{Text: "refund orders"})
	x.Add("title", Field{Text: "refund", Weight: 3}, Field{Text: "ledger orders"})
	if got, want := keys(x.Search("how do I refund", 0)), []string{"title", "body", "twin"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMissing(t *testing.T) {
	got := Missing("Who owns the Image resizers, and which images?", "find_service", "The owner of a resizer")
	if want := []string{"owns", "image"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSnippetShowsWhereTheWordsMeet(t *testing.T) {
	filler := strings.Repeat("Other matters come first. ", 20)
	text := "A queue. " + filler + "Drain the\nqueues before restarting. " + filler
	var x Index[int]
	x.Add(1, Field{Text: text})
	if got, want := x.Snippet("restart queue", text, 64), "…Drain the queues before restarting. Other matters come first.…"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func randomText(r *rand.Rand, words int) string {
	var text strings.Builder
	zipf := rand.NewZipf(r, 1.1, 2, 50000)
	for range words {
		fmt.Fprintf(&text, "w%d ", zipf.Uint64())
	}
	return text.String()
}

func TestAnUpdatedIndexScoresLikeAFreshOne(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var updated, fresh Index[int]
	texts := map[int]string{}
	for range 3000 {
		if key := r.IntN(100); r.IntN(3) == 0 {
			updated.Delete(key)
			delete(texts, key)
		} else {
			texts[key] = randomText(r, 1+r.IntN(30))
			updated.Add(key, Field{Text: texts[key]})
		}
	}
	for key, text := range texts {
		fresh.Add(key, Field{Text: text})
	}
	if updated.Len() != len(texts) {
		t.Fatalf("Len = %d, want %d", updated.Len(), len(texts))
	}
	for range 200 {
		query := randomText(r, 3)
		got, want := updated.Search(query, 0), fresh.Search(query, 0)
		if top := updated.Search(query, 5); !slices.Equal(top, got[:min(5, len(got))]) {
			t.Fatalf("%q: the top five %v do not begin %v", query, top, got)
		}
		for _, hits := range [][]Hit[int]{got, want} {
			slices.SortFunc(hits, func(a, b Hit[int]) int { return a.Key - b.Key })
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q: got %v, want %v", query, got, want)
		}
	}
}

func FuzzAnyTextFindsItself(f *testing.F) {
	for _, seed := range []string{"", "getURLs_2", "日本語 text", "\xff\xfe", "___", "İǅß\u0301"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var x Index[int]
		x.Add(1, Field{Text: text})
		if found, want := len(x.Search(text, 1)) == 1, len(parseQuery(text)) > 0; found != want {
			t.Errorf("found = %v, want %v", found, want)
		}
		if snippet := x.Snippet(text[len(text)/2:], text, 16); !utf8.ValidString(snippet) || len(snippet) > 22 {
			t.Errorf("snippet %q", snippet)
		}
		if missing := Missing(text, text); missing != nil {
			t.Errorf("missing %q", missing)
		}
	})
}

func BenchmarkSearch(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	var x Index[int]
	for key := range 50000 {
		x.Add(key, Field{Text: randomText(r, 150)})
	}
	for b.Loop() {
		x.Search(randomText(r, 6), 10)
	}
}
