"""Putting stored text into Markdown so that it stays text."""

import re

_SIGNS = re.compile(r"[\\`*_\[\]<>|#&~!$]")


def escaped(text: str) -> str:
    """`text` on one line, fit for a heading, a paragraph or a table's cell."""
    return _SIGNS.sub(r"\\\g<0>", " ".join(text.split()))


def fenced(text: str, language: str = "") -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{text}\n{fence}"
