package config_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/config"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/catalog"
	"github.com/tenon/tenon/tenontest"
)

// echoKind is a kind of source from outside the project. Its own tool and its
// action, "say", give back what they were told.
func echoKind() source.Kind {
	type keys struct {
		Word string `json:"word,omitzero"`
		Down bool   `json:"down,omitzero"`
		Late bool   `json:"late,omitzero"`
		Mine bool   `json:"mine,omitzero"` // its text is the caller's email
	}
	type args struct {
		Text  string `json:"text" desc:"What to say"`
		Times int    `json:"times" default:"1"`
	}
	kind := source.NewKind("echo", func(env source.Env, k keys) (*source.Instance, error) {
		src := env.NewSource("echo")
		tools := []tenon.Tool{tenon.Func(tenon.Tool{Name: env.ToolName("echo"), Description: "Echoes.", ReadOnly: true},
			func(_ context.Context, a args) (string, error) { return k.Word + strings.Repeat(a.Text, a.Times), nil })}
		if k.Mine {
			tools[0].Claims = map[string]string{"text": "email"}
		}
		if k.Late {
			src.Discover = func(context.Context) ([]tenon.Tool, error) { return tools, nil }
		} else {
			src.Tools = tools
		}
		if k.Down {
			src.Open = func(context.Context) error { return tenon.Errorf("Refused: %s", k.Word) }
		}
		return &source.Instance{Source: src, Declare: func(d source.Declaration) (*source.Action, error) {
			text := source.ParseTemplate(d.Action.(string))
			return &source.Action{Uses: text.Paths(), Run: func(_ context.Context, values source.Values) (any, error) {
				return map[string]string{"said": text.Fill(values)}, nil
			}}, nil
		}}, nil
	})
	kind.ActionKey, kind.Action = "say", reflect.TypeFor[string]()
	return kind
}

const services = `[{"name":"checkout-api","owner":"payments"}]`

// write makes a folder with a tenon.yaml and further files, given as names and contents.
func write(t *testing.T, yaml string, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	files = append(files, "tenon.yaml", yaml, "services.json", services)
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, "tenon.yaml")
}

func load(path string) (*config.Server, error) {
	return config.LoadWith(path, tenon.Options{Logger: slog.New(slog.DiscardHandler)}, catalog.Kind(), echoKind())
}

func serve(t *testing.T, yaml string, files ...string) *tenontest.Client {
	t.Helper()
	srv, err := load(write(t, yaml, files...))
	if err != nil {
		t.Fatal(err)
	}
	return tenontest.Connect(t, srv.Server, nil)
}

func wantTools(t *testing.T, c *tenontest.Client, want string) {
	t.Helper()
	var names []string
	for _, tool := range c.Tools() {
		names = append(names, tool.Name)
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("the tools are %q, want %q", got, want)
	}
}

