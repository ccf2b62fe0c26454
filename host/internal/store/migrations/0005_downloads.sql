-- A download is kept from its start until its session has been handed the file.
CREATE TABLE downloads (
    position   INTEGER PRIMARY KEY,
    guid       TEXT NOT NULL UNIQUE,
    browser    TEXT NOT NULL,
    -- Empty for one of the person's.
    session_id TEXT NOT NULL,
    filename   TEXT NOT NULL,
    ended      INTEGER NOT NULL,
    path       TEXT NOT NULL,
    failure    TEXT NOT NULL
) STRICT;
