"""Recognising what a path holds, and handing it to its reader."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import tzinfo
from itertools import islice
from pathlib import Path

from quire_protocol import limits
from quire_protocol.errors import QuireError
from quire_protocol.methods.archives import ImportFormat
from quired.core.documents import TooLarge, json_in, text_of, unreadable
from quired.core.notes import parse_note, wiki_links
from quired.features.transfer.bundle import Bundle, storable
from quired.features.transfer.importers import (
    ai_assist,
    asobi,
    basic_memory,
    claude_code,
    mcp_memory,
    obelisk,
    soba,
    stormbuffer,
)
from quired.features.transfer.importers.sources import database, is_sqlite, markdown_below

READERS: dict[ImportFormat, Callable[[Path, tzinfo], Bundle]] = {
    "quire": stormbuffer.read,
    "asobi": asobi.read,
    "stormbuffer": stormbuffer.read,
    "soba": soba.read,
    "ai-assist": ai_assist.read,
    "obelisk": obelisk.read,
    "mcp-memory": mcp_memory.read,
    "basic-memory": basic_memory.read,
    "claude-code": claude_code.read,
}

# Where a store is, seen from a folder that a user would name for it.
_INSIDE: dict[ImportFormat, tuple[str, ...]] = {
    "asobi": ("asobi.db", "asobi.turso.db", "data/asobi.db", ".asobi/data/asobi.db"),
    "stormbuffer": (".sbuf/store.toml",),
    "soba": ("memory/capsules", ".soba/memory/capsules"),
    "ai-assist": ("knowledge_graph.db",),
    "obelisk": ("obelisk.sqlite",),
    "mcp-memory": ("memory.jsonl", "memory.json"),
    "claude-code": ("memory/MEMORY.md", ".claude/memory/MEMORY.md"),
}
_SIGNS = ("store.toml", "capsules", "MEMORY.md")
_MCP_KEY = re.compile(r'"(?:entityType|relationType)"\s*:|"type"\s*:\s*"(?:entity|relation)"')
_START_CHARACTERS = 100_000
_FILES_LOOKED_AT = 50


def read(path: Path, named: ImportFormat | None, zone: tzinfo) -> Bundle:
    if not path.exists():
        raise QuireError("not_found", f"{path} does not exist.")
    try:
        path = _store_in(path, named)
        found = named or recognise(path)
        if found is None:
            raise ValueError(f"it is no store that Quire knows. --from takes {', '.join(READERS)}")
        bundle = READERS[found](path, zone)
        bundle.leave_out_excess()
        if bundle.left_out and not (bundle.records or bundle.notes or bundle.graph.items()):
            first = bundle.left_out[0]
            raise ValueError(f"nothing in it can come over. {first.item}: {first.reason}")
    except ValueError as error:
        refusal = unreadable(path, error)
        raise QuireError(refusal.code, storable(refusal.message)) from None
    except QuireError as error:
        raise QuireError(error.code, storable(f"{path}: {error.message}")) from None
    return bundle


def recognise(path: Path) -> ImportFormat | None:
    if is_sqlite(path):
        return _by_tables(path)
    if not path.is_dir() and path.suffix.lower() != ".md":
        return _by_json(text_of(path))
    if (path / "store.toml").exists() or (path / "records").is_dir():
        return "stormbuffer"
    if (path / "capsules").is_dir() or path.parent.name == ".soba":
        return "soba"
    if (path / claude_code.INDEX).exists() or path.name == claude_code.INDEX:
        return "claude-code"
    return _by_notes(path)


def _store_in(folder: Path, named: ImportFormat | None) -> Path:
    if any((folder / sign).exists() for sign in _SIGNS):
        return folder
    found = [
        folder / place
        for name, places in _INSIDE.items()
        for place in places
        if named in (None, name) and (folder / place).exists()
    ]
    stores = [path.parent if path.name in _SIGNS else path for path in found]
    if len(stores) > 1:
        raise ValueError(f"it has several stores; name one of {', '.join(map(str, stores))}")
    return stores[0] if stores else folder


def _by_tables(path: Path) -> ImportFormat | None:
    with database(path) as tables:
        if any(f"{prefix}entities" in tables.names for prefix in asobi.PREFIXES):
            return "asobi"
        if "tx_from" in tables.columns("entities"):
            return "ai-assist"
        return "obelisk" if {"memories", "index_state"} <= tables.names else None


def _by_json(text: str) -> ImportFormat | None:
    if not text.strip():
        raise ValueError("it is empty")
    try:
        document = json_in(text)
    except TooLarge:
        raise
    except ValueError:
        is_export = re.match(r'\s*\{\s*"(?:entities|graph|apiVersion|format)', text)
        if _MCP_KEY.search(text, 0, _START_CHARACTERS) and not is_export:
            return "mcp-memory"
        raise
    if isinstance(document, list):
        return "mcp-memory" if _MCP_KEY.search(text, 0, _START_CHARACTERS) else None
    keys = document.keys() if isinstance(document, dict) else set()
    if {"format_version", "records"} <= keys:
        return "quire"
    if keys & {"entities", "graph"}:
        return "asobi"
    if {"id", "summary", "type"} <= keys:
        return "soba"
    return "mcp-memory" if keys & {"entityType", "relationType"} else None


def _by_notes(path: Path) -> ImportFormat | None:
    if not path.is_dir() and not text_of(path, limits.RECORD_BYTES).strip():
        raise ValueError("it is empty")
    texts = []
    for file in islice(markdown_below(path).values(), _FILES_LOOKED_AT):
        with suppress(OSError, ValueError):
            texts.append(text_of(file, limits.RECORD_BYTES))
    if any(text.lstrip().startswith("+++") for text in texts):
        return "stormbuffer"
    notes = [parse_note(text) for text in texts]
    if any("permalink" in note.header for note in notes):
        return "basic-memory"
    if path.name == "memory" or any(
        {"name", "description"} <= note.header.keys() for note in notes
    ):
        return "claude-code"
    items = [line[2:] for note in notes for line in note.body.split("\n") if line.startswith("- ")]
    marked = any(basic_memory.is_observation(each) or wiki_links(each) for each in items)
    titled = any({"title", "type"} <= note.header.keys() for note in notes)
    return "basic-memory" if marked or titled or path.name == "basic-memory" else None
