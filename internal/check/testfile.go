package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/jq"
	"github.com/tenon/tenon/internal/strictyaml"
	"github.com/tenon/tenon/internal/wire"
)

// A Test is one entry of a tests file. Options.AddTests makes them.
type Test struct {
	Name string `json:"name,omitzero"`

	Call     string          `json:"call,omitzero"`
	Read     string          `json:"read,omitzero"`
	Prompt   string          `json:"prompt,omitzero"`
	With     json.RawMessage `json:"with,omitzero"`
	Contains []string        `json:"contains,omitzero"`
	Lacks    []string        `json:"lacks,omitzero"`
	JQ       string          `json:"jq,omitzero"`
	Error    bool            `json:"error,omitzero"`
	Confirm  bool            `json:"confirm,omitzero"`
	Timeout  time.Duration   `json:"timeout,omitzero"`

	Ask   string `json:"ask,omitzero"`
	Finds string `json:"finds,omitzero"`
	Top   int    `json:"top,omitzero" minimum:"1"`

	place string
	query *jq.Query
}

// An entryKind is the key that makes an entry what it is, and the keys that go with it.
type entryKind struct{ key, takes string }

var entryKinds = [...]entryKind{
	{"call", "name with contains lacks jq error confirm timeout"},
	{"read", "name contains lacks jq error timeout"},
	{"prompt", "name with contains lacks jq error timeout"},
	{"ask", "name finds top"},
	{"ignore", ""},
}

// AddTests adds the tests of a tests file, and the rules that it turns off.
// Its error gives every mistake, as name:line:column.
func (o *Options) AddTests(name string, data []byte) error {
	file, err := strictyaml.Parse(name, data)
	if err != nil {
		return err
	}
	var entries []strictyaml.Later
	if file.Decode(nil, &entries); len(entries) > 0 && !file.Has(strictyaml.Path{"0"}) {
		file.Mistakef(nil, `the file must be a list, with "- " before each test`)
		return file.Err()
	}
	for i := range entries {
		at := strictyaml.Path{strconv.Itoa(i)}
		t := Test{place: fmt.Sprintf("%s:%d", name, file.Line(at))}
		var off struct {
			Ignore []string `json:"ignore,omitzero"`
		}
		if !file.Decode(at, &t, &off) || !checkKeys(file, at) {
			continue
		}
		for _, text := range off.Ignore {
			ignore, err := ParseIgnore(text)
			if err != nil {
				file.Mistakef(at.To("ignore"), "%v", err)
			}
			o.Ignore = append(o.Ignore, ignore)
		}
		if !file.Has(at.To("ignore")) {
			t.prepare(file, at)
			o.Tests = append(o.Tests, t)
		}
	}
	return file.Err()
}

// checkKeys reports whether an entry is of one kind, so that no assertion in it goes unused.
func checkKeys(file *strictyaml.File, at strictyaml.Path) (ok bool) {
	i := slices.IndexFunc(entryKinds[:], func(k entryKind) bool { return file.Has(at.To(k.key)) })
	if i < 0 {
		file.Mistakef(at, "an entry needs one of the keys call, read, prompt, ask and ignore")
		return false
	}
	kind, ok := entryKinds[i], true
	for _, other := range entryKinds {
		for _, key := range append(strings.Fields(other.takes), other.key) {
			if key != kind.key && !slices.Contains(strings.Fields(kind.takes), key) && file.Has(at.To(key)) {
				file.Mistakef(at.To(key), "%s does not go with %s", key, kind.key)
				ok = false
			}
		}
	}
	return ok
}

func (t *Test) prepare(file *strictyaml.File, at strictyaml.Path) {
	switch {
	case t.Call+t.Read+t.Prompt+t.Ask == "":
		file.Mistakef(at, "the test names nothing to run")
	case t.Ask != "" && t.Finds == "":
		file.Mistakef(at, "ask needs finds: the tool that the request should find")
	case slices.Contains(t.Contains, ""):
		file.Mistakef(at.To("contains"), "contains is empty, so it would always pass")
	}
	if t.With = wire.Compact(t.With); string(t.With) == "null" {
		t.With = nil
	} else if len(t.With) > 0 && t.With[0] != '{' {
		file.Mistakef(at.To("with"), "with must be a mapping of arguments, such as {query: checkout}")
	}
	if file.Has(at.To("jq")) {
		var err error
		if t.query, err = jq.Compile(t.JQ, "result"); err != nil {
			file.Mistakef(at.To("jq"), "%v", err)
		}
	}
}
