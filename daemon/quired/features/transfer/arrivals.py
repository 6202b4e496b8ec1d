"""Writing an import's records: a few at a time, and all of them even across a crash.

They wait in one file of the home. A mark in memory.db, set when the import is committed, says that
the file counts. From then on they are written whatever happens, if need be by the next start.
"""

import errno
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import apsw
import msgspec

from quired.core.abandonment import raise_if_abandoned
from quired.core.batching import batched
from quired.core.files import check_writable, remove_durably, signature, write_atomically
from quired.core.home import Home
from quired.db.database import Database
from quired.db.journal import Journal
from quired.features.usage.accesses import Accesses, Tally
from quired.layers.graph.transfer import Transfer
from quired.layers.records.history import Past, RecordHistory
from quired.layers.records.sync import RecordSync
from quired.projects.registry import Projects
from quired.projects.store import Store

_MARK = "importing-records"
_SLICE = 24
_BLOCK_BYTES = 4096
_COPIES = 4
"""Of a record's text: its file, its version as text and as JSON, and the index's."""


class Arrival(msgspec.Struct):
    past: Past
    usage: Tally | None
    files: dict[str, str | None]
    """The new text of each file. None removes it."""
    former: dict[str, str | None]
    """The signature of each when the import was planned. An edit made since then wins."""


class _Pending(msgspec.Struct):
    store: str
    arrivals: list[Arrival]


@dataclass
class Arrivals:
    _home: Home
    _db: Database
    _journal: Journal
    _projects: Projects
    _record_sync: RecordSync
    _history: RecordHistory
    _accesses: Accesses
    _transfer: Transfer

    def __post_init__(self) -> None:
        self._path = self._home.path / "import.json"

    def stage(self, store: Store, arrivals: list[Arrival]) -> None:
        """Whatever can be foreseen to fail does so here, before the commit."""
        files = {Path(path): text for each in arrivals for path, text in each.files.items()}
        for path in files:
            raise_if_abandoned()
            check_writable(path)
        for folder in {above for path in files for above in path.parents}:
            if folder in files or (os.path.lexists(folder) and not folder.is_dir()):
                raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(folder))
        size = sum(_BLOCK_BYTES + _COPIES * len(text or "") for text in files.values())
        for folder in filter(Path.exists, (store.path, self._path.parent)):
            if shutil.disk_usage(folder).free < size:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))
        write_atomically(self._path, msgspec.json.encode(_Pending(store.key, arrivals)))

    def commit(self, connection: apsw.Connection) -> None:
        connection.execute("INSERT INTO marks VALUES (?, '')", (_MARK,))

    def resume(self) -> None:
        """See a committed import through, and leave nothing of any other."""
        with self._transfer.lock:
            if self._db.value("SELECT 1 FROM marks WHERE name = ?", (_MARK,)):
                if self._path.exists():
                    self._write(msgspec.json.decode(self._path.read_bytes(), type=_Pending))
                self._db.execute("DELETE FROM marks WHERE name = ?", (_MARK,))
            remove_durably(self._path)

    def _write(self, pending: _Pending) -> None:
        for store in self._projects.stores():
            if store.key == pending.store and store.reachable:
                for batch in batched(pending.arrivals, _SLICE):
                    self._write_some(store, batch)

    def _write_some(self, store: Store, arrivals: list[Arrival]) -> None:
        loaders = [self._history.loading(store, [each.past]) for each in arrivals]
        with self._record_sync.lock:
            due = [
                (each, load_past)
                for each, load_past in zip(arrivals, loaders, strict=True)
                if all(signature(path) == former for path, former in each.former.items())
            ]
            files = {path: text for each, _ in due for path, text in each.files.items()}

            def load(connection: apsw.Connection) -> None:
                for each, load_past in due:
                    load_past(connection)
                    if each.usage:
                        self._accesses.load(each.past.record_id, each.usage)

            changes = {
                Path(p): None if text is None else text.encode() for p, text in files.items()
            }
            self._journal.apply(changes, also=load)
            self._record_sync.observe(store, list(files))
