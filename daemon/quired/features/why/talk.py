"""What was said around a change: what a request accepts, and the agent's reason. No I/O."""

import re
from collections import Counter
from collections.abc import Iterable

from quired.index.narration import is_narration, narration_share
from quired.layers.sessions.digests.events import Event
from quired.layers.sessions.digests.steps import closing_offer
from quired.layers.sessions.digests.turns import DialogueTurn, stems, turns_of

_PASSAGE_CHARACTERS = 500
_SHORTEST_PASSAGE = 30
_FULL_PASSAGE = 80
_ON_SUBJECT = 1.9
_CHOICE = re.compile(r"\boption (\w)\b|\A\W*+(\d|[a-d])\W*+\Z", re.IGNORECASE)
_ASSENT = re.compile(
    r"\W*(?:yes|yeah|yep|yup|sure|agreed|approved|go (?:ahead|for|with)|(?:please )?do (?:it|that)"
    r"|let['’]?s (?:do|go)|sounds good|lgtm|implement (?:the|this|that) plan|option \w\b)\b",
    re.IGNORECASE,
)
_WEAK_ASSENT = re.compile(
    r"\W*(?:ok\w*|y|fine|good|proceed|both|all|fix (?:it|them|both|all)|\d|[a-d]$|👍|$)(?!\w)",
    re.IGNORECASE,
)
_GIVES_A_REASON = re.compile(
    r"\b(?:because|since|so that|so (?:it|we|the|a)|otherwise|instead of|rather than|to (?:avoid"
    r"|prevent|keep|ensure)|the (?:issue|problem|bug|fix|cause)|root cause|which means)\b",
    re.IGNORECASE,
)
_FENCED = re.compile(r"^```.*?(?:^```|\Z)", re.MULTILINE | re.DOTALL)
_BREAK = re.compile(r"\n\s*?\n|\n(?=[-*•] |\d{1,2}[.)] )")
_LINK_TARGET = re.compile(r"\[([^][\n]{1,200})\]\([^()\n]{1,400}\)")


def turn_of(request: str) -> DialogueTurn:
    asked = Event("", "", "user", request.lstrip("$ ") or "?", False, True, None, None, [])
    return turns_of([asked], {})[0]


def accepts(turn: DialogueTurn, answer: str) -> bool:
    """Whether the request of `turn` agrees to what the agent said in the `answer` before it."""
    text = turn.request.text
    if _ASSENT.match(text):
        return "\n## " not in text  # such a request brings its own plan
    return not turn.is_telling and bool(_WEAK_ASSENT.match(text) or closing_offer(answer))


def proposal(request: str, answer: str, subject: set[str]) -> str:
    """Of a long answer: the option that was picked, the part about `subject`, or else its start."""
    if len(answer) <= _PASSAGE_CHARACTERS:
        return answer.strip()
    if (plan := turn_of(answer)).heading:
        return _cut(f"{plan.heading}: {plan.purpose}")
    offer = closing_offer(answer)
    found = [each for each in _passages(answer) if each != offer]
    bearing = _bearing(found, subject)
    whole = (each for each in found if len(each) >= _FULL_PASSAGE and bearing[each] >= _ON_SUBJECT)
    best = _picked(request, answer) or max(whole, key=bearing.__getitem__, default=answer.strip())
    return _cut(best) + (f" … {offer}" if offer and offer not in _cut(best) else "")


def reason(before: list[str], after: list[str], subject: set[str]) -> str | None:
    """The passage that says most of `subject`, of what the agent said around the call."""
    passages = [each for text in (*before, *after) for each in _passages(text)]
    latest, scores = _passages("".join(before[-1:])), {}
    for passage, bearing in _bearing(passages, subject).items():
        explains, is_latest = bool(_GIVES_A_REASON.search(passage)), passage in latest
        leads_on = (passage.rstrip("*").endswith(":") or is_narration(passage)) and not explains
        if not leads_on and bearing + explains + is_latest >= _ON_SUBJECT:
            narration = narration_share(passage) * (0.3 if explains else 0.6)
            scores[passage] = (min(bearing, 4) + 2 * explains + 2 * is_latest) * (1 - narration)
    best = max(scores, key=scores.__getitem__, default=None)
    return _cut(best) if best else None


def _bearing(passages: list[str], subject: set[str]) -> dict[str, float]:
    """How much of `subject` each has. A word that many of them have says little of any."""
    shared = {each: subject & stems(each) for each in passages}
    counts = Counter(stem for own in shared.values() for stem in own)
    return {each: sum(counts[stem] ** -0.5 for stem in own) for each, own in shared.items()}


def _picked(request: str, answer: str) -> str | None:
    """The last item of `answer` with the number or the letter that `request` gives."""
    if not (choice := _CHOICE.search(request)):
        return None
    label = choice[1] or choice[2]
    items = re.finditer(rf"(?im)^[#* ]*+(?:option {label}\b|{label}[.)] )", answer)
    start = max((each.start() for each in items), default=None)
    return None if start is None else _BREAK.split(answer[start:], maxsplit=1)[0]


def subject_of(lines: Iterable[str]) -> set[str]:
    return {stem for line in lines for stem in stems(line) if len(stem) > 2}


def _passages(text: str) -> list[str]:
    plain = _LINK_TARGET.sub(r"\1", _FENCED.sub("\n\n", text))
    found = (each.strip().removeprefix("- ") for each in _BREAK.split(plain))
    return [each for each in found if len(each) >= _SHORTEST_PASSAGE and each[0] not in "#|"]


def _cut(text: str) -> str:
    return text if len(text) <= _PASSAGE_CHARACTERS else f"{text[:_PASSAGE_CHARACTERS]}…"
