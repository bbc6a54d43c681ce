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

// onlyReads goes by the method. But some APIs act on a GET, such as one named
// auth.revoke, and those must not pass for reads.
func onlyReads(o *openapi.Operation) bool {
	if !o.ReadOnly() {
		return false
	}
	name := openapi.Snake(cmp.Or(o.ID, path.Base(o.Path)))
	first, _, _ := strings.Cut(name, "_")
	ends := first + "_" + name[strings.LastIndexByte(name, '_')+1:]
	return strings.HasSuffix(o.Path, "}") && o.ID == "" ||
		!hasWord(ends, "delete remove revoke uninstall destroy purge create update publish send") ||
		hasWord(name, "get list fetch read retrieve search find show check can is preview status info")
}

// onlyAdds reports whether a POST is named as one that creates. Many APIs also
// change and remove things by POST, so any other may be destructive.
func onlyAdds(o *openapi.Operation) bool {
	name := o.Name + "_" + openapi.Snake(o.Summary())
	return o.Method == http.MethodPost && hasWord(name, "create creates add adds new") && !hasWord(name,
		"update updates upsert replace replaces set edit modify overwrite merge move reset delete remove cancel revoke refund terminate purge disable ban")
}
