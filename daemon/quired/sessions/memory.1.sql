-- Every folder in which an agent has been seen to keep transcripts.
CREATE TABLE transcript_roots (
    source TEXT NOT NULL,
    path   TEXT NOT NULL,
    PRIMARY KEY (source, path)
) WITHOUT ROWID;
