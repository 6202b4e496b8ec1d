"""The `documents` and `chunks` tables as arrays in memory, indexed by id.

Reading a million rows from SQLite takes seconds, so every transaction that changes either table
ends with `pack`, which saves the changed rows again in blocks. A `Mirror` loads the blocks that it
has not seen. That also keeps a read-only process in step with the daemon.
"""

from typing import Any

import apsw
import numpy as np
from numpy.typing import NDArray

from quired.db.database import Database

Ids = NDArray[np.integer[Any]]
Scores = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

_BLOCK_ROWS = 256  # as in the triggers
_BLOCKS_AT_ONCE = 200
_DOCUMENT = np.dtype(
    [(name, "<i8") for name in ("key", "digest")]
    + [(name, "<i4") for name in ("shelf", "thread", "previous", "length", "minute")]
    + [(name, "<i4") for name in ("first_chunk", "chunks")]
    + [(name, "i1") for name in ("role", "asking")]
)


def _chunk_type(sign_bytes: int) -> np.dtype[np.void]:
    return np.dtype([("document", "<i4"), ("vector", "<i4"), ("signs", f"V{sign_bytes}")])


def pack(connection: apsw.Connection, schema: str) -> None:
    """Bring the blocks up to date with the rows."""
    sql = f"DELETE FROM {schema}.outdated_blocks RETURNING *"
    outdated: list[Any] = connection.execute(sql).fetchall()
    for source, number in outdated:
        first = number * _BLOCK_ROWS
        columns = (_DOCUMENT if source == "documents" else _chunk_type(1)).names or ()
        sql = f"SELECT id, {', '.join(columns)} FROM {schema}.{source} WHERE id >= ? AND id < ?"
        rows: list[Any] = connection.execute(sql, (first, first + _BLOCK_ROWS)).fetchall()
        data = b""
        if rows:
            layout = _DOCUMENT if source == "documents" else _chunk_type(len(rows[0][-1]))
            block = np.zeros(_BLOCK_ROWS, layout)
            block[[row[0] - first for row in rows]] = [row[1:] for row in rows]
            data = block.tobytes()
        sql = f"REPLACE INTO {schema}.blocks (source, number, data) VALUES (?, ?, ?)"
        connection.execute(sql, (source, number, data))


def drop_blocks(connection: apsw.Connection, source: str) -> None:
    """Start the blocks of a table over, once it has been emptied."""
    sql = """
        DELETE FROM blocks WHERE source = :source;
        DELETE FROM outdated_blocks WHERE source = :source;
        REPLACE INTO progress VALUES ('epoch', random())
    """
    connection.execute(sql, {"source": source})


class Columns:
    """One array for each column of a table. Row 0, and any row that is absent, holds zeros."""

    def __init__(self, layout: np.dtype[np.void]) -> None:
        self.size = 1
        self._arrays = {name: np.zeros(1, layout[name]) for name in layout.names or ()}

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._arrays[column][: self.size]

    def reserve(self, size: int) -> None:
        for name, old in self._arrays.items():
            if len(old) < size:
                # Pages that are never written take no memory.
                self._arrays[name] = np.zeros(size * 2, old.dtype)
                self._arrays[name][: self.size] = old[: self.size]

    def put(self, number: int, block: NDArray[np.void] | None) -> None:
        end = (number + 1) * _BLOCK_ROWS
        if block is not None and end > self.size:
            if self.size == 1:
                self._arrays = Columns(block.dtype)._arrays
            self.reserve(end)
            self.size = end
        for name, array in self._arrays.items():
            rows = block[name] if block is not None else np.zeros((), array.dtype)
            array[end - _BLOCK_ROWS : min(end, self.size)] = rows


class Mirror:
    """Not thread-safe: `refresh` changes the arrays in place."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._start(None)
        self.model: str | None = None
        """The version of the model that made the chunks."""
        self.end = 0
        """One more than the highest id of a document."""

    def refresh(self) -> None:
        while True:
            (epoch, self.model, self.end), blocks = self._db.run(self._read)
            if epoch != self.epoch:
                self._start(epoch)
            for seq, source, number, data in blocks:
                self.seq = seq
                if source == "documents":
                    self.documents.put(number, np.frombuffer(data, _DOCUMENT) if data else None)
                elif data:
                    layout = _chunk_type(len(data) // _BLOCK_ROWS - 8)
                    self.chunks.put(number, np.frombuffer(data, layout))
                else:
                    self.chunks.put(number, None)
            if len(blocks) < _BLOCKS_AT_ONCE:
                return

    def _start(self, epoch: int | None) -> None:
        self.epoch, self.seq = epoch, 0
        self.documents, self.chunks = Columns(_DOCUMENT), Columns(_chunk_type(1))

    def _read(self, connection: apsw.Connection) -> tuple[Any, list[Any]]:
        with connection:  # one snapshot, for the process that is not the writer
            state: Any = connection.execute(_STATE).fetchall()[0]
            since = self.seq if state[0] == self.epoch else 0
            blocks = connection.execute(_BLOCKS, (since, _BLOCKS_AT_ONCE)).fetchall()
        return state, blocks


_STATE = """
    SELECT (SELECT value FROM progress WHERE name = 'epoch'),
           (SELECT value FROM progress WHERE name = 'model'),
           (SELECT coalesce(max(id), 0) + 1 FROM documents)
"""
_BLOCKS = "SELECT seq, source, number, data FROM blocks WHERE seq > ? ORDER BY seq LIMIT ?"
