//go:build linux

package main

// A job is a call to time. A $name in it is one of its workload's variables, and
// a workload that lacks the variable skips the job.
type job struct {
	name, tool string
	args       []string // taken in turn
	want       string   // text in every reply
	writes     bool
}

const (
	// startJob is timed from spawning a server to its first listing, and
	// firstCall to its first answer, for which the source must have opened.
	startJob  = "start"
	firstCall = "first call"
)

func reads(name, tool, args, want string) job { return job{name, tool, []string{args}, want, false} }

func writes(tool, want string, args ...string) job { return job{tool, tool, args, want, true} }

// jobs holds, for each source, a job for each of its tools.
var jobs = map[string][]job{
	"quickstart": {
		reads("find_service", "find_service", `{"query":"checkout"}`, "payments"),
	},
	"database": {
		reads(firstCall, "run_query", `{"sql":"$one_row"}`, "$row_text"),
		reads("one row", "run_query", `{"sql":"$one_row"}`, "$row_text"),
		reads("200 rows", "run_query", `{"sql":"SELECT * FROM $table LIMIT 200"}`, "$row_text"),
		reads("every row", "run_query", `{"sql":"SELECT * FROM $table"}`, "next_offset"),
		reads("declared", "get_order", `{"id":$order}`, "$row_text"),
		reads("schema", "describe_schema", `{}`, "$table"),
		reads("schema table", "describe_schema", `{"table":"$table"}`, "$table"),
		reads("schema search", "describe_schema", `{"search":"$column"}`, "$table"),
		writes("run_statement", "rows_affected", `{"sql":"UPDATE $table SET total = total + 1 WHERE id = $order + 1000"}`),
	},
	"files": {
		reads(firstCall, "search_docs", `{"query":"$question"}`, "snippet"),
		reads("read_file", "read_file", `{"path":"$file"}`, "$file_text"),
		reads("list_directory", "list_directory", `{"path":"$directory"}`, "$entry"),
		reads("find_files", "find_files", `{"pattern":"$glob"}`, "$file"),
		reads("grep_files", "grep_files", `{"pattern":"$pattern"}`, "$file"),
		reads("search_docs", "search_docs", `{"query":"$question"}`, "snippet"),
		reads("count_words", "count_words", `{"path":"$file"}`, "words"),
		reads("search", "search", `{"query":"$question"}`, "title"),
		reads("fetch", "fetch", `{"id":"$file"}`, "$file_text"),
		writes("write_file", "$draft", `{"path":"$draft","content":"state: draft\n","overwrite":true}`),
		writes("edit_file", "state:", `{"path":"$draft","edits":[{"old":"draft","new":"final"}]}`, `{"path":"$draft","edits":[{"old":"final","new":"draft"}]}`),
		writes("move_file", "$draft", `{"from":"$draft","to":"$draft.old"}`, `{"from":"$draft.old","to":"$draft"}`),
	},
	"catalog": {
		reads(firstCall, "find_service", `{"query":"checkout"}`, "payments"),
		reads("find_service", "find_service", `{"query":"checkout"}`, "payments"),
		reads("describe_service", "describe_service", `{"name":"checkout-api"}`, "payments"),
		reads("list_services", "list_services", `{"tier":1}`, "payments"),
		reads("get_status", "get_status", `{}`, "ready"),
	},
	"notes": {
		reads(firstCall, "read_notes", `{"query":"$question"}`, "time"),
		reads("read_notes", "read_notes", `{}`, "time"),
		reads("search notes", "read_notes", `{"query":"$question"}`, "time"),
		writes("save_note", "", `{"text":"The staging database is reset on Mondays."}`),
	},
	"rest": {
		reads(firstCall, "search_operations", `{"query":"list all messages"}`, "GET"),
		reads("search_operations", "search_operations", `{"query":"list all messages"}`, "GET"),
		reads("describe_operation", "describe_operation", `{"operation":"list_$thing"}`, "limit"),
		reads("small reply", "call_read_operation", `{"operation":"get_$thing","arguments":{"id":1}}`, "title"),
		reads("long reply", "call_read_operation", `{"operation":"list_$thing"}`, "next_offset"),
		reads("select", "call_read_operation", `{"operation":"list_$thing","select":".data | map(.id) | max"}`, "$items"),
		writes("call_write_operation", "title", `{"operation":"create_$thing","arguments":{"title":"New"}}`),
	},
}

// commands are timed on the demo and on a large configuration, in a scratch HOME.
var commands = []struct {
	name          string
	args          string
	before, after string // put things in place, and are not timed
	lasts         bool   // it is timed to its first line of output
}{
	{name: "version", args: "version"},
	{name: "init", args: "init -f $fresh/tenon.yaml $things"},
	{name: "list", args: "list"},
	{name: "list --find", args: "list --find owner"},
	{name: "call", args: "call find_service query=checkout"},
	{name: "read", args: "read config://app/settings"},
	{name: "prompt", args: "prompt review_pull_request pr_url=https://git.example/pr/7"},
	{name: "check", args: "check"},
	{name: "install", args: "install cursor", after: "uninstall cursor"},
	{name: "uninstall", args: "uninstall cursor", before: "install cursor"},
	{name: "doctor", args: "doctor", before: "install cursor", after: "uninstall cursor"},
	{name: "inspect", args: "inspect --no-open", lasts: true},
}
