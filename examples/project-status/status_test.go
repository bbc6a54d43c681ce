package status_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon/tenon/config"
	"github.com/tenon/tenon/source/rest"
	"github.com/tenon/tenon/tenontest"
)

// gitHub stands in for the API. acme/shop has been built and deployed, and acme/new has not.
func gitHub(openPulls int) http.Handler {
	mux := http.NewServeMux()
	for path, body := range map[string]string{
		"shop/actions/runs": `{"total_count":412,"workflow_runs":[{"id":30433642,"name":"CI","head_branch":"main","status":"completed",
			"conclusion":"failure","updated_at":"2026-07-01T09:12:00Z","html_url":"https://github.com/acme/shop/actions/runs/30433642"}]}`,
		"shop/deployments":                     `[{"id":1480000000,"ref":"v2.4.0","environment":"production","created_at":"2026-06-30T16:00:00Z"}]`,
		"shop/deployments/1480000000/statuses": `[{"id":7,"state":"success"}]`,
		"new/actions/runs":                     `{"total_count":0,"workflow_runs":[]}`,
		"new/deployments":                      `[]`,
	} {
		mux.HandleFunc("GET /repos/acme/"+path, func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, body) })
	}
	mux.HandleFunc("GET /repos/acme/shop/pulls", func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(cmp.Or(r.FormValue("per_page"), "30"))
		if openPulls > size {
			link := fmt.Sprintf("<http://%s/repositories/1/pulls?state=open&per_page=%d&page=", r.Host, size)
			w.Header().Set("Link", fmt.Sprintf(`%s2>; rel="next", %[1]s%d>; rel="last"`, link, (openPulls+size-1)/size))
		}
		fmt.Fprintf(w, "[%s]", strings.TrimSuffix(strings.Repeat(`{"state":"open"},`, min(size, openPulls)), ","))
	})
	return mux
}

func connect(t *testing.T, openPulls int) *tenontest.Client {
	api := httptest.NewServer(gitHub(openPulls))
	t.Cleanup(api.Close)
	t.Setenv("GITHUB_API_URL", api.URL)
	t.Setenv("GITHUB_TOKEN", "")
	srv, err := config.Load("tenon.yaml", rest.Kind())
	if err != nil {
		t.Fatal(err)
	}
	return tenontest.Connect(t, srv.Server, nil)
}

func TestStatus(t *testing.T) {
	for _, pulls := range []int{0, 1, 2, 137} {
		connect(t, pulls).Call("get_project_status", `{"project_id":"acme/shop"}`).OK(
			`"status":"failure"`, `"branch":"main"`, fmt.Sprintf("open_pull_requests: %d\n", pulls), `"ref":"v2.4.0"`, `"status":"success"`)
	}
}

func TestNewProjectWithoutPullRequests(t *testing.T) {
	const want = "project: acme/new\nlatest_build: null\nopen_pull_requests: null\nlast_deployment: null"
	if got := connect(t, 0).Call("get_project_status", `{"project_id":"acme/new","include_prs":false}`).OK().Text; got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestUnknownProject(t *testing.T) {
	connect(t, 0).Call("get_project_status", `{"project_id":"acme/gone"}`).Fails("There is no project acme/gone", "do not guess")
}
