"""Writing what another tool knew as a record of ours. No I/O."""

import textwrap
import uuid
from typing import Any

import msgspec

from quired.core.text import map_texts, well_formed
from quired.db.database import as_json
from quired.features.transfer.bundle import Entry
from quired.features.transfer.format import check_note
from quired.layers.records import markdown
from quired.layers.records.history import PastVersion
from quired.layers.records.texts import parse_record, revised

_LONGEST_TITLE = 120


def derived_id(tool: str, name: str) -> str:
    """The same at every reading, which is how a repeated import recognises its records."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"quire:{tool}:{name!a}"))


def entry(tool: str, name: str, **fields: Any) -> Entry:
    """The record with these fields, known since its `updated_at`. Empty fields are left out."""
    fields.setdefault("updated_at", fields.get("created_at"))
    fields["title"] = " ".join(fields["title"].split()) or name
    given = {key: value for key, value in fields.items() if value not in (None, "", [])}
    plain = map_texts(well_formed, msgspec.to_builtins({"status": "active"} | given))
    return dated(name, revised(markdown.blank(derived_id(tool, name)), plain))


def dated(name: str, text: str) -> Entry:
    record = parse_record(text)
    since = record.updated_at or record.created_at
    return Entry(name, text, [PastVersion(text, since)] if since else [])


def plain_note(name: str, text: str) -> Entry:
    check_note(text)
    return Entry(name, text)


def change(entry: Entry, at: str, **changes: Any) -> None:
    """Give `entry` a further version, as of `at`."""
    assert entry.markdown
    entry.markdown = revised(entry.markdown, map_texts(well_formed, changes) | {"updated_at": at})
    for last in entry.versions[-1:]:
        last.known_to = at = max(at, last.known_from)
    entry.versions.append(PastVersion(entry.markdown, at))


def headline(text: str) -> str:
    """A title for a text that has none."""
    first = text.strip().partition("\n")[0].partition(". ")[0]
    short = textwrap.shorten(first[: 4 * _LONGEST_TITLE], _LONGEST_TITLE, placeholder="…")
    return first[:_LONGEST_TITLE] if short == "…" else short


def paragraphs(*texts: str | None) -> str:
    return "\n\n".join(text.rstrip().lstrip("\n") for text in texts if text and text.strip())


def as_text(value: object) -> str:
    """A value of any JSON type, as a truth holds it."""
    if isinstance(value, str):
        return value
    return as_json(map_texts(well_formed, value))
