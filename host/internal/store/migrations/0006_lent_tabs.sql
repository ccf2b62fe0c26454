-- The tab is the person's, so it is never closed.
ALTER TABLE tabs ADD COLUMN lent INTEGER NOT NULL DEFAULT 0;
