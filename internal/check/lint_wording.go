package check

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/wire"
)

const fixDescription = "Say what the tool does, what comes back, and when to use it rather than another."

func (t toolLint) name() {
	if claude := host.ClaudeCode(); claude.FullName("", t.Name) != claude.FullName("", "")+t.Name {
		t.report("name-characters", "name", fmt.Sprintf("unportable: %s shows it as %s, so prompts and permission rules that name it miss", claude.Name, claude.FullName("SERVER", t.Name)),
			"Use letters, digits and _ only.", claude.ID)
	}
	parts := nameWords(strings.TrimRight(t.Name, "0123456789"))
	const fix = "Name the action and what it acts on, such as find_service."
	switch {
	case len(parts) == 0 || !(fillerWords+bareWords).hasAll(parts) && len(t.Name) > 1:
	case t.isConnectorPair(), len(parts) > 1 && slices.Contains(parts, "list"):
	case fillerWords.hasAll(parts) || len(t.Name) == 1 || t.isTerse() || (vagueWords + " data ").hasAny(parts):
		t.report("name-vague", "name", "does not say what the tool acts on, and some hosts show the model only names", fix)
	default:
		t.report("name-generic", "name", "could belong to any server", fix)
	}
}

// isConnectorPair reports whether the tool has a name that ChatGPT requires.
func (t toolLint) isConnectorPair() bool {
	return (t.Name == "search" || t.Name == "fetch") && !t.isTerse()
}

// isTerse reports whether the description is too short to make up for the name.
func (t toolLint) isTerse() bool {
	return mostlyLatin(t.Description) && len((stopWords+fillerWords+bareWords).without(words(t.Description))) < 3
}

func (t toolLint) description() {
	t.out.length(t.Name, "description", t.Description, func(h *host.Host) int { return h.MaxDescription })
	all := words(t.Description)
	switch {
	case len(all) == 0:
		t.report("description-missing", "description", "is empty, so the model has only the name to go by", fixDescription)
		return
	case !mostlyLatin(t.Description):
		return
	case len(all) <= 2 || (stopWords + fillerWords + bareWords).hasAll(all) || len(all) <= 6 && (vagueWords.hasAny(all) || all[0] == "todo"):
		t.report("description-vague", "description", fmt.Sprintf("%q tells the model next to nothing", prose.Clip(strings.TrimSpace(t.Description), 80)), fixDescription)
		return
	}
	const returnWords vocabulary = " return returning returned give giving yield output result response respond answer show report back list get retrieve fetch read "
	if !t.OutputSchema.Exists() && !returnWords.hasAny(all[1:]) && !vocabulary(" return ").has(all[0]) {
		t.report("returns-unstated", "description", "does not say what comes back", "Name the fields or the form of the result, so that the model can plan its next step.")
	}
	const usageWords vocabulary = " use useful when whenever before after first instead prefer if call only best "
	if !usageWords.hasAny(all) {
		t.report("usage-unstated", "description", "does not say when to use the tool", "Add the kind of request that it is for, and which tool to use otherwise.")
	}
}

const vagueWords vocabulary = " stuff thing something tbd fixme misc various "

// alike finds tools whose descriptions, or whose names, differ only by synonyms.
func (fs *findings) alike(tools []wire.Tool) {
	byDescription, byName := map[string]wire.Tool{}, map[string]wire.Tool{}
	for _, t := range tools {
		// Only a description's first word can be taken for its verb.
		description, name := gist(words(t.Description), 1), gist(nameWords(t.Name), len(t.Name))
		const fix = "Merge the two, or say in each description when to use the other."
		if other, ok := byDescription[description]; ok && description != "" && other.Name != t.Name {
			toolLint{t, fs}.report("tools-alike", "description", "says the same as that of "+other.Name, fix)
		} else if other, ok := byName[name]; ok && name != "" && other.Name != t.Name && !strings.Contains(t.Description, other.Name) && !strings.Contains(other.Description, t.Name) {
			toolLint{t, fs}.report("tools-alike", "name", "means the same as "+other.Name+", and neither description names the other", fix)
		}
		byDescription[description], byName[name] = t, t
	}
}

// gist joins the words that matter, with one spelling for synonyms among the first verbs words.
// It keeps their order, since "CSV to JSON" is not "JSON to CSV".
func gist(all []string, verbs int) string {
	all = vocabulary(" a an the its their this up for info information detail data ").without(all)
	for i := range min(verbs, len(all)) {
		for _, synonyms := range []vocabulary{" get fetch retrieve return obtain ", " search find lookup look ", " delete remove ", " update modify edit change "} {
			if synonyms.has(all[i]) {
				all[i] = string(synonyms)
			}
		}
	}
	return strings.Join(all, " ")
}

