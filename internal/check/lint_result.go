package check

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/host"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/render"
	"github.com/tenon/tenon/internal/wire"
)

// briefText is the most bytes of a text that is taken for a message, not for data.
const briefText = 600

var (
	failureOpening = pattern(`(?i)^\W*((\w*error|\w*exception)( \w+){0,4}:|failed to |unable to |could not |an? (\w+ )?error (has )?occurred)`)
	stackTrace     = pattern(`(?m)^Traceback \(most recent call last\)|^goroutine \d+ \[\w|^\s+at .*(:\d+:\d+\)?|\.(java|kt|scala):\d+\)|:line \d+)$|^\s+File ".+", line \d+`)
	secret         = pattern(`-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*|\b(AKIA|ASIA)[0-9A-Z]{16}\b|\bgh[pousr]_\w{30,}|\bgithub_pat_\w{30,}|\bglpat-[\w-]{20,}|\bxox[abprs]-[\w-]{10,}|\bsk-[\w-]{24,}|\b[sr]k_live_\w{16,}|\bAIza[\w-]{35}|\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}|\bBearer [\w.~+/-]{20,}|://[^\s/:@]+:[^\s/@*$<{\[]{3,}@`)
)

// LintResult judges one result of a tool.
func LintResult(tool wire.Tool, r *wire.Result, ignore ...Ignore) []Finding {
	var out findings
	t := toolLint{tool, &out}
	t.resultShape(r)
	t.resultSize(r)
	values := strings.Join(leaves(r.Structured), "\n")
	leaked := t.leaks(r.Text()+"\n"+values, r.IsError)
	t.halves(r, values, leaked)
	t.failure(r)
	return tidy(out, ignore)
}

func (t toolLint) resultShape(r *wire.Result) {
	invalid := func(path, message string) {
		t.report("result-invalid", path, message, "Send content as an array of typed blocks, even an empty one, and isError as a boolean.")
	}
	result := gjson.ParseBytes(r.Raw)
	if flag := result.Get("isError"); flag.Exists() && !flag.IsBool() {
		invalid("result.isError", "is "+wire.Kind(flag)+", not a boolean")
	}
	if content := result.Get("content"); !content.IsArray() {
		invalid("result.content", "is "+wire.Kind(content)+", not an array")
	} else {
		needs := map[string][]string{"text": {"text"}, "image": {"data", "mimeType"}, "audio": {"data", "mimeType"}, "resource_link": {"uri", "name"}, "resource": {"resource.uri"}}
		for i, block := range content.Array() {
			fields, known := needs[block.Get("type").Str]
			if !known {
				invalid(fmt.Sprintf("result.content.%d", i), "has no known type")
			}
			for _, field := range fields {
				if v := block.Get(field); v.Type != gjson.String {
					invalid(fmt.Sprintf("result.content.%d.%s", i, field), "is "+wire.Kind(v)+", not a string")
				}
			}
		}
	}
	if err := t.CheckOutput(r); err != nil {
		ids, names := affected(func(h *host.Host) bool { return h.ValidatesOutput })
		t.report("output-schema", "result.structuredContent", fmt.Sprintf("%s; %s can show the model an error instead", quote(err.Error()), names),
			"Return what the outputSchema promises, with [] and {} for empty values, or loosen the schema.", ids...)
	}
}

// resultSize leaves Codex out: by default its model reads only what its own script prints.
func (t toolLint) resultSize(r *wire.Result) {
	for _, h := range []*host.Host{host.ClaudeCode(), host.Gemini()} {
		n := render.Length(r.Text())
		if h.ShowsStructured && r.Structured != nil {
			n = render.Length([]byte(r.Structured))
		}
		// An author who raised the limit has chosen the size.
		if limit := max(h.ResultLimit(t.Tool), int(t.Meta(host.ResultSizeKey).Int())); n > limit {
			t.report("result-oversized", "result", fmt.Sprintf("has %d characters; %s passes on at most %d", n, h.Name, limit),
				"Return one page, say that there is more, and take a parameter that gets the rest.", h.ID)
			return
		}
	}
}

