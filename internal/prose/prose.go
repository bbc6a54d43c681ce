// Package prose shapes text for a message.
package prose

import (
	"strconv"
	"strings"
)

// Count gives "1 tool" or "2 tools".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Clip shortens text to n characters, marking the cut.
func Clip(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// Line puts text on one line: each run of white space becomes a space.
func Line(text string) string { return strings.Join(strings.Fields(text), " ") }
