"""How long after they became true records were learned."""

from datetime import datetime
from statistics import fmean

from quire_protocol.methods.records import RecordFilter
from quire_protocol.methods.timeline import (
    LagParams,
    LagStatistics,
    LateDiscoveries,
    LateDiscovery,
    LateParams,
)
from quire_protocol.times import parse_time
from quired.layers.records.catalog import Catalog
from quired.projects.views import View


def late(params: LateParams, view: View, catalog: Catalog) -> LateDiscoveries:
    found = _discoveries(view, catalog, params.kinds)
    found = [each for each in found if each.lag_minutes >= params.min_delay_minutes]
    found.sort(key=lambda each: -each.lag_minutes)
    return LateDiscoveries(len(found), found[: params.limit])


def lag(params: LagParams, view: View, catalog: Catalog) -> LagStatistics:
    since = parse_time(f"{params.days}d")
    found = _discoveries(view, catalog, params.kinds)
    lags = sorted(each.lag_minutes for each in found if each.discovered_at >= since)
    if not lags:
        return LagStatistics(days=params.days, count=0)
    return LagStatistics(
        days=params.days,
        count=len(lags),
        avg_lag_minutes=round(fmean(lags), 1),
        min_lag_minutes=lags[0],
        max_lag_minutes=lags[-1],
        p50_lag_minutes=lags[len(lags) * 50 // 100],
        p90_lag_minutes=lags[len(lags) * 90 // 100],
        p95_lag_minutes=lags[len(lags) * 95 // 100],
    )


def _discoveries(view: View, catalog: Catalog, kinds: list[str]) -> list[LateDiscovery]:
    """Only a record that says when it became true has a lag."""
    wanted, found = RecordFilter(all=True, kinds=kinds), []
    for version in catalog.matching(view, wanted, "v.valid_from IS NOT NULL"):
        record = version.record
        if record.valid_from is None or record.standing == "retracted":
            continue
        learned = record.created_at or min(
            each.known_from for each in catalog.by_id(view, record.id, past=True)
        )
        delay = datetime.fromisoformat(learned) - datetime.fromisoformat(record.valid_from)
        minutes = delay.total_seconds() / 60
        found.append(
            LateDiscovery(
                id=record.id,
                title=record.title,
                kind=record.kind,
                valid_from=record.valid_from,
                discovered_at=learned,
                lag_minutes=round(minutes, 1),
                lag_human=_duration(round(minutes)),
            )
        )
    return found


def _duration(minutes: int) -> str:
    """In its two largest units, such as `3d 4h`."""
    hours, rest = divmod(abs(minutes), 60)
    days, hours = divmod(hours, 24)
    text = f"{days}d {hours}h" if days else f"{hours}h {rest}m" if hours else f"{rest}m"
    return f"-{text}" if minutes < 0 else text
