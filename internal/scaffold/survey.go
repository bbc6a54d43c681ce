package scaffold

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/client"
	"github.com/tenon/tenon/internal/prose"
	"github.com/tenon/tenon/internal/wire"
	"github.com/tenon/tenon/source"
)

const (
	// aboutLength keeps several sources within what hosts show of a server's instructions.
	aboutLength = 200
	patience    = 20 * time.Second
)

// A draft is one source of the configuration, as init learns of it.
type draft struct {
	thing
	dir      string
	secrets  *secrets
	prefixed bool

	about      string
	lines      []string // its own keys, in YAML
	notes      []string
	tools      []wire.Tool
	call       string // a test, in YAML
	ask, finds string // another

	build func(source.Env) (*source.Instance, error)
}

// survey fills in the draft. Its tools get a prefix if one of those that are taken has the same name.
func (d *draft) survey(ctx context.Context, taken []wire.Tool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	describe := map[string]func(context.Context) error{typeDatabase: d.database, typeREST: d.rest, typeFiles: d.files, typeCatalog: d.catalog}[d.typ]
	if err := describe(ctx); err != nil {
		return err
	}
	// Listed again, since the descriptions now hold the about.
	err := d.open(ctx, func(c *client.Client) error {
		listing, err := c.Tools(ctx)
		if err == nil {
			d.tools = listing.Tools
		}
		return err
	})
	clashes := func(t wire.Tool) bool {
		return slices.ContainsFunc(taken, func(other wire.Tool) bool { return other.Name == t.Name })
	}
	if err == nil && !d.prefixed && slices.ContainsFunc(d.tools, clashes) {
		*d = draft{thing: d.thing, dir: d.dir, secrets: d.secrets, prefixed: true}
		return d.survey(ctx, nil)
	}
	if len(d.tools) > 0 && !slices.ContainsFunc(d.tools, func(t wire.Tool) bool { return t.Name == d.finds }) {
		d.finds = d.tools[0].Name
		d.ask = strings.ReplaceAll(d.finds, "_", " ")
	}
	return err
}

func (d *draft) env() source.Env {
	env := source.Env{Name: d.name, About: d.about, Dir: d.dir, Secrets: &tenon.Secrets{}, Logger: slog.New(slog.DiscardHandler)}
	if d.prefixed {
		env.Prefix = d.name
	}
	return env
}

// open serves the source by itself, so that init sees what a model would.
func (d *draft) open(ctx context.Context, use func(*client.Client) error) error {
	env := d.env()
	instance, err := d.build(env)
	if err != nil {
		return errors.New(env.Secrets.Redact(err.Error()))
	}
	srv := tenon.New(tenon.Options{Logger: env.Logger, Secrets: env.Secrets})
	defer srv.Close()
	if err := srv.Add(instance); err != nil {
		return err
	}
	c, err := client.Connect(ctx, client.Target{Serve: srv.Serve, Own: true}, client.Options{})
	if err != nil {
		return err
	}
	defer c.Close()
	return use(c)
}

// read calls one of the source's tools, and returns the list at a path in its result.
func (d *draft) read(ctx context.Context, tool, args, path string) (list []gjson.Result, err error) {
	err = d.open(ctx, func(c *client.Client) error {
		result, err := c.Call(ctx, d.env().ToolName(tool), []byte(args), nil)
		if err != nil {
			return err
		} else if result.IsError {
			return errors.New(result.Text())
		}
		list = gjson.GetBytes(result.Structured, path).Array()
		return nil
	})
	return list, err
}

func (d *draft) key(name, value string) { d.lines = append(d.lines, name+": "+scalar(value)) }

func (d *draft) notef(format string, args ...any) {
	d.notes = append(d.notes, d.name+": "+fmt.Sprintf(format, args...))
}

// describe sets the about to a heading and as many of the items as fit: "heading (label: a, b)".
func (d *draft) describe(heading, label string, items []string) {
	d.about = prose.Clip(oneLine(heading), aboutLength)
	var shown []string
	list := ""
	for _, item := range items {
		if item = prose.Clip(oneLine(item), aboutLength/3); item == "" || slices.Contains(shown, item) {
			continue
		}
		if shown != nil && len(d.about)+len(list)+len(item) > aboutLength {
			list += " and more"
			break
		}
		shown = append(shown, item)
		list = strings.Join(shown, ", ")
	}
	if list != "" {
		d.about += " (" + label + ": " + list + ")"
	}
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }), " ")
}

func texts(list []gjson.Result) (all []string) {
	for _, item := range list {
		all = append(all, item.String())
	}
	return all
}
