package rest

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/tenon/tenon/source/rest/internal/openapi"
)

// hasWord reports whether a name in snake case holds one of words, which have spaces between them.
func hasWord(name, words string) bool {
	for word := range strings.SplitSeq(name, "_") {
		if slices.Contains(strings.Fields(words), word) {
			return true
		}
	}
	return false
}

func firstWord(name string) string {
	first, _, _ := strings.Cut(name, "_")
	return first
}

// onlyReads goes by the method. But some APIs act on a GET, such as one named
// auth.revoke, and those must not pass for reads.
func onlyReads(o *openapi.Operation) bool {
	if !o.ReadOnly() {
		return false
	}
	id := cmp.Or(o.ID, path.Base(o.Path))
	name := openapi.Snake(id)
	// The verb stands first, last, or after a namespace, as in workflows.updateStep.
	own := openapi.Snake(id[strings.LastIndexAny(id, "._/-")+1:])
	ends := firstWord(name) + "_" + firstWord(own) + "_" + name[strings.LastIndexByte(name, '_')+1:]
	return strings.HasSuffix(o.Path, "}") && o.ID == "" ||
		!hasWord(ends, "delete remove revoke uninstall destroy purge create update publish send") ||
		hasWord(name, "get list fetch read retrieve search find show check can is preview status info")
}

// onlyAdds reports whether a POST is named as one that creates or looks up. Many
// APIs also change and remove things by POST, so any other may be destructive.
func onlyAdds(method, name string) bool {
	name = openapi.Snake(name)
	harmless := hasWord(name, "create creates add adds new") || hasWord(firstWord(name), "get list search find")
	return method == http.MethodPost && harmless && !hasWord(name,
		"update updates upsert replace replaces set edit modify overwrite merge move reset delete remove cancel revoke refund terminate purge disable ban")
}
