//go:build unix

package team

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// notesDatabase returns the URL of a scratch schema that has the example's table.
func notesDatabase(t *testing.T) string {
	server := os.Getenv("TENON_TEST_POSTGRES")
	if server == "" {
		t.Skip("TENON_TEST_POSTGRES is not set")
	}
	table, err := os.ReadFile("../../examples/team/schema.sql")
	must(t, err)
	conn, err := pgx.Connect(t.Context(), server)
	must(t, err)
	schema := "team_" + strings.ToLower(rand.Text())
	t.Cleanup(func() {
		conn.Exec(context.Background(), "DROP SCHEMA "+schema+" CASCADE")
		conn.Close(context.Background())
	})
	_, err = conn.Exec(t.Context(), fmt.Sprintf("CREATE SCHEMA %s; SET search_path = %[1]s; %s", schema, table))
	must(t, err)
	address, err := url.Parse(server)
	must(t, err)
	address.RawQuery += "&search_path=" + schema
	return strings.Replace(address.String(), "?&", "?", 1)
}

func TestTheExampleKeepsUsersApartAcrossReplicas(t *testing.T) {
	database := notesDatabase(t)
	user := func(token string) *mcp.ClientSession {
		_, url := serveHTTP(t, "../../examples/team/tenon.yaml", "0", "TEAM_DATABASE_URL="+database, "ADA_TOKEN=ada-token", "BOB_TOKEN=bob-token")
		return connect(t, overHTTP(url, clientWith(token)), newest, answering("accept", func(string) {}))
	}
	ada, bob := user("ada-token"), user("bob-token")
	type args = map[string]any
	for _, step := range []struct {
		who          *mcp.ClientSession
		tool         string
		args         args
		holds, lacks string
	}{
		{ada, "save_team_note", args{"text": "Deploys freeze on Fridays."}, "1", "failed"},
		{bob, "save_team_note", args{"text": "My deploy broke it.", "private": true}, "2", "failed"},
		{bob, "save_team_note", args{"text": "Lunch is at noon."}, "3", "failed"},
		{bob, "save_team_note", args{"text": "I resign.", "author": "ada@example.com"}, "failed: Invalid arguments", "ada@"},
		{bob, "search_team_notes", args{"query": "deploy"}, "ada@example.com", "Lunch"},
		{ada, "search_team_notes", nil, "Lunch", "broke"},
		{ada, "list_my_notes", nil, "Fridays", "broke"},
		{bob, "list_my_notes", nil, "broke", "Fridays"},
		{bob, "delete_my_note", args{"id": 1}, "no note 1", "Fridays"},
		{ada, "remove_shared_note", args{"id": 2}, "No shared note", "broke"},
		{ada, "remove_shared_note", args{"id": 3}, "Lunch", "failed"},
		{bob, "delete_my_note", args{"id": 2}, "broke", "failed"},
		{bob, "remove_shared_note", args{"id": 1}, "failed", "Fridays"},
		{ada, "search_team_notes", nil, "Fridays", "Lunch"},
	} {
		if text := call(t, step.who, step.tool, step.args); !strings.Contains(text, step.holds) || strings.Contains(text, step.lacks) {
			t.Errorf("%s %v: want %q and not %q in: %s", step.tool, step.args, step.holds, step.lacks, text)
		}
	}
}
