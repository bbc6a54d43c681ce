CREATE TABLE team_notes (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    author     text NOT NULL,
    text       text NOT NULL,
    private    boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX team_notes_words ON team_notes USING gin (to_tsvector('english', text));
