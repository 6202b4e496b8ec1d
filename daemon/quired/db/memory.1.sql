-- Small facts about this home, such as which notices have been shown.
CREATE TABLE marks (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

-- Renewed whenever memory.db or sessions.db is replaced, which outdates the index.
INSERT INTO marks VALUES ('lineage', hex(randomblob(8)));

-- The files of a change that is under way. See journal.py.
CREATE TABLE intents (
    id      INTEGER PRIMARY KEY,
    path    TEXT NOT NULL,
    content BLOB,  -- NULL removes the file
    former  TEXT   -- the file's signature before the change; NULL if there was none
);
