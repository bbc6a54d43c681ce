package rest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/rank"
	"github.com/tenon/tenon/source/rest/internal/openapi"
)

// An index finds operations by what a model would call them.
type index struct {
	ranked rank.Index[*operation]
}

func newIndex(operations []*operation) *index {
	x := &index{}
	for _, o := range operations {
		name := strings.ReplaceAll(o.Name, "_", " ")
		x.ranked.Add(o,
			rank.Field{Text: name, Weight: 2},
			rank.Field{Text: cmp.Or(o.Title(), name), Weight: 2},
			rank.Field{Text: strings.Join(nouns(o.Path), " ")},
			rank.Field{Text: strings.Join(o.Tags, " "), Weight: 0.5},
			rank.Field{Text: o.Prose(400), Weight: 0.375},
			rank.Field{Text: verbs(o), Weight: 0.5},
		)
	}
	return x
}

// search returns every match, best first. Many operations hold all the words of
// a short query, so the best are weighed again by how little else they are about.
func (x *index) search(query string) []*operation {
	hits := x.ranked.Search(query, 0)
	best := hits[:min(len(hits), 60)]
	for i, hit := range best {
		o := hit.Key
		name := strings.ReplaceAll(o.Name, "_", " ")
		extra := len(rank.Missing(name, query, verbs(o), "id by"))
		if summary := o.Title(); summary != "" {
			extra = min(extra, len(rank.Missing(summary, query, verbs(o))))
		}
		if o.Deprecated {
			extra++
		}
		best[i].Score *= 1 + 1/float64(2+extra)
	}
	slices.SortStableFunc(best, func(a, b rank.Hit[*operation]) int { return cmp.Compare(b.Score, a.Score) })
	found := make([]*operation, len(hits))
	for i, hit := range hits {
		found[i] = hit.Key
	}
	return found
}

// verbs returns the usual words for what an operation does, since a document
// uses only one of them.
func verbs(o *operation) string {
	named := func(words string) bool { return hasWord(o.Name, words) }
	onOne := strings.HasSuffix(strings.TrimSuffix(strings.TrimRight(o.Path, "/"), ".json"), "}")
	switch {
	case o.Method == "DELETE" || !o.read && named("delete remove"):
		return "delete remove erase cancel"
	case o.read && (named("list search") || !onOne && !named("fetch retrieve info")):
		return "list get show find search"
	case o.read:
		return "get fetch read show details"
	case named("create add"):
		return "create add new make"
	case o.Method != "POST" || named("update edit modify set"):
		return "update change edit set rename mark close"
	}
	return "create add send"
}

// nouns returns the segments of a path that hold no placeholder at their start.
func nouns(path string) []string {
	return slices.DeleteFunc(strings.Split(path, "/"), func(segment string) bool { return segment == "" || segment[0] == '{' })
}

// topics says what the API covers, so that a host's own tool search finds it by those words.
func (c *catalog) topics() string {
	const room = 400
	offered := slices.DeleteFunc(slices.Clone(c.operations), func(o *operation) bool { return !o.offered() })
	topics := topicsOf(offered)
	if topics == nil {
		return ""
	}
	list := ""
	for _, topic := range topics {
		if len(list)+len(topic) > room {
			list += ", and more"
			break
		}
		list += ", " + topic
	}
	return fmt.Sprintf(" Its %d operations cover: %s.", len(offered), list[2:])
}

// topicsOf returns the operations' tags, or else parts of their paths, commonest first.
func topicsOf(operations []*operation) (topics []string) {
	uses := map[string]int{}
	for _, o := range operations {
		names := o.Tags
		if parts := nouns(o.Path); len(names) == 0 && len(parts) > 0 {
			names = parts[len(parts)-1:]
		}
		for _, name := range names {
			if uses[name]++; uses[name] == 1 {
				topics = append(topics, name)
			}
		}
	}
	if topics == nil {
		return nil
	}
	slices.SortStableFunc(topics, func(a, b string) int { return uses[b] - uses[a] })
	shared := sharedPrefix(topics)
	for i, topic := range topics {
		topics[i] = openapi.Plain(topic[shared:], 40)
	}
	return topics
}

// sharedPrefix returns the length of what all of many names begin with, such as
// a version, if that ends where a word does.
func sharedPrefix(names []string) int {
	first, last := slices.Min(names), slices.Max(names)
	n := 0
	for i := 0; len(names) > 3 && i < len(first)-1 && first[i] == last[i]; i++ {
		if strings.IndexByte("0123456789 ._-/:", first[i]) >= 0 {
			n = i + 1
		}
	}
	return n
}
