"""ai-assist's knowledge graph. Its four kinds of knowledge become records; the rest, entities."""

from collections import Counter
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, convert

from quire_protocol.methods.records import Source
from quire_protocol.times import to_stamp
from quired.core.documents import json_in
from quired.features.transfer.bundle import Bundle, Entry
from quired.features.transfer.importers.entries import as_text, change, derived_id, entry
from quired.features.transfer.importers.sources import Row, database
from quired.features.usage.accesses import Tally
from quired.layers.graph.archive import EntityDump, RelationDump, TruthDump

_KINDS = {
    "user_preference": "preference",
    "lesson_learned": "lesson",
    "project_context": "context",
    "decision_rationale": "decision",
}


class _Times(NamedTuple):
    valid_from: str | None
    valid_to: str | None
    known_from: str | None
    known_to: str | None

    @property
    def validity(self) -> dict[str, Any]:
        """For the graph, whose own times are those of belief only."""
        return {key: at for key, at in self._asdict().items() if at and key.startswith("valid")}


class _Entity(Struct):
    id: str
    entity_type: str
    data: str


class _Knowledge(Struct):
    content: str
    key: str | None = None
    metadata: dict[str, Any] | None = None


class _Relationship(Struct):
    source_id: str
    target_id: str
    rel_type: str
    properties: str | None = None


def read(path: Path, zone: tzinfo) -> Bundle:
    with database(path) as tables:
        if "tx_from" not in tables.columns("entities"):
            raise ValueError("it has no table `entities` with a column `tx_from`")
        rows = [tables.rows(name) for name in ("entities", "relationships", "knowledge_access")]
    entities, relationships, accesses = rows
    bundle = Bundle("ai-assist")
    tallies = _tallies(accesses, zone, bundle)
    bundle.graph.relations = _relations(relationships, zone, bundle)

    knowledge = {str(row.get("id")) for row in entities if row.get("entity_type") in _KINDS}
    keys = Counter(name.partition(":")[2] for name in knowledge)
    related: dict[str, list[str]] = {}
    for link in bundle.graph.relations:
        if link.target in knowledge and not link.known_to:
            related.setdefault(link.source, []).append(derived_id("ai-assist", link.target))
    for row in entities:
        with bundle.attempting(row.get("id")):
            entity, times = convert(row, _Entity), _times(row, zone)
            if entity.entity_type == "synthesis_marker":
                raise ValueError("it is ai-assist's own bookkeeping")
            if entity.entity_type in _KINDS:
                # Here a key is one fact of any kind, so one that two kinds use keeps its prefix.
                bare = entity.id.partition(":")[2]
                key = bare if bare and keys[bare] == 1 else entity.id
                record = _record(entity, key, times, related.get(entity.id, []))
                record.usage = tallies.get(entity.id)
                bundle.records.append(record)
            else:
                bundle.graph.entities.append(_entity(entity, times, tallies.get(entity.id)))
    return bundle


def _times(row: Row, zone: tzinfo) -> _Times:
    start, end, *believed = (
        to_stamp(row.get(column), zone) for column in ("valid_from", "valid_to", "tx_from", "tx_to")
    )
    restated = start and end and end < start  # saving a key again leaves its old end behind
    return _Times(start, None if restated else end, *believed)


def _record(entity: _Entity, key: str, times: _Times, related: list[str]) -> Entry:
    found = convert(json_in(entity.data), _Knowledge)
    metadata = found.metadata or {}
    tags, actor = metadata.get("tags"), metadata.get("source")
    record = entry(
        "ai-assist",
        entity.id,
        title=(found.key or key).replace("_", " "),
        kind=_KINDS[entity.entity_type],
        key=key,
        created_at=times.known_from,
        valid_from=times.valid_from,
        valid_to=times.valid_to,
        confidence=_confidence(metadata.get("confidence")),
        tags=[as_text(tag) for tag in tags] if isinstance(tags, list) else tags and as_text(tags),
        related=list(dict.fromkeys(related)),
        sources=[
            Source(
                kind="conversation",
                reference=f"ai-assist:{entity.id}",
                actor=as_text(actor) if actor else None,
            )
        ],
        body=found.content,
    )
    if times.known_to:
        change(record, times.known_to, status="archived", retracted_at=times.known_to)
    return record


def _confidence(value: object) -> str | float | None:
    text = str(value).strip().lower()
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    return text if text in ("high", "medium", "low") else None


def _entity(entity: _Entity, times: _Times, tally: Tally | None) -> EntityDump:
    data = json_in(entity.data)
    facts = (data if isinstance(data, dict) else {"data": data}) | times.validity
    if tally:
        facts["access_count"] = tally.access_count
    believed: dict[str, Any] = {"known_from": times.known_from, "known_to": times.known_to}
    truths = [
        TruthDump(key, as_text(value), **believed)
        for key, value in facts.items()
        if value is not None
    ]
    return EntityDump(entity.id, entity.entity_type, truths=truths, **believed)


def _relations(rows: list[Row], zone: tzinfo, bundle: Bundle) -> list[RelationDump]:
    relations = []
    for row in rows:
        with bundle.attempting(row.get("id")):
            link, times = convert(row, _Relationship), _times(row, zone)
            properties = convert(json_in(link.properties or "null") or {}, dict[str, Any])
            relations.append(
                RelationDump(
                    link.source_id,
                    link.target_id,
                    link.rel_type,
                    properties | times.validity,
                    known_from=times.known_from,
                    known_to=times.known_to,
                )
            )
    return relations


def _tallies(rows: list[Row], zone: tzinfo, bundle: Bundle) -> dict[str, Tally]:
    tallies: dict[str, Tally] = {}
    for row in rows:
        with bundle.attempting(f"an access to {row.get('entity_id')}"):
            at = to_stamp(row.get("accessed_at"), zone)
            tally = tallies.setdefault(str(row.get("entity_id")), Tally())
            tally.access_count += 1
            tally.last_accessed = max(filter(None, [tally.last_accessed, at]), default=None)
    return tallies
