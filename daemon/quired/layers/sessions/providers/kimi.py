"""Kimi Code. A session is a folder: `state.json`, and a log of events for each of its agents."""

import re
from pathlib import Path

from quired.layers.sessions.providers.provider import Provider
from quired.layers.sessions.reading.calls import Toolset
from quired.layers.sessions.reading.formats import JsonDocument, Record, first_record
from quired.layers.sessions.reading.reader import Reader, Rows, Sidecar, Tokens, title_of
from quired.layers.sessions.reading.rows import Amendment, Subagent, Title, TitleRank, Withdrawal
from quired.layers.sessions.reading.values import (
    clean,
    digest,
    names,
    number,
    parsed,
    remember,
    string,
    table,
    tables,
    text_of,
    total,
)
from quired.layers.sessions.reading.wrapping import Elements, answered

_ADDED = Elements("system system-reminder hook_result git-context notification")
_BOOKKEEPING = names(
    """
    metadata forked agent file_history full_compaction micro_compaction goal llm mcp permission
    plan_mode plugin prompt runtime subagent swarm_mode task token_counting tools turn usage
    """
)
"""By the part of a record's type before the dot."""
_SPAWNED = re.compile(r"agent_id: ([\w-]+)")
_UNDOABLE_TURNS = 200
_MOST_FORKS = 64

TOOLS = Toolset(
    {
        "shell": "Bash Shell",
        "read": "Read ReadMediaFile",
        "edit": "Edit Write",
        "search": "Grep Glob WebSearch FetchURL",
        "plan": "TodoList EnterPlanMode ExitPlanMode",
        "delegate": "Agent AgentSwarm",
        "ask": "AskUserQuestion",
    },
    r"Command failed with exit code: (-?\d{1,9})\.?\s*\Z",
)


class Wire(Reader):
    toolset = TOOLS

    family: str = ""
    """The session that this one descends from by forking, or itself. Copies thus keep their ids."""
    calls: dict[str, str] = {}
    """Our id for each open call. Kimi's own, such as `Read_3`, repeat."""
    questions: list[str] = []
    """The latest calls that ask the person something."""
    turns: list[str] = []
    """Where each turn that can still be undone begins."""
    injections: dict[str, str] = {}
    """The first message injected for a prompt that is yet to come, by that prompt's id."""
    unbilled: str | None = None
    """The latest row of the step that is under way, which will carry its tokens."""

    def begin(self) -> Rows:
        folder, agent = Path(self.path).parents[2], Path(self.path).parent.name
        state = _state(folder)
        self.session.id = f"kimi:{folder.name}"
        self.note_folder(state.get("cwd") or state.get("workDir"))
        ancestors = _ancestors(folder)
        self.family, self.session.seniority = ancestors[-1], f"{len(ancestors):02}"
        if agent == "main":
            self.set_title(_title(state), TitleRank.CHOSEN)
        else:
            self.session.agent_id = f"{self.session.id}:{agent}"
            yield Subagent(self.session.agent_id)

    def read(self, record: Record) -> Rows:
        kind = record.get("type")
        self.note_time(record.get("time"))
        if kind in ("config.update", "profile.bind"):
            self.model = string(record.get("modelAlias")) or self.model
            self.note_folder(record.get("cwd"))
            if self.session.agent_id and (profile := clean(record.get("profileName"))):
                yield Subagent(self.session.agent_id, agent_type=profile)
        elif kind == "context.append_message":
            yield from self._message(record["message"])
        elif kind == "context.append_loop_event":
            yield from self._event(record["event"])
        elif kind == "usage.record" and record.get("usageScope") == "session":
            yield from self._bill(record.get("usage"), aside=True)
        elif kind == "context.apply_compaction":
            summary = record.get("summary") or record.get("contextSummary")
            text = text_of(table(summary).get("content", summary))
            yield from self.summary(self._uuid(text), "compaction", text)
            self.turns = []
        elif kind == "context.clear":
            self.turns = []
        elif kind == "context.undo" and (count := number(record.get("count"))) and self.turns:
            yield Withdrawal(self.turns[-count:][0])
            self.turns = self.turns[:-count]
        elif kind == "turn.ended" and self.last_reply:
            yield Amendment(self.last_reply, turn_duration_ms=number(record.get("durationMs")))
        elif str(kind).partition(".")[0] not in _BOOKKEEPING:
            self.pass_over(kind, ("context.undo", "context.update_token_count"))

    def _uuid(self, *telling: object) -> str:
        agent = Path(self.path).parent.name
        return f"kimi:{self.family}:{digest(agent, self.last, self.time, *telling)}"

    def _message(self, message: Record) -> Rows:
        role, content = message.get("role"), message.get("content")
        text = text_of(content)
        if role == "tool":
            yield from self._result(message["toolCallId"], text, message.get("isError"))
        elif role == "assistant":
            calls = tables(message.get("toolCalls"))
            thinking = text_of(tables(content), "think") or None
            self.unbilled = self._uuid(text, calls)
            yield from self.reply(self.unbilled, text, thinking, bool(calls))
            for call in calls:
                function = table(call.get("function")) or call
                yield from self._call(call["id"], function.get("name"), function.get("arguments"))
        else:
            origin = table(message.get("origin"))
            typed = _typed(origin, text) if role == "user" else None
            uuid = self._uuid(text)
            yield self.message(uuid, role or "user", typed or text, is_meta=not typed)
            if typed is not None:
                first = self.injections.get(message.get("id") or "", uuid)
                self.turns, self.injections = [*self.turns[1 - _UNDOABLE_TURNS :], first], {}
            elif (owner := string(origin.get("ownerPromptId"))) and owner not in self.injections:
                remember(self.injections, owner, uuid)

    def _event(self, event: Record) -> Rows:
        kind = event.get("type")
        if kind == "step.begin":
            self.unbilled = None
        elif kind == "content.part":
            text, thinking = text_of([event["part"]]), text_of([event["part"]], "think")
            if text or thinking:
                self.unbilled = self._uuid(text, thinking)
                yield from self.reply(self.unbilled, text, thinking, False)
        elif kind == "tool.call":
            self.unbilled = self._uuid(event["toolCallId"], event.get("args"))
            yield self.message(self.unbilled, "assistant", "", "tool_use")
            yield from self._call(event["toolCallId"], event.get("name"), event.get("args"))
        elif kind == "tool.result":
            result = table(event.get("result"))
            output = text_of(result.get("output"))
            yield from self._result(event["toolCallId"], output, result.get("isError"))
        elif kind == "step.end":
            yield from self._bill(event.get("usage"))
        else:
            self.pass_over(kind)

    def _call(self, call: str, name: object, arguments: object) -> Rows:
        arguments = parsed(arguments)
        remember(self.calls, str(call), id := f"{self.last}:{call}")
        if name == "AskUserQuestion":
            self.questions = [*self.questions[-7:], str(call)]
        yield from self.call(id, name, arguments)

    def _result(self, call: str, output: str, failed: object) -> Rows:
        uuid = self._uuid(call, output)
        id = self.calls.pop(call, f"{uuid}:{call}")
        answers = table(parsed(output)) if output.startswith('{"answers"') else {}
        said = answered(table(answers.get("answers")).items()) if call in self.questions else ""
        yield from self.result(uuid, id, output, bool(failed), said=said)
        if spawned := _SPAWNED.match(output):
            yield Subagent(f"{self.session.id}:{spawned[1]}", id)

    def _bill(self, usage: object, *, aside: bool = False) -> Rows:
        read = total(usage, "inputOther", "inputCacheRead", "inputCacheCreation")
        tokens = Tokens(read, total(usage, "output"), total(usage, "inputCacheRead"))
        if self.unbilled and not aside:
            yield tokens.charged_to(self.unbilled)
            self.unbilled = None
        elif any(tokens):
            yield self.silent_call(self._uuid(usage, self.number), tokens)


