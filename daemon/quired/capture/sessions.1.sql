-- How far capture has read each session.
CREATE TABLE capture_progress (
    session_id TEXT PRIMARY KEY,
    through    INTEGER NOT NULL  -- messages.seq
) WITHOUT ROWID;
