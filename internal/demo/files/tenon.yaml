name: demo
status: true

sources:
  accounts:
    type: database
    url: sqlite:users.db
    about: The web shop's user accounts
  services:
    type: catalog
    path: services.json
    about: The web shop's services, with their owners and on-call contacts
  runbooks:
    type: files
    path: runbooks
    about: On-call runbooks
  notes:
    type: notes
    path: notes.jsonl
    max_length: 280
    about: Facts and decisions to remember

tools:
  get_user:
    description: >-
      Fetch one user by id, and return their id, name, email, role and status.
      To find users by name, email, status or sign-up date, use search_users.
    source: accounts
    params:
      id: {type: integer, description: "The user's id, e.g. 42"}
    sql: SELECT id, name, email, role, status FROM users WHERE id = :id
    one: true
    empty: No user has id {id}. Call search_users to find the id; do not guess one.

  search_users:
    description: >-
      Search users by part of a name or email, by status or by sign-up date, and return
      the matches in order of id. If you already have a user's id, use get_user.
    source: accounts
    params:
      query: {type: string, description: 'Part of a name or email, e.g. "smith"', optional: true}
      status: {type: string, description: Only users with this status, enum: [active, inactive, suspended], optional: true}
      date_range:
        type: object
        description: Only users who signed up within these days
        optional: true
        properties:
          start: {type: string, format: date, description: The first day}
          end: {type: string, format: date, description: The last day}
      limit: {type: integer, description: The most users to return, minimum: 1, maximum: 100, default: 25}
    sql: |
      SELECT id, name, email, role, status, created_at FROM users
      WHERE (:query IS NULL OR instr(lower(name || ' ' || email), lower(:query)) > 0)
        AND (:status IS NULL OR status = :status)
        AND (:date_range.start IS NULL OR created_at >= :date_range.start)
        AND (:date_range.end IS NULL OR created_at <= :date_range.end)
      ORDER BY id LIMIT :limit

resources:
  db://users/{id}:
    description: One user's name, email, role and status.
    tool: get_user
  config://app/settings:
    description: The web shop's environment, currency and feature flags.
    file: settings.json

prompts:
  review_pull_request:
    description: Review a pull request, with a focus of your choice.
    params:
      pr_url: {description: The pull request's URL}
      focus:
        description: What to look at hardest
        enum: [correctness, style, performance, security]
        default: correctness
    text: |
      Review the pull request at {pr_url}, looking hardest at {focus}.
      Give each finding with its file and line, the most serious first.
      Use find_service to name the team that owns each service it touches.