// wantMistakes checks that loading reports exactly these lines, each given by its start.
func wantMistakes(t *testing.T, yaml string, want ...string) {
	t.Helper()
	path := write(t, yaml)
	_, err := load(path)
	if err == nil {
		t.Fatalf("it loaded:\n%s", yaml)
	}
	got := strings.Split(strings.ReplaceAll(err.Error(), path+":", ""), "\n")
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || !strings.HasPrefix(got[i], want[i]) {
			t.Fatalf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}

func TestEveryMistakeIsReportedAtOnce(t *testing.T) {
	wantMistakes(t, `name: acme
timeout: 30
sources:
  a: {type: catalgo, path: services.json}
  b: {type: catalog, path: gone.json}
  c: {type: echo, about: Words, and more}
  e: {type: echo}
tools:
  one:
    descripton: Says.
    scope: [admin]
    source: e
    say: hi
  two:
    description: Says.
    source: e
    params:
      n: {type: string, enum: [10, 20]}
    say: "{m}"
    select: .said |
  three: {description: Says., source: f, say: hi}
  bad.name: {description: Says., source: e, say: hi}
resources:
  a://b: {file: gone.txt}
prompts:
  p: {text: "{gone}"}
name: twice
`,
		`2:10: timeout must be a time above zero with its unit`,
		`4:7: the source a needs a type that is one of catalog, echo; did you mean "catalog"?`,
		`5:22: path: cannot read `,
		`6:33: unknown key "and more"; inside { }, put text that holds a comma in quotes`,
		`10:5: unknown key "descripton"; did you mean "description"?`,
		`11:5: unknown key "scope"; did you mean "scopes"?`,
		`18:7: tool "two": parameter n: enum value 10 is not a string`,
		`19:5: "m" is not a parameter or an earlier step; did you mean "n"?`,
		`20:5: select: `,
		`21:31: there is no source "f"`,
		`22:3: tool "bad.name": a name has`,
		`24:11: cannot read `,
		`26:3: prompt "p": {gone} is not a parameter`,
		`27:1: the key "name" is given twice; the first is on line 1`)
}

func TestSingleMistakesNameTheirCause(t *testing.T) {
	const e = "sources: {e: {type: echo}}\n"
	for yaml, want := range map[string]string{
		"":                       "1:1: the file offers nothing",
		"sources:\n\te: {}":      "2:1: not valid YAML",
		"```yaml\n" + e + "```":  "1:1: not valid YAML: found character that cannot start any token; remove the ``` lines",
		"name:\u00a0a\n" + e:     "2:8: not valid YAML: mapping values are not allowed in this context; line 1 has a no-break space",
		e + "---\nname: b":       "3:1: a second document",
		e + "name: caf\xe9":      "2:10: this is not UTF-8",
		e + "budget: 20,000":     "2:9: budget must be a whole number",
		e + "name: &a [*a]":      "2:11: the alias *a is inside its own anchor",
		e + "name: ${A B}":       "2:7: write a variable as",
		e + "name: ${TENON_NO_}": "2:7: the variable TENON_NO_ is not set",
		e + "tools:\n  t:\n    description: d\n    say: hi\n    scopes:\n":           "6:5: scopes has no value",
		e + "tools: {echo: {description: d, say: hi}}":                               "2:9: the source e has a tool of this name",
		e + "tools: {t: {description: d}}":                                           "2:9: the tool t needs one of the keys say, steps, from",
		e + "tools: {t: {from: ehco}}":                                               `2:13: no source has a tool "ehco"; did you mean "echo"?`,
		e + "tools: {t: {from: echo, params: {txt: {}}}}":                            `2:34: params.txt: echo has no such parameter; did you mean "text"?`,
		e + "tools: {t: {from: echo, params: {text: {hide: true}}}}":                 `2:25: params: each pinned or hidden parameter needs`,
		e + `tools: {t: {description: d, say: hi, confirm: "{id}?"}}`:                `2:38: tool "t": confirm: {id} is not a parameter`,
		e + `resources: {"a://{text}": {tool: eco}}`:                                 `2:13: resource "a://{text}": there is no tool "eco"; did you mean "echo"?`,
		"sources: {e: {type: echo}, f: {type: echo}}":                                "1:28: the sources e and f both offer echo; give one a prefix",
		"sources: {e: {type: echo, tools: [ecko]}}":                                  `1:27: the source e has no tool "ecko"; did you mean "echo"?`,
		"sources: {s: {type: catalog, path: services.json, write: true}}":            "1:51: a catalog source has no tools for write",
		"sources: {s: {type: catalog}}":                                              `1:11: s needs the key "path"`,
		e + "tools: {t: {description: d, say: hi, params: {n: {type: int}}}}":        `2:47: tool "t": parameter n: unknown type "int"; did you mean "integer"?`,
		e + "tools: {t: {description: d, say: hi, params: {n: {maximun: 3, x: 1}}}}": "",
	} {
		if want == "" {
			wantMistakes(t, yaml, `2:51: unknown key "maximun"; did you mean "maximum"?`, `2:63: unknown key "x"`)
		} else {
			wantMistakes(t, yaml, want)
		}
	}
}

func TestAFileOfManyMegabytesIsRefused(t *testing.T) {
	if _, err := load(write(t, "x: ["+strings.Repeat("1,", 3<<20)+"]")); err == nil || !strings.Contains(err.Error(), "the limit is 4 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestAliasesCannotBlowUp(t *testing.T) {
	yaml := "a: &a [x, x, x, x, x, x, x, x]\n"
	for c := 'b'; c <= 'z'; c++ {
		yaml += string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+", ", 8) + "]\n"
	}
	if _, err := load(write(t, yaml)); err == nil || !strings.Contains(err.Error(), "aliases expand too far") {
		t.Errorf("got %v", err)
	}
}

func TestVariablesAreExpandedAfterParsing(t *testing.T) {
	t.Setenv("TENON_A", "a: #b ${TENON_B}")
	t.Setenv("TENON_EMPTY", "")
	t.Setenv("TENON_UNEXPANDED", "${TENON_UNEXPANDED}")
	c := serve(t, `# token: ${TENON_UNSET}
budget: ${TENON_BUDGET:-60000}
sources:
  e:
    type: echo
    word: ${TENON_A}|${TENON_B}|${TENON_EMPTY:-e}|${TENON_UNEXPANDED:-u}|$${KEPT}|$5|
`, ".env", "\uFEFF# a comment\r\nTENON_A=shadowed\r\nexport TENON_B=\"pa$S$WORD #1\"\r\n")
	c.Call("echo", `{"text":"."}`).OK("a: #b ${TENON_B}|pa$S$WORD #1|e|u|${KEPT}|$5|.")
	if c.Tools()[0].Meta["anthropic/maxResultSizeChars"] == nil {
		t.Error("the budget was not taken")
	}
}

func TestSecretVariablesAreRedacted(t *testing.T) {
	t.Setenv("TENON_DB_PASSWORD", "!a%9z@/x")
	serve(t, `sources: {e: {type: echo, down: true, word: "${TENON_DB_PASSWORD}"}}`).Call("echo", `{"text":""}`).Fails("Refused: [redacted]")
	if _, err := load(write(t, `sources: {e: {type: "${TENON_DB_PASSWORD}"}, s: {type: catalog, path: "${TENON_DB_PASSWORD}"}}`)); strings.Contains(err.Error(), "9z") {
		t.Errorf("leaked: %v", err)
	}
}

func TestPathsAreRelativeToTheFile(t *testing.T) {
	path := write(t, "sources: {s: {type: catalog, path: ./services.json}}\nresources: {a://s: {file: s.md}}", "s.md", "\uFEFF# Hello")
	t.Chdir(filepath.Dir(filepath.Dir(path)))
	srv, err := load(filepath.Join(filepath.Base(filepath.Dir(path)), "tenon.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	c := tenontest.Connect(t, srv.Server, nil)
	c.Call("find_service", `{"query":"checkout"}`).OK("payments")
	if got := c.Read("a://s"); got.Text != "# Hello" || got.MIMEType != "text/markdown" {
		t.Errorf("got %+v", got)
	}
	if _, err := load("tenon.yaml"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = `---
status: yes
sources:
  e: &base {type: echo, word: "é "}
  f:
    <<: *base
    prefix: f
tools:
  t:
    description: Says.
    source: e
    scopes: admin
    params:
      id: {}
    say: {id}
`
	inUTF16 := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		inUTF16 = append(inUTF16, byte(unit), byte(unit>>8))
	}
	for _, yaml := range []string{clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", " \r\n"), string(inUTF16), clean + "---\n"} {
		c := serve(t, yaml)
		wantTools(t, c, "f_echo get_status t")
		c.Call("f_echo", `{"text":"x"}`).OK("é x")
		c.Call("t", `{"id":"x"}`).OK("said: x")
	}
}

func TestDeclaredParams(t *testing.T) {
	c := serve(t, `sources: {e: {type: echo, tools: []}}
tools:
  t:
    description: Says.
    params:
      id: {type: integer}
      limit: {default: 25, maximum: 100}
      note: {optional: true, examples: [hi]}
      range: {optional: true, properties: {start: {type: string, format: date}, end: {type: string}}, required: [start]}
    say: "{id} {limit} {note} {range.start}"
`)
	wantTools(t, c, "t")
	c.Call("t", `{"id":"9007199254740995","range":{"start":"2025-01-31"}}`).OK("9007199254740995 25  2025-01-31")
	c.Call("t", `{"limit":2.5,"range":{}}`).Fails("id: required", "limit: expected an integer", "range.start: required")
}

func TestFromRenamesPinsAndHides(t *testing.T) {
	for _, late := range []string{"false", "true"} {
		c := serve(t, `sources: {e: {type: echo, prefix: e, late: `+late+`}}
tools:
  thrice: {from: e_echo, description: Says it three times., params: {times: {const: 3}, text: {maxLength: 2}}}
  once: {from: echo, source: e, params: {times: {hide: true}}}
`)
		wantTools(t, c, "once thrice")
		c.Call("thrice", `{"text":"ab"}`).OK("ababab")
		c.Call("thrice", `{"text":"abc","times":1}`).Fails("at most 2", "times: unknown argument")
		if got := c.Call("once", `{"text":"ab"}`).OK().Text; got != "ab" {
			t.Errorf("got %q", got)
		}
	}
	c := serve(t, "sources: {s: {type: catalog, path: services.json}}\ntools: {whoOwns: {from: find_service}}")
	if description := c.Tools()[0].Description; !strings.Contains(description, "whoOwns") || strings.Contains(description, "find_service") {
		t.Errorf("another tool points to the old name: %s", description)
	}
}

func TestAGuardHasNoWayRoundIt(t *testing.T) {
	const sources = "sources: {e: {type: echo}, s: {type: catalog, path: services.json, tools: [find_service]}}\n"
	for tool, want := range map[string]string{
		"{description: d, say: hi}":                                  "echo find_service t",
		"{description: d, say: hi, scopes: [hr]}":                    "find_service t",
		"{description: d, say: hi, params: {me: {claim: email}}}":    "find_service t",
		"{description: d, steps: [{name: a, say: hi}], scopes: hr}":  "find_service t",
		"{from: describe_service, params: {name: {claim: service}}}": "echo find_service t",
	} {
		wantTools(t, serve(t, sources+"tools: {t: "+tool+"}"), want)
	}
	wantTools(t, serve(t, "sources: {s: {type: catalog, path: services.json}}\ntools: {t: {from: list_services, params: {owner: {claim: team}}}}"), "t")
	serve(t, sources+`tools: {t: {description: d, say: "{me}", params: {me: {claim: email}}}}`).Call("t", nil).Fails(`claim "email"`)
}

func TestFromKeepsEveryGuard(t *testing.T) {
	c := serve(t, "sources: {e: {type: echo, mine: true}}\ntools: {t: {from: echo}}")
	c.Call("t", `{"text":"bob@example.com"}`).Fails("text: unknown argument")
	c.Call("t", nil).Fails(`claim "email"`)

	srv, err := load(write(t, "sources: {e: {type: echo}}\ntools: {t: {from: echo, confirm: 'Say {text} {times} times?', params: {times: {const: 3}}}}"))
	if err != nil {
		t.Fatal(err)
	}
	var asked string
	tenontest.Connect(t, srv.Server, &tenontest.Options{SDK: mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			asked = req.Params.Message
			return &mcp.ElicitResult{Action: "accept"}, nil
		},
	}}).Call("t", `{"text":"a"}`).OK("aaa")
	if asked != "Say a 3 times?" {
		t.Errorf("the user was asked %q", asked)
	}
}

func TestFromNeverBindsAnotherTool(t *testing.T) {
	const catalog = "sources: {s: {type: catalog, path: services.json%s}}\ntools:\n  find_service: {from: list_services}\n"
	wantMistakes(t, fmt.Sprintf(catalog, ""), "3:3: the source s has a tool of this name")
	serve(t, fmt.Sprintf(catalog, ", tools: []")).Call("find_service", `{"owner":"payments"}`).OK("total: 1")
	serve(t, fmt.Sprintf(catalog, "")+"  list_services: {from: find_service}").Call("list_services", `{"query":"check"}`).OK("payments")
	wantMistakes(t, "sources: {e: {type: echo, tools: []}}\ntools:\n  echo: {from: shout}", `3:10: no source has a tool "shout"`)
	wantMistakes(t, "sources: {a: {type: echo}, b: {type: echo}}\ntools:\n  t: {from: echo}", "3:7: both a and b have echo")
}

func TestKeywordsThatWouldDoNothingAreMistakes(t *testing.T) {
	for tool, want := range map[string]string{
		"{from: echo, params: {text: {properties: {me: {claim: email}}}}}":       "fills a whole parameter",
		"{from: echo, params: {text: {properties: {me: {hide: true}}}}}":         "hide takes a whole parameter",
		"{from: echo, params: {text: {claim: '${UNSET_CLAIM:-}'}}}":              "claim names a claim",
		"{from: echo, params: {text: {claim: email, const: a}}}":                 "remove hide and const",
		"{description: d, say: hi, params: {n: {type: string, maximum: 3}}}":     "maximum does not apply to the type string",
		"{description: d, say: hi, params: {n: {maxItems: 3}}}":                  "maxItems does not apply to the type string",
		"{description: d, say: hi, params: {n: {enum: []}}}":                     "at least one value",
		"{from: echo, params: {text: {optional: true}}}":                         "give it a default",
		"{description: d, say: hi, params: {me: {anyOf: [{claim: email}, {}]}}}": "fills a whole parameter",
		"{description: d, say: hi, params: {me: {allOf: {claim: email}}}}":       "fills a whole parameter",
	} {
		if _, err := load(write(t, "sources: {e: {type: echo}}\ntools: {t: "+tool+"}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", tool, err, want)
		}
	}
}

func TestResourcesPromptsAndInstructions(t *testing.T) {
	c := serve(t, `name: acme
sources: {e: {type: echo, about: Words of the day}}
resources:
  echo://{text}: {tool: echo}
prompts:
  review:
    params: {url: {description: Where}, focus: {enum: [style, bugs], default: bugs}}
    text: Review {url} for {focus}.
`)
	hello := c.Session.InitializeResult()
	if c.Read("echo://hi").Text != "hi" || c.Prompt("review", map[string]string{"url": "u"}) != "Review u for bugs." ||
		hello.ServerInfo.Name != "acme" || !strings.Contains(hello.Instructions, "Words of the day") {
		t.Errorf("got %+v", hello)
	}
	if _, err := c.Session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "review"}); err == nil {
		t.Error("a required argument was not demanded")
	}
}

