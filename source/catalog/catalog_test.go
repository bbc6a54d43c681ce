package catalog_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/source"
	"github.com/tenon/tenon/source/catalog"
	"github.com/tenon/tenon/tenontest"
)

func save(t testing.TB, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func serve(t testing.TB, dir, path string) (*tenontest.Client, *tenon.Server) {
	t.Helper()
	quiet := slog.New(slog.DiscardHandler)
	src, err := catalog.New(source.Env{Dir: dir, Logger: quiet}, catalog.Config{Path: path})
	if err != nil {
		t.Fatal(err)
	}
	srv := tenon.New(tenon.Options{Logger: quiet})
	srv.Add(src)
	return tenontest.Connect(t, srv, nil), srv
}

func serveFile(t testing.TB, text string) *tenontest.Client {
	t.Helper()
	dir := t.TempDir()
	save(t, dir, "services", text)
	c, _ := serve(t, dir, "services")
	return c
}

func want(t *testing.T, result *tenontest.Result, path, value string) {
	t.Helper()
	if got := gjson.GetBytes(result.OK().JSON, path).String(); got != value {
		t.Errorf("%s = %s, want %s", path, got, value)
	}
}

const list = `[
	{"name": "recheck-job", "owner": "Data Platform", "tier": "tier-2"},
	{"name": "legacy-checkout", "owner": "payments", "tier": 2, "depends_on": ["checkout-api"]},
	{"name": "checkout-api", "owner": "payments", "runbook": "https://wiki/c", "on_call": ["ana", "bo"], "tier": 1,
	 "cost_center": 9007199254740995, "dependsOn": ["cart-worker"]},
	{"name": "check", "owner": "qa"}]`

func TestFindRanksMatchesAndKeepsExtraFields(t *testing.T) {
	c := serveFile(t, list)
	want(t, c.Call("find_service", `{"query":"CHECK"}`), "services.#.name", `["check","checkout-api","legacy-checkout","recheck-job"]`)
	want(t, c.Call("find_service", `{"query":" Checkout API"}`), "services.0",
		`{"cost_center":"9007199254740995","dependsOn":["cart-worker"],"name":"checkout-api","oncall":"ana, bo","owner":"payments","runbook":"https://wiki/c","tier":1}`)
}

func TestAMissTeaches(t *testing.T) {
	c := serveFile(t, list)
	c.Call("find_service", `{"query":"billing"}`).Fails("check, checkout-api, legacy-checkout, recheck-job", "Do not guess an owner")
	c.Call("find_service", `{"query":"payments"}`).Fails("list_services")
	c.Call("describe_service", `{"name":"chekout-api"}`).Fails("Did you mean checkout-api?")
	c.Call("list_services", `{"owner":"paymnets"}`).Fails("Did you mean payments?")
	c.Call("list_services", `{"tier":9}`).Fails("Valid names: 1, 2.")
}

func TestDescribeAndList(t *testing.T) {
	c := serveFile(t, list)
	want(t, c.Call("describe_service", `{"name":"Checkout-API"}`), "[depends_on,dependents]", `[["cart-worker"],["legacy-checkout"]]`)
	for arguments, names := range map[string]string{
		`{}`:                              `["check","checkout-api","legacy-checkout","recheck-job"]`,
		`{"tier":2}`:                      `["legacy-checkout","recheck-job"]`,
		`{"tier":"2","owner":"Payments"}`: `["legacy-checkout"]`,
		`{"owner":"data-platform"}`:       `["recheck-job"]`,
		`{"tier":1,"owner":"qa"}`:         `[]`,
	} {
		want(t, c.Call("list_services", arguments), "services.#.name", names)
	}
}

func TestListsAsPeopleWriteThem(t *testing.T) {
	for _, text := range []string{
		"\uFEFF[{\"Name\": \"a\", \"Owner\": \"no\", \"Tier\": \"1\"},\r\n]",
		"- name: a\r\n  owner: no\r\n  tier: 1\r\n",
		"services:\n- {name: a, owner: no, tier: 1}",
		"a: {owner: no, tier: 1}",
		`[{"name": "a", "owner": "no", "tier": 1.0}]`,
		"name: b\nowner: x\n---\nname: a\nowner: no\ntier: 1",
		"- &base {name: b, owner: no, tier: 1}\n- {<<: *base, name: a}",
		"[ // ours\n {\"name\": \"a\", /* was b */ \"owner\": \"no\", \"tier\": 1}]",
	} {
		want(t, serveFile(t, text).Call("find_service", `{"query":"a"}`), "services", `[{"name":"a","owner":"no","tier":1}]`)
	}
	serveFile(t, "name,owner\na,b").Call("find_service", `{"query":"a"}`).Fails("is down")
}

func TestASavedChangeShowsAndABrokenOneDoesNot(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "s.json", `[{"name":"a","owner":"first"}]`)
	c, _ := serve(t, dir, "s.json")
	c.Call("find_service", `{"query":"a"}`).OK("first")
	save(t, dir, "s.json", `[{"name":"a","owner":"the second"}]`)
	c.Call("find_service", `{"query":"a"}`).OK("second")
	for _, broken := range []string{`[{"name":"a","own`, ""} {
		save(t, dir, "s.json", broken)
		c.Call("find_service", `{"query":"a"}`).OK("second")
		c.Call("find_service", `{"query":"zzz"}`).Fails("may be incomplete")
	}
}

