-- One row for each record that has been recalled, however often that happens.
CREATE TABLE record_usage (
    record_id     TEXT PRIMARY KEY,
    access_count  INTEGER NOT NULL DEFAULT 0,
    last_accessed TEXT,
    cited         INTEGER NOT NULL DEFAULT 0,
    ignored       INTEGER NOT NULL DEFAULT 0,
    corrected     INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- The latest receipts of `v1.context`, for feedback to refer to. Neither query nor text is kept.
CREATE TABLE recall_receipts (
    seq        INTEGER PRIMARY KEY,
    receipt_id TEXT NOT NULL UNIQUE,
    agent      INTEGER NOT NULL,  -- whether an agent asked
    evidence   TEXT NOT NULL      -- JSON: for each block's id, its outcome
);