// halves compares the text with the values of the structured half. It quotes neither if they hold a secret.
func (t toolLint) halves(r *wire.Result, values string, secret bool) {
	if r.Structured == nil {
		return
	}
	lopsided := func(path, message string, structured bool) {
		ids, names := affected(func(h *host.Host) bool { return h.ShowsStructured == structured })
		t.report("result-lopsided", path, message+", and is all that the model gets in "+names,
			"Make each half complete, or send documents, images and errors as content alone.", ids...)
	}
	sample := func(words []string) string {
		if secret {
			return ""
		}
		return ", such as " + quote(strings.Join(words[:min(4, len(words))], ", "))
	}
	text := r.Text()
	if string(wire.Compact([]byte(text))) != string(r.Structured) {
		decoded := text + " " + strings.Join(leaves([]byte(text)), " ")
		if lacking, all := lacks(decoded, values); 2*len(lacking) > all && (len(lacking) > 1 || text == "") {
			lopsided("result.content", "lacks most of structuredContent"+sample(lacking), false)
		} else if key := lostCursor(r.Structured, text); key != "" {
			lopsided("result.content", "lacks "+key, false)
		}
		// A sentence around the values is not a loss.
		if lacking, all := lacks(string(r.Structured)+" "+values, text); 2*len(lacking) > all && (len(lacking) >= 12 || values == "" && r.IsError) {
			lopsided("result.structuredContent", "lacks most of the text"+sample(lacking), true)
		}
	}
	if rounded := host.Rounded(r.Structured); rounded != "" {
		claude := host.ClaudeCode()
		t.report("integer-rounded", "result.structuredContent", "holds "+rounded+", which "+claude.Name+" rounds on the way to the model", "Send an integer beyond 2^53 as a string.", claude.ID)
	}
	if slices.ContainsFunc(r.Content, func(c wire.Content) bool { return c.Type == "image" }) {
		codex := host.Codex()
		t.report("result-lopsided", "result.structuredContent", "makes "+codex.Name+" drop the image beside it", "Send an image as content alone, with no outputSchema.", codex.ID)
	}
}

// lacks returns the distinct words of whole that are not in half, and how many it has in all.
func lacks(half, whole string) (lacking []string, all int) {
	have, seen := map[string]bool{}, map[string]bool{}
	for _, word := range words(half) {
		have[word] = true
	}
	for _, word := range words(whole) {
		if !seen[word] && !have[word] {
			lacking = append(lacking, word)
		}
		seen[word] = true
	}
	return lacking, len(seen)
}

func lostCursor(structured []byte, text string) string {
	for key, value := range gjson.ParseBytes(structured).ForEach {
		scalar := value.Type == gjson.String || value.Type == gjson.Number
		if scalar && vocabulary(" next cursor ").hasAny(nameWords(key.Str)) && !strings.Contains(text, value.String()) && !strings.Contains(text, value.Raw) {
			return key.Str
		}
	}
	return ""
}

// leaves returns the strings and numbers of a JSON value, in one pass at any depth.
func leaves(data []byte) (all []string) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return all
		}
		isKey := bytes.HasPrefix(bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n"), []byte(":"))
		switch token.(type) {
		case string, json.Number:
			if !isKey {
				all = append(all, fmt.Sprint(token))
			}
		}
	}
}

func (t toolLint) failure(r *wire.Result) {
	text := strings.TrimSpace(r.Text())
	if r.IsError {
		t.nextStep(text)
		return
	}
	object := gjson.Parse(text)
	if r.Structured != nil {
		object = gjson.ParseBytes(r.Structured)
	}
	reason := object.Get("error")
	errorObject := object.IsObject() && (reason.Str != "" || reason.Type == gjson.True || len(reason.Map()) > 0) && len(object.Map()) <= 4
	if len(text) <= briefText && (errorObject || failureOpening().MatchString(text)) {
		t.report("error-unflagged", "result.isError", "is not set, but the result reads as a failure: "+quote(text), "Set isError: true, so that the model does not take it for an answer.")
	}
}

func (t toolLint) nextStep(text string) {
	const cues vocabulary = " use call try retry again instead valid allowed accepted accept available mean nearest closest must should need expected expect required one ask check give pass provide specify choose pick set see only run wait remove shorten narrow add send tell most least between missing "
	if mostlyLatin(text) && len(text) <= briefText && !cues.hasAny(words(text)) {
		t.report("error-no-next-step", "result.content", quote(text)+" leaves the model to guess what to do", "Add the valid values, the tool to call first, or whether to retry.")
	}
}

// leaks looks for a stack trace in a failure only, since a log or an issue may well hold one.
func (t toolLint) leaks(text string, failed bool) (holdsSecret bool) {
	if (failed || failureOpening().MatchString(text) || strings.HasPrefix(text, "Traceback")) && stackTrace().MatchString(text) {
		t.report("stack-trace", "result", "holds a stack trace, which costs tokens and shows the server's insides", "Log the trace on stderr, and give the model a sentence that it can act on.")
	}
	found := secret().FindString(text)
	if found != "" {
		t.report("secret-leak", "result", fmt.Sprintf("holds what looks like a credential, starting %q", found[:3]), "Redact it before the result is sent, and replace the credential.")
	}
	return found != ""
}

func hideSecrets(text string) string { return secret().ReplaceAllLiteralString(text, "[redacted]") }

// quote shortens a server's text for a report, which may end up in a public log.
func quote(text string) string {
	return `"` + prose.Clip(prose.Line(hideSecrets(prose.Clip(text, 4000))), 200) + `"`
}
