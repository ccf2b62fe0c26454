-- Times are Unix milliseconds. Lists and settings are JSON.
CREATE TABLE workspaces (
    name     TEXT PRIMARY KEY,
    capacity INTEGER NOT NULL,
    allow    TEXT NOT NULL DEFAULT 'null'
) STRICT;

INSERT INTO workspaces (name, capacity) VALUES ('Harness', 8);

CREATE TABLE sessions (
    id           TEXT PRIMARY KEY,
    workspace    TEXT NOT NULL,
    browser      TEXT NOT NULL,
    state        TEXT NOT NULL,
    reason       TEXT NOT NULL DEFAULT '',
    settings     TEXT NOT NULL,
    current_tab  TEXT NOT NULL DEFAULT '',
    ref_limit    INTEGER NOT NULL DEFAULT 0,
    has_python   INTEGER NOT NULL DEFAULT 0,
    created_at   INTEGER NOT NULL,
    last_used_at INTEGER NOT NULL
) STRICT;

-- A tab is recorded under its nonce before it is opened, and gains its target id after.
CREATE TABLE tabs (
    position   INTEGER PRIMARY KEY,
    nonce      TEXT NOT NULL UNIQUE,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    target_id  TEXT NOT NULL DEFAULT '',
    -- The person took it, so it is not adopted again as a popup.
    given_up   INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE activity (
    id           INTEGER PRIMARY KEY,
    session_id   TEXT NOT NULL,
    at           INTEGER NOT NULL,
    helper       TEXT NOT NULL,
    target       TEXT NOT NULL,
    url          TEXT NOT NULL,
    outcome      TEXT NOT NULL,
    microseconds INTEGER NOT NULL,
    replay       TEXT NOT NULL,
    unreplayable TEXT NOT NULL,
    tab          TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE INDEX activity_by_session ON activity (session_id, id);
