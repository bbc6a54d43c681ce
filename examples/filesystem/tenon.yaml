# Lets an agent search and read one folder, and nothing outside it.
# Set MCP_ALLOWED_ROOT to the folder; without it, this one is served.
name: filesystem

sources:
  files:
    type: files
    path: ${MCP_ALLOWED_ROOT:-.}
    about: Project files and documents
    # write: true             # adds write_file, edit_file and move_file
    # exclude: [drafts/]      # beside secrets and what .gitignore names
