package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/suggest"
)

const (
	maxFaults = 20
	maxNamed  = 30 // valid names or values in one message

	// injectedByGemini is an argument that Gemini CLI adds to every schema and forwards.
	injectedByGemini = "wait_for_previous"
)

// Check coerces and validates a call's arguments, given as plain values under
// their listed or original names. It returns them under the original ones with
// defaults filled in, or a sentence for each fault. The value passed in is not changed.
func (in *Input) Check(arguments any) (args map[string]any, faults []string) {
	if arguments == nil || arguments == "" {
		arguments = map[string]any{}
	}
	var c checker
	args, _ = c.value(in.root, arguments, "").(map[string]any)
	if c.dropped > 0 {
		c.faults = append(c.faults, fmt.Sprintf("and %d more", c.dropped))
	}
	return args, c.faults
}

type checker struct {
	faults  []string
	dropped int
}

func (c *checker) fault(path, format string, args ...any) {
	if len(c.faults) == maxFaults {
		c.dropped++
		return
	}
	c.faults = append(c.faults, cmp.Or(path, "arguments")+": "+fmt.Sprintf(format, args...))
}

func (c *checker) value(n *node, v any, path string) any {
	if v == nil && (n.nullable || len(n.kinds) == 0 && n.branches == nil) {
		return nil
	}
	if n.branches != nil {
		return c.union(n, v, path)
	}
	coerced, ok := n.coerce(v)
	if !ok {
		c.fault(path, "expected %s, got %s", n.expected(), show(v))
		return nil
	}
	before := len(c.faults) + c.dropped
	switch v := coerced.(type) {
	case map[string]any:
		coerced = c.object(n, v, path)
	case []any:
		coerced = c.array(n, v, path)
	default:
		if problem := n.scalarProblem(v); problem != "" {
			c.fault(path, "%s", problem)
		}
	}
	if len(c.faults)+c.dropped > before {
		return coerced
	}
	if n.choices != nil {
		choice, ok := n.choices[identity(coerced)]
		if !ok {
			c.fault(path, "%s is not %s%s", show(coerced), n.expected(), n.nearestChoice(coerced))
		} else if kind := kindOf(choice); kind == "number" {
			coerced = choice
		}
	}
	if n.others != nil {
		if err := n.others.Validate(coerced); err != nil {
			c.fault(path, "%s", cmp.Or(n.otherWords, lastClause(err.Error())))
		}
	}
	return coerced
}

// lastClause drops the schema library's account of where it was.
func lastClause(message string) string {
	if i := strings.LastIndex(message, "validating "); i >= 0 {
		_, message, _ = strings.Cut(message[i:], ": ")
	}
	return strings.ToValidUTF8(message[:min(len(message), 300)], "")
}

// union takes the first branch that fits, trying those that need no coercion
// first. If none fits, it reports the faults of the nearest.
func (c *checker) union(n *node, v any, path string) any {
	var nearest *checker
	for _, asIs := range []bool{true, false} {
		for _, b := range n.branches {
			if _, ok := b.coerce(v); !ok || b.takes(v) != asIs {
				continue
			}
			var try checker
			if coerced := try.value(b, v, path); len(try.faults) == 0 {
				return coerced
			}
			if nearest == nil || len(try.faults) < len(nearest.faults) {
				nearest = &try
			}
		}
	}
	if nearest == nil {
		c.fault(path, "expected %s, got %s", n.expected(), show(v))
		return nil
	}
	room := min(len(nearest.faults), maxFaults-len(c.faults))
	c.faults = append(c.faults, nearest.faults[:room]...)
	c.dropped += nearest.dropped + len(nearest.faults) - room
	return nil
}

func (c *checker) object(n *node, given map[string]any, path string) map[string]any {
	prefix := path
	if path != "" {
		prefix += "."
	}
	out := make(map[string]any, len(n.props))
	var missing []property
	known := 0
	for _, p := range n.props {
		v, present := given[p.name]
		if !present && p.original != p.name {
			v, present = given[p.original]
		}
		if present {
			known++
		}
		if present && (v == nil && !p.nullable || v == "" && !p.required && !p.takesEmptyText()) {
			present = false
		}
		if !present && p.Default != nil {
			v, _ = Parse(p.Default) // a fresh copy; Compile has checked it
			present = true
		}
		if present {
			out[p.original] = c.value(p.node, v, prefix+p.name)
		} else if p.required {
			missing = append(missing, p)
		}
	}
	if known < len(given) {
		c.unnamed(n, given, out, prefix)
	}
	for _, p := range missing {
		c.fault(prefix+p.name, "required; give %s", p.expected())
	}
	return out
}

// unnamed handles the properties that the schema does not name.
func (c *checker) unnamed(n *node, given, out map[string]any, prefix string) {
	names := make([]string, len(n.props))
	taken := make(map[string]bool, len(n.props))
	for i, p := range n.props {
		names[i], taken[p.name] = p.name, true
		if _, listed := given[p.name]; !listed {
			taken[p.original] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch {
		case taken[name], prefix == "" && name == injectedByGemini:
		case n.extra != nil && n.Properties[name] == nil:
			out[name] = c.value(n.extra, given[name], prefix+name)
		case len(c.faults) == maxFaults:
			c.dropped++
		case len(names) == 0:
			c.fault(prefix+strings.Trim(show(name), `"`), "unknown argument; none is accepted")
		default:
			hint := cmp.Or(suggest.Hint(name, names), ".")
			c.fault(prefix+strings.Trim(show(name), `"`), "unknown argument%s Accepted: %s", hint, List(names, maxNamed))
		}
	}
}

func (c *checker) array(n *node, given []any, path string) []any {
	if outside(len(given), n.MinItems, n.MaxItems) {
		c.fault(path, "has %d items; it must be %s", len(given), sizeWords(n.MinItems, n.MaxItems, "items"))
	}
	out := slices.Clone(given)
	seen := map[string]bool{}
	for i := range out {
		if n.items != nil && i >= len(n.PrefixItems) {
			out[i] = c.value(n.items, out[i], path+"["+strconv.Itoa(i)+"]")
		}
		if n.UniqueItems && out[i] != nil {
			id := identity(out[i])
			if seen[id] {
				c.fault(path, "%s is repeated; give each value once", show(out[i]))
			}
			seen[id] = true
		}
	}
	return out
}

func outside(n int, least, most *int) bool {
	return least != nil && n < *least || most != nil && n > *most
}