// invisible reports the first string or key in v that hides characters.
func (fs *findings) invisible(tool, path string, v gjson.Result) (found bool) {
	if !strings.Contains(v.Raw, `\`) && !strings.ContainsFunc(v.Raw, func(r rune) bool { return r >= 0x7f }) {
		return false
	}
	if v.Type == gjson.String {
		hidden := hiddenRunes(v.Str)
		if len(hidden) > 0 {
			fs.add(Finding{Rule: "invisible-characters", Tool: tool, Path: path,
				Message: fmt.Sprintf("holds %s that a person cannot see, starting with %U", prose.Count(len(hidden), "character"), hidden[0]),
				Fix:     "Remove them. If you did not put them there, treat the text as tampered with."})
		}
		return len(hidden) > 0
	}
	if v.Type == gjson.JSON && strings.Count(path, ".") < 64 {
		for key, value := range v.ForEach {
			if at := join(path, key.String()); fs.invisible(tool, at, key) || fs.invisible(tool, at, value) {
				return true
			}
		}
	}
	return false
}

func hiddenRunes(text string) (hidden []rune) {
	var before rune
	for _, r := range text {
		// Emoji and several scripts need a joiner or a direction mark after a visible character.
		shaping := '\u200c' <= r && r <= '\u200f' && before > unicode.MaxLatin1 && !unicode.Is(unicode.Cf, before)
		selectorRun := unicode.Is(unicode.Variation_Selector, r) && unicode.Is(unicode.Variation_Selector, before)
		if unicode.Is(unicode.Cf, r) && !shaping || selectorRun || unicode.IsControl(r) && !unicode.IsSpace(r) || r == '\u3164' {
			hidden = append(hidden, r)
		}
		before = r
	}
	return hidden
}

// An effect is what a verb says that a tool does.
type effect int

const (
	unknown effect = iota
	reads
	writes
	destroys
)

// firstVerb returns the first verb among the words, and its effect.
func firstVerb(all []string) (string, effect) {
	for _, word := range all {
		for i, verbs := range []vocabulary{readVerbs, writeVerbs, destroyVerbs} {
			if verbs.has(word) {
				return word, reads + effect(i)
			}
		}
	}
	return "", unknown
}

// verb returns what the name says that the tool does. A word such as "update" may be a
// noun, so it is unknown if the rest of the name, or the description, says otherwise.
func (t toolLint) verb() (string, effect) {
	name, description := nameWords(t.Name), words(t.Description)
	verb, does := firstVerb(name)
	_, said := firstVerb(description[:min(3, len(description))])
	mixed := does == reads && vocabulary(" or and ").hasAny(name) || does > reads && (readVerbs+"reader viewer ").has(name[len(name)-1])
	plain := does == destroys && verb == name[0]
	if mixed || !plain && said != unknown && (said == reads) != (does == reads) {
		return "", unknown
	}
	return verb, does
}

func (t toolLint) annotations() {
	verb, does := t.verb()
	destructive := t.Destructive != nil && *t.Destructive
	contradiction := func(message string) {
		t.report("annotations-contradict", "annotations", message, "Correct the hints, or the name. Hosts decide by them whether to ask the user first.")
	}
	switch {
	case t.ReadOnly == nil && t.Destructive == nil:
		t.report("annotations-missing", "annotations", "has neither readOnlyHint nor destructiveHint, so hosts take the tool for destructive",
			"Set readOnlyHint: true on a tool that only reads. On any other, set it to false and set destructiveHint.")
	case t.IsReadOnly() && does > reads:
		contradiction(fmt.Sprintf("readOnlyHint is true, but the name says %q", verb))
	case t.IsReadOnly() && destructive:
		contradiction("readOnlyHint and destructiveHint are both true")
	case t.IsReadOnly():
	case does == reads && verb != "query" && destructive:
		contradiction(fmt.Sprintf("destructiveHint is true, but the name says %q", verb))
	case does == reads && verb != "query" && t.Destructive == nil:
		contradiction(fmt.Sprintf("the name says %q, but readOnlyHint is false and there is no destructiveHint, which then counts as true", verb))
	case does == destroys && t.Destructive != nil && !destructive:
		contradiction(fmt.Sprintf("destructiveHint is false, but the name says %q", verb))
	case t.Destructive == nil && does != destroys:
		t.report("annotations-partial", "annotations", "has no destructiveHint, which then counts as true", "Set destructiveHint: false on a tool that only adds.")
	}
}
