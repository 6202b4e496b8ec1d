-- Every folder in which an agent has been seen to keep transcripts.
CREATE TABLE transcript_roots (
    source TEXT NOT NULL,
    path   TEXT NOT NULL,
    PRIMARY KEY (source, path)
) WITHOUT ROWID;

-- What `sessions forget` destroyed. It is never read in again, and a restore destroys it anew.
CREATE TABLE forgotten_sessions (
    id TEXT PRIMARY KEY
) WITHOUT ROWID;

CREATE TABLE forgotten_periods (
    folder TEXT NOT NULL,  -- the top of a project; '' stands for all
    before TEXT NOT NULL,
    PRIMARY KEY (folder, before)
) WITHOUT ROWID;
