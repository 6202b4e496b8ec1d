"""Changing records. Every change goes to the files first, and is then observed like any other.

Nothing here asks who is calling. What an agent may bring about is decided in `review.proposals`.
Whatever runs git, as `changes` and `person` do, comes before `RecordSync.lock` is taken.
"""

import contextlib
import getpass
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quire_protocol.errors import QuireError
from quire_protocol.methods.records import AddParams, Fields, Record, Retirement
from quire_protocol.text import short_id
from quire_protocol.times import stamp
from quired.core import secrets
from quired.db.journal import Journal
from quired.git.command import git
from quired.layers.records import markdown, validity
from quired.layers.records.catalog import Catalog, Version
from quired.layers.records.lifecycle import Action, retirement, status_after
from quired.layers.records.sync import RecordSync
from quired.layers.records.texts import (
    changes_in,
    first_version,
    parse_record,
    revised,
    successor_draft,
)
from quired.projects.store import Store
from quired.projects.views import View
from quired.receipts.issuing import Issuer


@dataclass
class Writer:
    _journal: Journal
    _record_sync: RecordSync
    _catalog: Catalog
    _issuer: Issuer

    def changes(self, view: View, store: Store, params: Fields) -> dict[str, Any]:
        """What `params` sets on a record of `store`, with its receipts filled in."""
        changes = changes_in(params)
        if params.sources:
            changes["sources"] = self._issuer.fill(view, store, params.sources)
        return changes

    def add(self, view: View, params: AddParams) -> Record:
        changes = self.changes(view, view.store, params)
        text = first_version(params.markdown, view.store.scope, "active", changes)
        return self.activate(view.store, text, vouched_by=person(view.store.root))

    def edit(self, view: View, reference: str, params: AddParams, digest: str | None) -> Record:
        store = self._catalog.find(view, reference).store
        asked, name = self.changes(view, store, params), person(store.root)
        with self._record_sync.lock:
            old = self._catalog.find(view, reference)
            status = status_after("edit", old.record)
            old.require(digest)
            text = revised(params.markdown or old.markdown, asked)
            new = parse_record(text)
            if (new.id, new.status) != (old.record.id, status):
                raise QuireError(
                    "invalid_record",
                    "An edit cannot change `id` or `status`."
                    " Use approve, archive, restore or supersede.",
                )
            if text == old.markdown:
                return old.record
            changes: dict[str, str | None] = {"updated_at": stamp()}
            if status == "active":
                changes["vouched_by"] = name
                if _claim(new) != _claim(old.record):
                    self._refuse_second_holder(old.store, new)
            return self.commit(old.store, {old.record.path: revised(text, changes)})

    def supersede(self, view: View, reference: str, params: AddParams) -> Record:
        found = self._catalog.find(view, reference)
        status_after("supersede", found.record)
        store, was = found.store, found.record
        changes, name = self.changes(view, store, params), person(store.root)
        new = parse_record(
            first_version(params.markdown or found.markdown, store.scope, "active", changes)
        )
        if new.body != was.body and new.sources == was.sources:
            changes["sources"] = self._issuer.inherited(view, store, was.sources)
        with self._record_sync.lock:
            old = self._catalog.find(view, reference)
            status_after("supersede", old.record)
            text = params.markdown or successor_draft(old.markdown)
            text = first_version(text, old.store.scope, "active", changes)
            return self.activate(old.store, text, [old], vouched_by=name)

    def activate(
        self,
        store: Store,
        text: str,
        replacing: Iterable[Version] = (),
        *,
        vouched_by: str | None,
        along: Mapping[str, str | None] = {},
    ) -> Record:
        """Put `text` in force, in the place of `replacing` and of whatever else holds its key.

        The files in `along` change in the same step.
        """
        with self._record_sync.lock:
            new, now = parse_record(text), stamp()
            holders = self._catalog.by_key(store, new.key)
            replaced = {each.record.id: each for each in (*replacing, *holders)}
            changes = {
                "status": "active",
                "created_at": now,
                "updated_at": now,
                "supersedes": list(dict.fromkeys([*new.supersedes, *replaced])),
                "vouched_by": vouched_by,
            }
            top = store.folder_for(new.access, [each.record.path for each in replaced.values()])
            path = str(top / "records" / markdown.file_name(new))
            files: dict[str, str | None] = {path: revised(text, changes)}
            for old in replaced.values():
                retired = validity.handover(old.record, new, now)
                files[old.record.path] = revised(old.markdown, retired)
            return self.commit(store, files | {at: along[at] for at in along.keys() - {path}})

    def move(self, view: View, reference: str, action: Action) -> Record:
        with self._record_sync.lock:
            old = self._catalog.find(view, reference)
            text = moved(old, action)
            if action == "restore" and old.record.status == "archived":
                self._refuse_second_holder(old.store, old.record)
            return self.commit(old.store, {old.record.path: text})

    def retire(
        self, old: Version, reason: Retirement, at: str, along: Mapping[str, str | None] = {}
    ) -> Record:
        """Take `old` out of force. The caller has held `RecordSync.lock` since finding it."""
        changes = retirement(old.record, reason, at) | {"updated_at": stamp()}
        return self.commit(old.store, {old.record.path: revised(old.markdown, changes), **along})

    def commit(self, store: Store, files: Mapping[str, str | None]) -> Record:
        """Write or remove these files, all or none. Returns the record in the first."""
        store.require_reachable()
        records = {path: parse_record(text) for path, text in files.items() if text is not None}
        for path, text in files.items():
            secrets.guard(text, "the record")
            if not store.holds(path):
                raise QuireError("path_denied", f"{path} leads out of the store.")
        with self._record_sync.lock:
            self._record_sync.ensure_watched([store])
            self._journal.apply(
                {Path(at): None if text is None else text.encode() for at, text in files.items()}
            )
            self._record_sync.observe(store, list(files))
        path, record = next(iter(records.items()))
        record.scope, record.path = store.scope, path
        record.standing = validity.standing(record, stamp())
        return record

    def _refuse_second_holder(self, store: Store, record: Record) -> None:
        for other in (each.record for each in self._catalog.by_key(store, record.key)):
            if other.id != record.id and validity.coincide(record, other):
                raise QuireError(
                    "conflict",
                    f"{short_id(other.id)} is active under the key {other.key!r}."
                    " Supersede or archive that record, or choose another key.",
                )


def moved(version: Version, action: Action) -> str:
    status = status_after(action, version.record)
    changes = {"status": status, "updated_at": stamp(), "retracted_at": None}
    return revised(version.markdown, changes)


def person(root: Path | None) -> str | None:
    """The user's name: the one on their commits in `root`, or else their login. Runs git."""
    with contextlib.suppress(QuireError):
        return git(root or Path("/"), "config", "user.name").decode(errors="replace").strip()
    with contextlib.suppress(KeyError, OSError):
        return getpass.getuser()
    return None


def _claim(record: Record) -> tuple[str | None, ...]:
    return record.key, record.valid_from, record.valid_to
