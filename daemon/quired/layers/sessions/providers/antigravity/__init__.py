"""Antigravity. Each line is a step. A tool's result follows its call, and does not name it."""

import ntpath
import os
import re
from pathlib import Path

from quired.layers.sessions.providers.antigravity import origins
from quired.layers.sessions.providers.provider import Provider
from quired.layers.sessions.reading.calls import Toolset
from quired.layers.sessions.reading.formats import Record
from quired.layers.sessions.reading.reader import Reader, Rows
from quired.layers.sessions.reading.rows import Subagent, TitleRank
from quired.layers.sessions.reading.values import (
    clean,
    exit_status,
    parsed,
    string,
    table,
    tables,
    text_of,
)
from quired.layers.sessions.reading.wrapping import inside

TOOLS = Toolset(
    {
        "shell": "run_command command_status send_command_input",
        "read": "view_file view_file_outline view_code_item",
        "edit": "write_to_file replace_file_content multi_replace_file_content",
        "search": "grep_search find_by_name list_dir codebase_search search_web read_url_content",
        "plan": "task_boundary",
        "delegate": "invoke_subagent browser_subagent send_message",
        "ask": "ask_question",
    },
    r"\A\s*The command (?:exited with code|failed with exit code:) (-?\d{1,9})",
)

_TIMES = re.compile(r"\A(?:(?:Created|Completed) At: .*\n?)+")
_ANSWER = re.compile(r"^A\d+: ", re.MULTILINE)
_MODEL = re.compile(r"`Model Selection` from .{1,80}? to (.{1,80}?)\. No need")
_OBJECTIVE = re.compile(r"^# USER Objective:\n(.+)", re.MULTILINE)
_ADDED = ("SYSTEM_MESSAGE", "EPHEMERAL_MESSAGE", "ERROR_MESSAGE")
_BOOKKEEPING = ("CONVERSATION_HISTORY", "KNOWLEDGE_ARTIFACTS", "KNOWLEDGE_GENERATION")
_NEVER_QUOTED = ("toolAction", "Cwd", "AbsolutePath", "TargetFile", "DirectoryPath")
_OPEN_CALLS = 64


class Steps(Reader):
    toolset = TOOLS

    calls: list[tuple[str, str]] = []
    """The id and category of each call that waits for its result."""

    def read(self, record: Record) -> Rows:
        kind, text = record.get("type"), text_of(record.get("content"))
        conversation = Path(self.path).parents[2]
        uuid = f"antigravity:{conversation.name}:{record.get('step_index', self.number)}"
        self.note_time(record.get("created_at"))
        if not self.session.id:
            yield from self._enter(conversation, _request(text))
        if kind == "USER_INPUT":
            if changed := _MODEL.search(inside(text, "USER_SETTINGS_CHANGE") or ""):
                self.model = clean(changed[1])
            typed = record.get("source", "USER_EXPLICIT") == "USER_EXPLICIT"
            yield self.prompt(uuid, text, _request(text) if typed else None)
        elif kind == "PLANNER_RESPONSE":
            yield from self._reply(uuid, record, text)
        elif kind == "CHECKPOINT":
            yield from self._checkpoint(uuid, text)
        elif self.calls and (record.get("source") == "MODEL" or kind == "ERROR_MESSAGE"):
            yield from self._result(uuid, record, _TIMES.sub("", text).strip())
        elif kind in _ADDED or record.get("source") in ("MODEL", "USER_EXPLICIT"):
            yield self.message(uuid, "system", clean(text) or "", is_meta=True)
        else:
            self.pass_over(kind, _BOOKKEEPING)

    def _enter(self, conversation: Path, prompt: str) -> Rows:
        self.note_folder(origins.workspace_of(conversation, prompt))
        root = conversation if self.cwd else origins.root_of(conversation, prompt)
        self.session.id = f"antigravity:{root.name}"
        if root != conversation:
            self.session.agent_id = f"antigravity:{conversation.name}"
            yield Subagent(self.session.agent_id, description=clean(prompt))

    def _reply(self, uuid: str, step: Record, text: str) -> Rows:
        calls = [(call.get("name"), _arguments(call)) for call in tables(step.get("tool_calls"))]
        for _, arguments in calls:
            folder = text_of(arguments.get("Cwd") or self.cwd or arguments.get("DirectoryPath"))
            if ntpath.isabs(folder) or folder.startswith("/"):
                self.note_folder(folder)
        yield from self.reply(uuid, text, string(step.get("thinking")), bool(calls))
        self.calls = []
        for at, (name, arguments) in enumerate(calls):
            action = TOOLS.action(str(name), arguments)
            yield from self.call(f"{uuid}:{at}", name, arguments, action)
            if at < _OPEN_CALLS:
                self.calls.append((f"{uuid}:{at}", action.category))

    def _result(self, uuid: str, step: Record, output: str) -> Rows:
        call, category = self.calls.pop(0)
        failed = step.get("type") == "ERROR_MESSAGE" or step.get("status") == "ERROR"
        said = _ANSWER.sub("", output) if category == "ask" and _ANSWER.match(output) else ""
        output = output or text_of(step.get("error"))
        yield from self.result(uuid, call, output, failed, exit_status(step.get("exit_code")), said)
        if category == "delegate":
            for child in origins.SPAWNED.findall(output):
                yield Subagent(f"antigravity:{child}", call)

    def _checkpoint(self, uuid: str, text: str) -> Rows:
        if not self.session.agent_id and (objective := _OBJECTIVE.search(text)):
            self.set_title(objective[1], TitleRank.GENERATED)
        # The first is written at once, to name the conversation.
        if not text.startswith("{{ CHECKPOINT 0 }}"):
            yield from self.summary(uuid, "compaction", text)


class Antigravity(Provider):
    source = "antigravity"
    toolset = TOOLS
    resume = ("agy", "--conversation", "{session}")
    homes = ("~/.gemini/antigravity-cli", "~/.gemini/antigravity", "~/.gemini/antigravity-ide")
    inside = ("brain",)
    depth = 3
    layout = {r"[^/]+/\.system_generated/logs/transcript(_full)?\.jsonl": Steps}

    def successor(self, path: str) -> str | None:
        """`transcript.jsonl` has long fields cut."""
        is_short = os.path.basename(path) == "transcript.jsonl"
        return path.removesuffix(".jsonl") + "_full.jsonl" if is_short else None


def _request(text: str) -> str:
    own = inside(text, "USER_REQUEST")
    return text.partition("<ADDITIONAL_METADATA>")[0].strip() if own is None else own


def _arguments(call: Record) -> Record:
    """Some releases write each value as JSON of its own."""
    given = table(call.get("args"))
    is_encoded = any(str(given.get(name)).startswith('"') for name in _NEVER_QUOTED)
    return {name: parsed(value) for name, value in given.items()} if is_encoded else given
