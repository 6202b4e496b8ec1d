"""Times as people type them, and the one form in which Quire stores and sends them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from quire_protocol.errors import QuireError

_AGO = re.compile(r"(\d{1,6}) ?(s|m|h|d|w|(?:second|minute|hour|day|week|month|year)s?)(?: ago)?")
_DAY_AND_CLOCK = re.compile(r"(.+?)(?: (?:at )?(\d{1,2}):(\d{2}))?")
_PERIOD = re.compile(r"(last|this|next) (week|month|year)")
_MONTH = re.compile(r"(\d{4})-(\d{1,2})")
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_UNIT_MONTHS = {"month": 1, "year": 12}
_DAY_OFFSETS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_PERIOD_OFFSETS = {"last": -1, "this": 0, "next": 1}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%d-%b-%Y",
)
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]* ", re.IGNORECASE)
_EPOCH = re.compile(r"\d{9,13}(?:\.\d+)?")


def stamp(moment: datetime | None = None) -> str:
    """`moment` (default: now) in UTC, at a fixed width, so that text order is time order."""
    utc = (moment or datetime.now(UTC)).astimezone(UTC)
    return utc.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def local_day(moment: str | None) -> str:
    """The date of a stamp in this machine's zone."""
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(moment or "").astimezone().date().isoformat()
    return ""


def parse_time(text: str, now: datetime | None = None) -> str:
    """Stamp a time as a person types it. It is local, unless it names a zone."""
    try:
        return stamp(_moment(" ".join(text.lower().split()), now or datetime.now(UTC)))
    except (ValueError, OverflowError):
        raise QuireError(
            "invalid_request",
            f"{text!r} is not a time. Write 2026-03-01, 2026-03-01T09:30, 2026-03, monday,"
            " 'last week', 'yesterday 15:00' or 3d.",
        ) from None


def to_stamp(value: object, zone: tzinfo | None = UTC) -> str | None:
    """A date or time in any unambiguous form, as a stamp. None if `value` is blank.

    `zone` is for a time that names none, and None stands for the local zone.
    """
    if value is None or not str(value).strip():
        return None
    try:
        found = _datetime(value)
        return stamp(found if found.tzinfo else found.replace(tzinfo=zone))
    except (ValueError, OverflowError):
        raise ValueError(
            f"{str(value)[:60]!r} is not a time, or could be two; write it as 2026-03-01T09:30:00"
        ) from None


def _datetime(value: object) -> datetime:
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time())
    text = str(value).strip()[:100]
    if _EPOCH.fullmatch(text):
        seconds = float(text)
        return datetime.fromtimestamp(seconds / 1000 if seconds > 1e11 else seconds, UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    # JavaScript's and e-mail's forms: `Sun Mar 01 2026 09:30:00 GMT+0100 (CET)`, `Sun, 01 Mar ...`.
    text = " ".join(text.partition(" (")[0].replace(",", " ").split())
    text = re.sub(r"(?:GMT|UTC)([+-]\d+)?$", lambda found: found[1] or "+0000", text)
    for layout in (
        day + clock + zone for day in _DAYS for clock in _CLOCKS for zone in ("", " %z")
    ):
        with suppress(ValueError):
            return datetime.strptime(_WEEKDAY.sub("", text), layout)
    raise ValueError


def _moment(text: str, now: datetime) -> datetime:
    if text == "now":
        return now
    if ago := _AGO.fullmatch(text):
        if months := _UNIT_MONTHS.get(ago[2].removesuffix("s")):
            today = now.astimezone().date()
            first, after = (_month_start(today, at - int(ago[1]) * months) for at in (0, 1))
            day = min(first + timedelta(today.day - 1), after - timedelta(1))
            return datetime.combine(day, now.astimezone().time())
        return now - timedelta(seconds=int(ago[1]) * _UNIT_SECONDS[ago[2][0]])
    parts = _DAY_AND_CLOCK.fullmatch(text)
    if parts and (named := named_day(parts[1], now.astimezone().date())):
        return datetime.combine(named, time(int(parts[2] or 0), int(parts[3] or 0)))
    return _datetime(text)


def named_day(text: str, today: date) -> date | None:
    """A week, a month or a year stands for its first day, and a weekday for the latest such."""
    if text in _DAY_OFFSETS:
        return today + timedelta(_DAY_OFFSETS[text])
    if month := _MONTH.fullmatch(text):
        return date(int(month[1]), int(month[2]), 1)
    if period := _PERIOD.fullmatch(text):
        offset = _PERIOD_OFFSETS[period[1]]
        if period[2] == "week":
            return today + timedelta(7 * offset - today.weekday())
        return (
            _month_start(today, offset) if period[2] == "month" else date(today.year + offset, 1, 1)
        )
    which, _, name = text.rpartition(" ")
    for number, weekday in enumerate(WEEKDAYS):
        if name in (weekday, weekday[:3]):
            back = (today.weekday() - number) % 7
            days = {"": -back, "last": -(back or 7), "next": 7 - back}.get(which)
            return None if days is None else today + timedelta(days)
    return None


def _month_start(day: date, months_later: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months_later, 12)
    return date(year, month + 1, 1)
