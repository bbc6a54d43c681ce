package edit_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/install/edit"
)

var (
	strict = edit.Syntax{BOM: true}
	jsonc  = edit.Syntax{Comments: true, TrailingCommas: true, BOM: true}
	toml   = edit.Syntax{TOML: true, BOM: true}
	path   = []string{"servers", "new"}
)

type entry struct {
	Command string `json:"command" toml:"command"`
}

var layouts = []struct {
	name         string
	syntax       edit.Syntax
	before, want string
}{
	{"no text", strict, "", "{\n  \"servers\": {\n    \"new\": {\n      \"command\": \"x\"\n    }\n  }\n}\n"},
	{"empty object", strict, "{}", "{\n  \"servers\": {\n    \"new\": {\n      \"command\": \"x\"\n    }\n  }\n}"},
	{"one line", strict, `{"servers":{"a":{"args":[]}}}`, `{"servers":{"a":{"args":[]},"new":{"command":"x"}}}`},
	{"tabs, CRLF and a byte order mark", strict,
		"\ufeff{\r\n\t\"servers\": {}\r\n}\r\n",
		"\ufeff{\r\n\t\"servers\": {\r\n\t\t\"new\": {\r\n\t\t\t\"command\": \"x\"\r\n\t\t}\r\n\t}\r\n}\r\n"},
	{"a comment stays with its line", jsonc,
		"{\n \"servers\": {\n  \"a\": 1.0 // about a\n }\n} // end",
		"{\n \"servers\": {\n  \"a\": 1.0, // about a\n  \"new\": {\n   \"command\": \"x\"\n  }\n }\n} // end"},
	{"trailing commas", jsonc,
		"{\n \"servers\": {\n  \"a\": 1,\n },\n}",
		"{\n \"servers\": {\n  \"a\": 1,\n  \"new\": {\n   \"command\": \"x\"\n  },\n },\n}"},
	{"only a comment", jsonc,
		"{\n \"servers\": {\n  // none\n }\n}",
		"{\n \"servers\": {\n  // none\n  \"new\": {\n   \"command\": \"x\"\n  }\n }\n}"},
	{"no TOML", toml, "", "[servers.new]\ncommand = 'x'\n"},
	{"TOML with CRLF", toml, "# mine\r\n[servers.a]\r\nargs = [ ]\r\n", "# mine\r\n[servers.a]\r\nargs = [ ]\r\n\r\n[servers.new]\r\ncommand = 'x'\r\n"},
	{"TOML without a last line ending", toml, "a = inf # x", "a = inf # x\n\n[servers.new]\ncommand = 'x'"},
	{"a header inside a TOML string", toml, "a = '''\n[servers.new]\n'''\n", "a = '''\n[servers.new]\n'''\n\n[servers.new]\ncommand = 'x'\n"},
}

func parse(t *testing.T, text string, syntax edit.Syntax) *edit.Document {
	t.Helper()
	doc, err := edit.Parse([]byte(text), syntax)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return doc
}

func TestSetFollowsTheLayout(t *testing.T) {
	for _, c := range layouts {
		t.Run(c.name, func(t *testing.T) {
			got, _, err := parse(t, c.before, c.syntax).Set(path, entry{"x"})
			if string(got) != c.want {
				t.Errorf("got %q, %v\nwant %q", got, err, c.want)
			}
		})
	}
}

var removals = []struct {
	name         string
	syntax       edit.Syntax
	before, want string
}{
	{"first", strict, "{\"servers\": {\n \"new\": 1,\n \"b\": 2\n}}", "{\"servers\": {\n \"b\": 2\n}}"},
	{"named twice", strict, `{"servers": {"new": 1, "b": 2, "new": 3}}`, `{"servers": { "b": 2}}`},
	{"below a comment", jsonc, "{\"servers\": {\"a\": 1, // a\n\"new\": 2}}", "{\"servers\": {\"a\": 1 // a\n}}"},
	{"tables apart", toml,
		"[servers.new]\na = [\n 1,\n] # mine\n\n# about b\n[servers.b]\n\n[ servers . \"new\".env ]\nK = 'v'\n\n[servers.newer]\n",
		"\n# about b\n[servers.b]\n\n[servers.newer]\n"},
	{"dotted and inline", toml, "[servers]\nnew.a = 1\nb = {}\nnew.env = {K = 'v'}\n", "[servers]\nb = {}\n"},
}

func TestRemoveTakesOnlyTheMember(t *testing.T) {
	for _, c := range removals {
		t.Run(c.name, func(t *testing.T) {
			got, err := parse(t, c.before, c.syntax).Remove(path, nil)
			if string(got) != c.want {
				t.Errorf("got %q, %v\nwant %q", got, err, c.want)
			}
		})
	}
}

