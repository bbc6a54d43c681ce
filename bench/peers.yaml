# Programs to time beside tenon. NODE_MODULES names the folder that holds them:
#
#   npm install --prefix DIR @toolbox-sdk/server-linux-x64 @bytebase/dbhub @ivotoby/openapi-mcp-server \
#     @modelcontextprotocol/server-filesystem @modelcontextprotocol/inspector
#   NODE_MODULES=DIR/node_modules go run ./bench -peers bench/peers.yaml
#
# A peer with `calls` is an MCP server on stdio, and each call stands for the job of that name in jobs.go.
# A peer with `job` is a command, timed until it exits. Any other $name is a variable of the workload.

- name: Toolbox
  source: database
  command: [$NODE_MODULES/@toolbox-sdk/server-linux-x64/bin/toolbox, --disable-version-check, --stdio, --prebuilt, sqlite]
  env: [SQLITE_DATABASE=file:$sqlite?mode=ro]
  calls: &sql
    one row: &one {tool: execute_sql, args: '{"sql":"$one_row"}', want: $row_text}
    first call: *one
    200 rows: {tool: execute_sql, args: '{"sql":"SELECT * FROM $table LIMIT 200"}', want: $row_text}

- name: DBHub
  source: database
  command: [node, $NODE_MODULES/@bytebase/dbhub/dist/index.js, --transport, stdio, --dsn, "sqlite://$sqlite"]
  calls: *sql

- name: Filesystem server
  source: files
  command: [node, $NODE_MODULES/@modelcontextprotocol/server-filesystem/dist/index.js, $folder]
  calls:
    read_file: {tool: read_text_file, args: '{"path":"$folder/$file"}', want: $file_text}
    list_directory: {tool: list_directory, args: '{"path":"$folder/$directory"}', want: $entry}
    find_files: {tool: search_files, args: '{"path":"$folder","pattern":"$glob"}', want: $file}

- name: ripgrep
  source: files
  job: grep_files
  command: [rg, --line-number, $pattern, $folder]

- name: OpenAPI server
  source: rest
  command: [node, $NODE_MODULES/@ivotoby/openapi-mcp-server/bin/mcp-server.js, --api-base-url, $api, --openapi-spec, $openapi,
    --disable-abbreviation, "true"]
  calls:
    small reply: {tool: get-$thing, args: '{"id":1}', want: title}
    long reply: {tool: list-$thing, args: '{}', want: title}

- name: Inspector
  source: commands
  job: list
  command: [$NODE_MODULES/.bin/mcp-inspector, --cli, $tenon, serve, --method, tools/list]
