package textfile

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestEveryEncodingGivesTheSameText(t *testing.T) {
	for _, c := range []struct{ name, file, want string }{
		{"empty", "", ""},
		{"plain", "aü\r\n", "aü\r\n"},
		{"stray byte", "caf\xe9", "caf\xe9"},
		{"UTF-8 mark", "\xef\xbb\xbfaü", "aü"},
		{"UTF-16 little-endian", "\xff\xfea\x00\xfc\x00", "aü"},
		{"UTF-16 big-endian", "\xfe\xff\x00a\x00\xfc", "aü"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := string(Decode([]byte(c.file))); got != c.want {
				t.Errorf("Decode = %q, want %q", got, c.want)
			}
			got, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader(c.file))))
			if err != nil || string(got) != c.want {
				t.Errorf("NewReader = %q, %v, want %q", got, err, c.want)
			}
			if enc := Marked([]byte(c.file)); enc != nil {
				if back, _ := enc.NewEncoder().String(c.want); back != c.file {
					t.Errorf("encoded again = %q, want %q", back, c.file)
				}
			}
		})
	}
}
