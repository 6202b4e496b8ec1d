"""Deciding what becomes of each record and note of a bundle. Nothing here writes."""

import hashlib
import os
import uuid
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from msgspec.structs import replace

from quire_protocol.methods.archives import Collision, ImportAction, Placement, Policies
from quire_protocol.methods.records import Record
from quired.core.abandonment import raise_if_abandoned
from quired.core.text import folded
from quired.features.transfer.bundle import Bundle, Entry
from quired.features.transfer.format import last_text
from quired.layers.records import folder, markdown
from quired.layers.records.history import Past
from quired.layers.records.texts import parse_record, revised
from quired.projects.store import Store

# For each collision: what it is, the policy that decides it, and that policy's choices.
COLLISIONS: dict[Collision, tuple[str, str, str]] = {
    "scope": ("from another scope", "on_scope", "skip or remap"),
    "identical": ("already here", "on_existing", "skip or overwrite"),
    "id": ("here with other content", "on_id", "skip, overwrite or remap"),
    "equivalent": ("here under another id", "on_existing", "skip or overwrite"),
    "key": ("under a key that another record holds", "on_existing", "skip or overwrite"),
    "destroyed": ("destroyed here", "on_id", "remap"),
}


@dataclass
class ImportStep:
    entry: Entry
    record: Record
    """As it came."""
    target_id: str
    action: ImportAction = "import"
    collision: Collision | None = None
    equivalent: str | None = None
    path: Path | None = None
    replaces: Path | None = None

    @property
    def writes(self) -> bool:
        return self.action not in ("skip", "blocked")

    def placement(self, scope: str) -> Placement:
        return Placement(
            source_id=self.record.id,
            target_id=self.target_id,
            title=self.record.title,
            scope=scope,
            destination=str(self.path) if self.path else None,
            action=self.action,
            collision=self.collision,
            equivalent_record_id=self.equivalent,
        )


