"""`health` and `feedback`."""

from collections import Counter
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import apsw
import msgspec

from quire_protocol.errors import QuireError
from quire_protocol.methods.records import RecordFilter
from quire_protocol.methods.usefulness import (
    FeedbackParams,
    Health,
    HealthParams,
    Judgment,
    RecordUse,
)
from quire_protocol.times import parse_time, stamp
from quired.db.database import Database, as_json
from quired.features.usage.accesses import RECEIPTS_KEPT, Accesses, Tally
from quired.layers.records.catalog import Catalog
from quired.projects.views import View

_OUTCOMES = ("cited", "ignored", "corrected")


def health(params: HealthParams, view: View, catalog: Catalog, accesses: Accesses) -> Health:
    records = {each.record.id: each.record for each in catalog.matching(view, RecordFilter())}
    tallies = accesses.dump(records)
    uses = []
    for each in records.values():
        tally = msgspec.structs.asdict(tallies.get(each.id) or Tally())
        uses.append(
            RecordUse(id=each.id, title=each.title, kind=each.kind, scope=each.scope, **tally)
        )

    def top(chosen: list[RecordUse], key: Callable[[RecordUse], Any]) -> list[RecordUse]:
        return sorted(chosen, key=key)[: params.top_n]

    threshold = parse_time(f"{params.stale_days}d")
    used = [each for each in uses if each.access_count]
    unused = [each for each in uses if not each.access_count]
    stale = [each for each in used if (each.last_accessed or "") < threshold]
    return Health(
        records=len(uses),
        by_kind=dict(Counter(each.kind for each in uses).most_common()),
        total_accesses=sum(each.access_count for each in used),
        most_accessed=top(used, lambda each: -each.access_count),
        never_accessed=top(unused, lambda each: records[each.id].created_at or ""),
        never_accessed_count=len(unused),
        stale_entries=top(stale, lambda each: each.last_accessed or ""),
        stale_entries_count=len(stale),
        stale_threshold_days=params.stale_days,
        most_corrected=top([each for each in uses if each.corrected], lambda each: -each.corrected),
        feedback={name: sum(getattr(each, name) for each in uses) for name in _OUTCOMES},
    )


def feedback(params: FeedbackParams, view: View, db: Database, accesses: Accesses) -> Judgment:
    if not any(getattr(params, outcome) for outcome in _OUTCOMES):
        raise QuireError("invalid_request", "Name a block as cited, ignored or corrected.")
    accesses.save()
    return db.write(partial(_judge, params, view.agent))


def _judge(params: FeedbackParams, agent: bool, connection: apsw.Connection) -> Judgment:
    """A block has one outcome on each receipt, so a second judgment replaces the first."""
    receipt_id = params.receipt_id.strip().lower()
    encoded = connection.execute(_EVIDENCE, (receipt_id, agent)).get
    if encoded is None:
        raise QuireError(
            "not_found",
            f"No receipt {receipt_id!r} is among the latest {RECEIPTS_KEPT:,}."
            " Give the `receipt_id` that `quire context` printed.",
        )
    evidence = msgspec.json.decode(encoded, type=dict[str, str])
    judged: dict[str, str] = {}
    for outcome in _OUTCOMES:
        for given in getattr(params, outcome):
            if judged.setdefault(_block(given, evidence), outcome) != outcome:
                raise QuireError("invalid_request", f"{given} has two outcomes. Give it one.")
    for block, outcome in judged.items():
        connection.execute(_TALLY, {"id": block, "old": evidence[block], "new": outcome})
    evidence |= judged
    connection.execute(_JUDGED, (as_json(evidence), receipt_id))
    return Judgment(receipt_id, stamp(), evidence)


def _block(given: str, ids: Collection[str]) -> str:
    if given in ids:
        return given
    matches = [each for each in ids if len(given) >= 8 and each.endswith(given.lower())]
    if len(matches) != 1:
        raise QuireError("not_found", f"{given!r} is not the id of a block on that receipt.")
    return matches[0]


# A person's receipt may list records that are hidden from agents.
_EVIDENCE = "SELECT evidence FROM recall_receipts WHERE receipt_id = ? AND agent >= ?"
_JUDGED = "UPDATE recall_receipts SET evidence = ? WHERE receipt_id = ?"
_TALLY = """
    UPDATE record_usage SET
        cited = cited + (:new = 'cited') - (:old = 'cited'),
        ignored = ignored + (:new = 'ignored') - (:old = 'ignored'),
        corrected = corrected + (:new = 'corrected') - (:old = 'corrected')
    WHERE record_id = :id
"""
