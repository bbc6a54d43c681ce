package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/source"
)

const (
	findPage = 25
	listPage = 100
)

type tools struct {
	env   source.Env
	store *store
}

// pointer is a sentence about another tool, if that is offered.
func (t tools) pointer(format, tool string) string {
	if !t.env.Offers(tool) {
		return ""
	}
	return fmt.Sprintf(format, t.env.ToolName(tool))
}

func (t tools) all() []tenon.Tool {
	about := ""
	if t.env.About != "" {
		about = "Covers: " + t.env.About
	}
	return []tenon.Tool{
		tenon.Func(tenon.Tool{
			Name: t.env.ToolName("find_service"), ReadOnly: true, ListName: "services",
			Description: schema.Sentences(
				"Find who owns a service, by its name or part of it. Returns each match's owner team, runbook, on-call contact and tier, best first, a line each. Use it before you name an owner or page anyone",
				t.pointer("Not for dependencies: use %s.", "describe_service"), about),
		}, t.find),
		tenon.Func(tenon.Tool{
			Name: t.env.ToolName("describe_service"), ReadOnly: true, Paged: true,
			Description: schema.Sentences(
				"Get one service's whole catalog entry. Returns its fields, links and APIs, what it depends on and what depends on it. Use it to judge the impact of an outage or a change",
				t.pointer("It needs the exact name: get that from %s.", "find_service")),
		}, t.describe),
		tenon.Func(tenon.Tool{
			Name: t.env.ToolName("list_services"), ReadOnly: true, ListName: "services",
			Description: schema.Sentences(
				fmt.Sprintf("List the services that a team owns, those in a tier, or all. Returns the total and %d a page. Use it for an inventory", listPage),
				t.pointer("To look one up, use %s.", "find_service")),
		}, t.list),
	}
}

type findArgs struct {
	Query string `json:"query" desc:"Service name or a fragment, in any letter case, e.g. \"checkout\"" minLength:"1"`
}

func (t tools) find(ctx context.Context, args findArgs) (tenon.List[summary], error) {
	x, err := t.store.current(ctx)
	if err != nil {
		return tenon.List[summary]{}, err
	}
	found := x.find(args.Query)
	if len(found) == 0 {
		return tenon.List[summary]{}, t.miss(x, args.Query)
	}
	return page(found, findPage, true), nil
}

func page(services []*service, limit int, extras bool) tenon.List[summary] {
	list := tenon.List[summary]{Limit: limit, Items: func(yield func(summary, error) bool) {
		for i := 0; i < len(services) && yield(summary{services[i], extras}, nil); i++ {
		}
	}}
	if !extras || len(services) > limit {
		list.Fields = tenon.Object{{Name: "total", Value: len(services)}}
	}
	return list
}

func (t tools) miss(x *index, query string) error {
	team, incomplete := "", ""
	if x.byOwner[teamKey(query)] != nil {
		team = t.pointer("That is a team's name: for its services, call %s with it as owner.", "list_services")
	}
	if len(x.faults) > 0 {
		incomplete = "The catalog has faulty entries, so it may be incomplete."
	}
	return tenon.Errorf("%s", schema.Sentences(tenon.NotFound("service", query, x.names).Error(), team, incomplete,
		"Do not guess an owner: try one of these names, or tell the user that the catalog lacks it."))
}

type describeArgs struct {
	Name       string `json:"name" desc:"The service's exact name, e.g. \"checkout-api\"" minLength:"1"`
	Definition bool   `json:"definition,omitzero" desc:"For an API: return its definition instead, which may be long"`
}

