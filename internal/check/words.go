package check

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tenon/tenon/internal/rank"
)

// A vocabulary is a set of lower-case words, with a space on both sides of each.
type vocabulary string

// The rules on wording know English only. On other languages they stay silent, or give advice.
const (
	stopWords vocabulary = " a an the this that these it its of to for from in on at by with and or is are be you your some any all up given specified provided specific "
	// fillerWords say nothing of what a tool does, or to what.
	fillerWords vocabulary = " do stuff thing something process handle handler manage manager perform action data item input misc util utility helper tool func main my foo bar baz tmp description various useful it generic general "
	// bareWords say what a tool does, but not to what.
	bareWords vocabulary = " get set run execute exec query list read write create update delete add remove find lookup look fetch search retrieve return send check info information detail result request go use used up "

	readVerbs    vocabulary = " get list read search find fetch retrieve describe show view lookup count inspect query return "
	writeVerbs   vocabulary = " create update write set add insert put patch edit modify send upload move rename merge deploy publish save append record submit mark cancel restart install push "
	destroyVerbs vocabulary = " delete remove drop destroy purge erase wipe truncate kill terminate uninstall "
)

// has also takes a word's forms in -s and -es.
func (v vocabulary) has(word string) bool {
	for _, suffix := range []string{"", "s", "es"} {
		if stem, ok := strings.CutSuffix(word, suffix); ok && stem != "" && strings.Contains(string(v), " "+stem+" ") {
			return true
		}
	}
	return false
}

func (v vocabulary) hasAny(words []string) bool { return slices.ContainsFunc(words, v.has) }

func (v vocabulary) hasAll(words []string) bool { return len(v.without(words)) == 0 }

func (v vocabulary) without(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), v.has)
}

// nameWords is words for an identifier, which is also split where its case changes.
func nameWords(name string) []string { return words(strings.Join(rank.Parts(name), " ")) }

// words splits prose into lower-case words.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) })
}

// pattern compiles on first use.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// mostlyLatin reports whether text could be English.
func mostlyLatin(text string) bool {
	var balance int
	for _, r := range text {
		if r > unicode.MaxLatin1 && unicode.IsLetter(r) {
			balance -= 3
		} else if unicode.IsLetter(r) {
			balance++
		}
	}
	return balance >= 0
}
