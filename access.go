package tenon

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/schema"
)

// writeScope is needed for a tool that writes and names no scopes.
const writeScope = "write"

// A Caller is the verified identity behind a request.
type Caller struct {
	Name      string
	Scopes    []string
	AllScopes bool           // it holds every scope, as the server's default token does
	Claims    map[string]any // of its token
}

// identity tells callers apart, even if an issuer's subject has the name of a fixed token.
func (c *Caller) identity() string {
	if c == nil {
		return ""
	}
	if issuer, ok := c.Claims["iss"].(string); ok {
		return issuer + "\x00" + c.Name
	}
	return c.Name
}

type callerKey struct{}

// WithCaller returns a context whose requests are made by c.
func WithCaller(ctx context.Context, c *Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// CallerFrom returns who is calling a handler. It returns nil where nobody is
// authenticated, as on stdio: that is the local user, who holds every scope and no claim.
func CallerFrom(ctx context.Context) *Caller {
	c, _ := ctx.Value(callerKey{}).(*Caller)
	return c
}

// A guard is what stands before a tool, resource or prompt.
type guard struct {
	scopes  []string
	needs   []*Source
	sources []*opener // for needs; set when it is first offered
}

func newGuard(scopes []string, owner *Source, needs []*Source) guard {
	g := guard{scopes: slices.Clone(scopes)}
	for _, source := range append([]*Source{owner}, needs...) {
		if source != nil && !slices.Contains(g.needs, source) {
			g.needs, g.scopes = append(g.needs, source), append(g.scopes, source.Scopes...)
		}
	}
	slices.Sort(g.scopes)
	g.scopes = slices.Compact(g.scopes)
	return g
}

func (g *guard) guarded() *guard { return g }

// missing returns the scopes that c lacks.
func (g *guard) missing(c *Caller) (scopes []string) {
	if c == nil || c.AllScopes {
		return nil
	}
	for _, scope := range g.scopes {
		if !slices.Contains(c.Scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}

func (g *guard) authorize(c *Caller) error {
	if missing := g.missing(c); missing != nil {
		return Errorf("This needs the scope %s, which the caller's token lacks. Tell the user; do not retry.", strings.Join(missing, " and "))
	}
	return nil
}

func (t *tool) fillClaims(args map[string]any, c *Caller) error {
	if len(t.Claims) == 0 {
		return nil
	}
	claims := map[string]any{}
	for _, param := range slices.Sorted(maps.Keys(t.Claims)) {
		claim := t.Claims[param]
		if c == nil || c.Claims[claim] == nil || c.Claims[claim] == "" {
			return Errorf("%s acts for a signed-in user and needs the claim %q, which this caller does not have. Tell the user; do not retry.", t.Name, claim)
		}
		claims[param] = c.Claims[claim]
	}
	plain, err := schema.Plain(claims)
	if err != nil {
		return err
	}
	checked, faults := t.claimed.Check(plain)
	if len(faults) > 0 {
		return Errorf("The caller's token does not suit %s (%s). Tell the user; do not retry.", t.Name, strings.Join(faults, "; "))
	}
	maps.Copy(args, checked)
	return nil
}
