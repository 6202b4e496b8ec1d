"""The worker that embeds documents: records first, then the graph, then the newest prose."""

import hashlib
import os
import sys
import threading
from functools import partial

import apsw

from quire_protocol.errors import QuireError
from quired.db.database import Database
from quired.recall.index import Index
from quired.recall.model import Model, Models, Unusable
from quired.workers import Worker

_BATCH = 8


class Embedding(Worker):
    name = "embed"

    def __init__(self, db: Database, index: Index, models: Models) -> None:
        super().__init__()
        self._db = db
        self._index = index
        self._models = models
        db.on_write.append(self.bell.set)

    def step(self) -> float | None:
        try:
            model = self._models.get()
        except Unusable:
            if not (self._models.settings.enabled and self._models.settings.download):
                return None
            model = self._models.fetch()
        _yield_the_processor()
        if not self._has_adopted(model):
            self._db.execute(_ADOPT, (model.version,))
        pending = self._db.rows(_PENDING, (_BATCH,))
        for document, title, text in pending:
            self._embed(model, document, title, text)
        return 0 if pending else None

    def is_done(self, model: Model) -> bool:
        """Whether every document has been embedded with `model`."""
        return self._has_adopted(model) and not self._db.rows(_PENDING, (1,))

    def _has_adopted(self, model: Model) -> bool:
        return bool(
            self._db.value("SELECT value FROM progress WHERE name = 'model'") == model.version
        )

    def _embed(self, model: Model, document: int, title: str, text: str) -> None:
        pieces = model.chunks(title, text)
        digests = [
            hashlib.blake2b(f"{model.version}\n{piece}".encode(), digest_size=16).digest()
            for piece in pieces
        ]
        try:
            vectors = [
                (digest, model.embed(piece).tobytes())
                for digest, piece in dict(zip(digests, pieces, strict=True)).items()
                if not self._db.value("SELECT 1 FROM vectors WHERE digest = ?", (digest,))
            ]
        except QuireError:
            raise
        except Exception as error:
            raise Unusable(
                "embedding_execution_failed", f"The embedding model fails: {error}"
            ) from error
        self._db.write(partial(_store, (document, title, text), digests, vectors))
        self._index.generation += 1


def _store(
    read: tuple[int, str, str],
    digests: list[bytes],
    vectors: list[tuple[bytes, bytes]],
    connection: apsw.Connection,
) -> None:
    if connection.execute(_MARK_IF_UNCHANGED, read).fetchall():
        connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors)
        rows = [(read[0], ordinal, digest) for ordinal, digest in enumerate(digests)]
        connection.executemany("REPLACE INTO chunks VALUES (?, ?, ?)", rows)


def _yield_the_processor() -> None:
    if sys.platform == "linux":  # elsewhere a priority belongs to the whole process
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)


_ADOPT = """
    DELETE FROM chunks;
    UPDATE documents SET embedded = 0 WHERE embedded;
    REPLACE INTO progress VALUES ('model', ?)
"""
_PENDING = (
    "SELECT id, title, text FROM documents WHERE NOT embedded ORDER BY id % 4, time DESC LIMIT ?"
)
_MARK_IF_UNCHANGED = """
    UPDATE documents SET embedded = 1 WHERE id = ? AND title = ? AND text = ? RETURNING 1
"""
