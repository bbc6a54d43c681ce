package terminal

import "testing"

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"plain\n\ttext é": "plain\n\ttext é",
		"a\r\nb\rc":       "a\nb" + `\u000dc`,
		"\x1b]0;x\a":      `\u001b]0;x\u0007`,
		"\u009b2J\u202e":  `\u009b2J\u202e`,
		"\x9b":            "\uFFFD",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}
