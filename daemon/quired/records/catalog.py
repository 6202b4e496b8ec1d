"""Reading records. Whatever a view may not see, this module does not return."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from quire_protocol.errors import QuireError
from quire_protocol.methods.records import Problem, Record, RecordFilter, Status
from quire_protocol.times import parse_time, stamp
from quired.db.database import Database, as_json
from quired.files import signature
from quired.ids import short_id
from quired.records.markdown import KINDS
from quired.records.observer import Observer
from quired.stores.store import Store
from quired.stores.views import View

_ID = re.compile(r"[0-9a-f-]{8,36}")
_decode = msgspec.json.Decoder(Record).decode


@dataclass(frozen=True)
class Version:
    """One text that a record has had."""

    row: int
    store: Store
    record: Record
    markdown: str
    digest: str
    known_from: str
    known_to: str | None
    signature: str | None
    """That of its file, when we last read it."""

    @property
    def outdated(self) -> bool:
        return self.known_to is None and self.signature != signature(self.record.path)


class Catalog:
    def __init__(self, db: Database, observer: Observer) -> None:
        self._db = db
        self._observer = observer

    def find(self, view: View, reference: str) -> Version:
        """The record with this id or short id, as its file is now."""
        if found := self.lookup(view, reference):
            return found
        raise QuireError(
            "not_found", f"No record {reference!r} is in view. `quire list --all` shows the ids."
        )

    def lookup(self, view: View, reference: str) -> Version | None:
        reference = reference.strip().lower()
        if not _ID.fullmatch(reference):
            return None
        where = "substr(v.record_id, -8) = :short AND v.record_id LIKE :tail AND known_to IS NULL"
        bindings = {"short": short_id(reference), "tail": f"%{reference}"}
        found = self.versions(view, where, bindings)
        if self.refresh(found):
            found = self.versions(view, where, bindings)
        if len({each.record.id for each in found}) > 1:
            matches = "; ".join(f"{each.record.id} ({each.record.title})" for each in found)
            raise QuireError(
                "conflict", f"{reference} could be any of: {matches}. Give more of it."
            )
        return min(found, key=lambda each: view.stores.index(each.store), default=None)

    def matching(self, view: View, wanted: RecordFilter) -> list[Version]:
        return self.versions(view, *conditions(view, wanted))

    def rows_matching(self, view: View, wanted: RecordFilter) -> list[int]:
        where, bindings = conditions(view, wanted)
        sql = f"SELECT id FROM record_versions AS v WHERE {_VISIBLE} AND {where}"
        return self._db.column(sql, _sight(view) | bindings)

    def by_row(self, view: View, rows: Collection[int]) -> list[Version]:
        where = "v.id IN (SELECT value FROM json_each(:rows))"
        return self.versions(view, where, {"rows": as_json(rows)})

    def versions(self, view: View, where: str, bindings: dict[str, Any]) -> list[Version]:
        """The visible rows of `record_versions AS v` that meet `where`, oldest first."""
        self._observer.attend(view.stores)
        stores = {store.key: store for store in view.stores}
        found = []
        sql = f"{_SELECT} WHERE {_VISIBLE} AND {where} ORDER BY v.id"
        for row, key, path, encoded, *rest in self._db.rows(sql, _sight(view) | bindings):
            record = _decode(encoded)
            record.scope, record.path = stores[key].scope, path
            found.append(Version(row, stores[key], record, *rest))
        return found

    def refresh(self, versions: list[Version]) -> bool:
        """Take in those of `versions` whose files have changed. Says whether there were any."""
        outdated = [each for each in versions if each.outdated]
        for store in {each.store for each in outdated}:
            self._observer.scan(store)  # the file may have moved
        return bool(outdated)

    def problems(self, view: View) -> list[Problem]:
        # A broken file may be one that is meant for people only.
        if view.agent:
            return []
        self._observer.attend(view.stores)
        sql = """
            SELECT path, line, problem FROM record_files
            WHERE store IN (SELECT value FROM json_each(:stores)) AND record_id IS NULL
        """
        return [Problem(*row) for row in self._db.rows(sql, _sight(view))]

    def counts(self, store: Store) -> dict[str, int]:
        sql = """
            SELECT iif(kind = 'knowledge', kind, status), count(*) FROM record_versions
            WHERE store = ? AND known_to IS NULL GROUP BY 1
        """
        names = ("candidate", "rejected", "active", "superseded", "archived", "knowledge")
        return dict.fromkeys(names, 0) | dict(self._db.rows(sql, (store.key,)))

    def saved_files(self, store: Store) -> dict[Path, str]:
        """The last text of each file that was in `store` when it was last reachable."""
        sql = "SELECT path, markdown FROM record_versions WHERE store = ? AND known_to IS NULL"
        saved = {Path(path): text for path, text in self._db.rows(sql, (store.key,))}
        return {path: text for path, text in saved.items() if path.is_relative_to(store.path)}


def statuses(wanted: RecordFilter) -> tuple[Status, ...]:
    return ("active", "superseded", "archived") if wanted.all else ("active",)


def conditions(view: View, wanted: RecordFilter) -> tuple[str, dict[str, Any]]:
    """`wanted`, as a condition on `record_versions AS v` and its bindings."""
    kinds = [kind.lower() for kind in wanted.kinds]
    for kind in kinds:
        if kind not in (*KINDS, "knowledge"):
            raise QuireError("invalid_request", f"{kind!r} is not one of {', '.join(KINDS)}.")
    where = [
        "v.known_to IS NULL",
        "v.store IN (SELECT value FROM json_each(:wanted_stores))",
        "v.status IN (SELECT value FROM json_each(:wanted_statuses))",
    ]
    if kinds:
        where.append("v.kind IN (SELECT value FROM json_each(:kinds))")
    if wanted.tags:
        where.append(_HAS_TAGS)
    if wanted.since:
        where.append("v.known_from >= :since")
    if not wanted.all:
        where.append("(v.valid_to IS NULL OR v.valid_to > :now)")
    if not (wanted.all or wanted.include_future):
        where.append("(v.valid_from IS NULL OR v.valid_from <= :now)")
    return " AND ".join(where), {
        "wanted_stores": as_json([store.key for store in view.within(wanted.scopes)]),
        "wanted_statuses": as_json(statuses(wanted)),
        "kinds": as_json(kinds),
        "tags": as_json(wanted.tags),
        "since": wanted.since and parse_time(wanted.since),
        "now": stamp(),
    }


def _sight(view: View) -> dict[str, Any]:
    return {
        "stores": as_json([store.key for store in view.stores if store.reachable]),
        "access": as_json(view.access),
        "statuses": as_json(view.statuses),
    }


_SELECT = """
    SELECT v.id, v.store, v.path, v.record, v.markdown, v.digest, v.known_from, v.known_to,
           (SELECT signature FROM record_files AS f WHERE f.store = v.store AND f.path = v.path)
    FROM record_versions AS v
"""
# The `+` keeps the planner from preferring the store's index to a narrower one.
_VISIBLE = """
    +v.store IN (SELECT value FROM json_each(:stores))
    AND v.access IN (SELECT value FROM json_each(:access))
    AND v.status IN (SELECT value FROM json_each(:statuses))
"""
_HAS_TAGS = """
    NOT EXISTS (
        SELECT lower(value) FROM json_each(:tags)
        EXCEPT SELECT lower(value) FROM json_each(v.record, '$.tags')
    )
"""
