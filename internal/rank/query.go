package rank

import (
	"slices"
	"strings"
)

// A queryTerm is a stem that a query asks for, and how strongly.
type queryTerm struct {
	stem   string
	weight float64
}

// parseQuery returns the distinct terms of a query, in order.
func parseQuery(query string) []queryTerm {
	var terms, stops []queryTerm
	at := map[string]int{}
	for _, word := range words(query) {
		for _, tok := range tokens(word) {
			i, repeated := at[tok.stem]
			switch {
			case repeated && i >= 0 && !tok.stop:
				terms[i].weight++
			case !tok.stop:
				at[tok.stem] = len(terms)
				terms = append(terms, queryTerm{tok.stem, 1})
			case !repeated:
				at[tok.stem] = -1
				stops = append(stops, queryTerm{tok.stem, 1})
			}
		}
	}
	if len(terms) == 0 {
		return stops
	}
	return terms
}

// Missing returns the words of query that no form of appears in any of the
// texts: in lower case, once each, and without stop words.
func Missing(query string, texts ...string) []string {
	have := map[string]bool{}
	for _, text := range texts {
		for _, word := range words(text) {
			for _, tok := range tokens(word) {
				have[tok.stem] = true
			}
		}
	}
	var missing []string
	for _, word := range words(query) {
		toks := slices.DeleteFunc(tokens(word), func(t token) bool { return t.stop })
		if len(toks) > 0 && !slices.ContainsFunc(toks, func(t token) bool { return have[t.stem] }) {
			missing = append(missing, strings.ToLower(word))
			have[toks[len(toks)-1].stem] = true
		}
	}
	return missing
}
