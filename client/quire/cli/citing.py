"""The options with which a command cites code, and the places that people type."""

import os
import re
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from quire.cli.output import usage_error

_PLACE = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:\s*[-–,]\s*L?(\d{1,9})|:\d*)?", re.DOTALL)
_URL = re.compile(r"[a-z][a-z0-9+.-]*://")

Sources = Annotated[
    list[str] | None,
    typer.Option("--source", metavar="FILE[:FIRST-LAST]", help="Code that shows it. Repeatable."),
]
StaleIf = Annotated[
    list[str] | None,
    typer.Option(
        "--stale-if", metavar="PATH_OR_GLOB", help="Go stale when this changes. Repeatable."
    ),
]
Confidence = Annotated[
    str | None,
    typer.Option("--confidence", metavar="LEVEL", help="high, medium, low, or from 0 to 1."),
]


def receipt_fields(
    sources: Sequence[str] | None, stale_if: Sequence[str] | None, confidence: str | None
) -> dict[str, Any]:
    """The `sources` and `confidence` params that these options stand for, as far as given."""
    cited = [_source(each) for each in sources or ()]
    if stale_if:
        receipt = next((each for each in cited if "file" in each), None)
        if receipt is None:
            cited.append(receipt := {})
        receipt["stale_if_files_change"] = [locate(each) for each in stale_if]
    fields: dict[str, Any] = {"sources": cited} if cited else {}
    if confidence is not None:
        fields["confidence"] = _confidence(confidence)
        for each in cited:
            each["confidence"] = fields["confidence"]
    return fields


def parse_place(text: str) -> tuple[str, list[int] | None]:
    """Split `FILE`, `FILE:4`, `FILE:4-9`, a compiler's `FILE:4:12` or a forge's `FILE#L4-L9`."""
    found = _PLACE.fullmatch(text.strip())
    if not found or os.path.lexists(text):
        return locate(text), None
    first, last = int(found[2]), int(found[3] or found[2])
    if not 1 <= first <= last:
        raise usage_error(f"{text}: lines count from 1, and the first comes first.")
    return locate(found[1]), [first, last]


def locate(path: str) -> str:
    """`path` from the current folder if it is there; else as typed, which is from the project's."""
    whole = os.path.expanduser(path)
    fixed = re.split(r"[*?\[]", whole)[0]
    here = whole if fixed == whole or os.path.lexists(whole) else os.path.dirname(fixed)
    climbs = whole.startswith(("./", "../"))
    return os.path.abspath(whole) if climbs or os.path.lexists(here) else path


def _source(text: str) -> dict[str, Any]:
    if _URL.match(text):
        return {"kind": "url", "reference": text}
    file, lines = parse_place(text)
    return {"file": file, "lines": lines} if lines else {"file": file}


def _confidence(text: str) -> str | float:
    if (word := text.strip().lower()) in ("high", "medium", "low"):
        return word
    if re.fullmatch(r"0?\.\d+|0|1(\.0*)?", word):
        return float(word)
    raise usage_error(f"--confidence is high, medium, low, or a number from 0 to 1; not {text!r}.")
