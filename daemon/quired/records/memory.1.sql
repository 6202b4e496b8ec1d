-- Every text that a record has had. The files decide the present; these rows observe them.
CREATE TABLE record_versions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    store      TEXT NOT NULL,  -- Store.key
    record_id  TEXT NOT NULL,
    path       TEXT NOT NULL,
    digest     TEXT NOT NULL,
    markdown   TEXT NOT NULL,
    record     TEXT NOT NULL,  -- the parsed file, as JSON
    kind       TEXT NOT NULL,
    status     TEXT NOT NULL,
    access     TEXT NOT NULL,
    valid_from TEXT,           -- when it was true
    valid_to   TEXT,
    known_from TEXT NOT NULL,  -- when it was believed
    known_to   TEXT
);
CREATE UNIQUE INDEX record_versions_current ON record_versions (store, record_id)
    WHERE known_to IS NULL;
CREATE INDEX record_versions_short_id ON record_versions (substr(record_id, -8));
CREATE INDEX record_versions_bounded ON record_versions (store)
    WHERE known_to IS NULL AND (valid_from IS NOT NULL OR valid_to IS NOT NULL);

-- The files of each store, as last seen. A file holds a record or has a problem.
CREATE TABLE record_files (
    store     TEXT NOT NULL,
    path      TEXT NOT NULL,
    signature TEXT,
    record_id TEXT,
    problem   TEXT,
    line      INTEGER,
    PRIMARY KEY (store, path)
) WITHOUT ROWID;
CREATE INDEX record_files_record ON record_files (store, record_id);

-- The change feed that the index follows. See recall/layers.py.
CREATE TABLE record_changes (
    seq  INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL UNIQUE
);
CREATE TRIGGER record_added AFTER INSERT ON record_versions BEGIN
    REPLACE INTO record_changes (item) VALUES (new.id);
END;
CREATE TRIGGER record_changed AFTER UPDATE ON record_versions BEGIN
    REPLACE INTO record_changes (item) VALUES (new.id);
END;
CREATE TRIGGER record_erased AFTER DELETE ON record_versions BEGIN
    REPLACE INTO record_changes (item) VALUES (old.id);
END;
