CREATE TABLE documents (
    id        INTEGER PRIMARY KEY,  -- see index.document_id
    shelf     TEXT NOT NULL,
    title     TEXT NOT NULL,
    labels    TEXT NOT NULL,  -- the file name, aliases and tags, one to a line
    text      TEXT NOT NULL,
    terms     TEXT NOT NULL,  -- words that the tokenizer would miss: see words.hidden_terms
    time      TEXT,
    thread    TEXT,
    role      TEXT,
    embedded  INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX documents_unembedded ON documents (id % 4, time DESC) WHERE NOT embedded;

CREATE VIRTUAL TABLE documents_fts USING fts5 (
    title, labels, text, terms,
    content = documents, content_rowid = id, tokenize = 'porter unicode61 remove_diacritics 2'
);
INSERT INTO documents_fts (documents_fts, rank) VALUES ('secure-delete', 1);

-- The stretches of a document that have been embedded.
CREATE TABLE chunks (
    document INTEGER NOT NULL,
    ordinal  INTEGER NOT NULL,
    digest   BLOB NOT NULL,
    PRIMARY KEY (document, ordinal)
) WITHOUT ROWID;
CREATE INDEX chunks_digest ON chunks (digest);

-- Keyed by a hash of the model's version and the text, so nothing is embedded twice.
CREATE TABLE vectors (
    digest BLOB NOT NULL UNIQUE,
    vector BLOB NOT NULL
);

-- How far each feed has been read, and which model the chunks belong to.
CREATE TABLE progress (
    name  TEXT PRIMARY KEY,
    value NOT NULL
) WITHOUT ROWID;

CREATE TRIGGER document_added AFTER INSERT ON documents BEGIN
    INSERT INTO documents_fts (rowid, title, labels, text, terms)
    VALUES (new.id, new.title, new.labels, new.text, new.terms);
END;
CREATE TRIGGER document_removed AFTER DELETE ON documents BEGIN
    INSERT INTO documents_fts (documents_fts, rowid, title, labels, text, terms)
    VALUES ('delete', old.id, old.title, old.labels, old.text, old.terms);
    DELETE FROM chunks WHERE document = old.id;
END;
