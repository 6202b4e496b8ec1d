"""The days that a query names, such as `in March`, `3 May 2024` or `last week`. No I/O."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from quire_protocol.times import WEEKDAYS, named_day
from quired.core.text import words_in
from quired.index.words import STOP_WORDS

Period = tuple[date, date]
"""The first day, and the day after the last."""

_MONTHS = [
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
]
CALENDAR_WORDS = frozenset(word for name in (*_MONTHS, *WEEKDAYS) for word in (name, name[:3]))
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS)
_NTH = "(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_WEEKDAY = "|".join(WEEKDAYS)
_START = r"(?i)\b(?P<since>since )?"
"""That of every form, since any date may start a time that lasts until now."""
_WRITTEN = re.compile(
    rf"{_START}(?:(?P<cue>in|during|of|last|early|late) )?(?:(?P<day>\d\d?){_NTH} (?:of )?)?"
    rf"(?P<month>{_MONTH})\b(?: (?P<late_day>\d\d?){_NTH}\b)?(?:,? ?(?P<year>{_YEAR})\b)?"
)
_ISO = re.compile(
    rf"{_START}(?<![/.-])(?P<year>{_YEAR})-(?P<month>\d\d)(?:-(?P<day>\d\d))?"
    r"(?=T\d|(?![\w-]|\.\w))"
)
_WHOLE_YEAR = re.compile(rf"{_START}(?:in|during|of) (?P<year>{_YEAR})\b(?!-)")
_AGO = re.compile(
    rf"{_START}(?:(?P<count>\d{{1,3}}|a|two|three) (?P<unit>day|week|month)s? ago"
    r"|last (?P<last>week|month))\b"
)
_NAMED = re.compile(
    rf"{_START}(?:on )?(?P<name>yesterday|today|this (?:week|month)"
    rf"|(?:last |(?<=\bon )|(?<=since ))(?:{_WEEKDAY}))\b"
)
_OF_THE_PAST = re.compile(r"(?i)\b(?:did|earlier|happened|was|were)\b")
_DAYS = {"day": 1, "week": 7, "month": 30}
_COUNTS = {"": 1, "a": 1, "two": 2, "three": 3}
_YEARS_BACK = 10


class Dates(NamedTuple):
    periods: list[Period]
    phrases: list[str]
    """The words that name them."""
    rest: str
    """The query without them, since a date's rare words would outweigh it. A lone date stays."""
    to_recap: Period | None
    """Set for a question such as "what did we fix yesterday", which is about all of that time."""


def dates_in(query: str, today: date) -> Dates:
    periods: list[Period] = []
    phrases, rest = [], " ".join(query.split())
    for pattern, read in _FORMS:
        for found in pattern.finditer(rest):
            if named := read(found, today):
                periods += _since(named, today) if found["since"] else named
                phrases.append(found[0])
                rest = rest.replace(found[0], "", 1)
    words = words_in(rest.lower()) if periods else []
    telling = [word for word in words if word not in STOP_WORDS]
    if not (telling or "what" in words):
        return Dates(periods, [], query, None)
    is_bounded = len(phrases) == 1 and {"after", "before", "until"}.isdisjoint(words)
    is_broad = words[0] == "what" and len(telling) <= 1 and is_bounded
    return Dates(periods, phrases, rest, _latest(periods, today) if is_broad else None)


def _latest(periods: list[Period], today: date) -> Period | None:
    """The last that has begun, which is the one meant by a day without a year."""
    return max((each for each in periods if each[0] <= today), default=None)


def _since(periods: list[Period], today: date) -> list[Period]:
    start, _ = _latest(periods, today) or periods[0]
    return [(start, today + timedelta(1))]


def _iso(found: re.Match[str], _today: date) -> list[Period]:
    return _period(int(found["year"]), int(found["month"]), int(found["day"] or 0))


def _written(found: re.Match[str], today: date) -> list[Period]:
    day = found["day"] or found["late_day"]
    # On their own, `may` and `march` are verbs. So is the one in "step 3 may fail".
    is_verb = found["month"] == "may" and re.match(r" \w", found.string[found.end() :])
    if not found["year"] and (is_verb or not (day or found["cue"] or found["since"])):
        return []
    month = [name[:3] for name in _MONTHS].index(found["month"][:3].casefold()) + 1
    years = [int(found["year"])] if found["year"] else _recent_years(today)
    return [each for year in years for each in _period(year, month, int(day or 0))]


def _whole_year(found: re.Match[str], today: date) -> list[Period]:
    """Not that of "a timeout of 2000"."""
    year = int(found["year"])
    return _period(year, 0, 0) if year in _recent_years(today) else []


def _ago(found: re.Match[str], today: date) -> list[Period]:
    count, days = (found["count"] or "").lower(), _DAYS[(found["unit"] or found["last"]).lower()]
    middle = today - timedelta(days * (_COUNTS.get(count) or int(count)))
    return [(middle - timedelta(days), middle + timedelta(days))]


def _named(found: re.Match[str], today: date) -> list[Period]:
    name = found["name"].lower()
    start = named_day(name, today)
    means_nowadays = name == "today" and not _OF_THE_PAST.search(found.string)
    if not start or means_nowadays:
        return []
    return [(start, (today if name.startswith("this") else start) + timedelta(1))]


def _recent_years(today: date) -> range:
    return range(today.year - _YEARS_BACK, today.year + 1)


def _period(year: int, month: int, day: int) -> list[Period]:
    try:
        start = date(year, month or 1, day or 1)
    except ValueError:
        return []
    if day:
        return [(start, start + timedelta(1))]
    return [(start, (start + timedelta(31 if month else 366)).replace(day=1))]


_FORMS = (
    (_ISO, _iso),
    (_WRITTEN, _written),
    (_WHOLE_YEAR, _whole_year),
    (_AGO, _ago),
    (_NAMED, _named),
)