@dataclass
class Planner:
    store: Store
    policies: Policies
    bundle: Bundle
    pasts: dict[str, Past]
    """Everything that the store has held."""
    present: dict[str, Record]
    destroyed: set[str]
    other_scope: bool
    _taken: set[Path] = field(default_factory=set)

    def __post_init__(self) -> None:
        live = [each for each in self.present.values() if _can_have_duplicate(each)]
        self._by_words = {_words(each): each for each in live}
        self._by_key = {
            folded(each.key): each for each in live if each.key and each.status == "active"
        }
        self._records = [(each, _parsed(each)) for each in self.bundle.records]
        self._incoming = {record.id for _, record in self._records}

    def steps(self) -> list[ImportStep]:
        records = [self._place(entry, record) for entry, record in self._records]
        while self._recognise_relinked(records):
            pass
        return records + [self._place(each, self._note(each)) for each in self.bundle.notes]

    def _recognise_relinked(self, steps: list[ImportStep]) -> bool:
        """Find records that differ from ours only by links which an earlier import rewrote."""
        new_ids, found = {step.record.id: step.target_id for step in steps}, False
        for number, step in enumerate(steps):
            if step.collision == "id":
                text = final_text(ImportStep(step.entry, step.record, step.record.id), new_ids)
                entry, record = replace(step.entry, markdown=text), parse_record(text)
                if self._is_known(ImportStep(entry, record, record.id)):
                    steps[number], found = self._place(entry, record), True
        return found

    def _place(self, entry: Entry, record: Record) -> ImportStep:
        raise_if_abandoned()
        step = ImportStep(entry, record, record.id)
        if self.other_scope:
            self._decide(step, "scope")
        if step.writes and entry.markdown is not None:
            self._compare(step)
        if step.writes:
            step.path = self._destination(step)
            self._taken.add(step.path)
        return step

    def _compare(self, step: ImportStep) -> None:
        record = step.record
        if record.id in self.destroyed:
            self._decide(step, "destroyed")
        elif self._is_known(step):
            self._decide(step, "identical")
        elif record.id in self.present:
            self._decide(step, "id")
        elif twin := self._twin(record):
            step.target_id = step.equivalent = twin.id
            self._decide(step, "equivalent" if _words(twin) == _words(record) else "key")
        if step.action == "remap" and step.collision in ("id", "destroyed"):
            self._rename(step)
        if step.action == "overwrite" and step.target_id in self.present:
            step.replaces = Path(self.present[step.target_id].path)

    def _decide(self, step: ImportStep, collision: Collision) -> None:
        policy = getattr(self.policies, COLLISIONS[collision][1])
        repeat = collision in ("identical", "equivalent") and self.bundle.format != "quire"
        if (policy is None and repeat) or (collision == "destroyed" and policy != "remap"):
            policy = "skip"
        step.collision, step.action = collision, "blocked" if policy in (None, "fail") else policy

    def _is_known(self, step: ImportStep) -> bool:
        past = self.pasts.get(step.record.id)
        if past is None:
            return False
        if self.bundle.source_scope:
            last = past.versions[-1]
            return (last.markdown, last.known_to) == (step.entry.markdown, None)
        # Another tool's record has come over before, whatever has been done to it here since.
        known = (folder.interpret(self.store, past.path, each.markdown) for each in past.versions)
        return _essence(step.record) in (_essence(each.record) for each in known if each.record)

    def _twin(self, record: Record) -> Record | None:
        if not _can_have_duplicate(record):
            return None
        holder = self._by_key.get(folded(record.key or "")) if record.status == "active" else None
        twin = self._by_words.get(_words(record)) or holder
        # One that the bundle has too was beside this record at the source as well.
        return twin if twin and twin.id not in self._incoming else None

    def _rename(self, step: ImportStep) -> None:
        """Give it a new identity, derived from its content so that a repeat finds it again."""
        digest = hashlib.sha256(repr(_essence(step.record)).encode()).hexdigest()
        if step.record.kind == "knowledge":
            name = PurePath(step.entry.path)
            renamed = name.with_stem(f"{name.stem[:50]}-{digest[:8]}")
            step.entry = replace(step.entry, path=str(renamed))
            step.target_id = self._note(step.entry).id
        else:
            step.target_id = str(uuid.uuid5(uuid.UUID(step.record.id), digest))
        if step.target_id in self.destroyed:
            step.action, step.collision = "skip", "destroyed"
        elif step.target_id in self.present:
            step.action, step.collision = "skip", "identical"

    def _note(self, entry: Entry) -> Record:
        return markdown.parse_note(last_text(entry), f"{self.store.owner}/knowledge/{entry.path}")

    def _destination(self, step: ImportStep) -> Path:
        folder = self.store.folder_for(step.record.access, [step.replaces] if step.replaces else [])
        if step.entry.private and self.store.private and not step.replaces:
            folder = self.store.private
        if step.record.kind == "knowledge":
            return folder / "knowledge" / step.entry.path
        unreviewed = step.record.status in ("candidate", "rejected")
        top = self.store.candidates if unreviewed else folder / "records"
        if step.replaces and step.replaces.is_relative_to(top):
            return step.replaces
        path = top / markdown.file_name(replace(step.record, id=step.target_id))
        taken = path in self._taken or os.path.lexists(path)
        return top / f"{step.target_id}.md" if taken else path


def final_text(step: ImportStep, new_ids: dict[str, str]) -> str:
    """The text to store: as it came, but with its id and its links following any new ids."""
    record, changes = step.record, dict[str, object]()
    if record.kind == "knowledge":
        return last_text(step.entry)
    if step.target_id != record.id:
        changes["id"] = step.target_id
    for name, links in (("supersedes", record.supersedes), ("related", record.related)):
        if (followed := [new_ids.get(each, each) for each in links]) != links:
            changes[name] = followed
    return revised(last_text(step.entry), changes)


def obstacle(blocked: list[Collision]) -> str | None:
    """What to tell somebody whose import has collisions that no policy lets through."""
    sentences = []
    for collision, number in Counter(blocked).items():
        meaning, policy, choices = COLLISIONS[collision]
        things = "1 item is" if number == 1 else f"{number:,} items are"
        sentences.append(f"{things} {meaning}: add --{policy.replace('_', '-')} {choices}.")
    return " ".join(sentences) or None


def _parsed(entry: Entry) -> Record:
    raise_if_abandoned()
    return parse_record(last_text(entry))


def _can_have_duplicate(record: Record) -> bool:
    """Unlike `is_live` in review, an expired record counts: importing it again adds nothing."""
    return record.kind != "knowledge" and record.status in ("active", "candidate")


def _words(record: Record) -> tuple[str, str, str]:
    return record.kind, folded(record.title), folded(record.body)


def _essence(record: Record) -> Record:
    """A record without what changes when its source's file is merely copied or touched."""
    return replace(record, created_at=None, updated_at=None)
