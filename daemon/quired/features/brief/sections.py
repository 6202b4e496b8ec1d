"""Where the work stands: the sections of the brief."""

from dataclasses import dataclass, replace

from quire_protocol.methods.brief import BriefItem, BriefSection, SectionName
from quire_protocol.methods.graph import Entity
from quire_protocol.methods.recall import ReceiptState
from quire_protocol.methods.receipts import SAFE_STATES
from quire_protocol.methods.records import RecordFilter
from quire_protocol.text import short_id
from quire_protocol.times import local_day
from quired.core.notes import without_front_matter
from quired.features.brief.handover import HOOK_SECONDS, Handover
from quired.layers.graph.board import Board
from quired.layers.graph.reader import GraphReader
from quired.layers.records.catalog import Catalog, Version
from quired.layers.records.keys import key_conflicts
from quired.layers.records.states import states_of
from quired.projects.views import View
from quired.receipts.checkers import ReceiptCheckers

# More than any budget that a host allows has room for.
_MOST_ITEMS = 200
_PRIORITIES = ("critical", "high", None, "medium", "low")
_COLUMNS = ("claimed", "review", "ready", "waiting")

_PREFERENCE = "v.kind = 'preference'"
_CHECKPOINT = "v.kind = 'checkpoint'"
# Reports pile up by the night, and are for search alone.
_PINNED = """
    v.id IN (
        SELECT id FROM record_versions INDEXED BY record_versions_pinned
        WHERE known_to IS NULL AND (kind = 'knowledge' OR record ->> 'priority' = 'critical')
          AND (kind = 'knowledge' AND path NOT GLOB '*/knowledge/reports/*'
               OR kind NOT IN ('preference', 'checkpoint') AND record ->> 'priority' = 'critical')
    )
"""
_SOURCED = """
    v.id IN (
        SELECT id FROM record_versions INDEXED BY record_versions_sourced
        WHERE known_to IS NULL AND json_array_length(record, '$.sources') > 0
    )
"""


@dataclass
class BriefSections:
    _catalog: Catalog
    _receipts: ReceiptCheckers
    _board: Board
    _reader: GraphReader
    _handover: Handover

    def sections(
        self, view: View, own_session: str | None, patience: float = HOOK_SECONDS
    ) -> list[BriefSection]:
        view = replace(view, agent=True)  # a person sees just what an agent would be told
        trusted = trusted_part(view)
        preferences = self._section(trusted, "preferences", self._ranked(trusted, _PREFERENCE))
        preferences.items += [
            _entity_item(each)
            for each in self._reader.of_type(view, "preference")
            if each.truths or each.observations
        ]
        checkpoints = self._ranked(trusted, _CHECKPOINT)
        own = [each for each in checkpoints if each.store == view.store]
        sections = [
            preferences,
            self._section(trusted, "pinned", self._ranked(trusted, _PINNED)),
            self._tasks(view),
            self._section(trusted, "checkpoint", [max(own, key=_last_change)] if own else []),
            *self._handover.sections(view, own_session, patience),
            self._stale(trusted),
        ]
        self._mark_conflicts(trusted, [item for each in sections for item in each.items])
        return sections

    def _mark_conflicts(self, view: View, items: list[BriefItem]) -> None:
        for conflict in key_conflicts(self._catalog, view):
            ids = [each.record.id for each in conflict.holders]
            for item in (each for each in items if each.id in ids):
                others = " ".join(short_id(id) for id in ids if id != item.id)
                item.label = f"{item.label} may disagree with {others}".strip()

    def _ranked(self, view: View, condition: str) -> list[Version]:
        """The records in force that meet `condition`: by priority, the nearest, then the newest."""

        def read() -> list[Version]:
            found = self._catalog.matching(view, RecordFilter(), condition)
            found.sort(key=_last_change, reverse=True)
            found.sort(key=lambda v: (_PRIORITIES.index(v.record.priority), v.store != view.store))
            return found

        found = read()
        return read() if self._catalog.refresh(found[:_MOST_ITEMS]) else found

    def _section(self, view: View, name: SectionName, versions: list[Version]) -> BriefSection:
        shown = versions[:_MOST_ITEMS]
        states = states_of(self._receipts, view, shown)
        items = [_record_item(each, states[each.row], each.record.body) for each in shown]
        return BriefSection(name, items, len(versions) - len(shown))

    def _tasks(self, view: View) -> BriefSection:
        cards = [each for each in self._board.read(view, None).tasks if each.column != "done"]
        cards.sort(key=lambda card: _COLUMNS.index(card.column))
        items = [
            BriefItem(
                layer="graph",
                id=card.name,
                title=card.title or card.name,
                label=f"claimed by {card.claimed_by}"
                if card.column == "claimed" and card.claimed_by
                else card.column,
            )
            for card in cards
        ]
        return BriefSection("tasks", items)

    def _stale(self, view: View) -> BriefSection:
        versions = self._ranked(view, _SOURCED)
        states = states_of(self._receipts, view, versions)
        stale = [each for each in versions if states[each.row] not in SAFE_STATES]
        # Titles only: the point is that what they say may no longer hold.
        return BriefSection("stale", [_record_item(each, states[each.row], "") for each in stale])


def trusted_part(view: View) -> View:
    """Nothing is injected from a store that came with a clone, until the user runs `init` there."""
    return replace(view, stores=tuple(each for each in view.stores if each.trusted))


def _last_change(version: Version) -> tuple[str, int]:
    record = version.record
    return record.updated_at or record.created_at or version.known_from, version.row


def _record_item(version: Version, state: ReceiptState, text: str) -> BriefItem:
    record = version.record
    label = local_day(_last_change(version)[0]) if record.kind == "checkpoint" else ""
    if record.kind == "knowledge":
        text = without_front_matter(text).body
    return BriefItem(
        layer="records",
        id=record.id,
        title=record.title,
        text=text.lstrip().removeprefix(f"# {record.title}\n"),
        label=label,
        receipt_state=state,
    )


def _entity_item(entity: Entity) -> BriefItem:
    truths = [f"{key}: {value}" for key, value in entity.truths.items()]
    text = "; ".join([*truths, *reversed(entity.observations or [])])
    return BriefItem(layer="graph", id=entity.name, title="", text=text, label="unreviewed")
