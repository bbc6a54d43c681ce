package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/wire"
)

// shownNames is how many parameters one finding names.
const shownNames = 8

var (
	credentialName = pattern(`(^| )(password|passwd|passphrase|credentials?|authorization|bearer|apikey|(api|secret|private|access) key|(access|auth|api|bearer|refresh|bot|oauth|github|gitlab|slack) token|(client|api|app) secret)$|^(token|secret)$`)
	choiceInProse  = pattern(`(?i)\b(one of|(valid|allowed|possible|supported) (values|options)( are)?|options)\b:?\s*[\[(]?["'\x60]?[\w-]+["'\x60]?\s*(,|\||\bor\b)|["'\x60][\w-]+["'\x60],? or ["'\x60][\w-]+["'\x60]|(:\s*|\()[\w-]+(, [\w-]+)+,? or [\w-]+(\)|\.?$)|\b\w+ ?\| ?\w+ ?\| ?\w+|\beither [\w-]+ or [\w-]+\.?$`)
	docstringName  = pattern(`(?m)\x60(\w+)\x60|^[ \t*-]*(?::param )?(\w+)\**(?: ?[:(]| -)`)
	exampleInProse = pattern(`(?i)\b(e\.g|for example|such as|like|etc|comma)\b`)
)

// conventional returns the paging parameters, and those that only identify a thing, that at
// least three tools take. A model gets those right without being told.
func conventional(tools []wire.Tool) map[string]bool {
	const lastWords vocabulary = " id pid name number path filepath database collection owner repo limit offset cursor size page "
	uses, shared := map[string]int{}, map[string]bool{}
	for _, t := range tools {
		for _, p := range t.InputSchema.Params() {
			if uses[p.Name]++; uses[p.Name] == 3 {
				name := nameWords(p.Name)
				shared[p.Name] = len(name) > 0 && lastWords.has(name[len(name)-1])
			}
		}
	}
	return shared
}

func (t toolLint) parameters(conventional map[string]bool) {
	var undescribed, obvious []string
	params, inProse := t.InputSchema.Params(), explained(t.Description)
	for _, p := range params {
		path := "inputSchema.properties." + p.Name
		switch {
		case strings.TrimSpace(p.Description) != "" || inProse[p.Name]:
		case len(p.Enum) > 0 || p.Schema.Key("format").Exists() || conventional[p.Name] || t.describesFields(p):
			obvious = append(obvious, p.Name)
		default:
			undescribed = append(undescribed, p.Name)
		}
		if t.isCredential(p) {
			t.report("credential-parameter", path, "is a credential, so it has to pass through the model and stays in transcripts",
				"Read it from the server's environment, or from the request's Authorization header.")
		}
		free := slices.Contains(p.Types, "string") && len(p.Enum) == 0 && !p.Schema.Key("pattern").Exists()
		if free && choiceInProse().MatchString(p.Description) && !exampleInProse().MatchString(p.Description) {
			t.report("string-enum", path, "takes any string, but its description lists the choices", "List them in an enum, so that the model cannot invent another.")
		}
	}
	const fix = "Say what each is, in what form, and where the model gets it, with an example."
	for rule, names := range map[string][]string{"parameter-undescribed": undescribed, "parameter-obvious": obvious} {
		if len(names) == 1 {
			t.report(rule, "inputSchema.properties."+names[0], "has no description", fix)
		} else if shown := min(len(names), shownNames); shown > 0 {
			t.report(rule, "inputSchema.properties", "no description for "+strings.Join(names[:shown], ", ")+more(len(names)-shown), fix)
		}
	}
	t.limit(params)
}

// describesFields reports whether p is an object, or a list of them, with most of its fields described.
func (t toolLint) describesFields(p wire.Param) bool {
	s := t.InputSchema
	fields := append(s.Fields(p.Schema), s.Fields(s.Items(p.Schema).Schema)...)
	var described int
	for _, field := range fields {
		if strings.TrimSpace(field.Description) != "" {
			described++
		}
	}
	return 2*described > len(fields)
}

// explained returns the names that a tool's description documents, as a docstring does.
func explained(description string) map[string]bool {
	names := map[string]bool{}
	for _, match := range docstringName().FindAllStringSubmatch(description, -1) {
		names[match[1]+match[2]] = true
	}
	return names
}

func (t toolLint) isCredential(p wire.Param) bool {
	name := nameWords(p.Name)
	if len(p.Enum) > 0 || len(p.Types) > 0 && !slices.Contains(p.Types, "string") || !credentialName().MatchString(strings.Join(name, " ")) {
		return false
	}
	// A tool such as rotate_secret is about the credential, and "token" has other meanings.
	const otherSenses vocabulary = " page pagination paging cursor continuation previous next symbol contract address mint coin name confirmation "
	ambiguous := len(name) == 1 && (name[0] == "token" || name[0] == "secret")
	return !vocabulary(" "+name[len(name)-1]+" ").hasAny(nameWords(t.Name)) && !(ambiguous && otherSenses.hasAny(words(p.Description)))
}

func (t toolLint) limit(params []wire.Param) {
	const listVerbs, bounds vocabulary = " list search ", " limit max maximum page count cursor offset top first size num n k "
	verb, _ := firstVerb(nameWords(t.Name))
	bounded := slices.ContainsFunc(params, func(p wire.Param) bool { return bounds.hasAny(nameWords(p.Name)) })
	if listVerbs.has(verb) && !bounded {
		t.report("list-unbounded", "inputSchema", fmt.Sprintf("the tool's name says %q, but nothing limits how much comes back", verb),
			"Add a limit with a small default, and a way to get the rest.")
	}
}
