"""Pi. A session is a tree of entries, of which only the path to the last one is current."""

import re
from collections.abc import Mapping
from pathlib import Path

from quired.layers.sessions.providers.provider import Provider
from quired.layers.sessions.reading.calls import Toolset
from quired.layers.sessions.reading.echoes import calls_quire
from quired.layers.sessions.reading.formats import JsonLines, Record, first_record
from quired.layers.sessions.reading.reader import Reader, Rows, Tokens
from quired.layers.sessions.reading.rows import Leaf, Link, TitleRank
from quired.layers.sessions.reading.values import (
    clean,
    digest,
    remember,
    string,
    tables,
    text_of,
    total,
)
from quired.layers.sessions.reading.wrapping import Elements

_ADDED = Elements("skill file")
_SKILL = re.compile(r'<skill name="([^"]+)"')
_BOOKKEEPING = ("thinking_level_change", "label", "custom", "system", "context_edit")
_MOST_FORKS = 64

TOOLS = Toolset(
    {
        "shell": "bash",
        "read": "read",
        "edit": "edit write",
        "search": "grep find ls",
    },
    r"Command exited with code (-?\d{1,9})\s*\Z",
)


class Entries(Reader):
    toolset = TOOLS

    family: str = ""
    """The session that this one descends from by forking, or itself. Copies thus keep their ids."""
    leaf: str | None = None
    calls: dict[str, str] = {}
    """Our id for each recent call. Some models number their calls anew in each reply."""

    def read(self, record: Record) -> Rows:
        kind = record.get("type")
        if kind == "session" and not self.session.id:
            self._header(record)
        if kind == "session" or not self.session.id:
            return
        self.note_time(record.get("timestamp"))
        if kind == "leaf":
            self.leaf = self.last = string(record.get("targetId"))
            yield Leaf(self.leaf)
            return
        # Version 1 has no ids, and is a straight line.
        node = string(record.get("id"))
        branches = bool(node) and string(record.get("parentId")) != self.leaf
        if branches:
            self.last = string(record.get("parentId"))
        yield from self._entry(kind, record, node)
        if node:
            self.leaf = node
            yield Link(node, self.last)
        if branches:
            yield Leaf(node)

    def _header(self, header: Record) -> None:
        self.session.id = f"pi:{header['id']}"
        self.session.version = str(header.get("version", 1))
        self.model = string(header.get("modelId"))
        self.note_time(header.get("timestamp"))
        self.note_folder(header.get("cwd"))
        ancestors = _ancestors(Path(self.path), header)
        self.family, self.session.seniority = ancestors[-1], f"{len(ancestors):02}"

    def _entry(self, kind: object, entry: Record, node: str | None) -> Rows:
        message = entry["message"] if kind == "message" else entry
        role, text = message.get("role", kind), text_of(message.get("content"))
        # Entry ids are unique only within a file, and a fork goes on from its copies.
        uuid = f"pi:{self.family}:{digest(node or self.number, self.time, role, text[:200])}"
        if role == "user":
            yield self.prompt(uuid, text, _own_words(text))
        elif role == "assistant":
            yield from self._reply(uuid, message, text)
        elif role == "toolResult":
            call = self.calls.get(message["toolCallId"], f"{uuid}:{message['toolCallId']}")
            failed = bool(message.get("isError"))
            yield from self.result(uuid, call, text, failed, tokens=_tokens(message))
        elif role == "bashExecution":
            command = text_of(message.get("command"))
            yield self.message(uuid, "user", f"$ {command}", is_meta=calls_quire("bash", command))
            if output := clean(message.get("output")):
                yield self.message(f"{uuid}:output", "user", output, is_meta=True)
        elif role in ("custom_message", "custom", "hookMessage") and "content" in message:
            visibility = "hidden" if message.get("display") is False else "visible"
            yield self.message(uuid, "user", text, is_meta=True, visibility=visibility)
        elif kind in ("compaction", "branch_summary"):
            yield from self.summary(uuid, str(kind), text_of(entry.get("summary")), _tokens(entry))
        elif kind == "session_info":
            self.set_title(entry.get("name"), TitleRank.CHOSEN)
        elif kind == "model_change":
            self.model = string(entry.get("modelId"))
        elif kind == "usage":
            yield self.silent_call(uuid, _tokens(entry), string(entry.get("model")))
        else:
            self.pass_over(role, _BOOKKEEPING)

    def _reply(self, uuid: str, message: Record, text: str) -> Rows:
        blocks = tables(message.get("content"))
        calls = [block for block in blocks if block.get("type") == "toolCall"]
        self.model = string(message.get("model")) or self.model
        error = "" if text or calls else text_of(message.get("errorMessage"))
        thinking = text_of(blocks, "thinking") or None
        yield from self.reply(
            uuid, text or error, thinking, bool(calls), _tokens(message), is_meta=bool(error)
        )
        for call in calls:
            name, arguments = call.get("name"), call.get("arguments")
            remember(self.calls, str(call["id"]), id := f"{uuid}:{call['id']}", 32)
            yield from self.call(id, name, arguments)


class Pi(Provider):
    source = "pi"
    toolset = TOOLS
    resume = ("pi", "--session", "{path}")
    homes = ("${PI_CODING_AGENT_DIR:-~/.pi/agent}",)
    inside = ("sessions",)
    layout = {r".*\.jsonl": Entries}

    def roots(self, environment: Mapping[str, str]) -> list[Path]:
        roots = super().roots(environment)
        if folder := environment.get("PI_CODING_AGENT_SESSION_DIR"):
            roots.append(Path(folder).expanduser())
        return roots


def _tokens(entry: Record) -> Tokens:
    usage = entry.get("usage")
    read = total(usage, "input", "cacheRead", "cacheWrite")
    return Tokens(read, total(usage, "output"), total(usage, "cacheRead"))


def _own_words(text: str) -> str:
    """Pi puts the body of a skill, or of a file named with `@`, before what was typed."""
    own = _ADDED.removed(text) if text.startswith(("<skill name=", "<file name=")) else text
    return f"/skill:{skill[1]} {own}".strip() if (skill := _SKILL.match(text)) else own


def _ancestors(path: Path, header: Record) -> list[str]:
    """The id of a session, of the one that it was forked from, and so on."""
    ids = [str(header["id"])]
    while len(ids) < _MOST_FORKS:
        named = string(header.get("parentSession") or header.get("branchedFrom"))
        if not named:
            break
        # The path is absolute, and the sessions may since have moved to another home.
        parent = Path(named)
        places = (parent, path.parent / parent.name, path.parents[1].joinpath(*parent.parts[-2:]))
        path = next((each for each in places if each.is_file()), path)
        header = first_record(path, JsonLines()) if path.name == parent.name else {}
        ids.append(string(header.get("id")) or parent.stem.rpartition("_")[2])
    return ids
