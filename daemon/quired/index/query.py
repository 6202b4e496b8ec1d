"""What a query asks about, apart from how it is put and the time that it names. No I/O."""

import re
from datetime import date
from typing import NamedTuple

from quired.core.text import words_in
from quired.index.periods import Dates, dates_in
from quired.index.words import STOP_WORDS, search_terms

_AGENT = "you|claude(?: code)?|codex|gemini|copilot|cursor|(?:the|an|my) (?:agent|assistant)"
_USER = "i|the user"
_SPEAKER = f"(?:(?P<agent>{_AGENT})|(?P<user>{_USER})|we)(?: ever| already| last)?"
_LISTENER = f"(?: (?:to |with )?(?:{_AGENT}|{_USER}|me|us))?"
_SPOKE_OF = (
    "(?:discuss|mention)(?:ed)?"
    f"|(?:say|said|tell|told|(?:ask|talk)(?:ed)?|decided?){_LISTENER}(?: to do| anything)? about"
)
_ASIDE = (
    "please|earlier|previously|recently|(?:the )?last time|the other day|a while (?:ago|back)"
    "|in (?:a|an|the|our) (?:earlier|last|past|previous) (?:session|conversation|chat)"
    "|in this (?:project|repo|repository)"
)
_OPENINGS = (
    f"(?:{_ASIDE}|(?:hey )?quire)(?=[,:])|please",
    "(?:can|could|do) you (?:know|remember|recall)|any idea|i (?:wonder|was wondering)",
    "(?:earlier|past|previous|prior) (?:conversation|discussion|session|work)s? (?:about|on)",
    "(?:(?:can|could) you )?(?:please )?(?:remind|tell) me(?! to )(?: about| of)?",
    "i (?:forgot|(?:can|don).?t (?:remember|recall))(?! to )",
    "(?:(?:find|show)(?: me)? (?:the|a|that)|which) (?:session|conversation|chat) (?:where|about)",
    "what (?:do (?:we|you) know about|is the latest on)|what.s the latest on",
    f"(?:(?:what|when|where|in which session) )?(?:(?:did|has|have) )?{_SPEAKER} (?:{_SPOKE_OF})",
)
"""The ways of asking what is remembered. Few answers hold their words, and none is about them."""
# A date in front leaves its "on" and its comma behind.
_OPENING = re.compile(rf"(?i)(?:(?:on )?, )?(?:(?:{'|'.join(_OPENINGS)})\b[\s,:]*){{1,4}}")
_CLOSING = re.compile(rf"(?i)(?:,? (?:{_ASIDE})){{1,3}}(?=[?.!]?$)")


class Query(NamedTuple):
    text: str
    subject: str
    terms: list[str]
    dates: Dates
    speaker: int
    """1 if it asks what the user said, -1 if what an agent did, and otherwise 0."""


def read_query(text: str, today: date, project: str = "") -> Query:
    """`project` is the name of the one that is searched, if it is only one."""
    dates = dates_in(text, today)
    subject, speaker = _CLOSING.sub("", _without_project(dates.rest.strip(), project)), 0
    if opening := _OPENING.match(subject):
        subject = subject[opening.end() :]
        speaker = 1 if opening["user"] else -1 if opening["agent"] else 0
    if STOP_WORDS.issuperset(words_in(subject.lower())):
        subject, speaker = dates.rest, 0
    return Query(text, subject, search_terms(subject), dates, speaker)


def _without_project(text: str, project: str) -> str:
    """As a label at either end, its name tells nothing apart. Within a sentence it may."""
    if not project or project.lower() not in text.lower():
        return text
    name = re.escape(project)
    place = f"in (?:the )?{name}(?: project| repo| repository)?"
    return re.sub(rf"(?i)^(?:{place},?|{name}:?) (?=\w+ \S)|,? {place}(?=[?.!]?$)", "", text)