class State(Sidecar):
    file_format = JsonDocument()

    def read(self, record: Record) -> Rows:
        self.session.id = f"kimi:{Path(self.path).parent.name}"
        if title := _title(record):
            yield Title(self.session.id, title, TitleRank.CHOSEN)


class Kimi(Provider):
    source = "kimi"
    toolset = TOOLS
    resume = ("kimi", "--session", "{session}")
    homes = ("${KIMI_CODE_HOME:-~/.kimi-code}",)
    inside = ("sessions",)
    layout = {r"[^/]+/[^/]+/agents/[^/]+/wire\.jsonl": Wire, r"[^/]+/[^/]+/state\.json": State}


def _state(folder: Path) -> Record:
    return first_record(folder / "state.json", JsonDocument())


def _title(state: Record) -> str | None:
    return None if state.get("title") == "New Session" else title_of(state.get("title"))


def _ancestors(folder: Path) -> list[str]:
    """The session in `folder`, the one that it was forked from, and so on."""
    found = [folder.name]
    while len(found) < _MOST_FORKS and (parent := string(_state(folder).get("forkedFrom"))):
        folder = folder.parent / Path(parent).name
        found.append(folder.name)
    return found


def _typed(origin: Record, text: str) -> str | None:
    """What the user typed to bring about this message. None if it was not the user's doing."""
    kind = origin.get("kind", "user")
    if kind == "user":
        return _ADDED.removed(text)
    if origin.get("trigger") != "user-slash":
        return None
    if kind == "skill_activation":
        return f"/{origin.get('skillName')} {origin.get('skillArgs') or ''}".strip()
    if kind == "plugin_command":
        command = f"{origin.get('pluginId')}:{origin.get('commandName')}"
        return f"/{command} {origin.get('commandArgs') or ''}".strip()
    return None
