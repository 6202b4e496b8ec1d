"""Time: when each thing was true, and when it was believed."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from quire_protocol.method import Method, Params
from quire_protocol.methods.records import IdParams, Record

Limit = Annotated[int, Meta(ge=1)]


class LogEntry(Struct, kw_only=True):
    version: int
    """From 1."""
    change: str
    """`added`, `proposed`, `approved`, `edited`, `expired`, `retracted`, `superseded`, ..."""
    known_from: str
    known_to: str | None
    valid_from: str | None
    """When it was true, going by this version. Without a stated start, from when it was written."""
    valid_to: str | None
    record: Record
    markdown: str
    diff: str
    """A unified diff from the version before."""


class RecordLog(Struct):
    id: str
    versions: list[LogEntry]
    """Oldest first. If the last has a `known_to`, the file has vanished."""
    superseded_by: list[str]


class TimelineEntry(Struct, kw_only=True):
    """A record or an entity, as it was at some time."""

    layer: Literal["records", "graph"]
    id: str
    title: str
    kind: str
    scope: str
    text: str
    """A record's body; an entity's truths or, among changes, what happened to it."""
    known_from: str | None = None
    known_to: str | None = None
    valid_from: str | None = None
    valid_to: str | None = None


class TimelineParams(Params, kw_only=True):
    kinds: list[str] = []
    """Only these kinds of record and types of entity."""


class TimelineSnapshotParams(TimelineParams, kw_only=True):
    time: str = "now"
    mode: Literal["known_at", "valid_at"] = "known_at"
    include_future: bool = False
    limit: Limit = 50


class TimelineSnapshot(Struct):
    time: str
    mode: Literal["known_at", "valid_at"]
    count: int
    """Of all entries, even those beyond the limit."""
    entries: list[TimelineEntry]
    """Records, newest first; then entities."""


class TimelineChangesParams(TimelineParams, kw_only=True):
    since: str = "1h"
    limit: Limit = 50


class TimelineChanges(Struct, kw_only=True):
    since: str
    new: list[TimelineEntry]
    changed: list[TimelineEntry]
    removed: list[TimelineEntry]
    """Believed then and not now, in the words of that time."""
    new_count: int
    changed_count: int
    removed_count: int


class LateParams(TimelineParams, kw_only=True):
    min_delay_minutes: Annotated[int, Meta(ge=0)] = 30
    limit: Limit = 50


class LateDiscovery(Struct, kw_only=True):
    id: str
    title: str
    kind: str
    valid_from: str
    discovered_at: str
    lag_minutes: float
    lag_human: str


class LateDiscoveries(Struct):
    count: int
    discoveries: list[LateDiscovery]
    """Worst first."""


class LagParams(TimelineParams, kw_only=True):
    days: Annotated[int, Meta(ge=1, le=36_500)] = 7


class LagStatistics(Struct, kw_only=True):
    days: int
    count: int
    avg_lag_minutes: float | None = None
    min_lag_minutes: float | None = None
    max_lag_minutes: float | None = None
    p50_lag_minutes: float | None = None
    p90_lag_minutes: float | None = None
    p95_lag_minutes: float | None = None


LOG = Method("v1.records.log", IdParams, RecordLog, "List every version of a record.", agents=True)
SNAPSHOT = Method(
    "v1.timeline.snapshot",
    TimelineSnapshotParams,
    TimelineSnapshot,
    "List what was believed, or what was true, at some time.",
    agents=True,
)
CHANGES = Method(
    "v1.timeline.changes",
    TimelineChangesParams,
    TimelineChanges,
    "Compare what is believed now with what was believed earlier.",
    agents=True,
)
LATE = Method(
    "v1.timeline.late",
    LateParams,
    LateDiscoveries,
    "List the records that were learned long after they became true.",
    agents=True,
)
LAG = Method(
    "v1.timeline.lag",
    LagParams,
    LagStatistics,
    "Summarise how long facts took to be learned.",
    agents=True,
)
