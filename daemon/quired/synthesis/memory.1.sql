-- Connections that `synthesize` found. They change no record and no entity.
CREATE TABLE advisory_links (
    store    TEXT NOT NULL,  -- Store.key
    source   TEXT NOT NULL,  -- Item.key
    target   TEXT NOT NULL,
    type     TEXT NOT NULL,
    rule     TEXT NOT NULL,
    evidence TEXT NOT NULL,
    basis    TEXT NOT NULL,  -- what a model read, as a digest; empty for the other rules
    found_at TEXT NOT NULL,
    PRIMARY KEY (store, source, target, type, rule)
) WITHOUT ROWID;
CREATE INDEX advisory_links_source ON advisory_links (source);
CREATE INDEX advisory_links_target ON advisory_links (target);

-- The items that the model command has been asked about, as they were then.
CREATE TABLE advisory_asked (
    item   TEXT NOT NULL,
    store  TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (item, store)
) WITHOUT ROWID;

-- Each report as it was last copied, so that a snapshot which the user removed stays away.
CREATE TABLE report_snapshots (
    path   TEXT PRIMARY KEY,
    digest TEXT NOT NULL
) WITHOUT ROWID;

-- Evidence may quote either end, so it goes when an end is destroyed.
CREATE TRIGGER advisory_record_erased AFTER DELETE ON record_versions BEGIN
    DELETE FROM advisory_links
    WHERE source = 'record:' || old.record_id OR target = 'record:' || old.record_id;
    DELETE FROM advisory_asked WHERE item = 'record:' || old.record_id;
END;
CREATE TRIGGER advisory_entity_erased AFTER DELETE ON graph_entities BEGIN
    DELETE FROM advisory_links WHERE source = 'entity:' || old.id OR target = 'entity:' || old.id;
    DELETE FROM advisory_asked WHERE item = 'entity:' || old.id;
END;
