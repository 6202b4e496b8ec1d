"""Cursor's agent. Its lines have no ids, folder, model, tokens or results, and seldom a time."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePath

from quired.layers.sessions.providers.provider import Provider
from quired.layers.sessions.reading.calls import Toolset
from quired.layers.sessions.reading.formats import JsonDocument, Record, first_record
from quired.layers.sessions.reading.reader import Reader, Rows
from quired.layers.sessions.reading.rows import Subagent
from quired.layers.sessions.reading.values import clean, digest, string, table, tables, text_of
from quired.layers.sessions.reading.wrapping import inside

TOOLS = Toolset(
    {
        "shell": "Shell run_terminal_cmd",
        "read": "Read ReadFile",
        "edit": "Write StrReplace ApplyPatch Delete EditNotebook",
        "search": "Grep rg Glob LS SemanticSearch WebSearch WebFetch",
        "plan": "TodoWrite CreatePlan",
        "delegate": "Task Subagent",
        "ask": "AskQuestion",
    }
)

# As in `Tuesday, Sep 1, 2026, 3:04 PM (UTC-5)`.
_TIME = re.compile(
    r"<timestamp>\w+, ([^<>()]{1,40}) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)</timestamp>"
)
_THOUGHT = "[REDACTED]"
"""What stands in for the model's thinking."""
_NOTICES = (
    "Briefly inform the user about the task result",
    "Implement the plan as specified, it is attached",
)
_DEEPEST = 32


class Lines(Reader):
    toolset = TOOLS

    thread: str = ""
    slug: str = ""
    messages: int = 0
    """Cursor takes out the line that ends a turn, so ids count messages and not lines."""
    is_dated: bool = False
    """Whether the prompts tell the time. If not, a line has the file's time when it is read."""

    def begin(self) -> Rows:
        path = Path(self.path)
        project = next(up.parent for up in path.parents if up.name == "agent-transcripts")
        self.slug, self.thread = project.name, f"cursor:{path.stem}"
        self.session.id = self.thread
        if path.parent.name == "subagents":
            self.session.id, self.session.agent_id = f"cursor:{path.parents[1].name}", self.thread
        trusted = first_record(project / ".workspace-trusted", JsonDocument())
        found = list(_folders_called(self.slug, "/"))
        self.note_folder(trusted.get("workspacePath") or (found[0] if len(found) == 1 else None))
        yield from ()

    def read(self, record: Record) -> Rows:
        role = record.get("role")
        if role not in ("user", "assistant"):
            self.pass_over(role or record.get("type"), ("turn_ended",))
            return
        content = record["message"]["content"]
        text = text_of(content)
        self.messages += 1
        uuid = f"{self.thread}:{digest(self.messages, role, text[:200])}"
        if role == "user" and (time := _time_in(text)):
            self.is_dated = True
            self.note_time(time)
        elif not self.is_dated:
            self.note_time(os.path.getmtime(self.path) * 1000)
        if role == "assistant":
            yield from self._reply(uuid, text, tables(content))
            return
        own = _own_words(text)
        if self.session.agent_id and not self.last:
            yield Subagent(self.session.agent_id, description=clean(own))
        yield self.prompt(uuid, text, own)

    def _reply(self, uuid: str, text: str, blocks: list[Record]) -> Rows:
        calls = [block for block in blocks if block.get("type") == "tool_use"]
        for call in calls:
            if not self.cwd and (path := string(table(call.get("input")).get("path"))):
                above = list(PurePath(path[:4096]).parents)[-_DEEPEST:]
                named = (str(each) for each in above if _slug(str(each)) == _slug(self.slug))
                self.note_folder(next(named, None))
        yield from self.reply(
            uuid, text.rstrip().removesuffix(_THOUGHT).rstrip(), None, bool(calls)
        )
        for at, call in enumerate(calls):
            yield from self.call(f"{uuid}:{at}", call.get("name"), call.get("input"))


class CursorAgent(Provider):
    source = "cursor"
    toolset = TOOLS
    resume = ("agent", "--resume", "{session}")
    homes = ("~/.cursor",)
    inside = ("projects",)
    depth = 4
    layout = {r"[^/]+/agent-transcripts/([^/]+/(subagents/)?)?[^/]+\.jsonl": Lines}


def _own_words(text: str) -> str | None:
    own = inside(text, "user_query")
    if own is None:
        return None if text.lstrip().startswith("<") else text
    return None if own.startswith(_NOTICES) else own


def _time_in(text: str) -> str | None:
    if found := _TIME.search(text):
        local, sign, hours, minutes = found.groups()
        zone = f"{sign or '+'}{int(hours or 0):02}{minutes or '00'}"
        with suppress(ValueError):
            return datetime.strptime(f"{local} {zone}", "%b %d, %Y, %I:%M %p %z").isoformat()
    return None


def _slug(path: str) -> str:
    return "-".join(re.findall("[A-Za-z0-9]+", path))


def _folders_called(slug: str, folder: str) -> Iterator[str]:
    """The folders below `folder` whose paths Cursor would write as `slug`."""
    with suppress(OSError):
        for name in os.listdir(folder):
            path, start = os.path.join(folder, name), _slug(name)
            if start and f"{_slug(slug)}-".startswith(f"{start}-") and os.path.isdir(path):
                rest = _slug(slug)[len(start) + 1 :]
                yield from _folders_called(rest, path) if rest else [path]
