"""Counting recalls. A request only adds to a tally in memory, which a worker saves."""

import threading
from collections import Counter, deque
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Annotated

import apsw
from msgspec import Meta, Struct, structs

from quire_protocol.methods.recall import Origin
from quire_protocol.times import stamp
from quired.core.home import Home
from quired.core.lifetime import Lifetime
from quired.core.workers import Worker
from quired.db.database import Database, as_json
from quired.projects.views import View

RECEIPTS_KEPT = 5000
# Saving syncs the disk on the database's thread, so a burst of recalls shares one save.
_GATHERING_SECONDS = 2


_Count = Annotated[int, Meta(ge=0, le=2**53)]


class Tally(Struct, omit_defaults=True):
    """How one record has been used. Archives hold this."""

    access_count: _Count = 0
    last_accessed: str | None = None
    cited: _Count = 0
    ignored: _Count = 0
    corrected: _Count = 0


class Accesses(Worker):
    name = "accesses"

    def __init__(self, home: Home, db: Database, lifetime: Lifetime) -> None:
        super().__init__()
        self._home = home
        self._db = db
        self._lifetime = lifetime
        self._lock = threading.Lock()
        self._saving = threading.Lock()
        self._counts: Counter[str] = Counter()
        self._latest: dict[str, str] = {}
        self._receipts: deque[tuple[str, bool, list[str]]] = deque(maxlen=RECEIPTS_KEPT)

    def record(self, view: View, recalled: Sequence[Origin], receipt_id: str | None = None) -> None:
        """Note that hits or blocks were handed out. With a `receipt_id`, they can get feedback."""
        if receipt_id:
            self._receipts.append((receipt_id, view.agent, [each.id for each in recalled]))
        self.count(each.id for each in recalled if each.layer == "records")

    def count(self, record_ids: Iterable[str]) -> None:
        """Note that these records were handed out."""
        if self._home.read_only:
            return
        latest = dict.fromkeys(record_ids, stamp())
        with self._lock:
            self._counts.update(latest.keys())
            self._latest |= latest
        if latest or self._receipts:
            self.wakeup.set()

    def step(self) -> None:
        if self._counts or self._receipts:
            self._lifetime.stopping.wait(_GATHERING_SECONDS)
            self.save()

    def finish(self) -> None:
        self.save()

    def save(self) -> None:
        with self._saving:
            with self._lock:
                counts, self._counts = self._counts, Counter()
                latest, self._latest = self._latest, {}
            receipts = [self._receipts.popleft() for _ in range(len(self._receipts))]
            if (counts or receipts) and not self._home.read_only:
                tallies = [(each, count, latest[each]) for each, count in counts.items()]
                self._db.write(partial(_save, tallies, receipts))

    def dump(self, record_ids: Collection[str]) -> dict[str, Tally]:
        """By id, for those of these records that have been used."""
        self.save()
        rows = self._db.rows(_USAGE, (as_json(list(record_ids)),))
        return {record_id: Tally(*counts) for record_id, *counts in rows}

    def load(self, record_id: str, tally: Tally) -> None:
        """Take in counts from elsewhere. A repeat adds nothing."""
        self._db.execute(_LOAD, (record_id, *structs.astuple(tally)))


def _save(
    tallies: list[tuple[str, int, str]],
    receipts: list[tuple[str, bool, list[str]]],
    connection: apsw.Connection,
) -> None:
    connection.executemany(_COUNT, tallies)
    for receipt_id, agent, ids in receipts:
        connection.execute(_KEEP, (receipt_id, agent, as_json(dict.fromkeys(ids, "included"))))
    connection.execute(_PRUNE, (RECEIPTS_KEPT,))


_COUNT = """
    INSERT INTO record_usage (record_id, access_count, last_accessed) VALUES (?, ?, ?)
    ON CONFLICT DO UPDATE SET
        access_count = access_count + excluded.access_count,
        last_accessed = excluded.last_accessed
"""
_KEEP = "INSERT INTO recall_receipts (receipt_id, agent, evidence) VALUES (?, ?, ?)"
_PRUNE = "DELETE FROM recall_receipts WHERE seq <= (SELECT max(seq) FROM recall_receipts) - ?"
_USAGE = """
    SELECT record_id, access_count, last_accessed, cited, ignored, corrected FROM record_usage
    WHERE record_id IN (SELECT value FROM json_each(?)) ORDER BY record_id
"""
_LOAD = """
    INSERT INTO record_usage (record_id, access_count, last_accessed, cited, ignored, corrected)
    VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET
        access_count = max(access_count, excluded.access_count),
        last_accessed = nullif(
            max(coalesce(last_accessed, ''), coalesce(excluded.last_accessed, '')), ''
        ),
        cited = max(cited, excluded.cited),
        ignored = max(ignored, excluded.ignored),
        corrected = max(corrected, excluded.corrected)
"""
