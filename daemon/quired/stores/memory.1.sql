CREATE TABLE projects (
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    declared_id TEXT UNIQUE  -- the id in its store.toml, once somebody has run `quire init` there
) WITHOUT ROWID;

-- A folder in which a project is, or was, checked out. Sessions outlive folders, so rows stay.
CREATE TABLE checkouts (
    root        TEXT PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,  -- follows the checkout when it moves; keys its store's rows
    project     TEXT NOT NULL REFERENCES projects,
    root_commit TEXT,
    in_tree     INTEGER NOT NULL DEFAULT 0,  -- its store is `.quire/`, even if that has vanished
    retired     INTEGER NOT NULL DEFAULT 0   -- the checkout has moved on from here
) WITHOUT ROWID;
