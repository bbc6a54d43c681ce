package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSnapshotMarksBreakingChanges(t *testing.T) {
	output := func(properties string) string {
		return with(`"outputSchema": {"type": "object", "properties": {"rows": {"type": "array", "items": {"properties": {` + properties + `}}}}}`)
	}
	tree := func(kind string) string {
		return input(`"properties": {"a": {"$ref": "#/$defs/A"}}, "$defs": {"A": {"properties": {"n": {"type": "` + kind + `"}, "next": {"$ref": "#/$defs/A"}}}}`)
	}
	prompt := func(arguments string) string {
		return `{"tools": [], "prompts": [{"name": "p", "arguments": [` + arguments + `]}]}`
	}
	str, sound := `"type": "string"`, tools(soundTool)
	for _, c := range []struct{ before, after, rule, says string }{
		{sound, sound, "", ""},
		{pair("a", "x", "b", "y"), pair("b", "y", "a", "x"), "", ""},
		{input(`"required": ["a", "b"], "title": "t"`), input(`"title": "t", "required": ["b", "a"]`), "", ""},
		{tools(), sound, "snapshot-changed", "was added"},
		{sound, described("Find it."), "snapshot-changed", `+  "description": "Find it."`},
		{param("a", `"type": "integer"`), param("a", `"type": "number"`), "snapshot-changed", "changed"},
		{param("a", `"enum": ["x"]`), param("a", `"enum": ["x", "y"]`), "snapshot-changed", "changed"},
		{param("a", `"maximum": 9007199254740993`), param("a", `"maximum": 9007199254740995`), "snapshot-changed", "9007199254740995"},
		{input(`"properties": {}`), param("a", str), "snapshot-changed", "changed"},
		{output(`"a": {}`), output(`"a": {}, "b": {}`), "snapshot-changed", "changed"},
		{sound, tools(), "snapshot-breaking", "was removed"},
		{param("a", str), param("b", str), "snapshot-breaking", "the parameter a was removed"},
		{input(`"properties": {}`), input(`"properties": {"a": {}}, "required": ["a"]`), "snapshot-breaking", "is new and required"},
		{input(`"properties": {"a": {}}`), input(`"properties": {"a": {}}, "required": ["a"]`), "snapshot-breaking", "is now required"},
		{param("a", str), param("a", `"type": "integer"`), "snapshot-breaking", "changed its type"},
		{param("a", `"enum": ["x", "y"]`), param("a", `"enum": ["x"]`), "snapshot-breaking", `no longer takes "y"`},
		{param("a", `"maximum": 100`), param("a", `"maximum": 10`), "snapshot-breaking", "maximum 10"},
		{output(`"a": {}, "b": {}`), output(`"a": {}`), "snapshot-breaking", "the result's rows[].b was removed"},
		{tree("string"), tree("integer"), "snapshot-breaking", "a.n changed its type"},
		{sound, with(`"annotations": {}`), "snapshot-breaking", "no longer read-only"},
		{prompt(``), prompt(`{"name": "a", "required": true}`), "snapshot-breaking", "is new and required"},
	} {
		file := filepath.Join(t.TempDir(), "testdata", "snapshot.json")
		if _, _, err := Snapshot(parse(t, c.before), file, true); err != nil {
			t.Fatal(err)
		}
		found, _, err := Snapshot(parse(t, c.after), file, false)
		if err != nil {
			t.Fatal(err)
		}
		if c.rule == "" && len(found) > 0 || c.rule != "" && (len(found) != 1 || found[0].Rule != c.rule || !strings.Contains(found[0].Message, c.says)) {
			t.Errorf("from %s\nto %s\ngot %v\nwant %s: %s", c.before, c.after, found, c.rule, c.says)
		}
	}
}

func TestUpdateLosesNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	for saved, listing := range map[string]string{"name: not a snapshot\n": tools(), tools(soundTool): `{"tools": null}`} {
		if err := os.WriteFile(file, []byte(saved), 0o666); err != nil {
			t.Fatal(err)
		}
		_, note, err := Snapshot(parse(t, listing), file, true)
		if now, _ := os.ReadFile(file); string(now) != saved || note == "" && err == nil {
			t.Errorf("the file became %q, with the note %q", now, note)
		}
	}
}
