# These run on stdio, where the caller has every scope and no claim. They change no note.
# test/team, at the project's root, calls the tools as signed-in users.
- {call: search_team_notes, with: {query: deploy freeze}}
- {call: save_team_note, with: {text: Hello.}, error: true, contains: needs the claim}
- {call: list_my_notes, with: {author: ada@example.com}, error: true, contains: author}
- {call: remove_shared_note, with: {id: 999999999}, error: true, lacks: No shared note}
- {call: remove_shared_note, with: {id: 999999999}, confirm: true, error: true, contains: No shared note}
- {call: run_query, with: {sql: SELECT * FROM team_notes}, error: true, contains: Unknown tool}

- {ask: "what did the team decide about deploys?", finds: search_team_notes}
- {ask: "remember that deploys freeze on Fridays", finds: save_team_note}
- {ask: "show my private notes", finds: list_my_notes}
