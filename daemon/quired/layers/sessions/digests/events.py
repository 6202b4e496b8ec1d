"""A stored session, read back as what was said and done, in the order of time."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from quire_protocol.methods.sessions import ToolCategory
from quired.core.batching import batched
from quired.core.programs import unwrapped
from quired.core.shell import Command, parse
from quired.db.database import Database, as_json
from quired.layers.sessions.reading.values import parsed, table

_SLICE = 200


@dataclass
class ToolUse:
    name: str
    category: ToolCategory | None
    input_json: str | None
    script: str | None
    diff: str | None
    output: str | None
    """None if it was never answered."""
    is_error: bool
    added: dict[str, str]
    """The lines that it added to each file that it changed."""

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return table(parsed(self.input_json))

    @cached_property
    def commands(self) -> list[Command]:
        return [unwrapped(each) for each in parse(self.script or "") if each.words or each.writes]

    @property
    def succeeded(self) -> bool:
        return self.output is not None and not self.is_error


@dataclass
class Event:
    """A message, with the calls that it made."""

    uuid: str
    time: str
    role: str
    text: str
    is_meta: bool
    in_main_thread: bool
    cwd: str | None
    branch: str | None
    calls: list[ToolUse]


def seconds(time: str | None) -> float:
    """A stamp, in seconds since 1970. 0 if there is none."""
    return datetime.fromisoformat(time).timestamp() if time else 0


def read_events(db: Database, session: str) -> list[Event]:
    """Where only a subagent's file has survived, its thread counts as the main one."""
    seqs = db.column(_IN_ITS_PROJECT, (session,))
    threads: dict[str | None, list[Event]] = {}
    for batch in batched(seqs, _SLICE):
        for agent, event in _slice(db, as_json(batch)):
            thread = threads.setdefault(agent, [])
            event.time = event.time or (thread[-1].time if thread else "")
            thread.append(event)
    for event in threads.get(None) or next(iter(threads.values()), []):
        event.in_main_thread = True
    return list(heapq.merge(*threads.values(), key=lambda event: event.time))


def _slice(db: Database, seqs: str) -> Iterator[tuple[str | None, Event]]:
    calls: dict[str, list[ToolUse]] = {}
    for uuid, name, category, given, script, diff, output, failed, added in db.rows(
        _CALLS, (seqs,)
    ):
        call = ToolUse(
            name, category, given, script, diff, output, bool(failed), table(parsed(added))
        )
        calls.setdefault(uuid, []).append(call)
    for agent, uuid, time, role, text, is_meta, cwd, branch in db.rows(_MESSAGES, (seqs,)):
        if text or uuid in calls:
            made = calls.get(uuid, [])
            yield agent, Event(uuid, time, role, text, bool(is_meta), False, cwd, branch, made)


# What it went on to do in another project must not be told in this one.
_IN_ITS_PROJECT = "SELECT seq FROM messages WHERE session_id = ? AND folder IS NULL ORDER BY seq"
_MESSAGES = """
    SELECT agent_id, uuid, coalesce(timestamp, ''), role,
           coalesce(iif(content_type = 'text', text, ''), ''), is_meta, cwd, git_branch
    FROM messages WHERE seq IN (SELECT value FROM json_each(?)) AND visibility = 'visible'
    ORDER BY seq
"""
_CALLS = """
    SELECT m.uuid, name, category, input_json, command, diff,
           CASE WHEN r.tool_use_id IS NULL THEN NULL
                WHEN category IN ('read', 'search') THEN '' ELSE coalesce(content, '') END,
           is_error,
           (SELECT json_group_object(path, added) FROM tool_files
            WHERE tool_use_id = c.id AND added IS NOT NULL)
    FROM messages AS m CROSS JOIN tool_calls AS c ON c.message_uuid = m.uuid
    LEFT JOIN tool_results AS r ON r.tool_use_id = c.id
    WHERE m.seq IN (SELECT value FROM json_each(?)) ORDER BY call_seq
"""
