package inspect

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/install"
	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/internal/terminal"
	"github.com/tenon/tenon/internal/wire"
)

// command returns the tenon command that makes a settled request, for a POSIX shell.
// It is "" if a word of the server's would be taken for a flag, or act on a terminal.
func (req *request) command(schema wire.Schema, flags []string) string {
	var pairs []string
	for _, m := range wire.Members(gjson.Parse(req.Args)) {
		if value := gjson.Parse(m.Value); value.Type == gjson.String {
			m.Value = value.Str
		}
		pairs = append(pairs, m.Key+"="+m.Value)
	}
	if req.Kind == callTool {
		parsed, _ := client.Arguments(schema, nil, pairs) // an error gives nil, which differs
		if string(parsed) != req.Args || slices.ContainsFunc(pairs, unsafeWord) {
			flags, pairs = append([]string{"--args", terminal.Safe(req.Args)}, flags...), nil
		}
	}
	if unsafeWord(req.Name) || slices.ContainsFunc(pairs, unsafeWord) {
		return ""
	}
	words := slices.Concat([]string{"tenon", string(req.Kind), req.Name}, pairs, flags)
	for i, word := range words {
		words[i] = terminal.Quote(word)
	}
	return strings.Join(words, " ")
}

func unsafeWord(word string) bool {
	return strings.HasPrefix(word, "-") || strings.Contains(word, "\t") || terminal.Safe(word) != word
}

// test returns the entry of a tests file that makes a settled request.
func (req *request) test(failed, confirmed bool) string {
	entry := "- " + string(req.Kind) + ": " + yamlText(req.Name) + "\n"
	var with []string
	for _, m := range wire.Members(gjson.Parse(req.Args)) {
		with = append(with, yamlText(m.Key)+": "+m.Value)
	}
	if len(with) > 0 {
		entry += "  with: {" + strings.Join(with, ", ") + "}\n"
	}
	if confirmed && req.Kind == callTool {
		entry += "  confirm: true\n"
	}
	if failed {
		entry += "  error: true\n"
	}
	// YAML takes these for line breaks, or forbids them, unless they are escaped.
	return strings.NewReplacer("\u2028", `\u2028`, "\u2029", `\u2029`, "\ufeff", `\ufeff`, "\ufffe", `\ufffe`, "\uffff", `\uffff`).Replace(terminal.Safe(entry))
}

// yamlText leaves a plain name without quotes.
func yamlText(text string) string {
	if text != "" && text == install.CleanName(text) && text[0] >= 'a' && !slices.Contains([]string{"true", "false", "null"}, text) {
		return text
	}
	return plainjson.Quote(text)
}
