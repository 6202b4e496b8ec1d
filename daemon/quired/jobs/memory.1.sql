-- Where each scheduled job stands.
CREATE TABLE jobs (
    name        TEXT PRIMARY KEY,
    counts_from TEXT NOT NULL,  -- its next run is the first scheduled time after this
    last_run    TEXT,
    outcome     TEXT,
    failed      INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
