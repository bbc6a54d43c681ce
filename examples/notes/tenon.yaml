# Notes that outlast a conversation, under tool names of our own.
name: notes

sources:
  notes:
    type: notes
    path: ${NOTES_FILE:-notes.jsonl}
    about: Facts and decisions to remember
  drafts:
    type: files
    path: .
    about: Drafts
    tools: [count_words]

tools:
  saveNote: {from: save_note}
  readNotes: {from: read_notes}
