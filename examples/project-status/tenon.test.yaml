# These need no network. status_test.go makes real calls, to a stand-in.
- {call: get_project_status, with: {project_id: web-shop}, error: true, contains: project_id}
- {call: get_project_status, with: {project_id: ../user}, error: true, contains: Nothing was sent}

- {ask: "did the last build of acme/web-shop pass?", finds: get_project_status}
- {ask: "how many pull requests are open?", finds: get_project_status}
- {ask: "when was our last deployment?", finds: get_project_status}
