- {call: list_directory, contains: README.md}
- {call: find_files, with: {pattern: "*.md"}, contains: README.md}
- {call: grep_files, with: {pattern: "^## Serving"}, contains: "README.md:10:"}
- {call: search_docs, with: {query: serve another folder}, contains: Serving another folder}
- {call: read_file, with: {path: README.md, limit: 1}, contains: "# A folder as a server"}
- {call: count_words, with: {path: README.md}, contains: words}

# Neither the parent directory nor the server's configuration is within reach.
- {call: read_file, with: {path: ../notes/README.md}, error: true}
- {call: read_file, with: {path: tenon.yaml}, error: true}

- {ask: "which documents are about onboarding?", finds: search_docs}
- {ask: "find every line that matches TODO", finds: grep_files}
