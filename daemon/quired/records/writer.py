"""Changing records. Every change goes to the files first, and is then observed like any other."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from quire_protocol import limits
from quire_protocol.errors import QuireError
from quire_protocol.methods.records import AddParams, Fields, Record
from quire_protocol.times import parse_time, stamp
from quired.db.database import Database
from quired.db.journal import Journal
from quired.files import decode_text
from quired.ids import new_id
from quired.records import markdown
from quired.records.catalog import Catalog, Version
from quired.records.lifecycle import Action, status_after
from quired.records.observer import Observer
from quired.stores.store import Store
from quired.stores.views import View

_SETTABLE = [name for name in Fields.__struct_fields__ if name in Record.__struct_fields__]


class Writer:
    def __init__(
        self, db: Database, journal: Journal, observer: Observer, catalog: Catalog
    ) -> None:
        self._db = db
        self._journal = journal
        self._observer = observer
        self._catalog = catalog

    def add(self, view: View, params: AddParams) -> Record:
        text = _first_version(params.markdown or markdown.blank(""), view.store, changes_in(params))
        with self._observer.lock:
            return self.commit(view.store, {_path_for(view.store, text): text})

    def edit(self, view: View, reference: str, params: AddParams, digest: str | None) -> Record:
        with self._observer.lock:
            old = self._catalog.find(view, reference)
            status = status_after("edit", old.record)
            if digest not in (None, old.digest):
                raise QuireError("conflict", f"{old.record.path} has changed since it was opened.")
            text = revised(params.markdown or old.markdown, changes_in(params))
            new = checked(text)
            if (new.id, new.status) != (old.record.id, status):
                raise QuireError(
                    "invalid_record",
                    "An edit keeps `id` and `status`. Use archive, restore or supersede.",
                )
            if text == old.markdown:
                return old.record
            return self.commit(old.store, {old.record.path: revised(text, {"updated_at": stamp()})})

    def supersede(self, view: View, reference: str, params: AddParams) -> Record:
        with self._observer.lock:
            old = self._catalog.find(view, reference)
            retired = moved(old, "supersede")
            changes = changes_in(params) | {"supersedes": [old.record.id]}
            text = _first_version(params.markdown or old.markdown, old.store, changes)
            return self.commit(
                old.store, {_path_for(old.store, text): text, old.record.path: retired}
            )

    def move(self, view: View, reference: str, action: Action) -> Record:
        with self._observer.lock:
            old = self._catalog.find(view, reference)
            return self.commit(old.store, {old.record.path: moved(old, action)})

    def destroy(self, view: View, reference: str) -> Record:
        with self._observer.lock:
            old = self._catalog.find(view, reference)
            self._journal.apply({Path(old.record.path): None})
            self._observer.observe(old.store, [old.record.path])
            sql = "DELETE FROM record_versions WHERE store = ? AND record_id = ?"
            self._db.execute(sql, (old.store.key, old.record.id))
            return old.record

    def commit(self, store: Store, files: Mapping[str, str | None]) -> Record:
        """Write or remove these files, all or none. Returns the record in the first."""
        if not store.reachable:
            raise QuireError(
                "not_initialized", f"{store.path} has vanished. Run `quire init` to bring it back."
            )
        records = {path: checked(text) for path, text in files.items() if text is not None}
        for path in files:
            if not store.holds(path):
                raise QuireError("path_denied", f"{path} leads out of the store.")
        self._observer.attend([store])
        self._journal.apply(
            {Path(path): None if text is None else text.encode() for path, text in files.items()}
        )
        self._observer.observe(store, list(files))
        path, record = next(iter(records.items()))
        record.scope, record.path = store.scope, path
        return record


def changes_in(params: Fields) -> dict[str, Any]:
    """The fields that `params` sets, as they are written to a file."""
    changes = {name: value for name in _SETTABLE if (value := getattr(params, name)) is not None}
    for name in changes.keys() & {"valid_from", "valid_to"}:
        changes[name] = parse_time(changes[name])
    if "kind" in changes:
        changes["kind"] = changes["kind"].lower()
    return changes


def draft(params: Fields, predecessor: Version | None) -> str:
    """A text for a person to finish in an editor."""
    text = predecessor.markdown if predecessor else markdown.blank("")
    stamped = dict.fromkeys(["id", "status", "scope", "created_at", "updated_at", "supersedes"])
    return revised(text, stamped | changes_in(params))


def moved(version: Version, action: Action) -> str:
    status = status_after(action, version.record)
    return revised(version.markdown, {"status": status, "updated_at": stamp()})


def revised(text: str, changes: Mapping[str, Any]) -> str:
    try:
        text = decode_text(text.encode())
        return decode_text(markdown.revise(text, changes).encode()) if changes else text
    except markdown.Malformed as error:
        raise _invalid(error) from None


def checked(text: str) -> Record:
    if len(text.encode()) > limits.RECORD_BYTES:
        raise QuireError(
            "input_too_large", f"A record may have {limits.RECORD_BYTES:,} bytes at most. Split it."
        )
    try:
        return markdown.parse(text)
    except markdown.Malformed as error:
        raise _invalid(error) from None


def _first_version(text: str, store: Store, changes: Mapping[str, Any]) -> str:
    now = stamp()
    stamped = {"id": new_id(), "status": "active", "created_at": now, "updated_at": now}
    return revised(text, {**stamped, "scope": store.scope, **changes})


def _path_for(store: Store, text: str) -> str:
    return str(store.path / "records" / markdown.file_name(checked(text)))


def _invalid(error: markdown.Malformed) -> QuireError:
    return QuireError("invalid_record", f"Not a valid record: {error}.", line=error.line)
