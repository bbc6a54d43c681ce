# One tool that answers "how is this project doing?" from GitHub's REST API.
name: project-status

sources:
  github:
    type: rest
    url: ${GITHUB_API_URL:-https://api.github.com}
    about: Builds, pull requests and deployments of projects on GitHub
    headers:
      Authorization: Bearer ${GITHUB_TOKEN:-} # without one, only public repositories answer
      Accept: application/vnd.github+json
      X-GitHub-Api-Version: "2022-11-28"

tools:
  get_project_status:
    description: >
      Get a project's status from GitHub. Returns whether its latest CI build passed or failed, how many pull requests
      are open, and its last deployment. Use it for an overview, not for logs or code.
      A part is null if the project has none, or if it was not asked for.
    params:
      project_id:
        type: string
        pattern: ^[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+$
        description: The repository as owner/name, e.g. "acme/web-shop"
      include_prs:
        type: boolean
        default: true
        description: Whether to count the open pull requests
    steps:
      - name: builds
        request: {path: "/repos/{+project_id}/actions/runs", query: {per_page: 1}}
        empty: >
          There is no project {project_id}, or this server's GitHub token cannot see it.
          Check the owner and the name with the user; do not guess another.
      # With one pull request a page, the number of the last page is the count.
      # GitHub sends no links when everything fits on the first.
      - name: pull_requests
        when: "{include_prs}"
        request: {path: "/repos/{+project_id}/pulls", query: {state: open, per_page: 1}, full: true}
        select: if .links.next then .links.last.page | tonumber else .body | length end
      - name: deployment
        request: {path: "/repos/{+project_id}/deployments", query: {per_page: 1}}
        select: .[0]
      - name: outcome
        when: "{deployment}"
        request: {path: "/repos/{+project_id}/deployments/{deployment.id}/statuses", query: {per_page: 1}}
        select: .[0].state
    select: |
      {
        project: $project_id,
        latest_build: (.builds.workflow_runs[0] | if . then {
          workflow: .name, status: (.conclusion // .status), branch: .head_branch, time: .updated_at, url: .html_url
        } else null end),
        open_pull_requests: .pull_requests,
        last_deployment: (.deployment | if . then {
          environment, ref, status: ($outcome // "unknown"), time: .created_at
        } else null end)
      }
