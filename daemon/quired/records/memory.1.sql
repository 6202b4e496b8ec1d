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
    key        TEXT,           -- these three are for finding restatements: see rows.py
    title      TEXT NOT NULL,
    gist       TEXT NOT NULL,
    valid_from TEXT,           -- as the file states them
    valid_to   TEXT,
    true_from  TEXT,           -- when it was true: see validity.true_during
    true_to    TEXT,
    known_from TEXT NOT NULL,  -- when it was believed
    known_to   TEXT
);
CREATE UNIQUE INDEX record_versions_current ON record_versions (store, record_id)
    WHERE known_to IS NULL;
CREATE INDEX record_versions_history ON record_versions (store, record_id, known_from);
CREATE INDEX record_versions_key ON record_versions (key) WHERE known_to IS NULL;
CREATE INDEX record_versions_title ON record_versions (title) WHERE known_to IS NULL;
CREATE INDEX record_versions_gist ON record_versions (gist) WHERE known_to IS NULL;
CREATE INDEX record_versions_kind ON record_versions (store, status, kind) WHERE known_to IS NULL;
CREATE INDEX record_versions_linked ON record_versions (store) WHERE record ->> 'supersedes' != '[]';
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

-- Destroyed records, without their text. A restore keeps these rows, so that none comes back.
CREATE TABLE forgotten_records (
    owner        TEXT NOT NULL,  -- Store.owner
    record_id    TEXT NOT NULL,
    digest       TEXT NOT NULL,  -- '' for any text. A note's id is its path, which stays usable.
    forgotten_at TEXT NOT NULL,
    PRIMARY KEY (owner, record_id, digest)
) WITHOUT ROWID;
CREATE VIEW forgotten_by_store AS
    SELECT coalesce(checkouts.id, owner) AS store, record_id, digest
    FROM forgotten_records LEFT JOIN checkouts ON checkouts.project = owner;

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
