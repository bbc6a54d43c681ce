package suggest

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"
)

func TestNearest(t *testing.T) {
	names := []string{"status", "state", "start_date", "description", "größe"}
	for given, want := range map[string]string{
		"stauts": "status state", "StartDate": "start_date", "desc": "description", "GRÖSE": "größe", "zebra": "",
	} {
		if got := strings.Join(Nearest(given, names, 2), " "); got != want {
			t.Errorf("%s: got %q, want %q", given, got, want)
		}
	}
}

func TestUnmatchedNeverOverstates(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	word := func() string {
		runes := make([]rune, random.IntN(9))
		for i := range runes {
			runes[i] = []rune("abcdé")[random.IntN(5)]
		}
		return string(runes)
	}
	for range 5000 {
		if a, b := word(), word(); unmatched([]byte(a), []byte(b)) > levenshtein.ComputeDistance(a, b) {
			t.Fatalf("%q and %q", a, b)
		}
	}
}
