"""Stored text as HTML in which it can do nothing. No I/O."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from quire.display import diff_lines, local_time, revealed
from quire_protocol.outcomes import outcome_label, outcome_text
from quire_protocol.text import command_outcome, count, short_id
from quire_protocol.times import local_day

FileLink = Callable[[str], str | None]
"""Gives the address of the page for `path`, `path:12` or `path#L12`, if there is one."""

_SHORTEST_HIGHLIGHT = 3
_WEB = ("https://", "http://", "mailto:")
_PATH = re.compile(r"(?!//)(?:file://)?[^:]+(?::\d[\d:-]*)?")


class _InertMarkdown(MarkdownIt):
    """HTML stays text, an image is only a link, and a link leads to the web, mail or a file."""

    def __init__(self) -> None:
        super().__init__("js-default", {"breaks": False})
        self.disable("image")
        self.add_render_rule("link_open", _link_open)
        # A table's alignment would need inline styles, which the security policy forbids.
        for cell in ("th", "td"):
            self.add_render_rule(f"{cell}_open", lambda *_, tag=cell: f"<{tag}>")

    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(_WEB) or bool(_PATH.fullmatch(url))


def _link_open(_: object, tokens: Sequence[Token], at: int, __: object, env: dict[str, Any]) -> str:
    url = str(tokens[at].attrs["href"])
    if url.lower().startswith(_WEB):
        return str(Markup('<a href="{}">').format(url))
    path = unquote(url).removeprefix("file://")
    if address := env["file_link"](path):
        return str(Markup('<a class="file" href="{}">').format(address))
    return str(Markup('<a class="file" title="{}">').format(path))


_MARKDOWN = _InertMarkdown()


def markdown(text: str | None, file_link: FileLink | None = None) -> Markup:
    return Markup(_MARKDOWN.render(text or "", {"file_link": file_link or (lambda _: None)}))


def highlight(text: str, query: str) -> Markup:
    """`text`, with the words marked that begin as one of the query's does."""
    words = re.findall(r"[^\W_]+", query)
    telling = [word for word in words if len(word) > _SHORTEST_HIGHLIGHT or not word.isascii()]
    stems = [re.sub(r"(?<=\w{4})(?:ing|ed|es|s)$", "", word) for word in telling or words]
    if not stems:
        return Markup.escape(text)
    starts = "|".join(map(re.escape, sorted(stems, key=len, reverse=True)))
    pieces = re.split(f"((?<![a-z])(?:{starts})[a-z]*)", text, flags=re.IGNORECASE)
    marked = Markup("<mark>{}</mark>")
    return Markup().join(marked.format(each) if at % 2 else each for at, each in enumerate(pieces))


def compact(number: float | None) -> str:
    """12,345,678 as 12.3M."""
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if (number or 0) >= size:
            return f"{(number or 0) / size:.1f}".removesuffix(".0") + suffix
    return f"{number or 0:g}"


def long_day(day: str) -> str:
    """2026-03-01 as Sunday 1 March 2026."""
    parsed = date.fromisoformat(day)
    return f"{parsed:%A} {parsed.day} {parsed:%B %Y}"


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each
    for each in (
        *(markdown, highlight, diff_lines, revealed, compact, short_id),
        *(local_time, local_day, long_day, outcome_label, outcome_text, command_outcome),
    )
} | {"counted": count}
