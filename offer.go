package tenon

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Part is what a server can offer: a [Tool], a [Resource], a [Prompt] or a *[Source].
type Part interface {
	addTo(s *Server, g *group, owner *Source) error
}

// A group is the parts that are replaced together.
type group struct {
	order     int
	tools     []*tool
	resources []*resource
	prompts   []*prompt
	sources   []*Source
}

func (t Tool) addTo(s *Server, g *group, owner *Source) error {
	compiled, err := s.compileTool(t, owner)
	if err == nil {
		g.tools, g.sources = append(g.tools, compiled), append(g.sources, compiled.needs...)
	}
	return err
}

func (r Resource) addTo(_ *Server, g *group, owner *Source) error {
	compiled, err := compileResource(r, owner)
	if err == nil {
		g.resources = append(g.resources, compiled)
	}
	return err
}

func (p Prompt) addTo(_ *Server, g *group, owner *Source) error {
	compiled, err := compilePrompt(p, owner)
	if err == nil {
		g.prompts = append(g.prompts, compiled)
	}
	return err
}

func (source *Source) addTo(s *Server, g *group, _ *Source) error {
	g.sources = append(g.sources, source)
	var errs []error
	for _, t := range source.Tools {
		errs = append(errs, t.addTo(s, g, source))
	}
	for _, r := range source.Resources {
		errs = append(errs, r.addTo(s, g, source))
	}
	return errors.Join(errs...)
}

// An offer is all that a server offers at one time. It never changes.
type offer struct {
	tools     map[string]*tool
	resources map[string]*resource
	prompts   map[string]*prompt
	sources   []*opener
}

func newOffer() *offer {
	return &offer{tools: map[string]*tool{}, resources: map[string]*resource{}, prompts: map[string]*prompt{}}
}

func (s *Server) current() *offer {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.offer
}

// find picks a part of the current offer, and keeps its sources open until release.
func find[T any, P interface {
	*T
	guarded() *guard
}](s *Server, pick func(*offer) P) (part P, release func()) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if part = pick(s.offer); part == nil {
		return nil, nil
	}
	sources := part.guarded().sources
	for _, source := range sources {
		source.users.Add(1)
	}
	return part, func() {
		for _, source := range sources {
			source.users.Done()
		}
	}
}

// change extends or replaces the group under key.
func (s *Server) change(key any, parts []Part, extend bool) error {
	fresh := &group{}
	owner, _ := key.(*Source)
	var errs []error
	for _, part := range parts {
		errs = append(errs, part.addTo(s, fresh, owner))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return errors.New("the server is closed")
	}
	groups, old := maps.Clone(s.groups), s.offer
	before := cmp.Or(groups[key], &group{order: len(groups)})
	fresh.order, groups[key] = before.order, fresh
	next, merged := newOffer(), groups
	if extend { // what is there stays, so it need not be merged again
		next = &offer{maps.Clone(old.tools), maps.Clone(old.resources), maps.Clone(old.prompts), slices.Clip(old.sources)}
		merged = map[any]*group{key: fresh}
		groups[key] = &group{before.order, append(before.tools, fresh.tools...), append(before.resources, fresh.resources...),
			append(before.prompts, fresh.prompts...), append(before.sources, fresh.sources...)}
	}
	if err := errors.Join(append(errs, s.assemble(next, merged, errors.Join(errs...) == nil))...); err != nil {
		return err
	}
	s.groups, s.offer = groups, next
	if groups[key] != nil { // nil if its source went while it was being discovered
		s.publish(fresh)
	}
	if !extend {
		s.withdraw(old, next)
	}
	for _, source := range old.sources {
		if !slices.Contains(next.sources, source) {
			s.closing.Go(source.retire)
		}
	}
	for _, source := range next.sources {
		if s.started {
			source.begin()
		}
	}
	return nil
}

// assemble merges groups into next, after deleting those that a source now gone
// had discovered. Unless they are whole, a tool may be absent because it is faulty.
func (s *Server) assemble(next *offer, groups map[any]*group, whole bool) error {
	openers := map[*Source]*opener{}
	for _, source := range s.offer.sources {
		openers[source.Source] = source
	}
	keys := slices.SortedFunc(maps.Keys(groups), func(a, b any) int { return cmp.Compare(groups[a].order, groups[b].order) })
	for _, key := range keys {
		if _, discovered := key.(*Source); discovered {
			continue
		}
		for _, source := range groups[key].sources {
			if openers[source] == nil {
				openers[source] = s.newOpener(source)
			}
			if !slices.Contains(next.sources, openers[source]) {
				next.sources = append(next.sources, openers[source])
			}
		}
	}
	var errs []error
	admit := func(kind, name string, taken bool, g *guard) {
		if taken {
			errs = append(errs, definitionError(kind, name, fmt.Errorf("another %s has this name", kind)))
		}
		for _, source := range g.needs[len(g.sources):] {
			if openers[source] == nil {
				errs = append(errs, definitionError(kind, name, fmt.Errorf("it needs the source %q, which the server does not have", source.Name)))
			}
			g.sources = append(g.sources, openers[source])
		}
	}
	for _, key := range keys {
		if source, discovered := key.(*Source); discovered && !slices.Contains(next.sources, openers[source]) {
			delete(groups, key)
			continue
		}
		for _, t := range groups[key].tools {
			admit("tool", t.Name, next.tools[t.Name] != nil, &t.guard)
			next.tools[t.Name] = t
		}
		for _, r := range groups[key].resources {
			admit("resource", r.URI, next.resources[r.URI] != nil, &r.guard)
			next.resources[r.URI] = r
		}
		for _, p := range groups[key].prompts {
			admit("prompt", p.Name, next.prompts[p.Name] != nil, &p.guard)
			next.prompts[p.Name] = p
		}
	}
	for _, key := range keys {
		for _, r := range cmp.Or(groups[key], &group{}).resources {
			if err := r.checkTool(next, whole); err != nil {
				errs = append(errs, definitionError("resource", r.URI, err))
			}
		}
	}
	return errors.Join(errs...)
}

// publish adds a group to the SDK's lists, which also notifies clients.
func (s *Server) publish(g *group) {
	for _, t := range g.tools {
		s.sdk.AddTool(&mcp.Tool{Name: t.Name, InputSchema: newStandIn(t)}, s.callTool)
	}
	for _, r := range g.resources {
		s.listResource(r)
	}
	for _, p := range g.prompts {
		s.sdk.AddPrompt(p.listing(), s.getPrompt)
	}
}

// withdraw takes what is no longer offered out of the SDK's lists.
func (s *Server) withdraw(old, next *offer) {
	s.sdk.RemoveTools(gone(old.tools, next.tools)...)
	s.sdk.RemovePrompts(gone(old.prompts, next.prompts)...)
	uris := gone(old.resources, next.resources)
	s.sdk.RemoveResources(uris...)
	s.sdk.RemoveResourceTemplates(uris...)
}

func gone[T any](old, next map[string]*T) (names []string) {
	for name := range old {
		if next[name] == nil {
			names = append(names, name)
		}
	}
	return names
}
