-- 'allow', 'ask' or 'deny', or '' for no limit.
ALTER TABLE workspaces ADD COLUMN writes TEXT NOT NULL DEFAULT '';

CREATE TABLE site_rules (
    site TEXT PRIMARY KEY,
    rule TEXT NOT NULL
) STRICT;

-- The shapes of request that the person has said only read.
CREATE TABLE read_grants (
    shape    TEXT PRIMARY KEY,
    site     TEXT NOT NULL,
    what     TEXT NOT NULL,
    given_at INTEGER NOT NULL
) STRICT;