func TestEditorSchemaAgreesWithTheLoader(t *testing.T) {
	data, err := config.Schema(catalog.Kind(), echoKind())
	var s tenon.Schema
	if err = errors.Join(err, json.Unmarshal(data, &s)); err != nil {
		t.Fatal(err)
	}
	rules, err := s.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	const e = `"sources":{"e":{"type":"echo"}}`
	for _, text := range []string{
		`{` + e + `,"tools":{"t":{"description":"d","params":{"a":{"type":"array","items":{"type":"string"}}},"steps":[{"name":"s","say":"{a}"}]}}}`,
		`{` + e + `,"tools":{"t":{"description":"d","say":"x","params":{"a":{"items":{"typo":1}}}}}}`,
		`{` + e + `,"budget":"many"}`,
		`{"sources":{"e":{"type":"echo","path":"x"}}}`,
		`{"sources":{"s":{"type":"catalog"}}}`,
	} {
		var document any
		json.Unmarshal([]byte(text), &document)
		if _, err := load(write(t, text)); (err == nil) != (rules.Validate(document) == nil) {
			t.Errorf("%s\nthe loader says %v, and the schema %v", text, err, rules.Validate(document))
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("sources: {e: &e {type: echo}, f: {<<: *e, prefix: f}}\ntools: {t: {description: d, source: e, params: {a: {enum: [1]}}, say: '{a}', select: .said}}")
	f.Add("sources: {e: {type: echo}}\ntools: {t: {from: echo, params: {times: {const: 2}}}}\nresources: {'a://{text}': {tool: t}}\nprompts: {p: {text: '${A:-b}'}}")
	f.Add("sources: {e: {type: echo}}\ntools: {t: {description: d, steps: [{name: a, say: x, when: 'true'}, {name: b, say: '{a.said}'}]}}")
	f.Fuzz(func(t *testing.T, yaml string) {
		if strings.Contains(yaml, "file") || strings.Contains(yaml, "path") {
			return // it must read nothing outside its folder
		}
		path := write(t, yaml)
		if _, err := load(path); err != nil && !strings.HasPrefix(err.Error(), path+":") {
			t.Errorf("an error without a position: %v", err)
		}
	})
}
