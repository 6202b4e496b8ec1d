"""Usefulness: which records get recalled, and what comes of it."""

from typing import Annotated

from msgspec import Meta, Struct

from quire_protocol.method import Method, Params


class HealthParams(Params):
    top_n: Annotated[int, Meta(ge=1)] = 10
    """The most rows in each list. The counts cover everything."""
    stale_days: Annotated[int, Meta(ge=0, le=36_500)] = 7


class RecordUse(Struct, kw_only=True):
    id: str
    title: str
    kind: str
    scope: str
    access_count: int = 0
    last_accessed: str | None = None
    cited: int = 0
    ignored: int = 0
    corrected: int = 0


class Health(Struct, kw_only=True):
    records: int
    """How many are in force, and so can be recalled."""
    by_kind: dict[str, int]
    total_accesses: int
    most_accessed: list[RecordUse]
    never_accessed: list[RecordUse]
    never_accessed_count: int
    stale_entries: list[RecordUse]
    """Recalled before, but not within the threshold."""
    stale_entries_count: int
    stale_threshold_days: int
    most_corrected: list[RecordUse]
    feedback: dict[str, int]
    """How often these records were cited, ignored and corrected."""


class FeedbackParams(Params, kw_only=True):
    receipt_id: str
    """From the receipt of `v1.context`."""
    cited: list[str] = []
    """The ids of the blocks that were used."""
    ignored: list[str] = []
    corrected: list[str] = []
    """The ids of the blocks that turned out to be wrong."""


class Judgment(Struct):
    receipt_id: str
    recorded_at: str
    evidence: dict[str, str]
    """For each id on the receipt: `cited`, `ignored`, `corrected`, or just `included`."""


HEALTH = Method("v1.health", HealthParams, Health, "Report which records get used.", agents=True)
FEEDBACK = Method(
    "v1.feedback",
    FeedbackParams,
    Judgment,
    "Say what came of recalled blocks. No text is kept.",
    agents=True,
    writes=True,
)
