ALTER TABLE workspaces ADD COLUMN identity TEXT NOT NULL DEFAULT '';

-- Chrome holds an identity in memory only. These rows fill it again after a restart.
CREATE TABLE identities (
    name               TEXT PRIMARY KEY,
    browser_context_id TEXT NOT NULL,
    cookies            TEXT NOT NULL DEFAULT '[]',
    created_at         INTEGER NOT NULL,
    last_used_at       INTEGER NOT NULL
) STRICT;

-- localStorage. Keys and values are JSON strings, since a page's need not be valid Unicode.
CREATE TABLE identity_items (
    identity TEXT NOT NULL REFERENCES identities (name) ON DELETE CASCADE,
    origin   TEXT NOT NULL,
    key      TEXT NOT NULL,
    value    TEXT NOT NULL,
    PRIMARY KEY (identity, origin, key)
) STRICT;
