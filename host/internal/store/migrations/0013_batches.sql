-- The latest run of a routine over a file's rows.
CREATE TABLE batches (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    routine  TEXT NOT NULL,
    file     TEXT NOT NULL,
    -- Of all its rows, by which the file is known again under another name.
    digest   TEXT NOT NULL,
    identity TEXT NOT NULL,
    finished INTEGER NOT NULL DEFAULT 0
) STRICT;

-- A row is stored as unknown before its first write leaves, and again when it has ended.
CREATE TABLE batch_rows (
    batch_id INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
    key      TEXT NOT NULL,
    number   INTEGER NOT NULL,
    status   TEXT NOT NULL,
    wrote    INTEGER NOT NULL,
    report   TEXT NOT NULL,
    PRIMARY KEY (batch_id, key)
) STRICT
