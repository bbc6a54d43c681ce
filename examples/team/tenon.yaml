# Notes that a team shares. They are in PostgreSQL, so any replica can serve any call.
name: team

sources:
  db:
    type: database
    url: ${TEAM_DATABASE_URL}
    about: The team's shared notes, with its decisions and facts to remember
    tools: [] # run_query would show private notes

tools:
  search_team_notes:
    description: >
      Search the team's shared notes for earlier decisions and facts. Returns the id, author, date and text of each,
      newest first. Use it before you ask a colleague. It leaves out private notes; for those, use list_my_notes.
    params:
      query: {description: 'Words that a note must have, e.g. "deploy freeze". Leave it out for the latest notes', optional: true}
    sql: |
      SELECT id, author, created_at::date AS date, text FROM team_notes
      WHERE NOT private
        AND (coalesce(:query, '') = '' OR to_tsvector('english', text) @@ websearch_to_tsquery('english', :query))
      ORDER BY id DESC

  list_my_notes:
    description: >
      List the notes that the signed-in user wrote, private ones too. Returns the id, date and text of each, newest
      first. For what colleagues wrote, use search_team_notes.
    params:
      author: {claim: email}
    sql: SELECT id, created_at::date AS date, private, text FROM team_notes WHERE author = :author ORDER BY id DESC

  save_team_note:
    description: >
      Save a note under the signed-in user's name, so that the team can remember a decision or fact. Returns the new
      note's id. Use it when the user asks to record something, and not for passwords or tokens.
    write: true # so it needs the scope "write"
    params:
      author: {claim: email}
      text: {description: 'The note, in whole sentences, e.g. "Deploys freeze on Fridays."', minLength: 1, maxLength: 2000}
      private: {type: boolean, default: false, description: Whether to hide the note from colleagues}
    sql: INSERT INTO team_notes (author, text, private) VALUES (:author, :text, :private) RETURNING id
    one: true

  delete_my_note:
    description: >
      Delete one of the signed-in user's own notes for good, once they confirm. Returns the deleted text.
      Use list_my_notes first, to find its id.
    write: true
    confirm: Delete your note {id}? This cannot be undone.
    params:
      author: {claim: email}
      id: &id {type: integer, minimum: 1, description: "The note's id, e.g. 42"}
    sql: DELETE FROM team_notes WHERE id = :id AND author = :author RETURNING text
    one: true
    empty: The user has no note {id}. Call list_my_notes to find the id; do not guess one.

  remove_shared_note:
    description: >
      Remove anyone's shared note for good, as a moderator, once the user confirms. Returns its author and text.
      Use it for a note that is wrong or out of date, after search_team_notes has given its id.
    write: true
    scopes: [moderate]
    confirm: Remove the shared note {id} for everyone? This cannot be undone.
    params:
      id: *id
    sql: DELETE FROM team_notes WHERE id = :id AND NOT private RETURNING author, text
    one: true
    empty: No shared note has id {id}. Call search_team_notes to find the id; do not guess one.

http:
  public_url: ${TEAM_PUBLIC_URL:-http://127.0.0.1:8080/mcp}
  rate_limit: 20
  max_in_flight: 16
  drain_delay: ${TEAM_DRAIN_DELAY:-1s}
  auth:
    tokens:
      - {name: ada, token: "${ADA_TOKEN}", scopes: [write, moderate], claims: {email: ada@example.com}}
      - {name: bob, token: "${BOB_TOKEN}", scopes: [write], claims: {email: bob@example.com}}
    # For people, prefer your identity provider to fixed tokens:
    # oidc: {issuer: "https://login.example"}
