-- The graph keeps its past: a row is believed from `known_from` until `known_to`, and to remove
-- something is to set the latter. Only `purge` and `erase-history` delete rows.

CREATE TABLE graph_entities (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    owner        TEXT NOT NULL,  -- Store.owner
    name         TEXT NOT NULL,
    type         TEXT NOT NULL,
    observations INTEGER NOT NULL DEFAULT 0,  -- how many it has now
    in_sight     INTEGER NOT NULL DEFAULT 0,  -- how many of those are in graph_words
    updated_at   TEXT NOT NULL,  -- the last change to it, its observations or its truths
    known_from   TEXT NOT NULL,
    known_to     TEXT
);
CREATE UNIQUE INDEX graph_entities_current ON graph_entities (name, owner) WHERE known_to IS NULL;
CREATE INDEX graph_entities_name ON graph_entities (name);
CREATE INDEX graph_entities_type ON graph_entities (owner, type);

CREATE TABLE graph_observations (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    entity     INTEGER NOT NULL REFERENCES graph_entities ON DELETE CASCADE,
    content    TEXT NOT NULL,
    revised_as INTEGER,  -- on a former wording: the observation, which keeps its id and its place
    known_from TEXT NOT NULL,
    known_to   TEXT
);
CREATE INDEX graph_observations_entity ON graph_observations (entity, known_to);

CREATE TABLE graph_truths (
    id         INTEGER PRIMARY KEY,
    entity     INTEGER NOT NULL REFERENCES graph_entities ON DELETE CASCADE,
    key        TEXT NOT NULL,
    value      TEXT NOT NULL,
    deleted    INTEGER NOT NULL DEFAULT 0,  -- it was removed, not replaced
    known_from TEXT NOT NULL,
    known_to   TEXT
);
CREATE INDEX graph_truths_entity ON graph_truths (entity, known_to, key);
CREATE INDEX graph_truths_value ON graph_truths (key, value, entity) WHERE known_to IS NULL;

-- The ends are names, not keys: one may be in the global store, be a record, or not exist yet.
CREATE TABLE graph_relations (
    id         INTEGER PRIMARY KEY,
    owner      TEXT NOT NULL,
    source     TEXT NOT NULL,
    target     TEXT NOT NULL,
    type       TEXT NOT NULL,
    properties TEXT,  -- JSON, from the store that it was imported from
    known_from TEXT NOT NULL,
    known_to   TEXT
);
CREATE INDEX graph_relations_source ON graph_relations (source, target);
CREATE INDEX graph_relations_target ON graph_relations (target);
CREATE INDEX graph_relations_owner ON graph_relations (owner);

CREATE TABLE graph_skills (
    entity       INTEGER PRIMARY KEY REFERENCES graph_entities ON DELETE CASCADE,
    body         TEXT NOT NULL,
    source       TEXT NOT NULL,
    version      TEXT NOT NULL,
    installed_at TEXT NOT NULL,
    whole_source INTEGER NOT NULL  -- installed with --all, so an update brings new skills too
);

-- Both have a row for each current entity, so that AND and NOT reach across its observations.
CREATE VIRTUAL TABLE graph_words USING fts5 (
    text, terms,
    content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE graph_labels USING fts5 (
    label,  -- the name and the type, case-folded
    tokenize = 'trigram case_sensitive 1'
);

-- The change feed that the index follows. See recall/layers.py.
CREATE TABLE graph_changes (
    seq  INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL UNIQUE
);
