-- Messages for ChatGPT threads. Times are epoch milliseconds.
CREATE TABLE queue (
    seq             INTEGER PRIMARY KEY AUTOINCREMENT,
    id              TEXT NOT NULL UNIQUE,
    idempotency_key TEXT NOT NULL UNIQUE,
    thread_id       TEXT NOT NULL,
    -- A sync send is recorded only for its intent and its key. It is not listed and holds no thread.
    sync            INTEGER NOT NULL,
    state           TEXT NOT NULL,
    attempts        INTEGER NOT NULL DEFAULT 0,
    created_at      INTEGER NOT NULL,
    -- When a waiting item is tried again, or until when a sent one holds its thread.
    due_at          INTEGER NOT NULL DEFAULT 0,
    last_error      TEXT NOT NULL DEFAULT '',
    receipt         TEXT NOT NULL DEFAULT '',
    -- The message and the settings to send it with, as JSON.
    job             TEXT NOT NULL
) STRICT;

CREATE INDEX queue_by_state ON queue (state, thread_id, due_at)
