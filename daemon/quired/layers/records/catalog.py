"""Reading records. Whatever a view may not see, this module does not return."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from quire_protocol.errors import QuireError
from quire_protocol.methods.records import Problem, Record, RecordFilter
from quire_protocol.text import short_id
from quire_protocol.times import parse_time, stamp
from quired.core.files import signature
from quired.core.text import folded
from quired.db.database import Database, as_json
from quired.layers.records.filters import CURRENT, conditions
from quired.layers.records.sync import RecordSync
from quired.layers.records.validity import standing
from quired.projects.store import Store
from quired.projects.views import View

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
    def current(self) -> bool:
        return self.known_to is None

    @property
    def outdated(self) -> bool:
        return self.current and self.signature != signature(self.record.path)

    def require(self, digest: str | None) -> None:
        """Refuse to go on if the caller has seen another text than this one."""
        if digest not in (None, self.digest):
            raise QuireError("conflict", f"{self.record.path} has changed since it was opened.")


class Catalog:
    def __init__(self, db: Database, record_sync: RecordSync) -> None:
        self._db = db
        self._record_sync = record_sync

    def find(self, view: View, reference: str) -> Version:
        """The record with this id or short id, as its file is now."""
        if found := self.lookup(view, reference):
            return found
        raise QuireError(
            "not_found",
            f"No record here has the id {reference!r}. `quire list --all` shows the ids.",
        )

    def lookup(self, view: View, reference: str) -> Version | None:
        return next(iter(self.by_id(view, reference)), None)

    def by_id(self, view: View, reference: str, *, past: bool = False) -> list[Version]:
        """The versions of the record with this id or short id, in the nearest store that has it."""
        reference = reference.strip().lower()
        if not _ID.fullmatch(reference):
            return []
        where = "substr(v.record_id, -8) = :short AND v.record_id LIKE :tail"
        bindings = {"short": short_id(reference), "tail": f"%{reference}"}
        found = self.fresh(view, where if past else f"{where} AND {CURRENT}", bindings)
        titles = {each.record.id: each.record.title for each in found}
        if len(titles) > 1:
            matches = "; ".join(f"{each} ({title})" for each, title in titles.items())
            raise QuireError(
                "conflict", f"{reference} could be any of: {matches}. Give more of it."
            )
        found.sort(key=lambda each: (not each.current, view.stores.index(each.store)))
        return [each for each in found if each.store == found[0].store]

    def successors(self, view: View, target: Version, *, past: bool = False) -> list[Version]:
        """The records and candidates that supersede `target`. That acts within one store."""
        where = f"""
            v.id IN (
                SELECT linked.id FROM record_versions AS linked INDEXED BY record_versions_linked
                WHERE record ->> 'supersedes' != '[]' AND instr(record ->> 'supersedes', :id)
            ) AND +v.store = :store AND (:past OR {CURRENT})
        """
        bindings = {"id": target.record.id, "store": target.store.key, "past": past}
        return self.fresh(view, where, bindings)

    def by_key(self, store: Store, key: str | None) -> list[Version]:
        """The active records of `store` that have this key, whoever may see them."""
        if not key:
            return []
        where = f"v.key = :key AND {CURRENT} AND +v.status = 'active'"
        return self.fresh(unrestricted_view(store), where, {"key": folded(key)})

    def sharing_a_key(self, view: View) -> list[Version]:
        """The active records whose key another has too. Every search asks, and few find any."""
        self._record_sync.ensure_watched(view.stores)
        rows = [row for (row,) in self._db.cached(_SHARING_A_KEY)]
        return self.by_row(view, rows) if rows else []

    def matching(
        self, view: View, wanted: RecordFilter, also: str = "true", **more: object
    ) -> list[Version]:
        """`also` is a further condition on `record_versions AS v`, which may use `more`."""
        where, bindings = conditions(view, wanted)
        found = self.versions(view, f"{where} AND {also}", bindings | more)
        if wanted.known_at:
            moment = parse_time(wanted.known_at)
            for each in found:
                each.record.standing = standing(each.record, moment)
        return found

    def rows_matching(self, view: View, wanted: RecordFilter) -> list[int]:
        self._record_sync.ensure_watched(view.stores)
        where, bindings = conditions(view, wanted)
        sql = f"SELECT id FROM record_versions AS v WHERE {_VISIBLE} AND {where}"
        return self._db.column(sql, _visibility(view) | bindings)

    def by_row(self, view: View, rows: Collection[int]) -> list[Version]:
        where = "v.id IN (SELECT value FROM json_each(:rows))"
        return self.versions(view, where, {"rows": as_json(rows)})

    def versions(self, view: View, where: str, bindings: dict[str, Any]) -> list[Version]:
        """The visible rows of `record_versions AS v` that meet `where`, oldest first."""
        self._record_sync.ensure_watched(view.stores)
        stores = {store.key: store for store in view.stores}
        found, now = [], stamp()
        sql = f"{_SELECT} WHERE {_VISIBLE} AND {where} ORDER BY v.id"
        for row, key, path, encoded, *rest in self._db.rows(sql, _visibility(view) | bindings):
            record = _decode(encoded)
            record.scope, record.path = stores[key].scope, path
            version = Version(row, stores[key], record, *rest)
            record.standing = standing(record, version.known_to or now)
            found.append(version)
        return found

    def fresh(self, view: View, where: str, bindings: dict[str, Any]) -> list[Version]:
        """As `versions`, once any change to their files has been taken in."""
        found = self.versions(view, where, bindings)
        return self.versions(view, where, bindings) if self.refresh(found) else found

    def refresh(self, versions: list[Version]) -> bool:
        """Take in those of `versions` whose files have changed. Says whether there were any."""
        outdated = [each for each in versions if each.outdated]
        for store in {each.store for each in outdated}:
            self._record_sync.scan(store)  # the file may have moved
        return bool(outdated)

    def problems(self, view: View) -> list[Problem]:
        # A broken file may be one that is meant for people only.
        if view.agent:
            return []
        self._record_sync.ensure_watched(view.stores)
        sql = """
            SELECT path, line, problem FROM record_files
            WHERE store IN (SELECT value FROM json_each(:stores)) AND record_id IS NULL
        """
        return [Problem(*row) for row in self._db.rows(sql, _visibility(view))]

    def counts(self, *stores: Store) -> dict[str, int]:
        sql = """
            SELECT iif(kind = 'knowledge', kind, status), count(*) FROM record_versions
            WHERE store IN (SELECT value FROM json_each(?)) AND known_to IS NULL GROUP BY 1
        """
        names = ("candidate", "rejected", "active", "superseded", "archived", "knowledge")
        found = self._db.rows(sql, (as_json([store.key for store in stores]),))
        return dict.fromkeys(names, 0) | dict(found)

    def withheld_files(self, store: Store) -> set[Path]:
        """Those that are for people only, and those that cannot be read and so may be."""
        sql = """
            SELECT path FROM record_versions
            WHERE store = :store AND known_to IS NULL AND access = 'human'
            UNION SELECT path FROM record_files WHERE store = :store AND record_id IS NULL
        """
        return set(map(Path, self._db.column(sql, {"store": store.key})))


def unrestricted_view(store: Store) -> View:
    """All of one store, as a person sees it."""
    return View("local", (store,), None, None, agent=False)


def _visibility(view: View) -> dict[str, Any]:
    return {
        "stores": as_json([store.key for store in view.stores if store.reachable]),
        "access": as_json(view.access),
        "statuses": as_json(view.statuses),
        "for_agent": view.agent,
    }


_SHARING_A_KEY = """
    SELECT id FROM record_versions INDEXED BY record_versions_key
    WHERE key > '' AND known_to IS NULL AND +status = 'active' AND key IN (
        SELECT key FROM record_versions INDEXED BY record_versions_key
        WHERE key > '' AND known_to IS NULL GROUP BY key HAVING count(*) > 1
    )
"""
_SELECT = """
    SELECT v.id, v.store, v.path, v.record, v.markdown, v.digest, v.known_from, v.known_to,
           (SELECT signature FROM record_files AS f WHERE f.store = v.store AND f.path = v.path)
    FROM record_versions AS v
"""
# The `+` keeps the planner from preferring the store's index to a narrower one. A record that is
# now for people only hides its earlier versions too, and so does a file that cannot be read.
_VISIBLE = """
    +v.store IN (SELECT value FROM json_each(:stores))
    AND v.access IN (SELECT value FROM json_each(:access))
    AND +v.status IN (SELECT value FROM json_each(:statuses))
    AND (v.known_to IS NULL OR NOT :for_agent OR (
        'agent' = (
            SELECT access FROM record_versions AS last
            WHERE last.store = v.store AND last.record_id = v.record_id
            ORDER BY known_to IS NULL DESC, known_from DESC, id DESC LIMIT 1
        ) AND NOT EXISTS (
            SELECT 1 FROM record_files AS f
            WHERE f.store = v.store AND f.path = v.path AND f.record_id IS NULL
        )
    ))
"""