func (t tools) describe(ctx context.Context, args describeArgs) (any, error) {
	x, err := t.store.current(ctx)
	if err != nil {
		return nil, err
	}
	same := x.named(args.Name)
	if len(same) == 0 {
		return nil, t.miss(x, args.Name)
	}
	if args.Definition {
		return definitionOf(same)
	}
	s := same[0]
	record := summary{service: s}.fields()
	add := func(name string, value any) {
		if !slices.ContainsFunc(record, func(f tenon.Field) bool { return f.Name == name }) {
			record = append(record, tenon.Field{Name: name, Value: value})
		}
	}
	if team := x.teams[teamKey(s.owner)]; team != nil && gjson.Get(team.raw, "spec.profile.email").Str != "" {
		add("owner_email", gjson.Get(team.raw, "spec.profile.email").Str)
	}
	dependsOn, dependents := x.relations(s)
	add("depends_on", dependsOn)
	add("dependents", dependents)
	if s.provides != nil {
		add("provides_apis", s.provides)
	}
	if providers := x.providers[strings.ToLower(s.ref())]; providers != nil {
		add("provided_by", providers)
	}
	for _, field := range s.others() {
		if key := fieldKey(field.Name); key != "dependson" && key != "dependencies" {
			add(field.Name, field.Value)
		}
	}
	if text, location := s.definition(); text != "" {
		add("definition", fmt.Sprintf("%d bytes; call again with definition=true to read it", len(text)))
	} else if location != "" {
		add("definition_at", location)
	}
	var namesakes []summary
	for _, other := range same[1:] {
		namesakes = append(namesakes, summary{service: other})
	}
	if namesakes != nil {
		add("same_name", namesakes)
		add("hint", "For another kind of this name, write the kind first, as in api:"+s.name)
	}
	return record, nil
}

// definitionOf returns an API's definition as lines, so that it can be paged.
func definitionOf(same []*service) (any, error) {
	const longest = 2000
	for _, s := range same {
		text, location := s.definition()
		if location != "" {
			return tenon.Object{{Name: "name", Value: s.name}, {Name: "definition_at", Value: location}}, nil
		} else if text == "" {
			continue
		}
		var lines []string
		for line := range strings.Lines(text) {
			if line = strings.TrimRight(line, "\r\n"); line == "" {
				lines = append(lines, "")
			}
			for piece := range slices.Chunk([]rune(line), longest) {
				lines = append(lines, string(piece))
			}
		}
		return tenon.Object{{Name: "name", Value: s.name}, {Name: "definition", Value: lines}}, nil
	}
	return nil, tenon.Errorf("%s has no definition; only an API has one. Call again without definition to see the APIs that it provides.", same[0].name)
}

type listArgs struct {
	Owner string `json:"owner,omitzero" desc:"Only this team's services, e.g. \"payments\""`
	Tier  tier   `json:"tier,omitzero" desc:"Only services of this tier, e.g. 1"`
}

// A tier is a number in most catalogs, and a word in some.
type tier string

func (tier) JSONSchema() *tenon.Schema { return &tenon.Schema{Types: []string{"integer", "string"}} }

func (t *tier) UnmarshalJSON(data []byte) error {
	*t = tier(text(gjson.ParseBytes(data)))
	return nil
}

func (t tools) list(ctx context.Context, args listArgs) (tenon.List[summary], error) {
	x, err := t.store.current(ctx)
	if err != nil {
		return tenon.List[summary]{}, err
	}
	services := x.services
	if args.Owner != "" {
		if services = x.byOwner[teamKey(args.Owner)]; services == nil && x.teams[teamKey(args.Owner)] == nil {
			return tenon.List[summary]{}, tenon.NotFound("owner", args.Owner, x.owners())
		}
	}
	switch want := tierKey(string(args.Tier)); {
	case args.Tier == "":
	case x.byTier[want] == nil:
		return tenon.List[summary]{}, tenon.NotFound("tier", string(args.Tier), slices.Sorted(maps.Keys(x.byTier)))
	case args.Owner == "":
		services = x.byTier[want]
	default:
		services = slices.DeleteFunc(slices.Clone(services), func(s *service) bool { return tierKey(s.tier) != want })
	}
	return page(services, listPage, false), nil
}
