"""The keyword index, and how it follows the layers' feeds."""

import logging
import threading
import time
from collections.abc import Iterable
from functools import partial
from typing import get_args

import apsw

from quire_protocol.methods.recall import LayerName
from quired.db.connect import attach, remove_database
from quired.db.database import Database, as_json
from quired.db.schema import INDEX, migrate
from quired.home import Home
from quired.recall.layers import Document, Layer
from quired.recall.words import hidden_terms
from quired.server.lifetime import Lifetime
from quired.wiring import Services
from quired.workers import Worker

log = logging.getLogger(__name__)

LAYERS: tuple[LayerName, ...] = get_args(LayerName)
_SLICE = 100
_FRESH = INDEX._replace(stem="index.new", alias="fresh")


def document_id(layer: LayerName, item: int) -> int:
    return item * 4 + LAYERS.index(layer)


def layer_and_item(document: int) -> tuple[LayerName, int]:
    return LAYERS[document % 4], document // 4


class Index(Worker):
    name = "index"

    def __init__(self, home: Home, db: Database, lifetime: Lifetime, services: Services) -> None:
        super().__init__()
        self._home = home
        self._db = db
        self._lifetime = lifetime
        self._rebuilding = threading.Lock()
        found = {layer.name: layer for layer in services.every(Layer)}
        self.layers = {name: found[name] for name in LAYERS if name in found}
        self._following = {name: threading.RLock() for name in self.layers}
        self.generation = 0
        """Grows whenever documents or chunks change."""
        db.on_write.append(self.bell.set)

    def step(self) -> float | None:
        busy = [self._advance(layer, INDEX.alias) for layer in self.layers.values()]
        return 0 if any(busy) else None

    def catch_up(self, names: Iterable[LayerName] = LAYERS, seconds: float = float("inf")) -> None:
        """Index what has changed in these layers, giving up after `seconds`."""
        deadline = time.monotonic() + seconds
        for name in () if self._home.read_only else self.layers.keys() & names:
            while self._advance(self.layers[name], INDEX.alias) and time.monotonic() < deadline:
                self._lifetime.checkpoint()

    def unindexed(self) -> int:
        return sum(
            self._db.value(
                f"SELECT count(*) FROM {layer.feed} WHERE seq > {_cursor(INDEX.alias)}", (name,)
            )
            for name, layer in self.layers.items()
        )

    def unembedded(self) -> int:
        return int(self._db.value("SELECT count(*) FROM documents WHERE NOT embedded"))

    def is_sound(self) -> bool:
        try:
            return bool(self._db.value("PRAGMA idx.quick_check") == "ok")
        except apsw.CorruptError:
            return False

    def drop_unused_vectors(self, *, dry_run: bool = False) -> int:
        unused = "FROM vectors WHERE digest NOT IN (SELECT digest FROM chunks)"
        if dry_run:
            return int(self._db.value(f"SELECT count(*) {unused}"))
        return len(self._db.execute(f"DELETE {unused} RETURNING 1"))

    def erase(self) -> None:
        """Leave no trace in the index's files of the items that their layers have deleted."""
        with self._rebuilding:
            self.catch_up()
            self.drop_unused_vectors()
            self._db.rows("PRAGMA idx.wal_checkpoint(TRUNCATE)")

    def rebuild(self) -> tuple[int, int]:
        """Build a new index beside the old, then swap. Returns its documents and vectors."""
        path = _FRESH.path(self._home.path)
        with self._rebuilding:
            remove_database(path)
            migrate(INDEX, path)
            self._db.run(lambda connection: attach(connection, INDEX._replace(alias="fresh"), path))
            try:
                self._copy_vectors()
                for layer in self.layers.values():
                    while self._advance(layer, _FRESH.alias):
                        self._lifetime.checkpoint()
            finally:
                self._db.rows("PRAGMA fresh.wal_checkpoint(TRUNCATE); DETACH fresh")
            self._db.run(self._swap)
        self.generation += 1
        self.catch_up()
        sql = "SELECT (SELECT count(*) FROM documents), (SELECT count(*) FROM vectors)"
        documents, vectors = self._db.rows(sql)[0]
        return documents, vectors

    def _copy_vectors(self) -> None:
        sql = """
            INSERT INTO fresh.vectors (rowid, digest, vector)
            SELECT rowid, digest, vector FROM idx.vectors
            WHERE rowid > (SELECT coalesce(max(rowid), 0) FROM fresh.vectors)
            ORDER BY rowid LIMIT 2000 RETURNING 1
        """
        try:
            while self._db.execute(sql):
                self._lifetime.checkpoint()
        except apsw.CorruptError:
            log.warning("some vectors are damaged, and will be made again")

    def _swap(self, connection: apsw.Connection) -> None:
        path, fresh = INDEX.path(self._home.path), _FRESH.path(self._home.path)
        connection.execute(f"DETACH {INDEX.alias}")
        remove_database(path)
        fresh.replace(path)
        remove_database(fresh)
        attach(connection, INDEX, path)

    def _advance(self, layer: Layer, schema: str) -> bool:
        """Index one slice of the feed of `layer`. Says whether there was any."""
        sql = f"""
            SELECT seq, item FROM {layer.feed} WHERE seq > {_cursor(schema)}
            ORDER BY seq LIMIT {_SLICE}
        """
        with self._following[layer.name]:
            changes = self._db.rows(sql, (layer.name,))
            if not changes:
                return False
            items = [item for _, item in changes]
            rows = [_row(layer.name, document) for document in layer.documents(items)]
            stale = as_json([document_id(layer.name, item) for item in items])
            self._db.write(partial(_replace, schema, stale, rows, (layer.name, changes[-1][0])))
            self.generation += 1
            return True


def _cursor(schema: str) -> str:
    return f"(SELECT coalesce(max(value), 0) FROM {schema}.progress WHERE name = ?)"


def _row(layer: LayerName, document: Document) -> tuple[object, ...]:
    labels = "\n".join([document.file_name, *document.aliases, "", *document.tags]).rstrip()
    terms = hidden_terms(f"{document.title}\n{labels}\n{document.text}")
    return (
        document_id(layer, document.item),
        *(document.shelf, document.title, labels, document.text, terms),
        *(document.time, document.thread, document.role),
    )


def _replace(
    schema: str,
    stale: str,
    rows: list[tuple[object, ...]],
    progress: tuple[str, int],
    connection: apsw.Connection,
) -> None:
    connection.execute(
        f"DELETE FROM {schema}.documents WHERE id IN (SELECT value FROM json_each(?))", (stale,)
    )
    connection.executemany(
        f"""
        INSERT INTO {schema}.documents (id, shelf, title, labels, text, terms, time, thread, role)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
        """,
        rows,
    )
    connection.execute(f"REPLACE INTO {schema}.progress VALUES (?, ?)", progress)
