-- How a step ended, for a person. Earlier steps have none, and are described when they are read.
ALTER TABLE activity ADD COLUMN words TEXT NOT NULL DEFAULT '';
