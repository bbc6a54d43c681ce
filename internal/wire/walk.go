package wire

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A Node is one schema inside another.
type Node struct {
	Schema
	Path    string // from the root, such as "properties.tags.items"; "" for the root
	Keyword string // that it stands under, such as "properties" or "items"
	Name    string // its key under a keyword that holds several schemas
}

// How a keyword holds schemas.
type holding int

const (
	holdsNone holding = iota
	holdsOne
	holdsList
	holdsMap
)

func holds(keyword string, value gjson.Result) holding {
	switch keyword {
	case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
		if value.IsObject() {
			return holdsMap
		}
	case "anyOf", "oneOf", "allOf", "prefixItems":
		if value.IsArray() {
			return holdsList
		}
	case "items":
		if value.IsArray() {
			return holdsList
		}
		return holdsOne
	case "additionalProperties", "unevaluatedProperties", "additionalItems", "unevaluatedItems",
		"propertyNames", "contains", "not", "if", "then", "else":
		return holdsOne
	}
	return holdsNone
}

// Nodes yields s and every schema inside it, parents first. It does not follow references.
func (s Schema) Nodes(yield func(Node) bool) {
	if s.Exists() {
		walk(Node{Schema: s}, 0, yield)
	}
}

func walk(n Node, depth int, yield func(Node) bool) bool {
	if !yield(n) {
		return false
	}
	if !n.IsObject() || depth == maxDepth {
		return true
	}
	for key, value := range n.ForEach {
		how := holds(key.Str, value)
		if how == holdsNone {
			continue
		}
		path := strings.TrimPrefix(n.Path+"."+key.Str, ".")
		if how == holdsOne {
			if !walk(Node{Schema{Result: value}, path, key.Str, ""}, depth+1, yield) {
				return false
			}
			continue
		}
		for name, sub := range value.ForEach {
			label := name.Str
			if how == holdsList {
				label = strconv.Itoa(int(name.Num))
			}
			if !walk(Node{Schema{Result: sub}, path + "." + label, key.Str, label}, depth+1, yield) {
				return false
			}
		}
	}
	return true
}

// Rewrite returns s with every schema in it, innermost first, replaced by the JSON that edit returns.
// The nodes have no Path.
func (s Schema) Rewrite(edit func(Node) string) Schema {
	if !s.Exists() {
		return s
	}
	return Schema{Result: gjson.Parse(rewrite(Node{Schema: s}, 0, edit))}
}

func rewrite(n Node, depth int, edit func(Node) string) string {
	if !n.IsObject() || depth == maxDepth {
		return edit(n)
	}
	var members []Member
	for key, value := range n.ForEach {
		inner := func(name string, sub gjson.Result) string {
			return rewrite(Node{Schema: Schema{Result: sub}, Keyword: key.Str, Name: name}, depth+1, edit)
		}
		raw := value.Raw
		switch holds(key.Str, value) {
		case holdsOne:
			raw = inner("", value)
		case holdsList:
			var list []string
			for _, sub := range value.Array() {
				list = append(list, inner("", sub))
			}
			raw = "[" + strings.Join(list, ",") + "]"
		case holdsMap:
			var named []Member
			for name, sub := range value.ForEach {
				named = append(named, Member{name.Str, inner(name.Str, sub)})
			}
			raw = Object(named)
		}
		members = append(members, Member{key.Str, raw})
	}
	n.Schema = Schema{Result: gjson.Parse(Object(members))}
	return edit(n)
}
