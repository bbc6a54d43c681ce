// Package terminal makes other people's text safe to print, and colours our own.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/fatih/color"
	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/tenon/tenon/internal/prose"
)

// Safe returns text with each character that a terminal would obey written as a
// \u escape: control characters other than newline and tab, and those that reorder
// text. A carriage return before a newline is dropped. Valid JSON keeps its value.
func Safe(text string) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n")
	if !strings.ContainsFunc(text, obeyed) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if obeyed(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func obeyed(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

// Line is Safe for text that must stay on one line: each run of white space becomes a space.
func Line(text string) string { return Safe(prose.Line(text)) }

// Quote returns text as one word for a POSIX shell.
func Quote(text string) string {
	special := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./=", r)
	}
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Fit shortens a line to width columns, marking the cut. A width below 1 is no limit.
func Fit(line string, width int) string {
	if width < 1 {
		return line
	}
	return runewidth.Truncate(line, width, "…")
}

// Is reports whether stream is a terminal.
func Is(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Width returns the columns of the terminal that w writes to, or 0 if it is not one.
func Width(w io.Writer) int {
	if f, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil {
			return width
		}
	}
	return 0
}

// A Palette colours text that is already safe. The zero value leaves it plain.
type Palette struct{ on bool }

// Colours returns the palette for w: plain unless it is a terminal and NO_COLOR is unset.
func Colours(w io.Writer) Palette {
	return Palette{Is(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (p Palette) paint(attribute color.Attribute, text string) string {
	if !p.on {
		return text
	}
	c := color.New(attribute)
	c.EnableColor()
	return c.Sprint(text)
}

func (p Palette) Bold(text string) string   { return p.paint(color.Bold, text) }
func (p Palette) Faint(text string) string  { return p.paint(color.Faint, text) }
func (p Palette) Red(text string) string    { return p.paint(color.FgRed, text) }
func (p Palette) Green(text string) string  { return p.paint(color.FgGreen, text) }
func (p Palette) Yellow(text string) string { return p.paint(color.FgYellow, text) }
