"""Gathering one store into a bundle."""

from dataclasses import dataclass
from pathlib import Path

from quired.features.transfer.bundle import Bundle, Entry
from quired.features.usage.accesses import Accesses
from quired.layers.graph.transfer import Transfer
from quired.layers.records.folder import note_path
from quired.layers.records.history import RecordHistory
from quired.layers.records.sync import RecordSync
from quired.projects.repository import root_commit
from quired.projects.store import Store


@dataclass
class Exporter:
    _record_sync: RecordSync
    _history: RecordHistory
    _accesses: Accesses
    _transfer: Transfer

    def gather(self, store: Store) -> Bundle:
        with self._record_sync.lock:
            self._record_sync.scan(store)
            pasts = self._history.dump(store)
        tallies = self._accesses.dump([past.record_id for past in pasts])
        commit = root_commit(store.root) if store.root else None
        bundle = Bundle("quire", store.scope, commit, graph=self._transfer.dump(store.owner))
        for past in pasts:
            last = past.versions[-1]
            text = None if last.known_to else last.markdown
            entry = Entry(f"records/{past.record_id}.md", text, past.versions)
            entry.private = store.is_private(past.path)
            entry.usage = tallies.get(past.record_id)
            if name := _note_name(store, past.path):
                twin = entry.private and (store.path / "knowledge" / name).exists()
                entry.path = f"private/{name}" if twin else name
            (bundle.notes if name else bundle.records).append(entry)
        # A note that vanished and came back under another id is the one that is there now.
        notes = sorted(bundle.notes, key=lambda each: (each.path, each.markdown is not None))
        bundle.notes = list({each.path: each for each in notes}.values())
        bundle.records.sort(key=lambda each: each.path)
        return bundle


def _note_name(store: Store, path: str) -> str | None:
    """The path of a note within `knowledge/`, even if the store has moved since it vanished."""
    if any(map(Path(path).is_relative_to, store.folders)):
        return note_path(store, path)
    if "records" in Path(path).parts or Path(path).parent.parent.name == "candidates":
        return None
    return path.rpartition("/knowledge/")[2]
