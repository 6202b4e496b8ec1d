-- The conversations that a hook has asked to have read.
CREATE TABLE capture_queue (
    host_session_id TEXT PRIMARY KEY,
    queued_at       TEXT NOT NULL
) WITHOUT ROWID;

-- What each message has yielded. It is never proposed again, whatever became of it, so a row
-- outlives a destroyed record and holds none of its text.
CREATE TABLE captured (
    message     TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    kind        TEXT NOT NULL,
    PRIMARY KEY (message, fingerprint)
) WITHOUT ROWID;
