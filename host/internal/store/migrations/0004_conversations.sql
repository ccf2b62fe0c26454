CREATE TABLE conversations (
    id         TEXT PRIMARY KEY,
    prompt     TEXT NOT NULL,
    complete   INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    record     TEXT NOT NULL
) STRICT;

-- Requests to a running conversation, until its next safe point.
CREATE TABLE conversation_controls (
    position        INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    control         TEXT NOT NULL
) STRICT;
