-- Cited text as it was, for showing a difference when git never saw it. No verdict depends on it.
CREATE TABLE receipt_originals (
    fingerprint TEXT PRIMARY KEY,
    files       TEXT NOT NULL  -- JSON: each path's text, or null for one that had been deleted
);
