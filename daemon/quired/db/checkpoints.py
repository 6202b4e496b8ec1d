"""When a write-ahead log is copied into its database.

Nothing is served during that copy, so it takes a turn of its own, behind any request. An import
writes the same pages again and again, which makes one large copy less work than many small ones.
That is allowed only while nobody is searching.
"""

import time
from collections.abc import Callable
from functools import partial

import apsw

FEW_PAGES = 1000
MANY_PAGES = 16_000
ATTENTION_SECONDS = 60


class Checkpoints:
    def __init__(
        self,
        later: Callable[[Callable[[apsw.Connection], None]], object],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._later = later
        self._clock = clock
        self._short_until = float("-inf")
        self._due: set[str] = set()

    def keep_short(self) -> None:
        """Somebody is searching, and is likely to do so again."""
        self._short_until = self._clock() + ATTENTION_SECONDS

    def after_commit(self, _: apsw.Connection, schema: str, pages: int) -> int:
        most = FEW_PAGES if self._clock() < self._short_until else MANY_PAGES
        if pages >= most and schema not in self._due:
            self._due.add(schema)
            self._later(partial(self._take, schema))
        return apsw.SQLITE_OK

    def _take(self, schema: str, connection: apsw.Connection) -> None:
        """If this fails, nothing is lost, and the next commit asks for another."""
        self._due.remove(schema)
        connection.wal_checkpoint(schema)