func entity(kind, name, rest string) string {
	return fmt.Sprintf("---\napiVersion: backstage.io/v1alpha1\nkind: %s\nmetadata:\n  name: %s\n%s\n", kind, name, rest)
}

func TestBackstageTree(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "billing/catalog-info.yaml",
		entity("Component", "invoicer", `  labels: {example.com/tier: "1"}
  links: [{url: "https://wiki/invoicer", title: Run book}]
spec: {owner: billing, providesApis: [invoices], dependsOn: ["resource:default/ledger"]}`)+
			entity("API", "invoices", "spec:\n  owner: group:default/billing\n  definition: |\n"+strings.Repeat("    a line of the definition\n", 80_000))+
			entity("Resource", "ledger", "spec: {owner: 'Group:Billing'}")+
			entity("Group", "billing", "spec: {profile: {email: billing@example.com}}"))
	save(t, dir, "shop/catalog-info.yml", entity("Component", "storefront", "spec: {owner: web, consumesApis: [invoices]}")+entity("User", "ana", ""))
	save(t, dir, "shop/deploy.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: pod, labels: {owner: web}}")
	save(t, dir, "skeleton/catalog-info.yaml", entity("Component", "${{values.name}}", "spec: {owner: x}"))
	save(t, dir, "broken/catalog-info.yaml", entity("Component", "survivor", "spec: {owner: web}")+entity("Component", "x", "spec: [oops"))
	c, srv := serve(t, dir, ".")

	want(t, c.Call("list_services", nil), "services.#.name", `["invoicer","invoices","ledger","storefront","survivor"]`)
	for _, owner := range []string{"billing", "group:default/billing"} {
		want(t, c.Call("list_services", map[string]string{"owner": owner}), "services.#.name", `["invoicer","invoices","ledger"]`)
	}
	want(t, c.Call("describe_service", `{"name":"invoicer"}`), "[tier,runbook,owner_email,depends_on,dependents,provides_apis]",
		`[1,"https://wiki/invoicer","billing@example.com",["resource:ledger"],["storefront"],["api:invoices"]]`)
	for _, result := range []*tenontest.Result{c.Call("find_service", `{"query":"invoices"}`), c.Call("describe_service", `{"name":"api:invoices"}`)} {
		if len(result.OK().Text) > 500 {
			t.Errorf("the definition came unasked: %.500s", result.Text)
		}
	}
	c.Call("describe_service", `{"name":"invoices","definition":true,"offset":5}`).OK("a line of the definition", "next_offset")
	if problems := srv.Check(t.Context()); len(problems) != 1 || !strings.Contains(problems[0].Message, filepath.Join("broken", "catalog-info.yaml")+":1") {
		t.Errorf("problems: %v", problems)
	}

	save(t, dir, "new/deep/catalog-info.yaml", entity("Component", "newcomer", "spec: {owner: web}"))
	for deadline := time.Now().Add(time.Minute); c.Call("find_service", `{"query":"newcomer"}`).IsError; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the new file never showed")
		}
	}
}

func TestTitlesAreSearchedAndDefinitionsKeepBlankLines(t *testing.T) {
	serveFile(t, `[{"name":"checkout-api","title":"The Till"}]`).Call("find_service", `{"query":"till"}`).OK("checkout-api")
	c := serveFile(t, entity("API", "invoices", "spec:\n  definition: |\n    a\n\n    b\n"))
	c.Call("describe_service", `{"name":"invoices","definition":true}`).OK(`["a","","b"]`)
}

func many(n int) string {
	words := strings.Fields("cart image billing search ledger mail auth report media fraud stock route price token audit")
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `,{"name":"%s-%s-%d","owner":"team-%d","tier":%d}`, words[i%15], words[i/15%15], i, i%300, 1+i%3)
	}
	return "[" + b.String()[1:] + "]"
}

func TestLongListsArePaged(t *testing.T) {
	c := serveFile(t, many(250))
	want(t, c.Call("list_services", nil), "[total,services.#,next_offset]", "[250,100,100]")
	want(t, c.Call("list_services", `{"offset":200}`), "[total,services.#,next_offset]", "[250,50]")
	want(t, c.Call("find_service", `{"query":"-"}`), "[total,services.#,next_offset]", "[250,25,25]")
}

func BenchmarkTwentyThousand(b *testing.B) {
	c := serveFile(b, many(20_000))
	for name, call := range map[string][2]string{
		"one":      {"find_service", `{"query":"-19999"}`},
		"all":      {"find_service", `{"query":"-"}`},
		"miss":     {"find_service", `{"query":"ledger-serach-1234"}`},
		"describe": {"describe_service", `{"name":"cart-cart-0"}`},
		"tier":     {"list_services", `{"tier":2}`},
	} {
		c.Call(call[0], call[1])
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c.Call(call[0], call[1])
			}
		})
	}
}
