package engine

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tenon/tenon/source/database/internal/sqltext"
)

// A Ref is a name by which SQL may reach stored code, and how it is used, in
// terms that each engine sets.
type Ref struct{ Use, Name string }

// A Definition is what the database's catalog holds under a name.
type Definition struct {
	Kind, Name string
	// Body is the SQL that runs when the name is used.
	Body string
	// Barred says that the thing itself reaches beyond the data, or might.
	Barred bool
}

// Rules are one engine's part in a [Guard]'s check.
type Rules struct {
	Dialect sqltext.Dialect
	// Scan returns the names in a statement or a stored body, or else the
	// construct in it that is barred.
	Scan func(tokens sqltext.Tokens, stored bool) (refs []Ref, barred string)
	// Lookup returns all that the names might mean, in any schema.
	Lookup func(refs []Ref) ([]Definition, error)
}

const (
	clearedFor = 5 * time.Second
	maxRefs    = 10_000
)

// A Guard keeps a statement from what a read-only transaction still permits:
// the server's files, other connections, locks and settings. It follows each
// name through the catalog, into the bodies of views and functions.
//
// It is safe for concurrent use.
type Guard struct {
	// Allow names the functions and views that the owner vouches for.
	Allow []string

	mu      sync.Mutex
	cleared map[Ref]bool // names that lately led to nothing barred, and to no stored function
	expires time.Time
}

// Allows reports whether the owner vouches for a name.
func (g *Guard) Allows(name string) bool {
	return slices.ContainsFunc(g.Allow, func(allowed string) bool { return strings.EqualFold(allowed, name) })
}

// Check returns an error if a statement is Guarded and may not run. Otherwise
// it reports whether the statement could leave something in its session.
func (g *Guard) Check(s Statement, rules Rules) (dirty bool, err error) {
	if s.Tokens == nil {
		return false, nil
	}
	dirty, err = g.follow(s.Tokens, rules)
	if e, ok := errors.AsType[*Error](err); ok && e.Fault == Rejected && !s.Guarded {
		return true, nil
	}
	return dirty, err
}

func (g *Guard) follow(tokens sqltext.Tokens, rules Rules) (dirty bool, err error) {
	refs, barred := rules.Scan(tokens, false)
	if barred != "" {
		return false, Barred(barred)
	}
	seen := map[Ref]bool{}
	within := map[string]string{} // where a name stands, if not in the statement itself
	for refs = g.unknown(refs, seen); len(refs) > 0; refs = g.unknown(refs, seen) {
		if len(seen) > maxRefs {
			return false, Refuse("The statement uses more than %d different names.", maxRefs)
		}
		definitions, err := rules.Lookup(refs)
		if err != nil {
			return false, err
		}
		refs = nil
		for _, d := range definitions {
			allowed := g.Allows(d.Name)
			if dirty = dirty || allowed || d.Kind == "function" && d.Body != ""; allowed {
				continue
			}
			body, err := sqltext.Lex(rules.Dialect, d.Body)
			if d.Barred || err != nil {
				return false, Barred("The " + d.Kind + " " + d.Name + within[d.Name])
			}
			more, barred := rules.Scan(body, true)
			place := ", in the " + d.Kind + " " + d.Name + ","
			if barred != "" {
				return false, Barred(barred + place)
			}
			for _, ref := range more {
				within[ref.Name] = place
			}
			refs = append(refs, more...)
		}
	}
	if !dirty {
		g.clear(seen)
	}
	return dirty, nil
}

// unknown returns the refs that are neither cleared nor seen, and adds them to seen.
func (g *Guard) unknown(refs []Ref, seen map[Ref]bool) []Ref {
	g.mu.Lock()
	defer g.mu.Unlock()
	if now := time.Now(); now.After(g.expires) || len(g.cleared) > maxRefs {
		g.cleared, g.expires = map[Ref]bool{}, now.Add(clearedFor)
	}
	return slices.DeleteFunc(refs, func(ref Ref) bool {
		if g.cleared[ref] || seen[ref] {
			return true
		}
		seen[ref] = true
		return false
	})
}

func (g *Guard) clear(refs map[Ref]bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for ref := range refs {
		g.cleared[ref] = true
	}
}

// Barred returns the error for something that reaches beyond the data.
func Barred(what string) error {
	return Refuse("%s is not allowed: it can reach beyond the data, to the server's files, accounts, settings, "+
		"locks or other connections. Nothing was run. Write the statement without it.", what)
}
