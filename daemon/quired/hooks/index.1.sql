-- What hooks have put into each conversation. Losing a row only means saying something twice.
CREATE TABLE injections (
    conversation TEXT NOT NULL,
    item         TEXT NOT NULL,  -- a digest of its id, since an entity's name is the user's text
    injected_at  TEXT NOT NULL,
    PRIMARY KEY (conversation, item)
) WITHOUT ROWID;
CREATE INDEX injections_time ON injections (injected_at);
