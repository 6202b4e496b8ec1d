"""The pull requests that a session opened or worked on. No I/O."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from quire_protocol.methods.digests import PullRequest
from quired.layers.sessions.digests.events import Event, ToolUse
from quired.layers.sessions.digests.places import ProjectPaths
from quired.layers.sessions.reading.values import string

_URL = re.compile(
    r"https?://[\w.:-]{1,99}(?:/[\w.-]{1,99}){2,6}/(?:pulls?|merge_requests|pull-requests)/(\d{1,9})\b"
)
_OPENING_TOOL = re.compile(r"create_?(?:pull|merge)_?request$", re.IGNORECASE)
_FORGES = (["gh", "pr"], ["glab", "mr"], ["tea", "pr"])
_MOST_LOOKED_AT = 3


def pull_requests(events: Iterable[Event], places: ProjectPaths) -> list[PullRequest]:
    """An address may come some calls after the command that opened it, but in the same turn."""
    found: dict[int, PullRequest] = {}
    awaited: str | None = None

    def note_opened(text: str) -> None:
        nonlocal awaited
        for url in _URL.finditer(text) if awaited is not None else ():
            if (number := int(url[1])) not in found:
                is_new = "already exists" not in text
                found[number] = PullRequest(number, url[0], awaited if is_new else None, is_new)
                awaited = None
                return

    for event in events:
        if event.role == "user" and event.in_main_thread and not event.is_meta:
            awaited = None
            for url in _URL.finditer(event.text[:500]):  # later ones are in what was pasted
                found.setdefault(int(url[1]), PullRequest(int(url[1]), url[0]))
        elif event.role == "assistant":
            note_opened(event.text)
        for call in event.calls:
            tried = False
            for verb, *words in _forge_commands(event, call, places):
                if verb == "create":
                    awaited, tried = _title(words), True
                elif words and words[0].isdecimal() and len(words[0]) < 10 and call.succeeded:
                    found.setdefault(int(words[0]), PullRequest(int(words[0])))
            if tried or not call.script:
                note_opened(call.output or "")
            if tried and not call.succeeded:
                awaited = None
    looked_at = [each for each in found.values() if not each.opened][:_MOST_LOOKED_AT]
    return [each for each in found.values() if each.opened or each in looked_at]


def _forge_commands(event: Event, call: ToolUse, places: ProjectPaths) -> Iterator[list[str]]:
    """What follows each `gh pr`, or its like."""
    if _OPENING_TOOL.search(call.name):
        yield ["create", "--title", string(call.arguments.get("title")) or ""]
    for _, command in places.commands(event, call) if call.script else ():
        if command.words[:2] in _FORGES and command.words[2:]:
            yield command.words[2:]


def _title(words: list[str]) -> str:
    for word, following in pairwise([*words, ""]):
        if word in ("--title", "-t") or word.startswith("--title="):
            title = word.partition("=")[2] or following
            return "" if title.startswith("$") else title
    return ""