func TestFaultsAreNamedWithTheirLine(t *testing.T) {
	for _, c := range []struct {
		syntax     edit.Syntax
		text, want string
	}{
		{strict, "{\n// no\n}", "2:1: comments are not allowed"},
		{strict, "{\n\"a\": [1,\n]}", "2:8: a comma before ']'"},
		{strict, "{\n\"a\": 1\n\"b\": 2}", "3:1: invalid character"},
		{strict, "{\n\"a\": \"C:\\Users\"}", "2:6: invalid value"},
		{strict, "{\n\"a\": \"open,\n\"b\": \"http://c\"}", "2:12: the line ends inside"},
		{strict, "[]", "1:1: the file must hold one object"},
		{strict, "{\n\"servers\": []}", `2:12: "servers" must be an object`},
		{strict, strings.Repeat("[", 1<<20), "1:1001: nested more than"},
		{strict, "\xff\xfe{\x00}\x00", "1:1: the file is UTF-16"},
		{edit.Syntax{}, "\ufeff{}", "1:1: the file starts with a byte order mark"},
		{strict, "{\n\u00a0\u00a0\"a\": 1}", "2:1: a no-break space"},
		{strict, `{"ü": “b”}`, "1:8: a curly quote"},
		{toml, "a = 1\nb =\u00a0'c'", "2:4: a no-break space"},
		{toml, "a = ['ü', ‘c’]", "1:12: a curly quote"},
		{toml, "a = 1\nb = \n", "2:5: "},
		{toml, "[a]\n[a]\n", "2:2: "},
		{toml, "\nservers = {}\n", "2:1: servers is not written as tables"},
		{toml, "[[servers]]\n", "1:1: servers is not written as tables"},
	} {
		doc, err := edit.Parse([]byte(c.text), c.syntax)
		if err == nil {
			_, _, err = doc.Set(path, entry{"x"})
		}
		if err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %s", c.text, err, c.want)
		}
	}
}

// checkEdits holds any document to the package's promises.
func checkEdits(t *testing.T, text string, syntax edit.Syntax) {
	doc, err := edit.Parse([]byte(text), syntax)
	if err != nil {
		return
	}
	// split returns the member at path and everything else.
	split := func(doc *edit.Document) (member any, rest map[string]any) {
		decoder := json.NewDecoder(strings.NewReader(string(doc.JSON())))
		decoder.UseNumber()
		if err := decoder.Decode(&rest); err != nil {
			t.Fatalf("%q is not JSON: %v", doc.JSON(), err)
		}
		if servers, ok := rest["servers"].(map[string]any); ok {
			member = servers["new"]
			if delete(servers, "new"); len(servers) == 0 {
				delete(rest, "servers")
			}
		}
		return member, rest
	}
	_, others := split(doc)

	set, origin, err := doc.Set(path, entry{"x"})
	if _, refused := errors.AsType[*edit.SyntaxError](err); refused {
		return
	} else if err != nil {
		t.Fatalf("set in %q: %v", text, err)
	}
	after := parse(t, string(set), syntax)
	if member, rest := split(after); !reflect.DeepEqual(member, map[string]any{"command": "x"}) || !reflect.DeepEqual(rest, others) {
		t.Fatalf("set made %q of %q", set, text)
	}
	if doc.Line(path...) == 0 {
		if back, err := after.Remove(path, origin); string(back) != text {
			t.Fatalf("%q came back from %q as %q, %v", text, set, back, err)
		}
		return
	}
	removed, err := doc.Remove(path, nil)
	if err != nil {
		t.Fatalf("remove from %q: %v", text, err)
	}
	if member, rest := split(parse(t, string(removed), syntax)); member != nil || !reflect.DeepEqual(rest, others) {
		t.Fatalf("remove made %q of %q", removed, text)
	}
}

func FuzzEdits(f *testing.F) {
	for _, c := range append(layouts, removals...) {
		f.Add(c.before, c.syntax.TOML)
		f.Add(c.want, c.syntax.TOML)
	}
	f.Fuzz(func(t *testing.T, text string, isTOML bool) {
		if isTOML {
			checkEdits(t, text, toml)
		} else {
			checkEdits(t, text, jsonc)
		}
	})
}

func TestEditsSurviveAnySpacing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	gaps := []string{"", "", " ", "\n", "\r\n", "\t", "\n\n  ", "/* } */", " // , \n", "//\r\n"}
	for range 3000 {
		shapes := []string{
			`{ }`, `{ "a" : 1 }`, `{ "servers" : { } , }`, `{ "servers" : { "a" : { } } }`, `{ "servers" : { "a" : 1 , } }`,
			`{ "servers" : { "new" : 1 } }`, `{ "servers" : { "a" : 1 , "new" : 2 } }`, `{ "servers" : { "new" : 1 , "b" : 2 , } }`,
		}
		var text strings.Builder
		for token := range strings.FieldsSeq(shapes[random.IntN(len(shapes))]) {
			text.WriteString(token + gaps[random.IntN(len(gaps))] + gaps[random.IntN(len(gaps))])
		}
		parse(t, text.String(), jsonc)
		checkEdits(t, text.String(), jsonc)
	}
}
