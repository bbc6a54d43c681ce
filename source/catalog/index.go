package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// An index is the catalog at one time. It does not change once it is built.
type index struct {
	services []*service // by name
	faults   []string

	names      []string // each once
	searched   []entry  // shortest name first
	byRef      map[string]*service
	byOwner    map[string][]*service
	byTier     map[string][]*service
	teams      map[string]*service // Backstage's groups
	dependents map[string][]string
	dependsOn  map[string][]string // as told by the other side
	providers  map[string][]string
}

type entry struct {
	name, title string // folded
	*service
}

func (x *index) build() {
	x.byRef, x.teams, x.byOwner = make(map[string]*service, len(x.services)), map[string]*service{}, map[string][]*service{}
	x.dependents, x.dependsOn, x.providers = map[string][]string{}, map[string][]string{}, map[string][]string{}
	x.byTier = map[string][]*service{}
	x.services = slices.DeleteFunc(x.services, func(s *service) bool {
		if s.kind == group {
			x.teams[teamKey(s.name)] = s
		}
		return s.kind == group
	})
	// Of two with one name, the component comes first.
	slices.SortStableFunc(x.services, func(a, b *service) int {
		if order := strings.Compare(a.name, b.name); order != 0 {
			return order
		}
		return len(a.ref()) - len(b.ref())
	})
	for _, s := range x.services {
		ref := strings.ToLower(s.ref())
		if first := x.byRef[ref]; first != nil {
			x.faults = append(x.faults, fmt.Sprintf("%s: %s is also defined at %s", s.place, s.ref(), first.place))
		} else {
			x.byRef[ref] = s
		}
		x.names, x.searched = append(x.names, s.name), append(x.searched, entry{fold(s.name), fold(s.title), s})
		if tier := tierKey(s.tier); tier != "" {
			x.byTier[tier] = append(x.byTier[tier], s)
		}
		if owner := teamKey(s.owner); owner != "" {
			x.byOwner[owner] = append(x.byOwner[owner], s)
		}
		relate(x.dependents, s.dependsOn, s)
		relate(x.dependsOn, s.dependents, s)
		relate(x.providers, s.provides, s)
	}
	x.names = slices.Compact(x.names)
	slices.SortStableFunc(x.searched, func(a, b entry) int { return len(a.name) - len(b.name) })
}

func relate(back map[string][]string, refs []string, from *service) {
	for _, ref := range refs {
		back[strings.ToLower(ref)] = append(back[strings.ToLower(ref)], from.ref())
	}
}

// find returns the services whose name or title holds the query: first those
// that start with it, then those where a word does. Shorter names come first.
func (x *index) find(query string) []*service {
	if s := x.byRef[strings.ToLower(normalRef(query, "", ""))]; s != nil && strings.Contains(query, ":") {
		return []*service{s}
	}
	query = fold(query)
	word := "-" + query
	var ranks [4][]*service
	for i := range x.searched {
		switch e := &x.searched[i]; strings.Index(e.name, query) {
		case 0:
			ranks[0] = append(ranks[0], e.service)
		case -1:
			if strings.Contains(e.title, query) {
				ranks[3] = append(ranks[3], e.service)
			}
		default:
			if strings.Contains(e.name, word) {
				ranks[1] = append(ranks[1], e.service)
			} else {
				ranks[2] = append(ranks[2], e.service)
			}
		}
	}
	return slices.Concat(ranks[:]...)
}

// named returns the services of exactly this name, the one that is meant first.
func (x *index) named(name string) (same []*service) {
	meant := x.byRef[strings.ToLower(normalRef(strings.TrimSpace(name), "", ""))]
	if meant != nil {
		same, name = []*service{meant}, meant.name
	}
	name = fold(name)
	for _, e := range x.searched {
		if e.name == name && e.service != meant {
			same = append(same, e.service)
		}
	}
	return same
}

// relations returns what s depends on and what depends on it, also through the APIs that it provides.
func (x *index) relations(s *service) (dependsOn, dependents []string) {
	ref := strings.ToLower(s.ref())
	dependents = slices.Concat(s.dependents, x.dependents[ref])
	for _, api := range s.provides {
		dependents = append(dependents, x.dependents[strings.ToLower(api)]...)
	}
	return sortedSet(slices.Concat(s.dependsOn, x.dependsOn[ref])), sortedSet(dependents)
}

func sortedSet(names []string) []string {
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Compare(strings.ToLower(a), strings.ToLower(b))
	})
	return slices.CompactFunc(names, strings.EqualFold)
}

func (x *index) owners() (owners []string) {
	for _, services := range x.byOwner {
		owners = append(owners, services[0].owner)
	}
	return sortedSet(owners)
}
