-- Identities are profiles now. The daemon moves these rows to their folders, and then drops both tables.
ALTER TABLE identities RENAME TO unmoved_identities;
