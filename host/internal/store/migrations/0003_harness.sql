CREATE TABLE harness_profiles (
    name       TEXT PRIMARY KEY,
    config     TEXT NOT NULL,
    state      TEXT NOT NULL DEFAULT '{}',
    -- The settings of whoever started the supervisor, as JSON, or '' while none is wanted.
    supervisor TEXT NOT NULL DEFAULT ''
) STRICT;

-- Browsers launched for profiles, stored before the launch so that a crash orphans none.
CREATE TABLE harness_browsers (
    user_data_dir TEXT PRIMARY KEY,
    profile       TEXT NOT NULL,
    bootstrap     INTEGER NOT NULL
) STRICT
