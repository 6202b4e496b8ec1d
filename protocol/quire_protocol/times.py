"""Times as people type them, and the one form in which Quire stores and sends them."""

import re
from datetime import UTC, datetime, time, timedelta

from quire_protocol.errors import QuireError

_AGO = re.compile(r"(\d{1,6})\s*([smhdw])(?:\s+ago)?")
_NAMED_DAY = re.compile(r"(yesterday|today|tomorrow)(?:\s+(\d{1,2}):(\d{2}))?")
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_DAY_OFFSETS = {"yesterday": -1, "today": 0, "tomorrow": 1}


def stamp(moment: datetime | None = None) -> str:
    """`moment` (default: now) in UTC, at a fixed width, so that text order is time order."""
    utc = (moment or datetime.now(UTC)).astimezone(UTC)
    return utc.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def parse_time(text: str, now: datetime | None = None) -> str:
    """Stamp ISO 8601, a date, `yesterday 15:00` or `3d`. Local time, unless it names a zone."""
    try:
        return stamp(_moment(text.strip().lower(), now or datetime.now(UTC)))
    except (ValueError, OverflowError):
        raise QuireError(
            "invalid_request",
            f"{text!r} is not a time. Write 2026-03-01, 2026-03-01T09:30, 'yesterday 15:00' or 3d.",
        ) from None


def _moment(text: str, now: datetime) -> datetime:
    if text == "now":
        return now
    if ago := _AGO.fullmatch(text):
        return now - timedelta(seconds=int(ago[1]) * _UNIT_SECONDS[ago[2]])
    if named := _NAMED_DAY.fullmatch(text):
        day = now.astimezone().date() + timedelta(days=_DAY_OFFSETS[named[1]])
        return datetime.combine(day, time(int(named[2] or 0), int(named[3] or 0)))
    return datetime.fromisoformat(text.upper())
