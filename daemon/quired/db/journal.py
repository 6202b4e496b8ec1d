"""Changes that span several files: all of them happen, or none."""

import threading
from collections.abc import Mapping
from pathlib import Path

from quired.db.database import Database
from quired.files import remove_durably, signature, write_atomically

Changes = Mapping[Path, bytes | None]
"""The new content of each file, in the order of writing. None removes the file."""


class Journal:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._lock = threading.Lock()

    def apply(self, changes: Changes) -> None:
        """Make the changes. A crash finishes them at the next start; an error undoes them."""
        if len(changes) == 1:
            _put(*next(iter(changes.items())))
            return
        with self._lock:
            before = {path: path.read_bytes() if path.exists() else None for path in changes}
            self._intend(changes)
            done = []
            try:
                for path, content in changes.items():
                    _put(path, content)
                    done.append(path)
            except OSError:
                undo = {path: before[path] for path in reversed(done)}
                self._intend(undo)
                self.finish()
                raise
            self._db.execute("DELETE FROM intents")

    def finish(self) -> None:
        """Complete a change that was interrupted, sparing any file that has changed since."""
        intents = self._db.rows("SELECT path, content, former FROM intents ORDER BY id")
        for path, content, former in intents:
            if signature(path) == former:
                _put(Path(path), content)
        if intents:
            self._db.execute("DELETE FROM intents")

    def _intend(self, changes: Changes) -> None:
        rows = [(str(path), content, signature(path)) for path, content in changes.items()]
        self._db.write(
            lambda connection: connection.execute("DELETE FROM intents").executemany(
                "INSERT INTO intents (path, content, former) VALUES (?, ?, ?)", rows
            )
        )


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        remove_durably(path)
    else:
        write_atomically(path, content)
