package rest

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tenon/tenon/source/rest/internal/upstream"
)

// links returns the addresses in the Link header (RFC 8288) by relation.
func (r *reply) links() map[string]*url.URL {
	links := map[string]*url.URL{}
	for _, header := range r.Header.Values("Link") {
		for _, link := range strings.Split(header, "<")[1:] {
			target, params, _ := strings.Cut(link, ">")
			address, err := r.URL.Parse(target)
			for param := range strings.SplitSeq(strings.ToLower(params), ";") {
				if key, relations, _ := strings.Cut(param, "="); strings.TrimSpace(key) == "rel" && err == nil {
					for relation := range strings.FieldsSeq(strings.Trim(relations, `"', `)) {
						links[relation] = address
					}
				}
			}
		}
	}
	return links
}

// nextPage tells a model how to get the page that the Link header announces, or
// returns "" if there is none. The link itself is never followed. argument
// names the argument that sets a query parameter, or returns "".
func (r *reply) nextPage(argument func(param string) string) string {
	next := r.links()["next"]
	if next == nil {
		return ""
	}
	var changes []string
	sent, wanted := r.URL.Query(), next.Query()
	for _, param := range slices.Sorted(maps.Keys(wanted)) {
		if name := argument(param); name != "" && !slices.Equal(sent[param], wanted[param]) {
			changes = append(changes, name+"="+strings.Join(wanted[param], ","))
		}
	}
	switch {
	case changes != nil:
		return "The API has another page. After this one, call again with " + strings.Join(changes, ", ") + " and the other arguments unchanged."
	case !upstream.SameHost(r.URL, next):
		return "The API has another page, but on another host. That link is not followed, because the API's credentials must stay with its own host."
	}
	return "The API has another page, which no argument reaches. Narrow the request to see the rest."
}
