CREATE TABLE sessions (
    id            TEXT PRIMARY KEY,
    title         TEXT,
    project       TEXT,
    project_path  TEXT,
    started_at    TEXT,
    ended_at      TEXT,
    git_branch    TEXT,
    version       TEXT,
    message_count INTEGER NOT NULL DEFAULT 0,
    jsonl_path    TEXT,
    source        TEXT NOT NULL
);
CREATE INDEX sessions_source ON sessions (source);
CREATE INDEX sessions_project_path ON sessions (project_path);

CREATE TABLE messages (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid         TEXT NOT NULL UNIQUE,
    session_id   TEXT NOT NULL,
    type         TEXT,
    role         TEXT,
    parent_uuid  TEXT,
    timestamp    TEXT,
    text         TEXT,
    content_type TEXT NOT NULL,
    is_meta      INTEGER NOT NULL,
    visibility   TEXT NOT NULL DEFAULT 'visible',
    model        TEXT,
    is_sidechain INTEGER NOT NULL,
    cwd          TEXT,
    source       TEXT NOT NULL
);
CREATE INDEX messages_session_time ON messages (session_id, timestamp);

CREATE TABLE index_state (
    jsonl_path      TEXT PRIMARY KEY,
    mtime           REAL,
    lines_processed INTEGER NOT NULL,
    cursor          TEXT NOT NULL,
    bad_lines       INTEGER NOT NULL
);

-- The change feed that the index follows. See recall/layers.py.
CREATE TABLE message_changes (
    seq  INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL UNIQUE
);
CREATE TRIGGER prose_added AFTER INSERT ON messages
WHEN new.content_type = 'text' AND NOT new.is_meta BEGIN
    REPLACE INTO message_changes (item) VALUES (new.id);
END;
