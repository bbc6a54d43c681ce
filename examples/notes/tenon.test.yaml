- {call: saveNote, with: {text: The staging database is reset on Mondays.}}
- {call: readNotes, with: {query: when is staging reset}, contains: Mondays}
- {call: saveNote, with: {text: " "}, error: true}
- {call: count_words, with: {path: README.md}, contains: words}

- {ask: "remember that we chose PostgreSQL", finds: saveNote}
- {ask: "what was decided about the database?", finds: readNotes}
- {ask: "how many words are in my draft?", finds: count_words}
