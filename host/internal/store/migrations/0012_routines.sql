-- What a step found on its page, as JSON, from which a replay's targets and expectations are made.
ALTER TABLE activity ADD COLUMN seen TEXT NOT NULL DEFAULT '';

CREATE INDEX writes_by_time ON writes (session_id, at);

-- A run is stored when it begins. One that a crash broke off has no result.
CREATE TABLE routine_runs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    routine    TEXT NOT NULL,
    session_id TEXT NOT NULL,
    began      INTEGER NOT NULL,
    ended      INTEGER NOT NULL DEFAULT 0,
    first_step INTEGER NOT NULL,
    args       TEXT NOT NULL,
    result     TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX routine_runs_by_routine ON routine_runs (routine, id);
