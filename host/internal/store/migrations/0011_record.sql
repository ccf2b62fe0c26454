-- When a step began, in Unix microseconds, which names it among its session's. Earlier steps have 0.
ALTER TABLE activity ADD COLUMN began INTEGER NOT NULL DEFAULT 0;
ALTER TABLE activity ADD COLUMN row_text TEXT NOT NULL DEFAULT '';
ALTER TABLE activity ADD COLUMN value TEXT NOT NULL DEFAULT '';

-- A step is stored when it ends, so a write may be here before its step, or without it.
CREATE TABLE writes (
    id          INTEGER PRIMARY KEY,
    session_id  TEXT NOT NULL,
    key         TEXT NOT NULL,
    step        INTEGER NOT NULL,
    at          INTEGER NOT NULL,
    description TEXT NOT NULL,
    by_person   INTEGER NOT NULL,
    verdict     TEXT NOT NULL,
    reason      TEXT NOT NULL,
    decided_at  INTEGER NOT NULL,
    status      INTEGER NOT NULL DEFAULT 0,
    error       TEXT NOT NULL DEFAULT '',
    UNIQUE (session_id, key)
) STRICT;
