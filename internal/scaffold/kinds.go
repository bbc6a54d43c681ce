package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/dburl"
	"github.com/tenon/tenon/internal/plainjson"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/catalog"
	"github.com/tenon/tenon/source/database"
	"github.com/tenon/tenon/source/files"
	"github.com/tenon/tenon/source/rest"
)

// title puts the source's name before a noun, unless the name says nothing more.
func (d *draft) title(noun string) string {
	if d.name == plainName(d.typ) {
		return noun
	}
	return strings.ReplaceAll(d.name, "_", " ") + " " + noun
}

// tests drafts a call of one tool, whose result must contain a text, and a request for another.
func (d *draft) tests(tool, contains, ask, finds string) {
	d.call = "{call: " + d.env().ToolName(tool)
	if contains != "" && !strings.ContainsAny(contains, "$\"\\\n\t") {
		d.call += ", contains: " + plainjson.Quote(contains)
	}
	d.call, d.ask, d.finds = d.call+"}", ask, d.env().ToolName(finds)
}

func (d *draft) database(ctx context.Context) error {
	config := database.Config{URL: d.place}
	if d.isURL {
		config.URL, config.Password = dburl.SplitPassword(d.place)
		d.key("url", d.secrets.inURL(d.name, config.URL))
	} else {
		config.URL = "sqlite:" + strings.TrimPrefix(d.place, "./")
		if strings.Contains(d.place, "?") || strings.TrimSpace(config.URL) != config.URL {
			config.URL += "?" // marks where the path ends
		}
		d.key("url", literal(config.URL))
	}
	if config.Password != "" {
		d.key("password", d.secrets.keep(d.name, "password", config.Password))
		if name, ok := variableIn(config.Password); ok {
			config.Password = os.Getenv(name)
		}
	}
	d.lines = append(d.lines, "# write: true   # adds run_statement")
	d.build = func(env source.Env) (*source.Instance, error) { return database.New(env, config) }

	env := d.env()
	instance, err := d.build(env)
	if err != nil {
		return errors.New(env.Secrets.Redact(err.Error()))
	}
	defer instance.Close()
	var tables []gjson.Result
	// A call would wait for a database that is down, and not say why it is.
	if err = instance.Ping(ctx); err == nil {
		tables, err = d.read(ctx, "describe_schema", `{}`, "tables.#.name")
	} else if e, ok := errors.AsType[*tenon.Error](err); ok && e.Cause != nil {
		err = e.Cause
	}
	if err != nil && !d.isURL {
		return err
	} else if err != nil {
		d.notef("could not connect, so write its about yourself: %s", oneLine(env.Secrets.Redact(err.Error())))
	}
	names := texts(tables)
	d.describe("The "+d.title("database"), "tables", names)
	d.tests("describe_schema", cmp.Or(names...), "which tables are in the "+d.title("database")+"?", "describe_schema")
	return nil
}

func (d *draft) files(ctx context.Context) error {
	d.key("path", literal(d.place))
	d.lines = append(d.lines, "# write: true   # adds write_file, edit_file and move_file")
	d.build = func(env source.Env) (*source.Instance, error) { return files.New(env, files.Config{Path: d.place}) }
	entries, err := d.read(ctx, "list_directory", `{}`, "entries")
	if err != nil {
		return err
	}
	matches, _ := d.read(ctx, "grep_files", `{"pattern": "^# \\S", "glob": "*.{md,mdx,markdown}"}`, "matches") // the names will do
	var headings []string
	previous := ""
	for _, m := range matches {
		const top = 20 // further down, a # is as likely to start a comment in code
		if path := m.Get("path").Str; path != previous && m.Get("line").Int() <= top {
			previous, headings = path, append(headings, strings.Trim(m.Get("text").Str, "# \t"))
		}
	}
	names := slices.DeleteFunc(texts(entries), func(name string) bool { return strings.HasPrefix(name, ".") })
	if d.describe("The "+d.title("folder"), "holds", names); headings != nil {
		d.describe("The "+d.title("folder"), "covers", headings)
	}
	d.tests("list_directory", "", "search the "+d.title("documents")+" for a topic", "search_docs")
	return nil
}

func (d *draft) catalog(ctx context.Context) error {
	d.key("path", literal(d.place))
	d.build = func(env source.Env) (*source.Instance, error) { return catalog.New(env, catalog.Config{Path: d.place}) }
	instance, err := d.build(d.env())
	if err == nil {
		err = instance.Ping(ctx)
	}
	if e, ok := errors.AsType[*tenon.Error](err); ok && e.Cause != nil {
		err = e.Cause
	}
	if err != nil {
		return fmt.Errorf("%w; %s", err, known)
	}
	services, err := d.read(ctx, "list_services", `{}`, "services")
	if err != nil {
		return err
	}
	var names []string
	for _, s := range services {
		if s.Get("owner").Str != "" {
			names = append(names, s.Get("name").Str)
		}
	}
	if names == nil {
		return errors.New("it lists no service with an owner; " + known)
	}
	d.describe("Who owns each service", "lists", names)
	d.tests("list_services", names[0], "who owns "+names[0]+"?", "find_service")
	return nil
}

func (d *draft) rest(ctx context.Context) error {
	config := rest.Config{OpenAPI: d.place}
	if d.isURL {
		d.key("openapi", d.secrets.inURL(d.name, d.place))
	} else {
		d.key("openapi", literal(d.place))
		config.OpenAPI = d.env().Path(filepath.FromSlash(d.place))
	}
	summary, err := rest.Survey(ctx, config.OpenAPI)
	if err != nil {
		return err
	}
	variable := strings.ToUpper(d.name)
	if summary.Server == "" {
		config.URL = "http://localhost:8080"
		d.key("url", "${"+variable+"_URL:-"+config.URL+"}")
		d.notef("the document does not say where the API is, so correct url, or set %s_URL.", variable)
	}
	if lines, name := credentials(summary, variable); name != "" {
		// Left as a comment: a variable of that name may exist, and be meant for another server.
		for _, line := range lines {
			d.lines = append(d.lines, "# "+line)
		}
		d.notef("the API takes a credential: put %s=... in .env, and take the # off the line that names it.", name)
	}
	d.lines = append(d.lines, "# write: true   # adds the operations that change something")
	if summary.Reads == 0 {
		d.notef("none of its operations is a GET, so it has no tools until you add write: true.")
	}
	d.build = func(env source.Env) (*source.Instance, error) { return rest.New(env, config) }
	d.describe(cmp.Or(summary.Title, "The "+d.title("API")), "covers", summary.Topics)
	d.ask, d.finds = "search the "+d.title("API"), d.env().ToolName("search_operations")
	return nil
}

// credentials returns the keys that would send an API's credential, and the variable that they name.
func credentials(s rest.Summary, stem string) (lines []string, variable string) {
	switch {
	case s.Scheme == "Basic":
		return []string{"username: ${" + stem + "_USER}", "password: ${" + stem + "_PASSWORD}"}, stem + "_USER=... and " + stem + "_PASSWORD"
	case s.Header != "":
		return []string{fmt.Sprintf("headers: {%s: %s}", plainjson.Quote(s.Header), plainjson.Quote(strings.TrimSpace(s.Scheme+" ${"+stem+"_TOKEN}")))}, stem + "_TOKEN"
	case s.Query != "":
		return []string{fmt.Sprintf(`query: {%s: "${%s_KEY}"}`, plainjson.Quote(s.Query), stem)}, stem + "_KEY"
	}
	return nil, ""
}
